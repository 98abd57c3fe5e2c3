/* What the built-in operators and the weights do to single numbers. The host's kernels and a GPU's
 * are both made from these, so they give the same bits. */
#ifndef XTI_OP_FORMULAS_H
#define XTI_OP_FORMULAS_H

#include "base/portable.h"

/* As in Xt_op_builtin. */
enum xti_operation { XTI_SUM, XTI_PROD, XTI_MIN, XTI_MAX, XTI_NUM_OPERATIONS };

#define SUM(a, b) ((a) + (b))
#define PRODUCT(a, b) ((a) * (b))
#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

/* Minima and maxima of reals. A NaN wins, and -0 is less than +0, so that they commute. Comparing a
 * NaN with < raises "invalid", so floats and doubles are compared as integers. Inverting the
 * magnitude of the negative ones puts all in order, with NaNs at both ends. Adding or subtracting
 * the number of NaNs then wraps one end round to the other. */
#define EXTREMES_BY_BITS(name, bits, digits)                                                       \
  XTI_PORTABLE __attribute__((always_inline)) int##bits##_t name##_key(int##bits##_t value,        \
                                                                       int direction) {            \
    const uint##bits##_t nans = (UINT##bits##_C(1) << ((digits)-1)) - 1;                           \
    const uint##bits##_t ordered =                                                                 \
        (uint##bits##_t)(value ^ (-(int##bits##_t)(value < 0) & INT##bits##_MAX));                 \
    return (int##bits##_t)(direction > 0 ? ordered + nans : ordered - nans);                       \
  }                                                                                                \
  XTI_PORTABLE __attribute__((always_inline)) int##bits##_t lesser_##name(int##bits##_t a,         \
                                                                          int##bits##_t b) {       \
    return name##_key(b, 1) < name##_key(a, 1) ? b : a;                                            \
  }                                                                                                \
  XTI_PORTABLE __attribute__((always_inline)) int##bits##_t greater_##name(int##bits##_t a,        \
                                                                           int##bits##_t b) {      \
    return name##_key(b, -1) > name##_key(a, -1) ? b : a;                                          \
  }

/* Multiplies the pair `a` by the pair `b`, by the textbook formula with each product rounded. What
 * C's own complex product does depends on flags, and some compilers fuse it even when told not to.
 */
#define COMPLEX_PRODUCT(type, a, b, barrier)                                                       \
  do {                                                                                             \
    type re_re = (a)[0] * (b)[0];                                                                  \
    type im_im = (a)[1] * (b)[1];                                                                  \
    type re_im = (a)[0] * (b)[1];                                                                  \
    type im_re = (a)[1] * (b)[0];                                                                  \
    barrier(re_re);                                                                                \
    barrier(im_im);                                                                                \
    barrier(re_im);                                                                                \
    barrier(im_re);                                                                                \
    (a)[0] = re_re - im_im;                                                                        \
    (a)[1] = re_im + im_re;                                                                        \
  } while (0)

#define SIGN_BIT(word) ((word)1 << (8 * sizeof(word) - 1))

/* Means of integers. The bits that a and b share, plus half of the others, are their mean rounded
 * down. */
#define FLOOR_MEAN(a, b) (((a) & (b)) + (((a) ^ (b)) >> 1))
#define SIGNED_MEAN(a, b) (FLOOR_MEAN(a, b) + ((FLOOR_MEAN(a, b) >= 0) & ((a) ^ (b))))
#define UNSIGNED_MEAN(a, b) (FLOOR_MEAN(a, b) + (1 & ((a) ^ (b))))

/* Means of reals. (a + b) / 2 is correctly rounded unless the sum overflows. Then the halves are
 * added, but a small term is not halved: it hardly counts, and might underflow. The volatile copies
 * keep the compiler from computing a branch that is not taken, which could raise an exception. */
#define CAREFUL_MEAN(name, type, largest)                                                          \
  XTI_PORTABLE type careful_mean_##name(type first, type second) {                                 \
    volatile type a = first, b = second;                                                           \
    const type limit = (largest) / 2;                                                              \
    if (a != a || b != b) return a + b;                                                            \
    if (-limit <= a && a <= limit && -limit <= b && b <= limit) return (a + b) / 2;                \
    return (-1 < a && a < 1 ? a : a / 2) + (-1 < b && b < 1 ? b : b / 2);                          \
  }

#endif
