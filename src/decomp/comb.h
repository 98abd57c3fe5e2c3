/* A comb is the points that one part holds along one axis, with their local coordinates: teeth of
 * `chunk` points, `period` apart. A block is a solid comb, whose chunk and period are equal. */
#ifndef XTI_DECOMP_COMB_H
#define XTI_DECOMP_COMB_H

#include "base/arith.h"
#include "pattern/pattern.h"

struct xti_comb {
  int64_t low, high; /* only the points in [low, high) count */
  int64_t origin;    /* the start of some tooth */
  int64_t chunk, period;
  int64_t local, sign; /* the local coordinate of `origin`, and whether it rises or falls */
};

/* The points from `low` to `high` - 1, counted from `origin`. */
static inline struct xti_comb xti_comb_solid(int64_t low, int64_t high, int64_t origin) {
  return (struct xti_comb){low, high, origin, .chunk = 1, .period = 1, .sign = 1};
}

static inline struct xti_comb xti_comb_clip(struct xti_comb comb, int64_t low, int64_t high) {
  comb.low = xti_max(comb.low, low), comb.high = xti_min(comb.high, high);
  return comb;
}

/* Moves each point p, with its local coordinate, to sign * p + shift. */
struct xti_comb xti_comb_move(struct xti_comb comb, int sign, int64_t shift);

/* The local coordinate of a point; between teeth, that of the next tooth's start. */
int64_t xti_comb_local(const struct xti_comb *comb, int64_t point);
/* The first point of a tooth from `point` onwards, whatever `low` and `high` are. */
int64_t xti_comb_next(const struct xti_comb *comb, int64_t point);

/* The distance after which two periods both repeat, or `limit` if that is less. */
int64_t xti_common_period(int64_t a, int64_t b, int64_t limit);

/* The points that `a` and `b` share, ascending, as the local coordinates of `numbering`, which is
 * one of the two or solid. The pattern describes at most two common periods. */
struct xti_pattern *xti_comb_overlap(const struct xti_comb *a, const struct xti_comb *b,
                                     const struct xti_comb *numbering);

#endif
