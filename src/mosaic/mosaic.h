/* The object behind Xt_mosaic. Every rank has all of it. */
#ifndef XTI_MOSAIC_MOSAIC_H
#define XTI_MOSAIC_MOSAIC_H

#include <crosstide/mosaic.h>

#include "comm/agree.h"
#include "mosaic/frame.h"

/* A contact as one of its two sides sees it. */
struct xti_crossing {
  int tile, edge, contact;
  struct xti_rectangle line; /* the stretch of the edge */
  struct xti_frame frame;    /* from this tile's plane into the other's */
};

struct Xt_mosaic_ {
  int num_tiles;
  int (*sizes)[2];
  struct xti_crossing *crossings; /* by tile, by edge, and then along the edge */
  int64_t *first_crossing;        /* of each tile, and after them their number */
  bool swaps_axes;                /* at any contact */
  struct xti_arguments arguments;
};

static inline struct xti_rectangle xti_tile_area(const struct Xt_mosaic_ *mosaic, int tile) {
  const int *size = mosaic->sizes[tile];
  return (struct xti_rectangle){{0, 0}, {2 * (int64_t)size[0], 2 * (int64_t)size[1]}};
}

/* The dimension that leads across an edge, and whether the edge is at its upper end. */
static inline int xti_edge_normal(int edge) { return edge / 2; }
static inline bool xti_edge_is_upper(int edge) { return edge % 2; }

#endif
