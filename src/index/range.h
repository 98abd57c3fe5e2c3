/* Evenly spaced indices in ascending order, and the library's one routine to intersect two such
 * ranges. A row of a list becomes a range by reversing it if its stride is negative. */
#ifndef XTI_INDEX_RANGE_H
#define XTI_INDEX_RANGE_H

#include "base/arith.h"
#include "index/list.h"

/* The indices `low`, `low + step`, and so on up to `high`, which is one of them. */
struct xti_range {
  Xt_int low, high;
  uint64_t step; /* 0 only where one index is repeated */
  int position;  /* of `low` in its list */
  int direction; /* 1 or -1: from the position of one index to that of the next higher */
};

static inline struct xti_range xti_range_of(struct Xt_stripe row, int position) {
  int steps = row.nstrides - 1;
  Xt_int last = xti_stripe_index(row, steps);
  if (row.stride >= 0)
    return (struct xti_range){row.start, last, (uint64_t)row.stride, position, 1};
  return (struct xti_range){last, row.start, xti_magnitude(row.stride), position + steps, -1};
}

/* Whether `index` lies between the two ends, on a step or not. */
static inline bool xti_range_spans(const struct xti_range *range, Xt_int index) {
  return index >= range->low && index <= range->high;
}

/* All functions below need a step above 0. */

/* The position of an index that the range spans, or -1 if it lies between two steps. */
static inline int xti_range_position(const struct xti_range *range, Xt_int index) {
  uint64_t steps = xti_distance(range->low, index);
  if (range->step > 1) {
    if (steps % range->step) return -1;
    steps /= range->step;
  }
  return range->position + range->direction * (int)steps;
}

static inline int xti_range_count(const struct xti_range *range) {
  uint64_t span = xti_distance(range->low, range->high);
  return (int)(range->step > 1 ? span / range->step : span) + 1;
}

/* Drops the indices up to `limit`, without updating `position`. False if none would remain. */
bool xti_range_skip(struct xti_range *range, Xt_int limit);

bool xti_range_intersect_strided(const struct xti_range *a, const struct xti_range *b,
                                 struct xti_range *common);

/* Sets `low`, `high` and `step` of `common` to the indices in both. False if there are none. */
static inline bool xti_range_intersect(const struct xti_range *a, const struct xti_range *b,
                                       struct xti_range *common) {
  if (a->step != 1 || b->step != 1) return xti_range_intersect_strided(a, b, common);
  common->low = xti_max(a->low, b->low);
  common->high = xti_min(a->high, b->high);
  common->step = 1;
  return common->low <= common->high;
}

/* Positions `start`, `start + step`, and so on. */
struct xti_progression {
  int start, step, count;
};

/* The positions in `range` of the indices of `part`, all of which it holds. */
static inline struct xti_progression xti_range_positions_of(const struct xti_range *range,
                                                            const struct xti_range *part) {
  struct xti_progression positions = {xti_range_position(range, part->low), 1,
                                      xti_range_count(part)};
  if (positions.count > 1)
    positions.step =
        xti_range_position(range, xti_advance(part->low, part->step)) - positions.start;
  return positions;
}

#endif
