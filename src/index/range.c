/* Intersects two ranges with any steps, by the Chinese remainder theorem: the common indices are
 * a range again, whose step is the least common multiple. It takes one run of Euclid's
 * algorithm, however long the ranges are. Index lists and the maps' directory both use it. */
#include "index/range.h"

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

bool xti_range_skip(struct xti_range *range, Xt_int limit) {
  if (limit >= range->high) return false;
  if (limit < range->low) return true;
  uint64_t past = range->step > 1 ? xti_distance(range->low, limit) % range->step : 0;
  range->low = xti_advance(limit, range->step - past);
  return true;
}

/* The extended Euclidean algorithm: gives gcd(a, m), and a factor for which factor * a = gcd (mod
 * m). */
static uint64_t extended_gcd(uint64_t a, uint64_t m, uint64_t *factor) {
  wide of_a = 1, of_b = 0;
  for (uint64_t b = m; b != 0;) {
    uint64_t quotient = a / b, rest = a % b;
    wide of_rest = of_a - quotient * of_b;
    a = b;
    b = rest;
    of_a = of_b;
    of_b = of_rest;
  }
  *factor = (uint64_t)(of_a < 0 ? of_a + m : of_a);
  return a;
}

bool xti_range_intersect_strided(const struct xti_range *a, const struct xti_range *b,
                                 struct xti_range *common) {
  if (a->step < b->step) {
    const struct xti_range *coarser = b;
    b = a;
    a = coarser;
  }
  *common = *a;
  Xt_int high = xti_min(a->high, b->high);
  if (!xti_range_skip(common, b->low - 1) || common->low > high) return false;
  if (b->step > 1) {
    /* Find the least k for which low + k * a.step = b.low (mod b.step). */
    uint64_t factor, gcd = extended_gcd(a->step, b->step, &factor), period = b->step / gcd;
    uint64_t shortfall = b->step - xti_distance(b->low, common->low) % b->step;
    if (shortfall % gcd) return false;
    unsigned_wide skipped = (unsigned_wide)(shortfall / gcd) * factor % period * a->step;
    if (skipped > xti_distance(common->low, high)) return false;
    common->low = xti_advance(common->low, (uint64_t)skipped);
    if (__builtin_mul_overflow(a->step, period, &common->step)) common->step = UINT64_MAX;
  }
  uint64_t span = xti_distance(common->low, high);
  common->high = xti_advance(common->low, common->step > 1 ? span - span % common->step : span);
  return true;
}
