/* The overlap check against a map of every byte, and the work that it does. RANKS: 1 */
#include <stdlib.h>
#include <string.h>

#include "pattern/occupancy.h"
#include "redist/alias.h"
#include "support/harness.h"

enum { MAX_ARRAYS = 200, MEMORY = 1 << 14 };

/* Counts each run that the check visits, and each pair of arrays that it compares. */
static int64_t work;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __real_xti_conflicts_by_runs(const struct xti_access *accesses, int64_t count, int64_t low,
                                 int64_t high);
int __real_xti_pattern_intersects(const struct xti_pattern *a, const struct xti_pattern *b,
                                  int64_t distance);

int __wrap_xti_conflicts_by_runs(const struct xti_access *accesses, int64_t count, int64_t low,
                                 int64_t high) {
  for (int64_t i = 0; i < count; i++) work += xti_pattern_num_runs(accesses[i].pattern);
  return __real_xti_conflicts_by_runs(accesses, count, low, high);
}

int __wrap_xti_pattern_intersects(const struct xti_pattern *a, const struct xti_pattern *b,
                                  int64_t distance) {
  work++;
  return __real_xti_pattern_intersects(a, b, distance);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* `count` different points out of `range`, in random order, each of `size` bytes and `pitch` apart.
 */
static struct xti_pattern *scattered(int count, int range, int64_t pitch, int64_t size) {
  int *points = malloc((size_t)range * sizeof *points);
  for (int i = 0; i < range; i++) points[i] = i;
  test_shuffle(points, range);
  struct xti_pattern *places = xti_pattern_from_ints(count, points);
  free(points);
  return xti_pattern_expand(places, pitch, xti_pattern_run(0, size));
}

/* The check never reads an array, so any number will do as an address. */
static char *address(int64_t number) { return (char *)(uintptr_t)(4096 + number); }

static int conflicts_by_bytes(struct xti_pattern *const *footprints, const int64_t *offsets,
                              int num_arrays, bool with_sources) {
  static int places[MEMORY];
  static char written[MEMORY];
  memset(written, 0, sizeof written);
  int conflicts = 0;
  for (int i = 2 * num_arrays - 1; i >= (with_sources ? 0 : num_arrays); i--) {
    xti_pattern_to_ints(footprints[i], places);
    for (int k = 0; k < footprints[i]->size; k++) {
      char *byte = &written[offsets[i] + places[k]];
      if (*byte) conflicts |= i < num_arrays ? XTI_READ_MEETS_WRITE : XTI_WRITES_MEET;
      if (i >= num_arrays) *byte = 1;
    }
  }
  return conflicts;
}

START_TEST(answers_are_exact_for_any_sequence_of_addresses) {
  enum { MOST = 20, CHOICES = 12, PITCH = 64, LEVEL = 8 * PITCH };
  int seen[4] = {0};
  for (int round = 0; round < 300; round++) {
    const int num_arrays = 1 + test_random(test_random(2) ? 4 : MOST);
    const int levels = 1 + test_random(3);
    const int64_t scale = test_random(4) ? 1 : 1000003; /* rules out a bitmap */
    struct xti_pattern *kinds[3], *scaled[3], *footprints[2 * MOST];
    for (int k = 0; k < 3; k++) {
      kinds[k] = xti_pattern_loop(levels, LEVEL - PITCH * (test_random(8) == 0),
                                  scattered(test_random(5), 7, PITCH, 1 + test_random(2)));
      scaled[k] = xti_pattern_expand(xti_pattern_retain(kinds[k]), scale, xti_pattern_run(0, 1));
    }
    struct xti_array_use arrays[MOST] = {0};
    for (int i = 0; i < 2 * num_arrays; i++) {
      const int kind = test_random(3);
      footprints[i] = kinds[kind];
      arrays[i % num_arrays].footprint[i / num_arrays] = scaled[kind];
    }
    int64_t choices[CHOICES][2 * MOST];
    for (int c = 0; c < CHOICES; c++)
      for (int i = 0, blocks = 1 + test_random(3), lanes = 2 + test_random(PITCH - 2);
           i < 2 * num_arrays; i++)
        choices[c][i] =
            test_random(blocks) * 4 * LEVEL + test_random(lanes) + (test_random(20) ? 0 : LEVEL);
    struct xti_schedule schedule = {.num_arrays = num_arrays, .arrays = arrays};
    for (int call = 0; call < 30; call++) {
      const int64_t *offsets = choices[test_random(CHOICES)];
      const int64_t shift = test_random(2);
      const bool runs[2] = {test_random(4) > 0, true};
      char *bases[2 * MOST];
      for (int i = 0; i < 2 * num_arrays; i++) bases[i] = address(offsets[i] * scale + shift);
      const int wanted = conflicts_by_bytes(footprints, offsets, num_arrays, runs[XTI_OUT]);
      ck_assert_int_eq(xti_alias_check(&schedule, bases, runs), wanted);
      seen[wanted]++;
    }
    xti_alias_cache_free(schedule.aliases);
    for (int k = 0; k < 3; k++) {
      xti_pattern_release(kinds[k]);
      xti_pattern_release(scaled[k]);
    }
  }
  for (int answer = 0; answer < 4; answer++) ck_assert_int_gt(seen[answer], 200);
}
END_TEST

/* The fields lie `spacing` bytes apart in one of two time levels, and are exchanged in place. */
static int64_t work_of_step(struct xti_schedule *schedule, int64_t spacing, int step) {
  char *bases[2 * MAX_ARRAYS];
  for (int i = 0; i < 2 * schedule->num_arrays; i++)
    bases[i] = address(i % schedule->num_arrays * spacing + (step % 2 * (INT64_C(1) << 30)));
  work = 0;
  ck_assert_int_eq(xti_alias_check(schedule, bases, (bool[]){true, true}), 0);
  return work;
}

static void check_work(int fields, bool interleaved) {
  enum { POINTS = 500 };
  const int64_t size = sizeof(double);
  const int64_t pitch = interleaved ? fields * size : size;
  /* Even points are read and odd ones written, so all bounds overlap but no bytes do. */
  struct xti_array_use arrays[MAX_ARRAYS] = {
      {.footprint = {scattered(POINTS, 2 * POINTS, 2 * pitch, size),
                     xti_pattern_shift(scattered(POINTS, 2 * POINTS, 2 * pitch, size), pitch)}}};
  for (int i = 1; i < fields; i++) arrays[i] = arrays[0];
  struct xti_schedule schedule = {.num_arrays = fields, .arrays = arrays};
  const int64_t spacing = interleaved ? size : 4 * size * POINTS;
  const int64_t first = work_of_step(&schedule, spacing, 0);
  ck_assert_int_gt(first, 0);
  ck_assert_int_le(first, 2 * POINTS * (interleaved ? fields : 1) + fields);
  for (int step = 1; step < 5; step++) ck_assert_int_eq(work_of_step(&schedule, spacing, step), 0);
  xti_alias_cache_free(schedule.aliases);
  xti_pattern_release(arrays->footprint[XTI_OUT]);
  xti_pattern_release(arrays->footprint[XTI_IN]);
}

START_TEST(the_first_call_is_linear_and_swapping_time_levels_is_free) {
  check_work(50, true);
  check_work(MAX_ARRAYS, true);
  check_work(MAX_ARRAYS, false);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){
                       .tests = TESTS(answers_are_exact_for_any_sequence_of_addresses,
                                      the_first_call_is_linear_and_swapping_time_levels_is_free)});
}
