/* The kernels of the built-in operators and of the weights, on each predefined number. The oracles
 * use small numbers, whose arithmetic is exact under any compiler flags, or known bits. */
#include <complex.h>
#include <float.h>

#include "base/lifecycle.h"
#include "op/floats.h"
#include "op/kernels.h"
#include "op/scale.h"

enum { COUNT = 37 }; /* whole vectors and a remainder, at every width */
enum { MEAN = XTI_NUM_OPERATIONS, HALF, MINUS };

static void combine(int operation, MPI_Datatype datatype, void *inout, const void *in,
                    size_t bytes) {
  const enum xti_number number = xti_number_of(datatype);
  const struct xti_scale_kernels *scale = xti_scale_kernels_for(number);
  const int64_t size = (int64_t)bytes;
  char unaligned[COUNT * 32 + 1];
  memcpy(unaligned + 1, in, bytes);
  switch (operation) {
  case MEAN: scale->average(inout, unaligned + 1, size); break;
  case HALF: scale->halve(inout, size); break;
  case MINUS: scale->negate(inout, size); break;
  default:
    xti_kernel_run(xti_kernel_for((enum xti_operation)operation, number), inout, unaligned + 1,
                   size);
  }
}

/* As Fortran's nint(sum / 2d0). */
static __int128_t rounded_half(__int128_t sum) { return sum / 2 + sum % 2; }

/* `a` is the old value, `b` the incoming one, and `i` their index. */
#define TRY(op, type, datatype, draw_a, draw_b, wanted)                                            \
  do {                                                                                             \
    type got[COUNT], in[COUNT];                                                                    \
    for (int i = 0; i < COUNT; i++) got[i] = (type)(draw_a);                                       \
    for (int i = 0; i < COUNT; i++) in[i] = (type)(draw_b);                                        \
    combine(op, datatype, got, in, sizeof got);                                                    \
    for (int i = 0; i < COUNT; i++) {                                                              \
      const type a = (type)(draw_a), b = in[i];                                                    \
      if (got[i] != (type)((void)b, wanted)) ck_abort_msg(#op " on " #type ", element %d", i);     \
    }                                                                                              \
  } while (0)

#define SCRAMBLED(n) (UINT64_C(0x9e3779b97f4a7c15) * (uint64_t)(n))
#define TRY_INTEGER(type, datatype)                                                                \
  TRY(XTI_SUM, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), (uint64_t)a + (uint64_t)b);          \
  TRY(XTI_PROD, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), (uint64_t)a *(uint64_t)b);          \
  TRY(XTI_MIN, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), a < b ? a : b);                      \
  TRY(XTI_MAX, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), a > b ? a : b);                      \
  TRY(MEAN, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), rounded_half((__int128_t)a + b));       \
  TRY(HALF, type, datatype, SCRAMBLED(i), 0, rounded_half(a));                                     \
  TRY(MINUS, type, datatype, SCRAMBLED(i), 0, -(uint64_t)a)
#define TRY_FIELD(type, datatype, unit)                                                            \
  TRY(XTI_SUM, type, datatype, i + (unit), 0.25 * i - 3, a + b);                                   \
  TRY(XTI_PROD, type, datatype, i + (unit), 0.25 * i * (unit)-3, a * b);                           \
  TRY(MEAN, type, datatype, i + (unit), 0.25 * i - 3, (a + b) / 2);                                \
  TRY(HALF, type, datatype, i + (unit), 0, a * 0.5F);                                              \
  TRY(MINUS, type, datatype, i + (unit), 0, -a)
#define TRY_REAL(type, datatype)                                                                   \
  TRY_FIELD(type, datatype, 1);                                                                    \
  TRY(XTI_MIN, type, datatype, i % 7 - 3, i % 5 - 2.5, a < b ? a : b);                             \
  TRY(XTI_MAX, type, datatype, i % 7 - 3, i % 5 - 2.5, a > b ? a : b)

static void try_integers(void) {
  TRY_INTEGER(signed char, MPI_SIGNED_CHAR);
  TRY_INTEGER(short, MPI_SHORT);
  TRY_INTEGER(int, MPI_INT);
  TRY_INTEGER(long, MPI_LONG);
  TRY_INTEGER(uint8_t, MPI_UINT8_T);
  TRY_INTEGER(uint16_t, MPI_UINT16_T);
  TRY_INTEGER(unsigned, MPI_UNSIGNED);
  TRY_INTEGER(unsigned long long, MPI_UNSIGNED_LONG_LONG);
}

static void try_reals(void) {
  TRY_REAL(float, MPI_FLOAT);
  TRY_REAL(double, MPI_DOUBLE);
  TRY_REAL(long double, MPI_LONG_DOUBLE);
  TRY_FIELD(float complex, MPI_C_FLOAT_COMPLEX, I);
  TRY_FIELD(double complex, MPI_C_DOUBLE_COMPLEX, I);
  TRY_FIELD(long double complex, MPI_C_LONG_DOUBLE_COMPLEX, I);
}

static void try_fortran_types(void) {
  if (MPI_INTEGER == MPI_DATATYPE_NULL) return; /* an MPI without Fortran */
  MPI_Datatype kind;
  TRY(XTI_MAX, MPI_Fint, MPI_INTEGER, -i, i - 9, a > b ? a : b);
  TRY(XTI_PROD, float complex, MPI_COMPLEX, i + I, I, a * b);
  MPI_Type_create_f90_real(12, 300, &kind);
  TRY(XTI_SUM, double, kind, i, 0.5, a + b);
  MPI_Type_create_f90_integer(15, &kind);
  TRY(XTI_MIN, int64_t, kind, SCRAMBLED(i), 0, a < b ? a : b);
#if defined __x86_64__ && defined MPI_REAL16
  if (MPI_REAL16 == MPI_DATATYPE_NULL) return;
  TRY_REAL(__float128, MPI_REAL16);
#endif
}

/* Each pair of `specials`, which ascend and end with NaNs, in vectors and in the remainder. */
#define TRY_EXTREMES(type, datatype)                                                               \
  for (int operation = XTI_MIN; operation <= XTI_MAX; operation++)                                 \
    for (int first = 0; first < SPECIALS; first++) {                                               \
      type got[COUNT], in[COUNT];                                                                  \
      for (int i = 0; i < COUNT; i++) got[i] = (type)double_of(specials[(first + i) % SPECIALS]);  \
      for (int i = 0; i < COUNT; i++) in[i] = (type)double_of(specials[i % SPECIALS]);             \
      set_modes(FE_TONEAREST, false);                                                              \
      combine(operation, datatype, got, in, sizeof got);                                           \
      ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);                                            \
      for (int i = 0; i < COUNT; i++)                                                              \
        assert_bits((double)got[i], extreme(operation, (first + i) % SPECIALS, i % SPECIALS));     \
    }

enum { SPECIALS = 12, FIRST_NAN = 8 };
static const uint64_t ONE = UINT64_C(0x3ff) << 52, TWO = UINT64_C(0x400) << 52;
static uint64_t specials[SPECIALS];

static double extreme(int operation, int a, int b) {
  if (a >= FIRST_NAN || b >= FIRST_NAN) return double_of(QUIET_NAN);
  return double_of(specials[(a < b) == (operation == XTI_MIN) ? a : b]);
}

static void try_nans_and_zeros(void) {
  const uint64_t ascending[SPECIALS] = {
      NEGATIVE | INFINITE, NEGATIVE | TWO,       NEGATIVE | ONE, NEGATIVE,  0, ONE, TWO, INFINITE,
      QUIET_NAN,           NEGATIVE | QUIET_NAN, INT64_MAX,      UINT64_MAX};
  memcpy(specials, ascending, sizeof specials);
  TRY_EXTREMES(float, MPI_FLOAT)
  TRY_EXTREMES(double, MPI_DOUBLE)
  TRY_EXTREMES(long double, MPI_LONG_DOUBLE)
#if defined __x86_64__ && defined MPI_REAL16
  if (MPI_REAL16 != MPI_DATATYPE_NULL) TRY_EXTREMES(__float128, MPI_REAL16)
#endif
}

/* With e = 2^-n, (1 + e)(1 - e) rounds to 1. Fusing it with the subtraction would leave -e^2. */
static void try_complex_rounding(void) {
  TRY(XTI_PROD, float complex, MPI_C_FLOAT_COMPLEX, 1 + 0x1p-13F + I, 1 - 0x1p-13F + I,
      ((void)a, 2 * I));
  TRY(XTI_PROD, float complex, MPI_C_FLOAT_COMPLEX, 1 + (1 + 0x1p-13F) * I, 1 + (1 - 0x1p-13F) * I,
      ((void)a, 2 * I));
  TRY(XTI_PROD, double complex, MPI_C_DOUBLE_COMPLEX, 1 + 0x1p-30 + I, 1 - 0x1p-30 + I,
      ((void)a, 2 * I));
  TRY(XTI_PROD, double complex, MPI_C_DOUBLE_COMPLEX, 1 + (1 + 0x1p-30) * I, 1 + (1 - 0x1p-30) * I,
      ((void)a, 2 * I));
}

/* One pair at each position in turn, among ordinary values. Only "inexact" may be raised. */
#define TRY_MEAN(type, datatype, first, second, wanted)                                            \
  for (int at = 0; at < COUNT; at += 3) {                                                          \
    type got[COUNT], in[COUNT];                                                                    \
    for (int i = 0; i < COUNT; i++) got[i] = i == at ? (first) : 2;                                \
    for (int i = 0; i < COUNT; i++) in[i] = i == at ? (second) : 5;                                \
    set_modes(FE_TONEAREST, false);                                                                \
    combine(MEAN, datatype, got, in, sizeof got);                                                  \
    ck_assert_int_eq(fetestexcept(SERIOUS | FE_UNDERFLOW), 0);                                     \
    for (int i = 0; i < COUNT; i++)                                                                \
      if (got[i] != (i == at ? (wanted) : (type)3.5))                                              \
        ck_abort_msg("mean of " #first " and " #second);                                           \
  }
#define TRY_MEANS(type, datatype, huge, tiny)                                                      \
  TRY_MEAN(type, datatype, huge, huge, huge)                                                       \
  TRY_MEAN(type, datatype, -(huge), -(huge), -(huge))                                              \
  TRY_MEAN(type, datatype, huge, -(huge), 0)                                                       \
  TRY_MEAN(type, datatype, (huge) / 2, (huge) / 2, (huge) / 2)                                     \
  TRY_MEAN(type, datatype, tiny, huge, (huge) / 2)                                                 \
  TRY_MEAN(type, datatype, tiny, tiny, tiny)

static void try_extreme_means(void){
    TRY_MEANS(float, MPI_FLOAT, FLT_MAX, FLT_TRUE_MIN)
        TRY_MEANS(double, MPI_DOUBLE, DBL_MAX, DBL_TRUE_MIN)
            TRY_MEANS(long double, MPI_LONG_DOUBLE, LDBL_MAX, LDBL_TRUE_MIN)}

START_TEST(every_predefined_number) {
  const bool vectors = xti_vectors_allowed;
  for (int allowed = 0; allowed < 2; allowed++) {
    xti_vectors_allowed = allowed && vectors;
    try_integers();
    try_reals();
    try_fortran_types();
    try_nans_and_zeros();
    try_complex_rounding();
    try_extreme_means();
  }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv, (struct test_plan){.tests = TESTS(every_predefined_number)});
}
