/* The convert stage and fills, in messages of every shape that a transport treats differently.
 * RANKS: 1 3 3/2 */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fpenv.h"
#include "comm/comm.h"
#include "pattern/element.h"
#include "redist/builder.h"
#include "support/harness.h"

enum { UNTOUCHED = -7, MISSING = -999 };

static int next_rank(void) { return (test_rank + 1) % test_size; }
static int previous_rank(void) { return (test_rank + test_size - 1) % test_size; }
static double value_of(int rank, int i) { return rank + i / 3.0; }

/* `count` elements from `first`, `step` apart. */
static struct xti_pattern *elements(MPI_Datatype type, int first, int count, int step) {
  int64_t extent;
  struct xti_pattern *item = xti_pattern_of_element(type, &extent);
  return xti_pattern_expand(xti_pattern_loop(count, step, xti_pattern_run(first, 1)), extent, item);
}

static Xt_redist finish(struct xti_builder *builder) {
  Xt_redist redist = xti_redist_build(builder, NULL);
  xti_comm_release(builder->comm);
  return redist;
}

/* Sends doubles to the next rank's floats. With a step of 2, the floats between are filled. */
static Xt_redist narrowing(int count, int step) {
  struct xti_builder builder = {.comm = xti_comm_acquire(test_comm)};
  xti_builder_add(&builder, XTI_OUT, next_rank(), elements(MPI_DOUBLE, 0, count, step))
      ->weight.converts = true;
  xti_builder_add(&builder, XTI_IN, previous_rank(), elements(MPI_FLOAT, 0, count, step));
  struct xti_pattern *item = elements(MPI_FLOAT, 0, 1, 1);
  if (step == 2)
    xti_fills_add(&builder.fills, 0, elements(MPI_FLOAT, 1, count, 2), item, &(float){MISSING});
  xti_pattern_release(item);
  return finish(&builder);
}

static Xt_redist shift(MPI_Datatype type, int count, struct xti_weight weight) {
  struct xti_builder builder = {.comm = xti_comm_acquire(test_comm)};
  xti_builder_add(&builder, XTI_OUT, previous_rank(), elements(type, 0, count, 1))->weight = weight;
  xti_builder_add(&builder, XTI_IN, next_rank(), elements(type, 0, count, 1))->weight = weight;
  return finish(&builder);
}

/* With levels fastest. */
static void exchange(Xt_redist redist, const void *src, void *dst, int levels, Xt_op op) {
  xt_redist_exchange(redist,
                     &(struct Xt_exchange){1, &src, &dst, .num_levels = levels,
                                           .level_order = XT_LEVELS_FASTEST, .op = op},
                     NULL);
  fetch_placed();
}

static void check_both_ways(int count, int step, int levels, bool in_arena) {
  const int size = count * step * levels;
  double *wide = in_arena ? xt_field_alloc(12 * (size_t)size) : malloc(12 * (size_t)size);
  float *narrow = (float *)(wide + size);
  for (int i = 0; i < size; i++) wide[i] = value_of(test_rank, i);
  Xt_redist forward = narrowing(count, step);
  Xt_redist back = xt_redist_reverse(forward);
  struct Xt_msg_info info;
  xt_redist_get_send_msg(forward, 0, &info);
  ck_assert_int_eq(info.bytes, 4 * count);

  const size_t bytes = (size_t)size * sizeof *narrow;
  exchange(forward, placed_source(wide, 2 * bytes), placed_target(narrow, bytes), levels, NULL);
  int wrong = 0;
  for (int i = 0; i < size; i++) {
    wrong += narrow[i] != (i / levels % step ? MISSING : (float)value_of(previous_rank(), i));
    wide[i] = UNTOUCHED;
  }
  exchange(back, placed_source(narrow, bytes), placed_target(wide, 2 * bytes), levels, NULL);
  exchange(back, placed_source(narrow, bytes), placed_target(wide, 2 * bytes), levels, XT_SUM);
  for (int i = 0; i < size; i++)
    wrong += wide[i] != (i / levels % step ? UNTOUCHED : 2.0 * (float)value_of(test_rank, i));
  ck_assert_int_eq(wrong, 0);
  xt_redist_delete(forward);
  xt_redist_delete(back);
  if (in_arena)
    xt_field_free(wide);
  else
    free(wide);
}

START_TEST(there_and_back) {
  check_both_ways(1, 1, 1, false);
  check_both_ways(5003, 2, 1, false);
  check_both_ways(301, 2, 7, true);
  check_both_ways(70001, 1, 1, true);
  check_both_ways(1100003, 1, 1, false);
}
END_TEST

/* The place of value `i` in a transposed matrix, or in a shuffled list. */
static int reordered(int i, int rows, int columns, bool transposes) {
  return transposes ? i % columns * rows + i / columns
                    : (int)(i * INT64_C(7919) % (rows * columns));
}

/* Constructors reorder these messages, which both ends must do alike. */
START_TEST(reordered_messages) {
  enum { ROWS = 23, COLUMNS = 601, COUNT = ROWS * COLUMNS };
  static int places[COUNT];
  static double wide[COUNT];
  static float narrow[COUNT];
  for (int variant = 0; variant < 4; variant++) {
    const bool narrows = variant % 2;
    for (int i = 0; i < COUNT; i++) {
      places[i] = reordered(i, ROWS, COLUMNS, variant / 2);
      wide[i] = narrow[i] = (float)value_of(test_rank, i);
    }
    MPI_Datatype types[] = {MPI_FLOAT, MPI_DOUBLE};
    struct xti_builder builder = {.comm = xti_comm_acquire(test_comm)};
    xti_builder_add(&builder, XTI_OUT, next_rank(), elements(types[narrows], 0, COUNT, 1))
        ->weight.converts = narrows;
    xti_builder_add(&builder, XTI_IN, previous_rank(),
                    xti_pattern_expand(xti_pattern_from_ints(COUNT, places), narrows ? 4 : 8,
                                       elements(types[!narrows], 0, 1, 1)))
        ->weight.converts = !narrows;
    Xt_redist redist = finish(&builder);
    void *arrays[] = {narrow, wide};
    const size_t bytes[] = {sizeof narrow, sizeof wide};
    placed_exchange(redist, arrays[narrows], bytes[narrows], arrays[!narrows], bytes[!narrows]);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
      wrong +=
          (narrows ? narrow[places[i]] : wide[places[i]]) != (float)value_of(previous_rank(), i);
    ck_assert_int_eq(wrong, 0);
    xt_redist_delete(redist);
  }
}
END_TEST

/* Three characters put every float across the cuts between chunks. A weight stages the message. */
START_TEST(among_other_members) {
  enum { COUNT = 70001 };
  static float narrow[COUNT];
  static double wide[COUNT];
  for (int i = 0; i < COUNT; i++) narrow[i] = (float)value_of(test_rank, i);
  Xt_redist forward = narrowing(COUNT, 1);
  Xt_redist members[] = {shift(MPI_SIGNED_CHAR, 3, XTI_NO_WEIGHT), xt_redist_reverse(forward),
                         shift(MPI_INT, 1, (struct xti_weight){.factor = -1, .number = XTI_INT32})};
  for (int count = 2; count <= 3; count++) {
    Xt_redist all = xt_redist_collection_new(members, count, -1, test_comm);
    signed char text[3];
    int negated = 0;
    const int five = 5;
    memset(wide, 0, sizeof wide);
    for (int adds = 0; adds < 2; adds++) {
      const void *src[] = {placed_source("\1\2\3", 3), placed_source(narrow, sizeof narrow),
                           placed_source(&five, sizeof five)};
      void *dst[] = {placed_target(text, sizeof text), placed_target(wide, sizeof wide),
                     placed_target(&negated, sizeof negated)};
      xt_redist_exchange(all, &(struct Xt_exchange){count, src, dst, .op = adds ? XT_SUM : NULL},
                         NULL);
      fetch_placed();
    }
    int wrong = text[2] != 6 || negated != (count == 3 ? -10 : 0);
    for (int i = 0; i < COUNT; i++) wrong += wide[i] != 2.0 * (float)value_of(next_rank(), i);
    ck_assert_int_eq(wrong, 0);
    xt_redist_delete(all);
  }
  for (int m = 0; m < 3; m++) xt_redist_delete(members[m]);
  xt_redist_delete(forward);
}
END_TEST

START_TEST(the_programs_modes_change_nothing) {
  enum { COUNT = 7 };
  double wide[COUNT] = {0, 1 + 0x1p-30, 0x1p-140, 1e300, -0.0, 1 + 0x3p-24, 0};
  const float expected[COUNT] = {0, 1, 0x1p-140F, INFINITY, -0.0F, 1 + 0x1p-22F, 0};
  const uint64_t signalling = UINT64_C(0x7ff4000000000000);
  memcpy(&wide[0], &signalling, sizeof signalling);
  memcpy(&wide[COUNT - 1], &signalling, sizeof signalling);
  float narrow[COUNT];
  Xt_redist forward = narrowing(COUNT, 1);
  Xt_redist back = xt_redist_reverse(forward);
  fenv_t before;
  fegetenv(&before);
  feclearexcept(FE_ALL_EXCEPT);
  fesetround(FE_UPWARD);
#if defined __x86_64__ || defined __aarch64__
  xti_fp_restore_flushing(XTI_FP_FLUSH_BITS);
#endif
  placed_exchange(forward, wide, sizeof wide, narrow, sizeof narrow);
  placed_exchange(back, narrow, sizeof narrow, wide, sizeof wide);
  const int raised = fetestexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);
  const int rounding = fegetround();
  fesetenv(&before);
  ck_assert_int_eq(raised, 0);
  ck_assert_int_eq(rounding, FE_UPWARD);
  ck_assert(isnan(narrow[0]) && isnan(narrow[COUNT - 1]) && isnan(wide[0]));
  ck_assert_mem_eq(narrow + 1, expected + 1, (COUNT - 2) * sizeof *narrow);
  ck_assert(wide[2] == 0x1p-140);
  xt_redist_delete(forward);
  xt_redist_delete(back);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(there_and_back, reordered_messages, among_other_members,
                                            the_programs_modes_change_nothing),
                                      .each_transport = true});
}
