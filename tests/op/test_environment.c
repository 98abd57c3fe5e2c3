/* Public calls in a program that traps floating-point exceptions, and in one that also flushes
 * subnormals to zero. Neither may change a result or end the job.
 * RANKS: 4 4/2
 */
#include "op/floats.h"

enum { NX = 40, NY = 8, POINTS = (NX + 2) * (NY + 2) };

static bool flushes;

static void begin_call(void) {
  set_modes(FE_TONEAREST, flushes);
#ifdef __GLIBC__
  feenableexcept(SERIOUS); /* where that fails, the flags tell */
#endif
}

static void end_call(void) {
  ck_assert_int_eq(fetestexcept(SERIOUS), 0);
  assert_modes(FE_TONEAREST, flushes);
  set_modes(FE_TONEAREST, false);
}

/* With a border of one point, and cut along x only. */
static Xt_layout layout_new(MPI_Datatype datatype, int *first_x, int *width) {
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){NX, NY}, "block,*", NULL, test_comm);
  Xt_layout layout = xt_layout_new(decomp, datatype, (int[]){1, 1});
  xt_decomp_delete(decomp);
  const int most = (NX + test_size - 1) / test_size;
  *first_x = test_rank * most;
  *width = NX - *first_x < most ? NX - *first_x : most;
  return layout;
}

/* Each rank's array goes to the next rank, at every second point or at all of them. */
static Xt_redist ring_new(int step) {
  int positions[NX];
  for (int i = 0; i < NX; i++) positions[i] = step * i;
  const struct Xt_com_pos next = {positions, NX, (test_rank + 1) % test_size};
  const struct Xt_com_pos last = {positions, NX, (test_rank + test_size - 1) % test_size};
  Xt_xmap xmap = xt_xmap_intersection_pos_new(1, &next, 1, &last, test_comm);
  Xt_redist redist = xt_redist_p2p_new(xmap, MPI_DOUBLE);
  xt_xmap_delete(xmap);
  return redist;
}

START_TEST(operators) {
  const uint64_t one = bits_of(1);
  /* Small integers are the bits of subnormals. */
  const struct {
    int op;
    uint64_t old, incoming, wanted;
  } cases[] = {{XT_OP_SUM, 3, 4, 7},
               {XT_OP_PROD, 3, bits_of(2), 6},
               {XT_OP_MIN, 5, 3, 3},
               {XT_OP_MAX, 3, 5, 5},
               {XT_OP_MIN, one, QUIET_NAN, QUIET_NAN},
               {XT_OP_MIN, QUIET_NAN, one, QUIET_NAN},
               {XT_OP_MAX, one, QUIET_NAN, QUIET_NAN},
               {XT_OP_MAX, QUIET_NAN, one, QUIET_NAN}};
  for (int step = 1; step <= 2; step++) {
    Xt_redist ring = ring_new(step);
    for (size_t c = 0; c < 2 * sizeof cases / sizeof *cases; c++) {
      flushes = c % 2;
      uint64_t source[2 * NX], target[2 * NX];
      for (int i = 0; i < 2 * NX; i++) {
        const bool used = i % step == 0 && i < step * NX;
        source[i] = used ? cases[c / 2].incoming : SIGNALLING_NAN;
        target[i] = used ? cases[c / 2].old : SIGNALLING_NAN;
      }
      begin_call();
      xt_redist_accumulate(ring, 1, (const void *[]){placed_source(source, sizeof source)},
                           (void *[]){placed_target(target, sizeof target)},
                           xt_op_builtin(cases[c / 2].op), NULL);
      fetch_placed();
      end_call();
      for (int i = 0; i < NX; i++) ck_assert_uint_eq(target[step * i], cases[c / 2].wanted);
    }
    xt_redist_delete(ring);
  }
}
END_TEST

/* Short and long ones, since those take different ways. */
START_TEST(reductions) {
  enum { LONG = 40000 };
  static double values[LONG], sums[LONG], minima[LONG], maxima[LONG];
  Xt_context context = xt_context_new(test_comm);
  for (int round = 0; round < 4; round++) {
    const int count = round < 2 ? 2 : LONG;
    flushes = round % 2;
    for (int i = 0; i < count; i++) values[i] = double_of((uint64_t)test_rank + 1);
    if (test_rank == test_size / 2) values[0] = double_of(QUIET_NAN);
    begin_call();
    xt_global_sum(context, values, sums, count);
    xt_global_min(context, values, minima, count);
    xt_global_max(context, values, maxima, count);
    end_call();
    assert_bits(minima[0], double_of(QUIET_NAN));
    assert_bits(maxima[0], double_of(QUIET_NAN));
    assert_bits(sums[count - 1], double_of((uint64_t)(test_size * (test_size + 1) / 2)));
    assert_bits(minima[count - 1], double_of(1));
    assert_bits(maxima[count - 1], double_of((uint64_t)test_size));
  }
  xt_context_finish(context);
}
END_TEST

/* Subnormal floats, with signalling NaNs under the mask and in the border. */
START_TEST(masked_sum_of_floats) {
  int first_x, width, mask[POINTS] = {0};
  uint32_t field[POINTS];
  Xt_layout layout = layout_new(MPI_FLOAT, &first_x, &width);
  for (int i = 0; i < POINTS; i++) field[i] = 0x7f800001;
  for (int y = 1; y <= NY; y++)
    for (int x = 0; x < width; x++) {
      const int at = y * (width + 2) + x + 1;
      mask[at] = (first_x + x + y) % 2;
      if (mask[at]) field[at] = 3;
    }
  for (int round = 0; round < 2; round++) {
    double sum;
    flushes = round;
    begin_call();
    xt_layout_sum_exact(layout, field, mask, 2, &sum);
    end_call();
    assert_bits(sum, 0x3p-149 * NX * NY / 2);
  }
  xt_layout_delete(layout);
}
END_TEST

/* Folds a field of 64-bit values whose top row is the seam, and holds `west` up to the first pole
 * and `east` beyond. The poles are the last point of each half. Checks what becomes of all four. */
static void try_seam(MPI_Datatype datatype, bool is_vector, const uint64_t given[2],
                     const uint64_t means[2], const uint64_t poles[2]) {
  int first_x, width;
  uint64_t field[POINTS];
  Xt_layout layout = layout_new(datatype, &first_x, &width);
  Xt_redist halo = xt_halo_new(layout, &(struct Xt_halo_spec){.periodic = {1},
                                                              .fold = XT_FOLD_F_PIVOT,
                                                              .stagger = {1, 1},
                                                              .is_vector = is_vector,
                                                              .seam = XT_SEAM_MEAN});
  uint64_t *seam = field + NY * (width + 2) + 1;
  for (int round = 0; round < 2; round++) {
    flushes = round;
    for (int i = 0; i < POINTS; i++) field[i] = SIGNALLING_NAN;
    for (int x = 0; x < width; x++) seam[x] = given[first_x + x >= NX / 2];
    begin_call();
    placed_exchange(halo, field, sizeof field, field, sizeof field);
    end_call();
    for (int x = -1; x <= width; x++) {
      const int global = (first_x + x + NX) % NX;
      const bool is_pole = (global + 1) % (NX / 2) == 0;
      ck_assert_uint_eq(seam[x], (is_pole ? poles : means)[global >= NX / 2]);
    }
  }
  xt_redist_delete(halo);
  xt_layout_delete(layout);
}

#define PAIR(west, east) ((const uint64_t[]){(uint64_t)(west), (uint64_t)(east)})

START_TEST(seam_means) {
  const uint64_t huge = bits_of(DBL_MAX), minus_huge = NEGATIVE | huge;
  try_seam(MPI_DOUBLE, false, PAIR(huge, huge), PAIR(huge, huge), PAIR(huge, huge));
  try_seam(MPI_DOUBLE, true, PAIR(huge, minus_huge), PAIR(huge, minus_huge),
           PAIR(minus_huge, huge));
  try_seam(MPI_DOUBLE, false, PAIR(1, 5), PAIR(3, 3), PAIR(1, 5));
  try_seam(MPI_INT64_T, false, PAIR(2, 5), PAIR(4, 4), PAIR(2, 5));
  try_seam(MPI_INT64_T, false, PAIR(2, -5), PAIR(-2, -2), PAIR(2, -5));
  try_seam(MPI_INT64_T, true, PAIR(2, 5), PAIR(-2, 2), PAIR(-2, -5));
  try_seam(MPI_INT64_T, false, PAIR(INT64_MAX, INT64_MAX - 1), PAIR(INT64_MAX, INT64_MAX),
           PAIR(INT64_MAX, INT64_MAX - 1));
}
END_TEST

int main(int argc, char **argv) {
  set_modes(FE_TONEAREST, false); /* linking with -Ofast turns flushing on */
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(operators, reductions, masked_sum_of_floats, seam_means),
                         .sizes = SIZES(1, 2, 3, 4),
                         .each_transport = true});
}
