/* A rank's source or destination list, sorted for the directory. */
#ifndef XTI_XMAP_SIDE_H
#define XTI_XMAP_SIDE_H

#include <crosstide/core.h>

#include "xmap/strand.h"

/* Either `points` or `strands` is used. The handle of a point is its place in `points`. */
struct xti_side {
  int64_t *points;
  int num_points;
  struct xti_strands strands;
  int *positions; /* of each handle; NULL if handles are positions */
};

/* Start from {0}. With `unique`, only the first position of each index is kept. */
int xti_side_read(struct xti_side *side, Xt_idxlist list, bool unique);

/* Frees all but `positions`. */
void xti_side_drop_indices(struct xti_side *side);

#endif
