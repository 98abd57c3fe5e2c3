/* Finds the boxes of points that this rank sends to others, or receives from them, when data
 * moves from one structured decomposition to another and each point keeps its coordinates. Maps,
 * gathers and transposes are made from such boxes.
 *
 * For each of its own blocks, a rank finds the overlaps with the other side's parts along each
 * axis, and takes every combination of them. So the cost is proportional to the number of boxes
 * found, not to the number of points or ranks. It communicates only to learn of a model's own
 * boxes. Both ends of a message list its boxes in the same order. */
#ifndef XTI_DECOMP_BOXES_H
#define XTI_DECOMP_BOXES_H

#include "comm/agree.h"
#include "decomp/geometry.h"
#include "xmap/messages.h"

/* Which points of a block are meant. */
enum xti_zone {
  XTI_INTERIOR,
  XTI_BORDERED, /* the interior and its border, whose coordinates continue the block's */
  XTI_OUTERMOST /* the interior, and any border beyond the ends of the grid */
};

/* How a rank's blocks lie in memory. */
struct xti_storage {
  int order[XT_MAX_DIMS];                     /* the dimensions, fastest first */
  int lower[XT_MAX_DIMS], upper[XT_MAX_DIMS]; /* the widths of the border */
  int64_t allocated[XT_MAX_DIMS];             /* 0: as long as each block needs */
  int blocks_at;                              /* how many dimensions are faster than the blocks */
  int num_blocks;                             /* that there is room for */
  const struct xti_pattern *item;             /* one point */
  int64_t unit;                               /* from one point to the next */
  bool global; /* all blocks lie in the global array, whose sizes are `allocated` */
};

/* x fastest and blocks slowest, without borders or padding. */
struct xti_storage xti_storage_plain(const struct xti_pattern *item, int64_t unit);
/* Sets the strides in a block and returns the distance to the next, both in points; -1 if the
 * array's bytes overflow. */
int64_t xti_storage_strides(const struct xti_storage *storage, int ndims, const int64_t *extents,
                            int64_t *strides);

/* The pairs are by xti_direction: the source, then the destination. */
struct xti_box_query {
  const struct xti_geometry *sides[2];
  const struct xti_storage *storages[2];
  const int *order; /* of the points in a box, fastest dimension first */
  enum xti_zone zones[2];
  int lower[XT_MAX_DIMS], upper[XT_MAX_DIMS]; /* how much of the border the zones take */
};

struct xti_box {
  int rank;
  int sort_key;     /* boxes are sorted by this first; it starts as `rank` */
  int block_ids[2]; /* by xti_direction */
  struct xti_pattern *places;
};

/* Start from zero. */
struct xti_boxes {
  struct xti_box *list;
  int64_t count, capacity;
};

/* Finds what this rank sends and receives, none of it empty; a failure is only recorded. Follow
 * with xti_boxes_free. If a side is listed it is collective, and starts with xti_agree_on, which
 * then also meets the ranks that passed other arguments. False means that this has failed on all
 * ranks, and that the caller must return without another agreement. */
bool xti_boxes_between(const struct xti_comm *comm, const struct xti_box_query *query,
                       const struct xti_arguments *arguments, struct xti_boxes boxes[2]);

/* xti_geometry_learn for the other side's blocks that this rank's on side `direction` meet. */
int xti_boxes_learn(const struct xti_box_query *query, enum xti_direction direction,
                    const struct xti_comm *comm, struct xti_geometry *known);

/* Local, so the other side must have been learnt: the boxes of the interior, as positions in this
 * rank's index list, or with `global` as indices. */
int xti_boxes_find_positions(const struct xti_geometry *const sides[2],
                             enum xti_direction direction, bool global, struct xti_boxes *boxes);

void xti_boxes_sort(struct xti_boxes *boxes);
void xti_boxes_free(struct xti_boxes *boxes);

/* The boxes from `first` to `end` - 1 as one pattern. They stay in the list. */
struct xti_pattern *xti_boxes_join(const struct xti_boxes *boxes, int64_t first, int64_t end);

#endif
