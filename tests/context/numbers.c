/* The built-in operators on each predefined number, against the C compiler's own arithmetic. */
#include "numbers.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#include "base/lifecycle.h"
#include "op/combine.h"
#include "pattern/element.h"

enum { COUNT = 37 }; /* whole vectors and a remainder, at every width */

static void combine(Xt_op op, MPI_Datatype datatype, void *inout, const void *in) {
  int64_t extent;
  struct xti_pattern *pattern = xti_pattern_of_element(datatype, &extent);
  pattern = xti_pattern_loop(COUNT, extent, pattern);
  char unaligned[COUNT * 32 + 1];
  memcpy(unaligned + 1, in, (size_t)pattern->size);
  if (op)
    xti_combine(op, (struct xti_cursor){inout, pattern, 0}, unaligned + 1, pattern->size);
  else
    xti_negate(pattern, inout);
  xti_pattern_release(pattern);
}

/* `a` is the old value, `b` the incoming one, and `i` their index. */
#define TRY(op, type, datatype, draw_a, draw_b, wanted)                                            \
  do {                                                                                             \
    type got[COUNT], in[COUNT];                                                                    \
    for (int i = 0; i < COUNT; i++) got[i] = (type)(draw_a), in[i] = (type)(draw_b);               \
    combine(op, datatype, got, in);                                                                \
    for (int i = 0; i < COUNT; i++) {                                                              \
      const type a = (type)(draw_a), b = in[i];                                                    \
      if (got[i] != (type)((void)b, wanted)) ck_abort_msg(#op " on " #type ", element %d", i);     \
    }                                                                                              \
  } while (0)

#define SCRAMBLED(n) (UINT64_C(0x9e3779b97f4a7c15) * (uint64_t)(n))
#define TRY_INTEGER(type, datatype)                                                                \
  TRY(XT_SUM, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), (uint64_t)a + (uint64_t)b);           \
  TRY(XT_PROD, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), (uint64_t)a *(uint64_t)b);           \
  TRY(XT_MIN, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), a < b ? a : b);                       \
  TRY(XT_MAX, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), a > b ? a : b);                       \
  TRY(xti_op_mean, type, datatype, SCRAMBLED(i), SCRAMBLED(i *i), ((__int128_t)a + b) / 2);        \
  TRY(NULL, type, datatype, SCRAMBLED(i), 0, -(uint64_t)a)
#define TRY_FIELD(type, datatype, unit)                                                            \
  TRY(XT_SUM, type, datatype, i + (unit), 0.25 * i - 3, a + b);                                    \
  TRY(XT_PROD, type, datatype, i + (unit), 0.25 * i * (unit)-3, a * b);                            \
  TRY(xti_op_mean, type, datatype, i + (unit), 0.25 * i - 3, (a + b) / 2);                         \
  TRY(NULL, type, datatype, i + (unit), 0, -a)
#define TRY_REAL(type, datatype)                                                                   \
  TRY_FIELD(type, datatype, 1);                                                                    \
  TRY(XT_MIN, type, datatype, i % 7 - 3, i % 5 - 2.5, a < b ? a : b);                              \
  TRY(XT_MAX, type, datatype, i % 7 - 3, i % 5 - 2.5, a > b ? a : b)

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
  TRY(XT_MAX, MPI_Fint, MPI_INTEGER, -i, i - 9, a > b ? a : b);
  TRY(XT_PROD, float complex, MPI_COMPLEX, i + I, I, a * b);
  MPI_Type_create_f90_real(12, 300, &kind);
  TRY(XT_SUM, double, kind, i, 0.5, a + b);
  MPI_Type_create_f90_integer(15, &kind);
  TRY(XT_MIN, int64_t, kind, SCRAMBLED(i), 0, a < b ? a : b);
#if defined __x86_64__ && defined MPI_REAL16
  if (MPI_REAL16 == MPI_DATATYPE_NULL) return;
  TRY_REAL(__float128, MPI_REAL16);
#endif
}

static void try_nans_and_zeros(void) {
  for (int which = XT_OP_MIN; which <= XT_OP_MAX; which++) {
    double got[COUNT], in[COUNT];
    const double specials[] = {0.0, -0.0, NAN};
    for (int i = 0; i < COUNT; i++) got[i] = specials[i % 3], in[i] = specials[i / 3 % 3];
    combine(xt_op_builtin(which), MPI_DOUBLE, got, in);
    for (int i = 0; i < COUNT; i++) {
      const int a = i % 3, b = i / 3 % 3;
      const bool negative = which == XT_OP_MIN ? a || b : a && b;
      ck_assert(a == 2 || b == 2 ? isnan(got[i]) : got[i] == 0 && !signbit(got[i]) == !negative);
    }
  }
}

void try_all_numbers(void) {
  const bool vectors = xti_vectors_allowed;
  for (int allowed = 0; allowed < 2; allowed++) {
    xti_vectors_allowed = allowed && vectors;
    try_integers();
    try_reals();
    try_fortran_types();
    try_nans_and_zeros();
  }
}
