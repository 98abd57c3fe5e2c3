/* The points that one part of an axis holds, with their local coordinates. As in a block-cyclic
 * distribution, they are chunks of `chunk` points that start `period` apart. A contiguous range
 * is the case in which the two are equal. */
#ifndef XTI_DECOMP_CHUNKS_H
#define XTI_DECOMP_CHUNKS_H

#include "base/arith.h"
#include "pattern/pattern.h"

struct xti_chunks {
  int64_t low, high; /* only the points in [low, high) count */
  int64_t origin;    /* the start of a chunk, whose local coordinate is 0 */
  int64_t chunk, period;
};

/* The points from `low` to `high` - 1, counted from `origin`. */
static inline struct xti_chunks xti_chunks_contiguous(int64_t low, int64_t high, int64_t origin) {
  return (struct xti_chunks){low, high, origin, .chunk = 1, .period = 1};
}

static inline struct xti_chunks xti_chunks_clip(struct xti_chunks chunks, int64_t low,
                                                int64_t high) {
  chunks.low = xti_max(chunks.low, low);
  chunks.high = xti_min(chunks.high, high);
  return chunks;
}

/* The local coordinate of a point; between two chunks, that of the next chunk's start. */
int64_t xti_chunks_local(const struct xti_chunks *chunks, int64_t point);
/* The first point from `point` on that lies in a chunk, whatever `low` and `high` are. */
int64_t xti_chunks_next(const struct xti_chunks *chunks, int64_t point);
/* Where the consecutive points end that `point` is one of. */
int64_t xti_chunks_end_of_run(const struct xti_chunks *chunks, int64_t point);

/* The distance after which two periods both repeat, or `limit` if that is less. */
int64_t xti_common_period(int64_t a, int64_t b, int64_t limit);

/* The points that `a` and `b` share, ascending, as the local coordinates of `numbering`, which is
 * one of the two or contiguous. The pattern describes at most two common periods. */
struct xti_pattern *xti_chunks_intersect(const struct xti_chunks *a, const struct xti_chunks *b,
                                         const struct xti_chunks *numbering);

#endif
