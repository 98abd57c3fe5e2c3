/* One walk over a face is inlined around each operation on each number. */
#include "op/kernels.h"

#include <float.h>
#include <math.h>

#include "base/arith.h"
#include "base/lifecycle.h"

#define INLINE static inline __attribute__((always_inline))

/* Loops of a fixed length are the ones that compilers vectorise under plain -O2. */
enum { BLOCK = 32, LINE = 64 };

typedef void step_function(char *restrict to, const char *restrict from, int64_t bytes);

INLINE void combine_run(step_function *step, int64_t size, char *to, const char *from,
                        int64_t bytes) {
  const int64_t block = size > 8 ? size : BLOCK;
  int64_t at = 0;
  for (; at + block <= bytes; at += block) step(to + at, from + at, block);
  for (; at < bytes; at += size) step(to + at, from + at, size);
}

/* The rows of a transpose are neighbours in memory, so a band of them fills whole cache lines. No
 * place repeats, so the order is free. Returns how many rows it took. */
INLINE int64_t combine_bands(step_function *step, int64_t size, char *base, struct xti_face f,
                             const char *from) {
  const int64_t band = LINE / size, rows = f.rows - f.rows % band, pitch = f.count * size;
  if (f.run != size || f.list || f.row_stride != size || xti_abs(f.stride) < f.rows * size)
    return 0;
  for (int64_t row = 0; row < rows; row += band)
    for (int64_t i = 0; i < f.count; i++) {
      char *to = xti_place(base, f.offset + row * size + i * f.stride);
#pragma GCC unroll 8
      for (int64_t r = 0; r < band; r++)
        step(to + r * size, from + (row + r) * pitch + i * size, size);
    }
  return rows;
}

INLINE void combine_face(step_function *step, int64_t size, char *base, const struct xti_face *face,
                         const char *from) {
  const struct xti_face f = *face;
  int64_t row = size == 4 || size == 8 ? combine_bands(step, size, base, f, from) : 0;
  for (from += row * f.count * f.run; row < f.rows; row++, from += f.count * f.run) {
    char *to = xti_place(base, f.offset + row * f.row_stride);
    if (f.run != size)
      for (int64_t i = 0; i < f.count; i++)
        combine_run(step, size, to + (f.list ? f.list[i] : i) * f.stride, from + i * f.run, f.run);
    else if (f.list)
      for (int64_t i = 0; i < f.count; i++) step(to + f.list[i] * f.stride, from + i * size, size);
    else
      for (int64_t i = 0; i < f.count; i++) step(to + i * f.stride, from + i * size, size);
  }
}

/* `formula` gives the new value from the old one, `a`, and the incoming one, `b`. */
#define KERNEL_WITH(attributes, name, type, formula)                                               \
  INLINE void name##_step(char *restrict to, const char *restrict from, int64_t bytes) {           \
    typedef type loose __attribute__((aligned(1), may_alias));                                     \
    for (int64_t i = 0; i < bytes / (int64_t)sizeof(type); i++)                                    \
      ((loose *)to)[i] = (type)formula(((loose *)to)[i], ((const loose *)from)[i]);                \
  }                                                                                                \
  static __attribute__((attributes)) void name(char *base, const struct xti_face *face,            \
                                               const char *stream) {                               \
    combine_face(name##_step, sizeof(type), base, face, stream);                                   \
  }
#define KERNEL(name, type, formula) KERNEL_WITH(, name, type, formula)

#define SUM(a, b) ((a) + (b))
#define PRODUCT(a, b) ((a) * (b))
#define NEGATIVE(a, b) ((void)sizeof(b), -(a))
#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))
/* -0 counts as less than +0, so that these commute. Unlike signbit, copysign is vectorised. */
#define SIGN(x)                                                                                    \
  (sizeof(x) == sizeof(float) ? copysignf(1, (float)(x)) < 0 : copysign(1, (double)(x)) < 0)
#define REAL_LESSER(a, b) (((b) < (a)) | ((b) != (b)) | (((b) == (a)) & SIGN(b)) ? (b) : (a))
#define REAL_GREATER(a, b) (((b) > (a)) | ((b) != (b)) | (((b) == (a)) & SIGN(a)) ? (b) : (a))
#define REAL_MEAN(a, b) (((a) + (b)) / 2)
/* Short operands would be promoted to int, whose overflow is undefined. */
#define WRAPPING_PRODUCT(a, b) (1U * (a) * (b))
#define FLOOR_MEAN(a, b) (((a) & (b)) + (((a) ^ (b)) >> 1))
#define SIGNED_MEAN(a, b) (FLOOR_MEAN(a, b) + ((FLOOR_MEAN(a, b) >= 0) & ((a) ^ (b))))
#define UNSIGNED_MEAN(a, b) (FLOOR_MEAN(a, b) + (1 & ((a) ^ (b))))
#define SIGNED_HALF(a, b) ((void)sizeof(b), SIGNED_MEAN(a, 0))
#define UNSIGNED_HALF(a, b) ((void)sizeof(b), UNSIGNED_MEAN(a, 0))
#define REAL_HALF(a, b) ((void)sizeof(b), (a) / 2)

/* Wrapping arithmetic is the same with and without a sign. */
#define INTEGER_KERNELS(bits, signed_type, unsigned_type)                                          \
  KERNEL(sum_##bits, unsigned_type, SUM)                                                           \
  KERNEL(prod_##bits, unsigned_type, WRAPPING_PRODUCT)                                             \
  KERNEL(negate_##bits, unsigned_type, NEGATIVE)                                                   \
  KERNEL(min_int##bits, signed_type, LESSER)                                                       \
  KERNEL(max_int##bits, signed_type, GREATER)                                                      \
  KERNEL(mean_int##bits, signed_type, SIGNED_MEAN)                                                 \
  KERNEL(halve_int##bits, signed_type, SIGNED_HALF)
#define UNSIGNED_KERNELS(bits)                                                                     \
  KERNEL(min_uint##bits, uint##bits##_t, LESSER)                                                   \
  KERNEL(max_uint##bits, uint##bits##_t, GREATER)                                                  \
  KERNEL(mean_uint##bits, uint##bits##_t, UNSIGNED_MEAN)                                           \
  KERNEL(halve_uint##bits, uint##bits##_t, UNSIGNED_HALF)
#define INTEGER_ROW(kind, bits)                                                                    \
  {                                                                                                \
    sum_##bits, prod_##bits, min_##kind##bits, max_##kind##bits, mean_##kind##bits, negate_##bits, \
        halve_##kind##bits                                                                         \
  }

#define ARITHMETIC_KERNELS(attributes, name, type)                                                 \
  KERNEL_WITH(attributes, sum_##name, type, SUM)                                                   \
  KERNEL_WITH(attributes, prod_##name, type, PRODUCT)                                              \
  KERNEL_WITH(attributes, min_##name, type, REAL_LESSER)                                           \
  KERNEL_WITH(attributes, max_##name, type, REAL_GREATER)
#define REAL_KERNELS(name, type, complex_type)                                                     \
  ARITHMETIC_KERNELS(, name, type)                                                                 \
  KERNEL(mean_##name, type, REAL_MEAN)                                                             \
  KERNEL(negate_##name, type, NEGATIVE)                                                            \
  KERNEL(halve_##name, type, REAL_HALF)                                                            \
  KERNEL(prod_complex_##name, complex_type, PRODUCT)
#define REAL_ROW(name)                                                                             \
  { sum_##name, prod_##name, min_##name, max_##name, mean_##name, negate_##name, halve_##name }
/* All but the product treat the two parts alike. */
#define COMPLEX_ROW(name)                                                                          \
  { sum_##name, prod_complex_##name, NULL, NULL, mean_##name, negate_##name, halve_##name }

INTEGER_KERNELS(8, int8_t, uint8_t)
INTEGER_KERNELS(16, int16_t, uint16_t)
INTEGER_KERNELS(32, int32_t, uint32_t)
INTEGER_KERNELS(64, int64_t, uint64_t)
UNSIGNED_KERNELS(8)
UNSIGNED_KERNELS(16)
UNSIGNED_KERNELS(32)
UNSIGNED_KERNELS(64)
REAL_KERNELS(float, float, float _Complex)
REAL_KERNELS(double, double, double _Complex)
REAL_KERNELS(long_double, long double, long double _Complex)

#ifdef __SIZEOF_INT128__
INTEGER_KERNELS(128, __int128_t, __uint128_t)
#endif

#if LDBL_MANT_DIG != 113 && defined __SIZEOF_FLOAT128__ && defined __x86_64__
#define SEPARATE_QUAD
typedef _Complex float complex_quad __attribute__((mode(TC)));
REAL_KERNELS(quad, __float128, complex_quad)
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
#ifdef SEPARATE_QUAD
    [XTI_QUAD] = REAL_ROW(quad),
    [XTI_COMPLEX_QUAD] = COMPLEX_ROW(quad),
#elif LDBL_MANT_DIG == 113
    [XTI_QUAD] = REAL_ROW(long_double),
    [XTI_COMPLEX_QUAD] = COMPLEX_ROW(long_double),
#endif
};

#ifdef HAVE_AVX2_KERNELS
ARITHMETIC_KERNELS(target("avx2"), float_avx2, float)
ARITHMETIC_KERNELS(target("avx2"), double_avx2, double)

static xti_kernel *const avx2_kernels[XTI_NUM_NUMBERS][XTI_NUM_OPERATIONS] = {
    [XTI_FLOAT] = {sum_float_avx2, prod_float_avx2, min_float_avx2, max_float_avx2},
    [XTI_DOUBLE] = {sum_double_avx2, prod_double_avx2, min_double_avx2, max_double_avx2},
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
