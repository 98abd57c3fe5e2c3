#include "decomp/region.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"

bool xti_region_is_empty(int ndims, const struct xti_region *region) {
  for (int d = 0; d < ndims; d++)
    if (region->high[d] <= region->low[d]) return true;
  return false;
}

bool xti_region_clip(int ndims, struct xti_region *region, const struct xti_region *bounds) {
  for (int d = 0; d < ndims; d++) {
    region->low[d] = xti_max(region->low[d], bounds->low[d]);
    region->high[d] = xti_min(region->high[d], bounds->high[d]);
  }
  return !xti_region_is_empty(ndims, region);
}

bool xti_regions_meet(int ndims, const struct xti_region *a, const struct xti_region *b) {
  for (int d = 0; d < ndims; d++)
    if (xti_max(a->low[d], b->low[d]) >= xti_min(a->high[d], b->high[d])) return false;
  return true;
}

int xti_regions_add(struct xti_regions *regions, const struct xti_region *region) {
  if (xti_reserve(&regions->list, &regions->capacity, regions->count + 1, sizeof *region))
    return XT_ERR_MEMORY;
  regions->list[regions->count++] = *region;
  return 0;
}

/* Cutting the slowest dimension first keeps the rows long. */
static void add_parts_around(int ndims, struct xti_regions *regions, struct xti_region rest,
                             const struct xti_region *hole) {
  for (int d = ndims - 1; d >= 0; d--) {
    if (rest.low[d] < hole->low[d]) {
      struct xti_region below = rest;
      rest.low[d] = below.high[d] = hole->low[d];
      xti_regions_add(regions, &below);
    }
    if (rest.high[d] > hole->high[d]) {
      struct xti_region above = rest;
      rest.high[d] = above.low[d] = hole->high[d];
      xti_regions_add(regions, &above);
    }
  }
}

int xti_regions_subtract(int ndims, struct xti_regions *regions, const struct xti_region *hole) {
  for (int64_t i = regions->count - 1; i >= 0; i--) {
    if (!xti_regions_meet(ndims, &regions->list[i], hole)) continue;
    const struct xti_region whole = regions->list[i];
    regions->list[i] = regions->list[--regions->count];
    add_parts_around(ndims, regions, whole, hole);
  }
  return xti_status();
}
