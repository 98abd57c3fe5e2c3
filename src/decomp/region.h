/* Rectangular sets of points. The dimensions that a grid does not have stay 0, and are not read. */
#ifndef XTI_DECOMP_REGION_H
#define XTI_DECOMP_REGION_H

#include <crosstide/distribution.h>
#include <stdbool.h>
#include <stdint.h>

/* The points from `low` to `high` - 1 in each dimension. */
struct xti_region {
  int64_t low[XT_MAX_DIMS], high[XT_MAX_DIMS];
};

/* Start from zero, and free `list`. */
struct xti_regions {
  struct xti_region *list;
  int64_t count, capacity;
};

bool xti_region_is_empty(int ndims, const struct xti_region *region);

/* Clips `region` to `bounds`, and says whether any point is left. */
bool xti_region_clip(int ndims, struct xti_region *region, const struct xti_region *bounds);

bool xti_regions_meet(int ndims, const struct xti_region *a, const struct xti_region *b);

int xti_regions_add(struct xti_regions *regions, const struct xti_region *region);

/* Takes the points of `hole` out of each region, which leaves up to 2 * ndims parts of it. */
int xti_regions_subtract(int ndims, struct xti_regions *regions, const struct xti_region *hole);

#endif
