/* The object behind Xt_registry. Only collective calls change it, and they change it on all ranks
 * or on none, so every rank can answer a query by itself. */
#ifndef XTI_REGISTRY_REGISTRY_H
#define XTI_REGISTRY_REGISTRY_H

#include <crosstide/registry.h>

#include "base/config.h"
#include "base/error.h"
#include "comm/comm.h"
#include "registry/cache.h"

struct Xt_registry_ {
  struct xti_comm *comm; /* always an intracommunicator's */
  struct Xt_config_ config;
  struct xti_names names;
  struct xti_redist_cache cache;
};

static inline int xti_check_registry(Xt_registry registry) {
  return xti_check_pointer(registry, "the registry");
}

/* Collective: the last step in making a redist between two names. It names the redist, or deletes
 * it and gives NULL if any rank has failed. */
Xt_redist xti_registry_finish_redist(Xt_registry registry, Xt_redist redist, const char *src,
                                     const char *dst);

#endif
