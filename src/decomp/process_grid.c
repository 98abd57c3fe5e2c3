/* Chooses the process grid with the least border, where the user leaves some of it open. A cut
 * across a dimension costs the array's size divided by that dimension's. Costs add up, so
 * dynamic programming over the divisors of the number of ranks finds the best grid, in time
 * quadratic in the number of divisors. */
#include <math.h>

#include "base/alloc.h"
#include "base/error.h"
#include "decomp/geometry.h"

enum { MAX_DIVISORS = 1600 }; /* of any int */

struct choice {
  double cost;
  int rest; /* which divisor is left for the faster dimensions */
};

static int list_divisors(int number, int *divisors) {
  int count = 0;
  for (int d = 1; d <= number / d; d++)
    if (number % d == 0) divisors[count++] = d;
  for (int i = count - 1; i >= 0; i--)
    if (divisors[i] != number / divisors[i]) divisors[count++] = number / divisors[i];
  return count;
}

/* Ranks without points cost more than any cuts. */
static double cost_of(int parts, Xt_int size) {
  return (parts - 1) / (double)xti_max(size, 1) * (parts > size ? 2 * XT_MAX_DIMS : 1);
}

/* Ties go to the slower dimension, whose faces are contiguous. */
static struct choice choose(const int *divisors, int index, const struct choice *faster,
                            Xt_int size, bool is_open) {
  struct choice best = {INFINITY, index};
  for (int rest = is_open ? 0 : index; rest <= index; rest++) {
    if (divisors[index] % divisors[rest]) continue;
    double cost = faster[rest].cost + cost_of(divisors[index] / divisors[rest], size);
    if (cost < best.cost * (1 - 1e-9)) best = (struct choice){cost, rest};
  }
  return best;
}

int xti_choose_process_grid(int ndims, const Xt_int *sizes, int num_ranks, int *parts) {
  int64_t fixed = 1;
  bool any_open = false;
  for (int d = 0; d < ndims && fixed <= num_ranks; d++) {
    any_open |= !parts[d];
    fixed *= xti_max(parts[d], 1);
  }
  if (fixed > num_ranks)
    return xti_fail(XT_ERR_ARGUMENT, "passed a process grid of %" PRId64 " or more for %d ranks",
                    fixed, num_ranks);
  if (!any_open) return 0;
  if (num_ranks % fixed)
    return xti_fail(XT_ERR_ARGUMENT,
                    "fixed %" PRId64 " ranks of the process grid, which does not divide %d", fixed,
                    num_ranks);

  int divisors[MAX_DIVISORS], count = list_divisors(num_ranks / (int)fixed, divisors);
  struct choice *best = xti_alloc((ndims + 1) * count, sizeof *best);
  if (!best) return XT_ERR_MEMORY;
  for (int i = 0; i < count; i++) best[i] = (struct choice){i ? INFINITY : 0, 0};
  for (int d = 0; d < ndims; d++)
    for (int i = 0; i < count; i++)
      best[(d + 1) * count + i] = choose(divisors, i, best + d * count, sizes[d], !parts[d]);
  for (int d = ndims - 1, i = count - 1; d >= 0; d--) {
    int rest = best[(d + 1) * count + i].rest;
    if (!parts[d]) parts[d] = divisors[i] / divisors[rest];
    i = rest;
  }
  free(best);
  return 0;
}
