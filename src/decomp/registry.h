/* The object behind Xt_registry. */
#ifndef XTI_DECOMP_REGISTRY_H
#define XTI_DECOMP_REGISTRY_H

#include <crosstide/registry.h>

#include "decomp/decomp.h"

enum { XTI_NAME_SIZE = 64 };

struct xti_named {
  char name[XTI_NAME_SIZE];
  Xt_decomp decomp; /* a twin of the one that was registered, on the registry's ranks */
};

struct xti_cached {
  const struct xti_named *src, *dst;
  uint64_t element; /* its fingerprint */
  int64_t element_size;
  int num_levels;
  Xt_redist redist;
};

struct Xt_registry_ {
  struct xti_comm *comm; /* always an intracommunicator's */
  struct Xt_config_ config;
  struct xti_named **names;
  int64_t num_names, name_capacity;
  int64_t *keys; /* a hash of what was asked for, for each of `cached`; ascending */
  struct xti_cached *cached;
  int64_t num_cached, key_capacity, cached_capacity;
};

int xti_check_name(const char *name);
/* Where a name is in `names`, or -1 after a failure. */
int64_t xti_registry_find(const struct Xt_registry_ *registry, const char *name);
/* Deletes the redists from and to one decomposition. */
void xti_registry_evict(struct Xt_registry_ *registry, const struct xti_named *named);

#endif
