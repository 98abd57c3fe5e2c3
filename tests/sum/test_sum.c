/* Exact sums against known answers, and against MPFR where it is installed. RANKS: 8 */
#include <float.h>
#include <stdlib.h>
#include <string.h>
#ifdef HAVE_MPFR
#include <mpfr.h>
#endif

#include "base/lifecycle.h"
#include "op/floats.h"
#include "sum/exact.h"
#include "support/harness.h"

enum { MOST = 40000 };

static double values[MOST];

/* The processor's modes while the library sums. The test's own arithmetic has the default ones. */
static int rounding = FE_TONEAREST;
static bool flushes;

/* Every rank holds all of `values`, and adds its share of a random division. */
static double shared_sum(int count) {
  int start = 0, end = 0;
  for (int rank = 0, cut = 0; rank < test_size; rank++) {
    int next = rank == test_size - 1 ? count : cut + test_random((count - cut) / 2 + 2);
    next = next > count ? count : next;
    if (rank == test_rank) {
      start = cut;
      end = next;
    }
    cut = next;
  }
  double sum;
  const int flags = test_random(2) ? FE_INEXACT : 0;
  set_modes(rounding, flushes);
  if (flags) raise_inexact();
  xt_sum_exact(values + start, (size_t)(end - start), &sum, test_comm);
  assert_modes(rounding, flushes);
  ck_assert_int_eq(fetestexcept(SERIOUS | FE_UNDERFLOW | flags), flags);
  set_modes(FE_TONEAREST, false);
  return sum;
}

/* Values of either sign, with exponents from `lowest` to `lowest + spread`. */
static void draw(double *to, int count, int lowest, int spread) {
  for (int i = 0; i < count; i++) {
    const uint64_t significand = test_random_bits() >> 11 | UINT64_C(1) << 52;
    const int biased = lowest + test_random(spread + 1) + 1023;
    const uint64_t magnitude =
        biased > 0 ? ((uint64_t)(biased - 1) << 52) + significand : significand >> (1 - biased);
    to[i] = double_of(test_random(2) ? magnitude : NEGATIVE | magnitude);
  }
}

/* Puts the given values among others that cancel, and returns how many there are in all. */
static int bury(const double *given, int count, int pairs, int lowest, int spread) {
  draw(values, pairs, lowest, spread);
  for (int i = 0; i < pairs; i++) values[pairs + i] = -values[i];
  memcpy(values + 2 * pairs, given, (size_t)count * sizeof *given);
  for (int i = 2 * pairs + count - 1; i > 0; i--) {
    int j = test_random(i + 1);
    double held = values[i];
    values[i] = values[j];
    values[j] = held;
  }
  return 2 * pairs + count;
}

static void try_known_answers(void) {
  const double tiny = DBL_TRUE_MIN, half = DBL_EPSILON / 2;
  const double infinity = double_of(INFINITE), minus_infinity = double_of(NEGATIVE | INFINITE);
  const double nan = double_of(QUIET_NAN), minus_nan = double_of(NEGATIVE | QUIET_NAN);
  const struct {
    double terms[3], sum;
  } cases[] = {{{0, double_of(NEGATIVE), 0}, 0},
               {{1, half, 0}, 1},
               {{1, half, tiny}, 1 + DBL_EPSILON},
               {{1 + DBL_EPSILON, half, 0}, 1 + 2 * DBL_EPSILON},
               {{-1 - DBL_EPSILON, -half, tiny}, -1 - DBL_EPSILON},
               {{2, -half, 0}, 2},
               {{tiny, tiny, tiny}, 3 * tiny},
               {{DBL_MIN, -tiny, 0}, DBL_MIN - tiny},
               {{2 * DBL_MIN, tiny, 2 * tiny}, 2 * DBL_MIN + 4 * tiny},
               {{DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX},
               {{DBL_MAX, 0x1p970, -tiny}, DBL_MAX},
               {{DBL_MAX, 0x1p970, 0}, infinity},
               {{-DBL_MAX, -DBL_MAX, 1}, minus_infinity},
               {{infinity, -DBL_MAX, -DBL_MAX}, infinity},
               {{minus_infinity, minus_infinity, 1}, minus_infinity},
               {{infinity, minus_infinity, 1}, nan},
               {{infinity, minus_nan, 1}, nan}};
  for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
    assert_bits(shared_sum(bury(cases[c].terms, 3, 0, 0, 0)), cases[c].sum);
    assert_bits(shared_sum(bury(cases[c].terms, 3, 300, -20, 40)), cases[c].sum);
    assert_bits(shared_sum(bury(cases[c].terms, 3, 6000, -1074, 2097)), cases[c].sum);
  }
  assert_bits(shared_sum(0), 0);
}

START_TEST(known_answers) { try_known_answers(); }
END_TEST

START_TEST(bins_and_digits_overflow) {
  for (int i = 0; i < MOST; i++) values[i] = i < MOST / 2 ? DBL_MAX : -DBL_MAX;
  assert_bits(shared_sum(MOST - 1), DBL_MAX);
  assert_bits(shared_sum(MOST / 2), double_of(INFINITE));
  for (int i = 0; i < MOST; i++) values[i] = -0x1.fffffffffffffp-1020;
  assert_bits(shared_sum(32768), -0x1.fffffffffffffp-1005);
}
END_TEST

START_TEST(any_rounding_mode) {
  const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  for (int i = 0; i < 3; i++) {
    int count = bury((double[]){1, 0x1p-60}, 2, 2000, -70, 90);
    rounding = modes[i];
    assert_bits(shared_sum(count), 1);
    try_known_answers();
  }
  rounding = FE_TONEAREST;
}
END_TEST

START_TEST(flush_to_zero) {
  flushes = true;
  try_known_answers();
  flushes = false;
}
END_TEST

/* The vector code rounds on purpose, which the program must not notice. */
START_TEST(no_inexact_flag) {
  struct xti_exact sum;
  const int count = bury((double[]){1}, 1, 1000, -70, 90);
  xti_exact_start(&sum);
  set_modes(FE_TONEAREST, false);
  xti_exact_add(&sum, &(struct xti_summands){values, count, .stride = sizeof *values});
  ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
  assert_bits(xti_exact_round(&sum), 1);
}
END_TEST

START_TEST(agrees_with_mpfr) {
#ifdef HAVE_MPFR
  static const int spreads[] = {0, 3, 49, 50, 51, 52, 102, 103, 154, 155, 400, 1994};
  const bool vectors = xti_vectors_allowed;
  mpfr_t exact;
  mpfr_init2(exact, 2200);
  for (int trial = 0; trial < 48; trial++) {
    int spread = spreads[trial % 12], lowest = -1074 + test_random(2098 - spread);
    int count = 1 + test_random(trial % 12 == 11 ? MOST / 2 : 3000);
    double given[50];
    draw(given, 50, lowest, spread / 8);
    if (trial < 24)
      count = bury(given, 50, count / 2, lowest, spread);
    else
      draw(values, count, lowest, spread);
    mpfr_set_zero(exact, 1);
    for (int i = 0; i < count; i++) ck_assert(mpfr_add_d(exact, exact, values[i], MPFR_RNDN) == 0);
    for (int allowed = 0; allowed < 2; allowed++) {
      xti_vectors_allowed = allowed && vectors;
      assert_bits(shared_sum(count), mpfr_get_d(exact, MPFR_RNDN));
    }
  }
  mpfr_clear(exact);
  mpfr_free_cache();
#else
  if (test_rank == 0) puts("agrees_with_mpfr: skipped, as MPFR is not installed");
#endif
}
END_TEST

START_TEST(strides_and_masks) {
  enum { COUNT = 1500 };
  static unsigned char mask[COUNT][8];
  for (int mask_size = 0; mask_size <= 8; mask_size += mask_size ? mask_size : 1) {
    double wanted = 0, got;
    memset(mask, 0, sizeof mask);
    for (int i = 0; i < COUNT; i++) {
      bool keep = !mask_size || test_random(2);
      if (mask_size) mask[i][test_random(mask_size)] = keep;
      values[3 * (COUNT - 1 - i)] = keep ? (double)i : double_of(QUIET_NAN);
      wanted += keep ? i * test_size : 0;
    }
    struct xti_exact sum;
    xti_exact_start(&sum);
    xti_exact_add(&sum, &(struct xti_summands){values + 3 * (COUNT - 1), COUNT, -24,
                                               .mask = mask_size ? mask : NULL, 8, mask_size});
    xti_exact_finish(&sum, 1, &got, test_comm);
    assert_bits(got, wanted);
  }
}
END_TEST

START_TEST(several_fields) {
  enum { FIELDS = 40 };
  const double *fields[FIELDS];
  size_t counts[FIELDS];
  double sums[FIELDS];
  for (int f = 0; f < FIELDS; f++) {
    values[f] = f - 20;
    fields[f] = values;
    counts[f] = f;
  }
  for (int num_fields = 0; num_fields <= FIELDS; num_fields += 8) {
    xt_sum_exact_fields(num_fields, fields, counts, sums, test_comm);
    for (int f = 0; f < num_fields; f++) assert_bits(sums[f], f * (f - 41) * test_size / 2.0);
  }
  test_catch_errors();
  const bool last = test_rank == test_size - 1;
  ck_assert(xt_sum_exact_fields(last ? -1 : FIELDS, fields, counts, sums, test_comm));
  test_expect_error("negative num_fields (-1)");
  if (test_size > 1) {
    ck_assert(xt_sum_exact_fields(last ? 3 : FIELDS, fields, counts, sums, test_comm));
    test_expect_error("another rank does not");
  }
  ck_assert(xt_sum_exact(last ? NULL : values, 1, sums, test_comm));
  test_expect_error("NULL for values");
  ck_assert(xt_sum_exact(values, last ? (size_t)-1 : 1, sums, test_comm));
  test_expect_error("that no array has");
  ck_assert(xt_sum_exact(values, 1, last ? NULL : sums, test_comm));
  test_expect_error("NULL for sum");
  ck_assert(xt_sum_exact(values, 1, sums, MPI_COMM_NULL));
  test_expect_error("MPI_COMM_NULL");
}
END_TEST

int main(int argc, char **argv) {
  set_modes(FE_TONEAREST, false); /* linking with -Ofast turns flushing on */
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(known_answers, bins_and_digits_overflow, any_rounding_mode,
                                        flush_to_zero, no_inexact_flag, agrees_with_mpfr,
                                        strides_and_masks, several_fields),
                         .sizes = SIZES(1, 2, 3, 5, 8)});
}
