/* The built-in operators, for each kind of number. A kernel is one loop nest over a regular block
 * of runs, inlined round the formula for a pair of values. Floats and doubles have a second set of
 * kernels for AVX2, which gives the same bits. */
#include "op/kernels.h"

#include <string.h>

#include "base/arith.h"
#include "base/lifecycle.h"

#if defined __FAST_MATH__ || __FINITE_MATH_ONLY__
#error "Crosstide needs IEEE arithmetic: put -fno-fast-math after -Ofast, -ffast-math and the like"
#endif

#define INLINE static inline __attribute__((always_inline))

/* Loops of a fixed length are the ones that compilers vectorise under plain -O2. */
enum { VECTOR = 32, LINE = 64 };

typedef void step_function(char *restrict to, const char *restrict from, int64_t bytes);

INLINE void combine_run(step_function *step, int64_t size, char *to, const char *from,
                        int64_t bytes) {
  const int64_t width = size > 8 ? size : VECTOR;
  int64_t at = 0;
#pragma GCC unroll 2
  for (; at + width <= bytes; at += width) step(to + at, from + at, width);
  for (; at < bytes; at += size) step(to + at, from + at, size);
}

/* The rows of a transpose are neighbours in memory, so a band of them fills whole cache lines. No
 * place repeats, so the order is free. Returns how many rows it took. */
INLINE int64_t combine_bands(step_function *step, int64_t size, char *base, struct xti_block f,
                             const char *from) {
  const int64_t band = LINE / size, rows = f.rows - f.rows % band, pitch = f.count * size;
  if (f.list || f.row_list || f.row_stride != size || xti_abs(f.stride) < f.rows * size) return 0;
  for (int64_t row = 0; row < rows; row += band)
    for (int64_t i = 0; i < f.count; i++) {
      char *to = xti_place(base, f.offset + row * size + i * f.stride);
#pragma GCC unroll 8
      for (int64_t r = 0; r < band; r++)
        step(to + r * size, from + (row + r) * pitch + i * size, size);
    }
  return rows;
}

/* A row of listed runs of a constant `size`. It reads several places before it stores to any, for
 * the reason that plan/kernels.c gives. */
INLINE void combine_listed(step_function *step, int64_t size, char *to, struct xti_block f,
                           const char *from) {
  enum { BATCH = 4 };
  int64_t i = 0;
  for (; i + BATCH <= f.count; i += BATCH) {
    int64_t places[BATCH];
#pragma GCC unroll 4
    for (int k = 0; k < BATCH; k++) places[k] = f.list[i + k];
#pragma GCC unroll 4
    for (int k = 0; k < BATCH; k++) step(to + places[k] * f.stride, from + (i + k) * size, size);
  }
  for (; i < f.count; i++) step(to + f.list[i] * f.stride, from + i * size, size);
}

/* The rows from `row` on, of a block whose runs have a constant `size`. */
INLINE void combine_rows(step_function *step, int64_t size, char *base, struct xti_block f,
                         int64_t row, const char *from) {
  from += row * f.count * size;
  for (; f.list && row < f.rows; row++, from += f.count * size)
    combine_listed(step, size, xti_place(base, xti_block_row_start(&f, row)), f, from);
  for (; row < f.rows; row++) {
    char *to = xti_place(base, xti_block_row_start(&f, row));
    for (int64_t i = 0; i < f.count; i++, from += size) step(to + i * f.stride, from, size);
  }
}

INLINE void combine_block(step_function *step, int64_t size, char *base,
                          const struct xti_block *block, const char *from) {
  const struct xti_block f = *block;
  const bool is_common = size == 4 || size == 8;
  if (f.run == size) {
    combine_rows(step, size, base, f, is_common ? combine_bands(step, size, base, f, from) : 0,
                 from);
  } else if (is_common && f.run == 2 * size) {
    combine_rows(step, 2 * size, base, f, 0, from);
  } else {
    for (int64_t row = 0; row < f.rows; row++) {
      char *to = xti_place(base, xti_block_row_start(&f, row));
      for (int64_t i = 0; i < f.count; i++, from += f.run)
        combine_run(step, size, to + xti_block_run_start(&f, i), from, f.run);
    }
  }
}

/* `formula` gives the new value from the old one, `a`, and the incoming one, `b`. */
#define KERNEL_WITH(attributes, name, type, formula)                                               \
  INLINE void name##_step(char *restrict to, const char *restrict from, int64_t bytes) {           \
    typedef type loose __attribute__((aligned(1), may_alias));                                     \
    for (int64_t i = 0; i < bytes / (int64_t)sizeof(type); i++)                                    \
      ((loose *)to)[i] = (type)formula(((loose *)to)[i], ((const loose *)from)[i]);                \
  }                                                                                                \
  static __attribute__((attributes)) void name(char *base, const struct xti_block *block,          \
                                               const char *stream) {                               \
    combine_block(name##_step, sizeof(type), base, block, stream);                                 \
  }
#define KERNEL(name, type, formula) KERNEL_WITH(, name, type, formula)

/* Integers. */

/* Short operands would be promoted to int, whose overflow is undefined. */
#define WRAPPING_PRODUCT(a, b) (1U * (a) * (b))

/* Wrapping arithmetic is the same with and without a sign. */
#define INTEGER_KERNELS(bits, signed_type, unsigned_type)                                          \
  KERNEL(sum_##bits, unsigned_type, SUM)                                                           \
  KERNEL(prod_##bits, unsigned_type, WRAPPING_PRODUCT)                                             \
  KERNEL(min_int##bits, signed_type, LESSER)                                                       \
  KERNEL(max_int##bits, signed_type, GREATER)
#define UNSIGNED_KERNELS(bits)                                                                     \
  KERNEL(min_uint##bits, uint##bits##_t, LESSER)                                                   \
  KERNEL(max_uint##bits, uint##bits##_t, GREATER)
#define INTEGER_ROW(kind, bits)                                                                    \
  { sum_##bits, prod_##bits, min_##kind##bits, max_##kind##bits }

INTEGER_KERNELS(8, int8_t, uint8_t)
INTEGER_KERNELS(16, int16_t, uint16_t)
INTEGER_KERNELS(32, int32_t, uint32_t)
INTEGER_KERNELS(64, int64_t, uint64_t)
UNSIGNED_KERNELS(8)
UNSIGNED_KERNELS(16)
UNSIGNED_KERNELS(32)
UNSIGNED_KERNELS(64)
#ifdef __SIZEOF_INT128__
INTEGER_KERNELS(128, __int128_t, __uint128_t)
#endif

/* Unlike signbit, this holds where the compiler has been told that zeros have no sign. */
static bool has_sign(double value) {
  int64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits < 0;
}

/* Wider reals look for NaNs first. The volatile copies keep the compiler from comparing sooner. */
#define EXTREMES_BY_VALUE(name, type)                                                              \
  static type name##_extreme(type first, type second, bool is_minimum) {                           \
    volatile type a = first, b = second;                                                           \
    if (b != b) return b;                                                                          \
    if (a != a) return a;                                                                          \
    const bool b_is_less = a == b ? a == 0 && has_sign((double)b) : b < a;                         \
    return b_is_less == is_minimum ? b : a;                                                        \
  }                                                                                                \
  INLINE type lesser_##name(type a, type b) { return name##_extreme(a, b, true); }                 \
  INLINE type greater_##name(type a, type b) { return name##_extreme(a, b, false); }

#define COMPLEX_PRODUCT_KERNEL(name, type, barrier)                                                \
  INLINE void name##_step(char *restrict to, const char *restrict from, int64_t bytes) {           \
    typedef type loose __attribute__((aligned(1), may_alias));                                     \
    for (int64_t at = 0; at < bytes; at += 2 * (int64_t)sizeof(type)) {                            \
      loose *a = (loose *)(to + at);                                                               \
      const loose *b = (const loose *)(from + at);                                                 \
      COMPLEX_PRODUCT(type, a, b, barrier);                                                        \
    }                                                                                              \
  }                                                                                                \
  static void name(char *base, const struct xti_block *block, const char *stream) {                \
    combine_block(name##_step, 2 * sizeof(type), base, block, stream);                             \
  }

/* `compared` is the type that lesser_name and greater_name take. */
#define REAL_KERNELS(attributes, suffix, name, type, compared)                                     \
  KERNEL_WITH(attributes, sum_##name##suffix, type, SUM)                                           \
  KERNEL_WITH(attributes, prod_##name##suffix, type, PRODUCT)                                      \
  KERNEL_WITH(attributes, min_##name##suffix, compared, lesser_##name)                             \
  KERNEL_WITH(attributes, max_##name##suffix, compared, greater_##name)
#define REAL_ROW(name)                                                                             \
  { sum_##name, prod_##name, min_##name, max_##name }
#define COMPLEX_ROW(name)                                                                          \
  { sum_##name, prod_complex_##name }

EXTREMES_BY_BITS(float, 32, FLT_MANT_DIG)
REAL_KERNELS(, , float, float, int32_t)
COMPLEX_PRODUCT_KERNEL(prod_complex_float, float, XTI_FP_BARRIER)

EXTREMES_BY_BITS(double, 64, DBL_MANT_DIG)
REAL_KERNELS(, , double, double, int64_t)
COMPLEX_PRODUCT_KERNEL(prod_complex_double, double, XTI_FP_BARRIER)

EXTREMES_BY_VALUE(long_double, long double)
REAL_KERNELS(, , long_double, long double, long double)
COMPLEX_PRODUCT_KERNEL(prod_complex_long_double, long double, XTI_FP_BARRIER_IN_MEMORY)

#ifdef XTI_SEPARATE_QUAD
EXTREMES_BY_VALUE(quad, __float128)
REAL_KERNELS(, , quad, __float128, __float128)
COMPLEX_PRODUCT_KERNEL(prod_complex_quad, __float128, XTI_FP_BARRIER_IN_MEMORY)
#endif

static xti_kernel *const kernels[XTI_NUM_NUMBERS][XTI_NUM_OPERATIONS] = {
    [XTI_INT8] = INTEGER_ROW(int, 8),
    [XTI_INT16] = INTEGER_ROW(int, 16),
    [XTI_INT32] = INTEGER_ROW(int, 32),
    [XTI_INT64] = INTEGER_ROW(int, 64),
    [XTI_UINT8] = INTEGER_ROW(uint, 8),
    [XTI_UINT16] = INTEGER_ROW(uint, 16),
    [XTI_UINT32] = INTEGER_ROW(uint, 32),
    [XTI_UINT64] = INTEGER_ROW(uint, 64),
    [XTI_FLOAT] = REAL_ROW(float),
    [XTI_DOUBLE] = REAL_ROW(double),
    [XTI_LONG_DOUBLE] = REAL_ROW(long_double),
    [XTI_COMPLEX_FLOAT] = COMPLEX_ROW(float),
    [XTI_COMPLEX_DOUBLE] = COMPLEX_ROW(double),
    [XTI_COMPLEX_LONG_DOUBLE] = COMPLEX_ROW(long_double),
#ifdef __SIZEOF_INT128__
    [XTI_INT128] = INTEGER_ROW(int, 128),
#endif
#ifdef XTI_SEPARATE_QUAD
    [XTI_QUAD] = REAL_ROW(quad),
    [XTI_COMPLEX_QUAD] = COMPLEX_ROW(quad),
#elif LDBL_MANT_DIG == 113
    [XTI_QUAD] = REAL_ROW(long_double),
    [XTI_COMPLEX_QUAD] = COMPLEX_ROW(long_double),
#endif
};

#ifdef HAVE_AVX2_KERNELS
REAL_KERNELS(target("avx2"), _avx2, float, float, int32_t)
REAL_KERNELS(target("avx2"), _avx2, double, double, int64_t)

static xti_kernel *const avx2_kernels[XTI_NUM_NUMBERS][XTI_NUM_OPERATIONS] = {
    [XTI_FLOAT] = REAL_ROW(float_avx2),
    [XTI_DOUBLE] = REAL_ROW(double_avx2),
    [XTI_COMPLEX_FLOAT] = {sum_float_avx2},
    [XTI_COMPLEX_DOUBLE] = {sum_double_avx2}};
#endif

xti_kernel *xti_kernel_for(enum xti_operation operation, enum xti_number number) {
#ifdef HAVE_AVX2_KERNELS
  if (xti_vectors_allowed && avx2_kernels[number][operation] && __builtin_cpu_supports("avx2"))
    return avx2_kernels[number][operation];
#endif
  return kernels[number][operation];
}
