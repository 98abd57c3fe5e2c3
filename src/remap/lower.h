/* From a rank's part of a remap to the messages and products of a redist. */
#ifndef XTI_REMAP_LOWER_H
#define XTI_REMAP_LOWER_H

#include "redist/builder.h"
#include "remap/rows.h"

/* Where a remap's values lie. The members are as in xti_product, and stay the caller's. */
struct xti_placement {
  int first_array, depth;
  struct xti_pattern *origins[2];
};

void xti_remap_lower(struct xti_builder *builder, struct xti_remap *remap,
                     const struct xti_placement *placement);

/* A record of `size` bytes at each of `places`, which it consumes. */
struct xti_pattern *xti_records_at(struct xti_pattern *places, int64_t size);

/* Builds a redist, runs it once and deletes it, for data that a constructor needs of its peers. */
int xti_exchange_once(struct xti_builder *builder, const void *sent, void *received);

#endif
