#include "decomp/comb.h"

#include "base/alloc.h"

static bool is_solid(const struct xti_comb *comb) { return comb->chunk == comb->period; }

static int64_t tooth_start(const struct xti_comb *comb, int64_t point) {
  return comb->origin + xti_floor_div(point - comb->origin, comb->period) * comb->period;
}

struct xti_comb xti_comb_move(struct xti_comb comb, int sign, int64_t shift) {
  if (sign < 0)
    comb = (struct xti_comb){.low = 1 - comb.high,
                             .high = 1 - comb.low,
                             .origin = 1 - comb.origin - comb.chunk,
                             .chunk = comb.chunk,
                             .period = comb.period,
                             .local = comb.local + comb.sign * (comb.chunk - 1),
                             .sign = -comb.sign};
  comb.low += shift, comb.high += shift, comb.origin += shift;
  return comb;
}

int64_t xti_comb_local(const struct xti_comb *comb, int64_t point) {
  int64_t teeth = xti_floor_div(point - comb->origin, comb->period);
  int64_t within = xti_min(point - comb->origin - teeth * comb->period, comb->chunk);
  return comb->local + comb->sign * (teeth * comb->chunk + within);
}

int64_t xti_comb_next(const struct xti_comb *comb, int64_t point) {
  int64_t start = tooth_start(comb, point);
  return point < start + comb->chunk ? point : start + comb->period;
}

int64_t xti_common_period(int64_t a, int64_t b, int64_t limit) {
  bool overflow = false;
  int64_t period = xti_mul(a / xti_max(xti_gcd(a, b), 1), b, &overflow);
  return overflow ? limit : xti_min(period, limit);
}

/* Points that all lie in one tooth of `numbering`. */
static struct xti_pattern *stretch(int64_t low, int64_t high, const struct xti_comb *numbering) {
  if (high <= low) return xti_pattern_run(0, 0);
  return xti_pattern_loop(high - low, numbering->sign,
                          xti_pattern_run(xti_comb_local(numbering, low), 1));
}

/* A comb's points in a range: part of a tooth, a loop of whole teeth, and part of a tooth. */
static struct xti_pattern *teeth(const struct xti_comb *comb, int64_t low, int64_t high,
                                 const struct xti_comb *numbering) {
  if (is_solid(comb) || high <= low) return stretch(low, high, numbering);
  int64_t first = tooth_start(comb, low - 1) + comb->period;
  int64_t count = xti_max(0, xti_floor_div(high - first - comb->chunk, comb->period) + 1);
  int64_t stride =
      xti_comb_local(numbering, first + comb->period) - xti_comb_local(numbering, first);
  struct xti_pattern *parts[] = {
      stretch(low, xti_min(high, first - comb->period + comb->chunk), numbering),
      xti_pattern_loop(count, stride, stretch(first, first + comb->chunk, numbering)),
      stretch(first + count * comb->period, high, numbering)};
  return xti_pattern_concat(3, parts);
}

static struct xti_pattern *tooth_by_tooth(const struct xti_comb *coarse,
                                          const struct xti_comb *fine, int64_t low, int64_t high,
                                          const struct xti_comb *numbering) {
  struct xti_pattern **parts = NULL;
  int64_t count = 0, capacity = 0;
  bool failed = false;
  for (int64_t start = tooth_start(coarse, low); start < high && !failed; start += coarse->period) {
    int64_t from = xti_comb_next(fine, xti_max(start, low));
    int64_t to = xti_min(start + coarse->chunk, high);
    if (from >= to) continue;
    failed = xti_reserve(&parts, &capacity, count + 1, sizeof *parts);
    if (!failed) parts[count++] = teeth(fine, from, to, numbering);
  }
  struct xti_pattern *whole = xti_pattern_concat(count, parts);
  free(parts);
  if (!failed) return whole;
  xti_pattern_release(whole);
  return NULL;
}

struct xti_pattern *xti_comb_overlap(const struct xti_comb *a, const struct xti_comb *b,
                                     const struct xti_comb *numbering) {
  int64_t low = xti_max(a->low, b->low), high = xti_min(a->high, b->high);
  if (is_solid(a) || is_solid(b) || high <= low)
    return teeth(is_solid(a) ? b : a, low, high, numbering);
  const struct xti_comb *coarse = a->period > b->period ? a : b, *fine = coarse == a ? b : a;
  int64_t period = xti_common_period(a->period, b->period, high - low);
  int64_t count = (high - low) / period;
  int64_t stride = xti_comb_local(numbering, low + period) - xti_comb_local(numbering, low);
  struct xti_pattern *parts[] = {
      xti_pattern_loop(count, stride, tooth_by_tooth(coarse, fine, low, low + period, numbering)),
      tooth_by_tooth(coarse, fine, low + count * period, high, numbering)};
  return xti_pattern_concat(2, parts);
}
