/* Intersects two block-cyclic sets. Their intersection repeats with the least common multiple of
 * their periods, so only one such period and the remainder are worked out. The cost is one step
 * for each chunk of the coarser set in those, however long the axis is. */
#include "decomp/chunks.h"

#include "base/alloc.h"

static bool is_contiguous(const struct xti_chunks *chunks) {
  return chunks->chunk == chunks->period;
}

static int64_t chunk_start(const struct xti_chunks *chunks, int64_t point) {
  return chunks->origin + xti_floor_div(point - chunks->origin, chunks->period) * chunks->period;
}

int64_t xti_chunks_local(const struct xti_chunks *chunks, int64_t point) {
  int64_t whole_periods = xti_floor_div(point - chunks->origin, chunks->period);
  int64_t within = xti_min(point - chunks->origin - whole_periods * chunks->period, chunks->chunk);
  return whole_periods * chunks->chunk + within;
}

int64_t xti_chunks_next(const struct xti_chunks *chunks, int64_t point) {
  int64_t start = chunk_start(chunks, point);
  return point < start + chunks->chunk ? point : start + chunks->period;
}

int64_t xti_chunks_end_of_run(const struct xti_chunks *chunks, int64_t point) {
  if (is_contiguous(chunks)) return chunks->high;
  return xti_min(chunks->high, chunk_start(chunks, point) + chunks->chunk);
}

int64_t xti_common_period(int64_t a, int64_t b, int64_t limit) {
  bool overflow = false;
  int64_t period = xti_mul(a / xti_max(xti_gcd(a, b), 1), b, &overflow);
  return overflow ? limit : xti_min(period, limit);
}

/* Points that all lie in one chunk of `numbering`. */
static struct xti_pattern *consecutive(int64_t low, int64_t high,
                                       const struct xti_chunks *numbering) {
  if (high <= low) return xti_pattern_run(0, 0);
  return xti_pattern_run(xti_chunks_local(numbering, low), high - low);
}

/* The points from `low` to `high` - 1: part of a chunk, a loop of whole chunks, and part of a
 * chunk. */
static struct xti_pattern *chunks_within(const struct xti_chunks *chunks, int64_t low, int64_t high,
                                         const struct xti_chunks *numbering) {
  if (is_contiguous(chunks) || high <= low) return consecutive(low, high, numbering);
  int64_t first = chunk_start(chunks, low - 1) + chunks->period;
  int64_t count = xti_max(0, xti_floor_div(high - first - chunks->chunk, chunks->period) + 1);
  int64_t stride =
      xti_chunks_local(numbering, first + chunks->period) - xti_chunks_local(numbering, first);
  struct xti_pattern *parts[] = {
      consecutive(low, xti_min(high, first - chunks->period + chunks->chunk), numbering),
      xti_pattern_loop(count, stride, consecutive(first, first + chunks->chunk, numbering)),
      consecutive(first + count * chunks->period, high, numbering)};
  return xti_pattern_concat(3, parts);
}

static struct xti_pattern *chunk_by_chunk(const struct xti_chunks *coarse,
                                          const struct xti_chunks *fine, int64_t low, int64_t high,
                                          const struct xti_chunks *numbering) {
  struct xti_pattern **parts = NULL;
  int64_t count = 0, capacity = 0;
  bool failed = false;
  for (int64_t start = chunk_start(coarse, low); start < high && !failed; start += coarse->period) {
    int64_t from = xti_chunks_next(fine, xti_max(start, low));
    int64_t to = xti_min(start + coarse->chunk, high);
    if (from >= to) continue;
    failed = xti_reserve(&parts, &capacity, count + 1, sizeof *parts);
    if (!failed) parts[count++] = chunks_within(fine, from, to, numbering);
  }
  struct xti_pattern *whole = xti_pattern_concat(count, parts);
  free(parts);
  if (!failed) return whole;
  xti_pattern_release(whole);
  return NULL;
}

struct xti_pattern *xti_chunks_intersect(const struct xti_chunks *a, const struct xti_chunks *b,
                                         const struct xti_chunks *numbering) {
  int64_t low = xti_max(a->low, b->low), high = xti_min(a->high, b->high);
  if (is_contiguous(a) || is_contiguous(b) || high <= low)
    return chunks_within(is_contiguous(a) ? b : a, low, high, numbering);
  const struct xti_chunks *coarse = a->period > b->period ? a : b, *fine = coarse == a ? b : a;
  int64_t period = xti_common_period(a->period, b->period, high - low);
  int64_t count = (high - low) / period;
  int64_t stride = xti_chunks_local(numbering, low + period) - xti_chunks_local(numbering, low);
  struct xti_pattern *parts[] = {
      xti_pattern_loop(count, stride, chunk_by_chunk(coarse, fine, low, low + period, numbering)),
      chunk_by_chunk(coarse, fine, low + count * period, high, numbering)};
  return xti_pattern_concat(2, parts);
}
