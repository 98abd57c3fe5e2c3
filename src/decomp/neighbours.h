/* How a rank learns who owns a region, although none stores all of a model's own boxes.
 *
 * The grid is cut into at most one bin a rank. Boxes and regions go to the ranks of the bins that
 * they meet, which match them and reply: two sparse exchanges. A rank so handles the boxes of one
 * bin, and keeps those that meet its own regions. */
#ifndef XTI_DECOMP_NEIGHBOURS_H
#define XTI_DECOMP_NEIGHBOURS_H

#include "comm/twin.h"
#include "decomp/geometry.h"

/* Makes `known` a view of `geometry` in which the owners of `regions` can be looked up. It is
 * collective if the geometry is listed, also after a failure; otherwise it only copies, and does
 * not read the regions. Always follow with xti_geometry_forget. */
int xti_geometry_learn(const struct xti_geometry *geometry, const struct xti_comm *comm,
                       const struct xti_regions *regions, struct xti_geometry *known);

static inline void xti_geometry_forget(struct xti_geometry *known) {
  xti_block_list_free(known->listed);
}

/* The points of a region that one block has at consecutive local coordinates. */
struct xti_holding {
  struct xti_owned_block block; /* with just those points as its region */
  int64_t origin[XT_MAX_DIMS];  /* a point's global coordinates less its local ones */
};

/* Start from zero, and free `list`. */
struct xti_holdings {
  struct xti_holding *list;
  int64_t count, capacity;
};

/* Local: sets `found` to the parts of `region` that have an owner. */
int xti_geometry_find_owners(const struct xti_geometry *known, const struct xti_region *region,
                             struct xti_holdings *found);

#endif
