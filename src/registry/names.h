/* A registry's named decompositions, to be found by name or by their number in the order of
 * registration. Each operation takes O(log n) for n names, and is local. */
#ifndef XTI_REGISTRY_NAMES_H
#define XTI_REGISTRY_NAMES_H

#include <crosstide/array.h>
#include <stdbool.h>
#include <stdint.h>

#include "comm/agree.h"
#include "op/number.h"

enum { XTI_REGISTRY_NAME_SIZE = 64 };

/* What every rank knows of a registered layout. Plain data, so that it can be sent. */
struct xti_layout_traits {
  int64_t element_size;
  enum xti_number number;      /* if the element is just one */
  int num_inner;               /* as in the layout */
  struct xti_arguments extras; /* the lengths of its extra dimensions */
};

struct xti_named_decomp {
  char name[XTI_REGISTRY_NAME_SIZE];
  Xt_decomp decomp; /* a copy of the one that was registered, on the registry's ranks */
  bool has_layout;
  struct xti_layout_traits traits;
  Xt_layout layout; /* a copy, on the ranks that registered it; NULL on the others */
  int64_t slot;     /* private to names.c */
};

/* Start from {0}. All but `count` is private to names.c. */
struct xti_names {
  int count;
  void *by_name;
  struct xti_name_slot *slots;
  int64_t num_slots, capacity;
};

int xti_check_name(const char *name);

/* Appends a name that is not yet in use, with no decomposition. NULL after a failure. */
struct xti_named_decomp *xti_names_add(struct xti_names *names, const char *name);
/* Also deletes the decomposition and the layout. */
void xti_names_remove(struct xti_names *names, struct xti_named_decomp *named);
void xti_names_clear(struct xti_names *names);

/* NULL if the name is not in use. */
struct xti_named_decomp *xti_names_find(const struct xti_names *names, const char *name);
/* The same for a name from the user, where NULL is a failure. */
struct xti_named_decomp *xti_names_require(const struct xti_names *names, const char *name);
/* The same, where a name without a layout is a failure too. */
const struct xti_named_decomp *xti_names_require_layout(const struct xti_names *names,
                                                        const char *name);
/* `number` is from 0 to `count` - 1. */
struct xti_named_decomp *xti_names_at(const struct xti_names *names, int number);

#endif
