/* Signs, halves and means for each kind of number. Each is one pass over the values, in blocks of a
 * fixed length, which are the loops that compilers vectorise under plain -O2. Floats and doubles
 * have a second set of kernels for AVX2, which gives the same bits. */
#include "op/scale.h"

#include "base/fpenv.h"
#include "base/lifecycle.h"
#include "op/formulas.h"

enum { BLOCK = 16 /* values */ };

#define INLINE static inline __attribute__((always_inline))

/* Defines `name`, which replaces `count` values `a` by `formula`. */
#define MAP(name, type, formula)                                                                   \
  INLINE void name(char *values, int count) {                                                      \
    typedef type loose __attribute__((aligned(1), may_alias));                                     \
    for (int i = 0; i < count; i++) {                                                              \
      const type a = ((loose *)values)[i];                                                         \
      ((loose *)values)[i] = (type)(formula);                                                      \
    }                                                                                              \
  }

/* Defines `name`, which replaces `count` values `a` by a formula of them and the others, `b`. */
#define PAIRWISE(name, type, formula)                                                              \
  INLINE void name(char *restrict values, const char *restrict others, int count) {                \
    typedef type loose __attribute__((aligned(1), may_alias));                                     \
    for (int i = 0; i < count; i++) {                                                              \
      const type a = ((loose *)values)[i];                                                         \
      const type b = ((const loose *)others)[i];                                                   \
      ((loose *)values)[i] = (type)(formula);                                                      \
    }                                                                                              \
  }

/* Runs `block` over the bytes of `values`. Its other arguments may use the offset `at`. */
#define IN_BLOCKS(type, block, ...)                                                                \
  const int64_t size = sizeof(type);                                                               \
  int64_t at = 0;                                                                                  \
  for (; at + BLOCK * size <= bytes; at += BLOCK * size) block(__VA_ARGS__, BLOCK);                \
  for (; at < bytes; at += size) block(__VA_ARGS__, 1)

/* Defines the kernels `set` from negate_name, halve_name and average_name. */
#define KERNELS(attributes, set, name, type)                                                       \
  static __attribute__((attributes)) void set##_negate(char *values, int64_t bytes) {              \
    IN_BLOCKS(type, negate_##name, values + at);                                                   \
  }                                                                                                \
  static __attribute__((attributes)) void set##_halve(char *values, int64_t bytes) {               \
    IN_BLOCKS(type, halve_##name, values + at);                                                    \
  }                                                                                                \
  static __attribute__((attributes)) void set##_average(                                           \
      char *restrict values, const char *restrict others, int64_t bytes) {                         \
    IN_BLOCKS(type, average_##name, values + at, others + at);                                     \
  }                                                                                                \
  static const struct xti_scale_kernels set = {set##_negate, set##_halve, set##_average};

/* Integers. */

#define INTEGER(name, type, unsigned_type, mean)                                                   \
  MAP(negate_##name, unsigned_type, -a)                                                            \
  MAP(halve_##name, type, mean(a, 0))                                                              \
  PAIRWISE(average_##name, type, mean(a, b))                                                       \
  KERNELS(, name##_kernels, name, type)

INTEGER(int8, int8_t, uint8_t, SIGNED_MEAN)
INTEGER(int16, int16_t, uint16_t, SIGNED_MEAN)
INTEGER(int32, int32_t, uint32_t, SIGNED_MEAN)
INTEGER(int64, int64_t, uint64_t, SIGNED_MEAN)
INTEGER(uint8, uint8_t, uint8_t, UNSIGNED_MEAN)
INTEGER(uint16, uint16_t, uint16_t, UNSIGNED_MEAN)
INTEGER(uint32, uint32_t, uint32_t, UNSIGNED_MEAN)
INTEGER(uint64, uint64_t, uint64_t, UNSIGNED_MEAN)
#ifdef __SIZEOF_INT128__
INTEGER(int128, __int128_t, __uint128_t, SIGNED_MEAN)
#endif

/* Reals. */

#define WIDE_REAL(name, type)                                                                      \
  CAREFUL_MEAN(name, type, LDBL_MAX)                                                               \
  MAP(negate_##name, type, -a)                                                                     \
  MAP(halve_##name, type, a / 2)                                                                   \
  PAIRWISE(average_##name, type, careful_mean_##name(a, b))                                        \
  KERNELS(, name##_kernels, name, type)

/* Floats and doubles first look at the bits of a whole block. Adding 2 to an exponent carries into
 * the sign just if the value is over half of the largest, or not finite. */
#define REAL(name, type, word, digits, largest)                                                    \
  CAREFUL_MEAN(name, type, largest)                                                                \
  MAP(negate_##name, word, a ^ SIGN_BIT(word))                                                     \
  MAP(halve_##name, type, a / 2)                                                                   \
  PAIRWISE(average_large_##name, type, careful_mean_##name(a, b))                                  \
  PAIRWISE(average_small_##name, type, (a + b) / 2)                                                \
  INLINE void average_##name(char *restrict values, const char *restrict others, int count) {      \
    typedef word loose __attribute__((aligned(1), may_alias));                                     \
    const word two = (word)1 << (digits);                                                          \
    word carries = 0;                                                                              \
    for (int i = 0; i < count; i++)                                                                \
      carries |= ((((loose *)values)[i] & ~SIGN_BIT(word)) + two) |                                \
                 ((((const loose *)others)[i] & ~SIGN_BIT(word)) + two);                           \
    if (carries & SIGN_BIT(word)) {                                                                \
      average_large_##name(values, others, count);                                                 \
      return;                                                                                      \
    }                                                                                              \
    /* The sums may not start before the check is over. */                                         \
    __asm__ volatile("" : "+r"(values));                                                           \
    average_small_##name(values, others, count);                                                   \
  }                                                                                                \
  KERNELS(, name##_kernels, name, type)

REAL(float, float, uint32_t, FLT_MANT_DIG, FLT_MAX)
REAL(double, double, uint64_t, DBL_MANT_DIG, DBL_MAX)
WIDE_REAL(long_double, long double)
#ifdef XTI_SEPARATE_QUAD
WIDE_REAL(quad, __float128)
#endif

/* The two parts of a complex number are treated alike. */
static const struct xti_scale_kernels *const kernels[XTI_NUM_NUMBERS] = {
    [XTI_INT8] = &int8_kernels,
    [XTI_INT16] = &int16_kernels,
    [XTI_INT32] = &int32_kernels,
    [XTI_INT64] = &int64_kernels,
    [XTI_UINT8] = &uint8_kernels,
    [XTI_UINT16] = &uint16_kernels,
    [XTI_UINT32] = &uint32_kernels,
    [XTI_UINT64] = &uint64_kernels,
    [XTI_FLOAT] = &float_kernels,
    [XTI_DOUBLE] = &double_kernels,
    [XTI_LONG_DOUBLE] = &long_double_kernels,
    [XTI_COMPLEX_FLOAT] = &float_kernels,
    [XTI_COMPLEX_DOUBLE] = &double_kernels,
    [XTI_COMPLEX_LONG_DOUBLE] = &long_double_kernels,
#ifdef __SIZEOF_INT128__
    [XTI_INT128] = &int128_kernels,
#endif
#ifdef XTI_SEPARATE_QUAD
    [XTI_QUAD] = &quad_kernels,
    [XTI_COMPLEX_QUAD] = &quad_kernels,
#elif LDBL_MANT_DIG == 113
    [XTI_QUAD] = &long_double_kernels,
    [XTI_COMPLEX_QUAD] = &long_double_kernels,
#endif
};

#ifdef HAVE_AVX2_KERNELS
KERNELS(target("avx2"), float_avx2, float, float)
KERNELS(target("avx2"), double_avx2, double, double)
#endif

const struct xti_scale_kernels *xti_scale_kernels_for(enum xti_number number) {
#ifdef HAVE_AVX2_KERNELS
  if (xti_vectors_allowed && __builtin_cpu_supports("avx2")) {
    if (kernels[number] == &float_kernels) return &float_avx2;
    if (kernels[number] == &double_kernels) return &double_avx2;
  }
#endif
  return kernels[number];
}
