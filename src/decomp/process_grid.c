/* Chooses the process grid, where the user leaves some of it open: the one that leaves the fewest
 * ranks without a point, and among those the one with the least border. Busy ranks multiply over
 * the dimensions and cuts add up, so dynamic programming over the divisors of the number of ranks
 * finds the best, in time quadratic in the number of divisors. It computes in integers, so that all
 * ranks choose alike whatever their rounding modes. */
#include "base/alloc.h"
#include "base/error.h"
#include "decomp/geometry.h"

enum { MAX_DIVISORS = 1600 }; /* of any int */

struct choice {
  int64_t busy;   /* the ranks that get a point; 0 if there is no such grid */
  int64_t border; /* the points along the cuts between them */
  int rest;       /* which divisor is left for the faster dimensions */
};

static int list_divisors(int number, int *divisors) {
  int count = 0;
  for (int d = 1; d <= number / d; d++)
    if (number % d == 0) divisors[count++] = d;
  for (int i = count - 1; i >= 0; i--)
    if (divisors[i] != number / divisors[i]) divisors[count++] = number / divisors[i];
  return count;
}

struct dimension {
  const struct xti_dim_distribution *distribution;
  int64_t size;
  int64_t face; /* the points along one cut */
  bool is_open;
};

static int64_t count_busy(const struct dimension *dimension, int parts) {
  int64_t chunk = xti_max(dimension->distribution->chunk, 1);
  if (dimension->distribution->kind == XT_DIST_BLOCK) chunk = xti_ceil_div(dimension->size, parts);
  return xti_min(parts, xti_ceil_div(dimension->size, chunk));
}

/* Ties go to the slower dimension, whose faces are contiguous. */
static struct choice choose(const int *divisors, int index, const struct choice *faster,
                            const struct dimension *dimension) {
  struct choice best = {.rest = index};
  for (int rest = dimension->is_open ? 0 : index; rest <= index; rest++) {
    if (divisors[index] % divisors[rest]) continue;
    const int64_t busy = count_busy(dimension, divisors[index] / divisors[rest]);
    const struct choice choice = {faster[rest].busy * busy,
                                  faster[rest].border + (busy - 1) * dimension->face, rest};
    if (choice.busy > best.busy || (choice.busy == best.busy && choice.border < best.border))
      best = choice;
  }
  return best;
}

int xti_choose_process_grid(int ndims, const Xt_int *sizes,
                            const struct xti_dim_distribution *dimensions, int num_ranks,
                            int *parts) {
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
  for (int i = 0; i < count; i++) best[i] = (struct choice){.busy = i == 0};
  int64_t points = 1;
  for (int d = 0; d < ndims; d++) points *= xti_max(sizes[d], 1);
  for (int d = 0; d < ndims; d++) {
    const int64_t size = xti_max(sizes[d], 1);
    const struct dimension dimension = {&dimensions[d], size, points / size, .is_open = !parts[d]};
    for (int i = 0; i < count; i++)
      best[(d + 1) * count + i] = choose(divisors, i, best + d * count, &dimension);
  }
  for (int d = ndims - 1, i = count - 1; d >= 0; d--) {
    int rest = best[(d + 1) * count + i].rest;
    if (!parts[d]) parts[d] = divisors[i] / divisors[rest];
    i = rest;
  }
  free(best);
  return 0;
}
