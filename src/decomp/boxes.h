/* Finds the boxes of points that this rank sends to others, or receives from them, when data
 * moves from one structured decomposition to another. Maps, halos, folds, gathers and transposes
 * are all made from such boxes.
 *
 * There is no communication. For each of its own blocks, a rank finds the overlaps with the
 * other side's parts along each axis, and takes every combination of them. So the cost is
 * proportional to the number of boxes found, not to the number of points or ranks. Both ends of
 * a message list its boxes in the same order. */
#ifndef XTI_DECOMP_BOXES_H
#define XTI_DECOMP_BOXES_H

#include "decomp/geometry.h"
#include "plan/weight.h"
#include "xmap/messages.h"

/* Which points of a part are meant. A border is `depth` points deep. */
enum xti_zone {
  XTI_INTERIOR,
  XTI_BELOW,    /* the border before it */
  XTI_ABOVE,    /* the border after it */
  XTI_BORDERED, /* all three */
  XTI_OUTERMOST /* the interior, and any border beyond the ends of the axis */
};

/* Along one axis: each destination point p from `low` to `high` - 1 takes the source point
 * sign * p + shift. Borders have the coordinates that continue their part's. */
struct xti_window {
  int64_t low, high, shift;
  int sign, depth;
  enum xti_zone zones[2]; /* by xti_direction */

  /* Only along x, for points whose value is a sum: the other term comes from the source block that
   * has part `partner` in place of its own. */
  enum xti_partner_rule { XTI_NO_PARTNER, XTI_IF_PARTNER_HELD, XTI_IF_PARTNER_LEFT_OUT } when;
  int partner;
  /* For a cyclic axis that is mapped onto itself: only these points count, unless `chunk` is 0. */
  struct xti_chunks only;
};

/* A rule takes each combination of one window an axis in which `min_outside` to `max_outside` of
 * the windows lie in the destination's XTI_BELOW or XTI_ABOVE. One gives a halo's faces, and more
 * its edges and corners. */
struct xti_rule {
  const struct xti_window *windows[XT_MAX_DIMS];
  int64_t num_windows[XT_MAX_DIMS];
  int min_outside, max_outside;
  struct xti_weight weight;
};

/* How a rank's blocks lie in memory, one after another. */
struct xti_storage {
  int order[XT_MAX_DIMS]; /* the dimensions, fastest first */
  int borders[XT_MAX_DIMS];
  int64_t allocated[XT_MAX_DIMS]; /* 0: as long as each block needs */
  const struct xti_pattern *item; /* one point */
  int64_t unit;                   /* from one point to the next */
  bool global; /* all blocks lie in the global array, whose sizes are `allocated` */
};

/* x fastest, without borders or padding. */
struct xti_storage xti_storage_plain(const struct xti_pattern *item, int64_t unit);
/* Sets the strides for a block and returns its size, both in points; -1 if its bytes overflow. */
int64_t xti_storage_strides(const struct xti_storage *storage, int ndims, const int64_t *extents,
                            int64_t *strides);

struct xti_box_query {
  const struct xti_geometry *sides[2]; /* by xti_direction: the source, then the destination */
  const int *order;                    /* of the points in a box, fastest dimension first */
  const struct xti_rule *rules;
  int num_rules;
};

struct xti_box {
  int rank;
  int sort_key;     /* boxes are sorted by this first; it starts as `rank` */
  int block_ids[2]; /* by xti_direction */
  int64_t sequence; /* the order in which they were found, which breaks ties */
  struct xti_weight weight;
  struct xti_pattern *places;
};

/* Start from zero. */
struct xti_boxes {
  struct xti_box *list;
  int64_t count, capacity;
};

/* Finds what this rank sends or receives, none of it empty. Follow with xti_boxes_free. */
int xti_boxes_find(const struct xti_box_query *query, enum xti_direction direction,
                   const struct xti_storage *storage, struct xti_boxes *boxes);

/* The same where each point keeps its coordinates.
 * `zones` and `depths` may be NULL, for the interior. */
int xti_boxes_find_straight(const struct xti_geometry *const sides[2], const int *order,
                            const enum xti_zone *zones, const int *depths,
                            enum xti_direction direction, const struct xti_storage *storage,
                            struct xti_boxes *boxes);

/* The same for the interior, with each box as positions in this rank's index list, or with
 * `global` as indices. */
int xti_boxes_find_positions(const struct xti_geometry *const sides[2],
                             enum xti_direction direction, bool global, struct xti_boxes *boxes);

void xti_boxes_sort(struct xti_boxes *boxes);
void xti_boxes_free(struct xti_boxes *boxes);

/* The boxes from `first` to `end` - 1 as one pattern. They stay in the list. */
struct xti_pattern *xti_boxes_join(const struct xti_boxes *boxes, int64_t first, int64_t end);

#endif
