/* Works out a matrix's coverage from the sums of its rows, and its conservation from the sums of
 * its columns, weighted by area. */
#include "weights.h"

#include <math.h>
#include <stdlib.h>

/* Weights in single precision pass as whole. */
static const double sum_tolerance = 1e-6;

const char *const cover_names[NUM_COVERS] = {
    [MASKED] = "masked",          [WHOLE] = "fully covered",    [FIXED] = "with a fixed value",
    [PARTIAL] = "partly covered", [EXCESSIVE] = "over-covered", [MISSED] = "without links"};

static bool is_masked(const struct grid *grid, int64_t point) {
  return grid->mask && grid->mask[point] == 0;
}

/* Methods that do not conserve often leave areas and fractions as zeros. */
static bool has_any(const double *values, int64_t count) {
  for (int64_t i = 0; values && i < count; i++)
    if (values[i] > 0) return true;
  return false;
}

static bool *find_linked(const struct grid *grid) {
  bool *linked = allocate_zeroed(grid->size, sizeof *linked);
  for (int64_t link = 0; link < grid->points.count; link++)
    linked[grid->points.items[link] - 1] = true;
  return linked;
}

static void assess_destinations(const struct weights *weights, struct quality *quality) {
  const struct grid *grid = &weights->grids[DST];
  double *sums = allocate_zeroed(grid->size, sizeof *sums);
  bool *linked = find_linked(grid);
  for (int64_t link = 0; link < weights->num_links; link++) {
    sums[grid->points.items[link] - 1] += weights->values[link];
    quality->negative_links += weights->values[link] < 0;
  }
  const bool in_areas = weights->normalization == NOT_NORMALIZED && grid->area;
  quality->covers = allocate_zeroed(grid->size, sizeof *quality->covers);
  quality->least_sum = INFINITY;
  quality->greatest_sum = -INFINITY;
  for (int64_t point = 0; point < grid->size; point++) {
    enum cover *cover = &quality->covers[point];
    *cover = is_masked(grid, point) ? MASKED : MISSED;
    if (!linked[point]) continue;
    const double sum = sums[point] / (in_areas && grid->area[point] > 0 ? grid->area[point] : 1);
    *cover = sum < 1 - sum_tolerance ? PARTIAL : sum > 1 + sum_tolerance ? EXCESSIVE : WHOLE;
    quality->least_sum = fmin(quality->least_sum, sum);
    quality->greatest_sum = fmax(quality->greatest_sum, sum);
  }
  for (int64_t i = 0; i < weights->fixed.count; i++)
    quality->covers[weights->fixed.items[i] - 1] = FIXED;
  for (int64_t point = 0; point < grid->size; point++)
    quality->num_covers[quality->covers[point]]++;
  free(linked);
  free(sums);
}

static void assess_sources(const struct grid *grid, struct quality *quality) {
  bool *linked = find_linked(grid);
  for (int64_t point = 0; point < grid->size; point++) {
    quality->masked_sources += !linked[point] && is_masked(grid, point);
    quality->unused_sources += !linked[point] && !is_masked(grid, point);
  }
  free(linked);
}

/* The area by which a destination's value counts in the integral. */
static double area_of_destination(const struct weights *weights, int64_t point) {
  const struct grid *grid = &weights->grids[DST];
  if (weights->normalization == NOT_NORMALIZED) return 1;
  const bool by_fraction = weights->normalization == BY_COVERED_AREA && grid->fraction;
  return grid->area[point] * (by_fraction ? grid->fraction[point] : 1);
}

/* A map conserves every field if each source hands on just the area of it that takes part. */
static void assess_conservation(const struct weights *weights, struct quality *quality) {
  const struct grid *src = &weights->grids[SRC];
  const struct grid *dst = &weights->grids[DST];
  if (!has_any(src->area, src->size) || !has_any(dst->area, dst->size)) return;
  double *handed_on = allocate_zeroed(src->size, sizeof *handed_on);
  for (int64_t link = 0; link < weights->num_links; link++)
    handed_on[src->points.items[link] - 1] +=
        weights->values[link] * area_of_destination(weights, dst->points.items[link] - 1);
  const bool has_fractions = has_any(src->fraction, src->size);
  double integral = 0;
  double gain = 0;
  for (int64_t point = 0; point < src->size; point++) {
    if (!(src->area[point] > 0)) continue;
    const double fraction = has_fractions ? src->fraction[point] : !is_masked(src, point);
    const double error = handed_on[point] - src->area[point] * fraction;
    integral += src->area[point] * fraction;
    gain += error;
    if (quality->worst_point && fabs(error) <= fabs(quality->worst_error) * src->area[point])
      continue;
    quality->worst_error = error / src->area[point];
    quality->worst_point = point + 1;
  }
  quality->integral_error = integral > 0 ? gain / integral : NAN;
  quality->has_areas = isfinite(quality->integral_error) && isfinite(quality->worst_error);
  free(handed_on);
}

struct quality weights_assess(const struct weights *weights) {
  struct quality quality = {0};
  assess_destinations(weights, &quality);
  assess_sources(&weights->grids[SRC], &quality);
  assess_conservation(weights, &quality);
  return quality;
}

void weights_free(struct weights *weights) {
  for (struct grid *grid = weights->grids; grid < weights->grids + 2; grid++) {
    free(grid->points.items);
    free(grid->mask);
    free(grid->area);
    free(grid->fraction);
    free(grid->longitude);
    free(grid->latitude);
  }
  free(weights->values);
  free(weights->fixed.items);
  *weights = (struct weights){0};
}
