/* Signs, halves and means for each kind of number. Each is one pass over the values, in blocks of a
 * fixed length, which are the loops that compilers vectorise under plain -O2. */
#include "op/scale.h"

#include "base/fpenv.h"

enum { BLOCK = 16 /* values */ };

/* Defines `name`, which replaces each value `a` by `formula`. */
#define MAP(name, type, formula)                                                                   \
  static inline void name##_block(char *values, int count) {                                       \
    typedef type loose __attribute__((aligned(1), may_alias));                                     \
    for (int i = 0; i < count; i++) {                                                              \
      const type a = ((loose *)values)[i];                                                         \
      ((loose *)values)[i] = (type)(formula);                                                      \
    }                                                                                              \
  }                                                                                                \
  static void name(char *values, int64_t bytes) {                                                  \
    const int64_t size = sizeof(type);                                                             \
    int64_t at = 0;                                                                                \
    for (; at + BLOCK * size <= bytes; at += BLOCK * size) name##_block(values + at, BLOCK);       \
    for (; at < bytes; at += size) name##_block(values + at, 1);                                   \
  }

/* Defines `name`, which replaces `count` values `a` by a formula of them and the others, `b`. */
#define PAIRWISE(name, type, formula)                                                              \
  static inline void name(char *restrict values, const char *restrict others, int count) {         \
    typedef type loose __attribute__((aligned(1), may_alias));                                     \
    for (int i = 0; i < count; i++) {                                                              \
      const type a = ((loose *)values)[i];                                                         \
      const type b = ((const loose *)others)[i];                                                   \
      ((loose *)values)[i] = (type)(formula);                                                      \
    }                                                                                              \
  }

/* Defines `name`_scaling from negate_name, halve_name and average_name_block. */
#define SCALING(name, type)                                                                        \
  static void average_##name(char *restrict values, const char *restrict others, int64_t bytes) {  \
    const int64_t size = sizeof(type);                                                             \
    int64_t at = 0;                                                                                \
    for (; at + BLOCK * size <= bytes; at += BLOCK * size)                                         \
      average_##name##_block(values + at, others + at, BLOCK);                                     \
    for (; at < bytes; at += size) average_##name##_block(values + at, others + at, 1);            \
  }                                                                                                \
  static const struct xti_scale_kernels name##_scaling = {negate_##name, halve_##name,             \
                                                          average_##name};

/* Integers. The bits that a and b share, plus half of the others, are their mean rounded down. */

#define FLOOR_MEAN(a, b) (((a) & (b)) + (((a) ^ (b)) >> 1))
#define SIGNED_MEAN(a, b) (FLOOR_MEAN(a, b) + ((FLOOR_MEAN(a, b) >= 0) & ((a) ^ (b))))
#define UNSIGNED_MEAN(a, b) (FLOOR_MEAN(a, b) + (1 & ((a) ^ (b))))

#define INTEGER(name, type, unsigned_type, mean)                                                   \
  MAP(negate_##name, unsigned_type, -a)                                                            \
  MAP(halve_##name, type, mean(a, 0))                                                              \
  PAIRWISE(average_##name##_block, type, mean(a, b))                                               \
  SCALING(name, type)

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

/* Reals. (a + b) / 2 is correctly rounded unless the sum overflows. Then the halves are added, but
 * a small term is not halved: it hardly counts, and might underflow. The volatile copies keep the
 * compiler from computing a branch that is not taken, which could raise an exception. */
#define CAREFUL_MEAN(name, type, largest)                                                          \
  static type careful_mean_##name(type first, type second) {                                       \
    volatile type a = first, b = second;                                                           \
    const type limit = (largest) / 2;                                                              \
    if (a != a || b != b) return a + b;                                                            \
    if (-limit <= a && a <= limit && -limit <= b && b <= limit) return (a + b) / 2;                \
    return (-1 < a && a < 1 ? a : a / 2) + (-1 < b && b < 1 ? b : b / 2);                          \
  }

#define WIDE_REAL(name, type)                                                                      \
  CAREFUL_MEAN(name, type, LDBL_MAX)                                                               \
  MAP(negate_##name, type, -a)                                                                     \
  MAP(halve_##name, type, a / 2)                                                                   \
  PAIRWISE(average_##name##_block, type, careful_mean_##name(a, b))                                \
  SCALING(name, type)

/* Floats and doubles first look at the bits of a whole block. Adding 2 to an exponent carries into
 * the sign just if the value is over half of the largest, or not finite. */
#define SIGN_BIT(word) ((word)1 << (8 * sizeof(word) - 1))
#define REAL(name, type, word, digits, largest)                                                    \
  CAREFUL_MEAN(name, type, largest)                                                                \
  MAP(negate_##name, word, a ^ SIGN_BIT(word))                                                     \
  MAP(halve_##name, type, a / 2)                                                                   \
  PAIRWISE(average_large_##name, type, careful_mean_##name(a, b))                                  \
  PAIRWISE(average_small_##name, type, (a + b) / 2)                                                \
  static inline void average_##name##_block(char *restrict values, const char *restrict others,    \
                                            int count) {                                           \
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
  SCALING(name, type)

REAL(float, float, uint32_t, FLT_MANT_DIG, FLT_MAX)
REAL(double, double, uint64_t, DBL_MANT_DIG, DBL_MAX)
WIDE_REAL(long_double, long double)
#ifdef XTI_SEPARATE_QUAD
WIDE_REAL(quad, __float128)
#endif

/* The two parts of a complex number are treated alike. */
static const struct xti_scale_kernels *const scalings[XTI_NUM_NUMBERS] = {
    [XTI_INT8] = &int8_scaling,
    [XTI_INT16] = &int16_scaling,
    [XTI_INT32] = &int32_scaling,
    [XTI_INT64] = &int64_scaling,
    [XTI_UINT8] = &uint8_scaling,
    [XTI_UINT16] = &uint16_scaling,
    [XTI_UINT32] = &uint32_scaling,
    [XTI_UINT64] = &uint64_scaling,
    [XTI_FLOAT] = &float_scaling,
    [XTI_DOUBLE] = &double_scaling,
    [XTI_LONG_DOUBLE] = &long_double_scaling,
    [XTI_COMPLEX_FLOAT] = &float_scaling,
    [XTI_COMPLEX_DOUBLE] = &double_scaling,
    [XTI_COMPLEX_LONG_DOUBLE] = &long_double_scaling,
#ifdef __SIZEOF_INT128__
    [XTI_INT128] = &int128_scaling,
#endif
#ifdef XTI_SEPARATE_QUAD
    [XTI_QUAD] = &quad_scaling,
    [XTI_COMPLEX_QUAD] = &quad_scaling,
#elif LDBL_MANT_DIG == 113
    [XTI_QUAD] = &long_double_scaling,
    [XTI_COMPLEX_QUAD] = &long_double_scaling,
#endif
};

const struct xti_scale_kernels *xti_scale_kernels_for(enum xti_number number) {
  return scalings[number];
}
