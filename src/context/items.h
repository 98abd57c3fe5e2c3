/* Arrays of any MPI datatype: their size, room for them, and copies. */
#ifndef XTI_CONTEXT_ITEMS_H
#define XTI_CONTEXT_ITEMS_H

#include <crosstide/context.h>
#include <stdbool.h>

#include "op/kernels.h"

struct xti_type {
  MPI_Datatype datatype;
  int64_t size, extent;
  int64_t low, high; /* one element's bytes and its extent lie in [low, high) */
  bool dense;        /* an array is just `count * size` bytes */
  bool predefined;
  enum xti_number number; /* if predefined */
};

/* A refused datatype is described as one of size 0, so that the caller can carry on. */
int xti_type_describe(Xt_context context, MPI_Datatype datatype, struct xti_type *type);

static inline char *xti_item(const struct xti_type *type, const void *array, int64_t index) {
  return xti_place(array, (int64_t)((uint64_t)index * (uint64_t)type->extent));
}

/* Memory that grows as needed. Release `memory` with free. */
struct xti_space {
  char *memory;
  int64_t bytes;
};

/* An aligned array of `count` elements in `space`, or NULL after a failure. */
char *xti_items_make_room(struct xti_space *space, const struct xti_type *type, int64_t count);

/* Leaves the holes in `to` alone. Does nothing once the call has failed. */
void xti_items_copy(Xt_context context, const struct xti_type *type, void *to, const void *from,
                    int count);

/* Refuses two arrays that are known to share bytes. */
int xti_items_check_apart(const struct xti_type *type, const void *a, int64_t a_count,
                          const void *b, int64_t b_count);

#endif
