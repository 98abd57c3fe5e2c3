/* Who sends which boxes to whom. Maps, halos, folds, gathers and transposes are all transfers from
 * one geometry to another, described axis by axis. Each rank works out its own pieces, from its own
 * cells outwards, and both ends of a message find them in the same order. */
#ifndef XTI_DECOMP_TRANSFER_H
#define XTI_DECOMP_TRANSFER_H

#include "decomp/geometry.h"
#include "plan/weight.h"
#include "xmap/messages.h"

/* Which points of a part take part, given a depth. */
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

  /* Only along x, for points whose value is a sum: the other term comes from the source cell that
   * has part `partner` in place of its own. */
  enum xti_partner_rule { XTI_NO_PARTNER, XTI_IF_PARTNER_HELD, XTI_IF_PARTNER_LEFT_OUT } when;
  int partner;
  /* Unless its chunk is 0, only these points count. For a cyclic axis that is mapped onto itself.
   */
  struct xti_comb only;
};

/* Every combination of one window an axis, if enough and not too many of them lie outside: in the
 * destination's XTI_BELOW or XTI_ABOVE. */
struct xti_rule {
  const struct xti_window *windows[XT_MAX_DIMS];
  int64_t num_windows[XT_MAX_DIMS];
  int min_outside, max_outside;
  struct xti_weight weight;
};

/* How a rank's cells lie in memory, one after another. */
struct xti_storage {
  int order[XT_MAX_DIMS]; /* the dimensions, fastest first */
  int borders[XT_MAX_DIMS];
  int64_t allocated[XT_MAX_DIMS]; /* 0: as long as each cell needs */
  const struct xti_pattern *item; /* one point */
  int64_t unit;                   /* from one point to the next */
  bool global; /* all cells lie in the global array, whose sizes are `allocated` */
};

/* x fastest, without borders or padding. */
struct xti_storage xti_storage_plain(const struct xti_pattern *item, int64_t unit);
/* Sets the strides for a cell and returns its size, both in points; -1 if its bytes overflow. */
int64_t xti_storage_strides(const struct xti_storage *storage, int ndims, const int64_t *extents,
                            int64_t *strides);

struct xti_transfer {
  const struct xti_geometry *sides[2]; /* by xti_direction: the source, then the destination */
  const int *order;                    /* of the points in a piece, fastest dimension first */
  const struct xti_rule *rules;
  int num_rules;
};

struct xti_box {
  int rank, turn; /* `turn` is what they are sorted by first, and starts as `rank` */
  int cells[2];   /* by xti_direction */
  int64_t sequence;
  struct xti_weight weight;
  struct xti_pattern *places;
};

/* Start from zero. */
struct xti_boxes {
  struct xti_box *list;
  int64_t count, capacity;
};

/* Finds what this rank sends or receives, none of it empty. Follow with xti_boxes_free. */
int xti_transfer_find(const struct xti_transfer *transfer, enum xti_direction direction,
                      const struct xti_storage *storage, struct xti_boxes *boxes);

/* The same where each point keeps its coordinates.
 * `zones` and `depths` may be NULL, for the interior. */
int xti_transfer_straight(const struct xti_geometry *const sides[2], const int *order,
                          const enum xti_zone *zones, const int *depths,
                          enum xti_direction direction, const struct xti_storage *storage,
                          struct xti_boxes *boxes);

void xti_boxes_sort(struct xti_boxes *boxes);
void xti_boxes_free(struct xti_boxes *boxes);

/* The boxes from `first` to `end` - 1 as one pattern. They stay in the list. */
struct xti_pattern *xti_boxes_join(const struct xti_boxes *boxes, int64_t first, int64_t end);

#endif
