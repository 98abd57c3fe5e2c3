/* Part of the kernels: loads, stores and arithmetic on one number of up to 8 bytes, which is held
 * as its bits. The formulas are the host's. */
#ifndef XTI_DEVICE_NUMBERS_H
#define XTI_DEVICE_NUMBERS_H

#include "device/task.h"

#ifdef XTI_ON_GPU
#define KEEP_ROUNDED(variable) /* the compiler is told to fuse nothing */
#else
#include "base/fpenv.h"
#define KEEP_ROUNDED XTI_FP_BARRIER
#endif

/* A GPU faults on a number that is not aligned, as in a message after an odd number of characters.
 * Such a one is moved byte by byte. GPUs and their hosts are little-endian. */
XTI_PORTABLE bool is_aligned(const char *place, int size) {
  return ((uintptr_t)place & (uintptr_t)(size - 1)) == 0;
}

XTI_PORTABLE uint64_t load_bits(const char *place, int size) {
  if (size == 8 && is_aligned(place, 8)) return *(const uint64_t *)place;
  if (size == 4 && is_aligned(place, 4)) return *(const uint32_t *)place;
  uint64_t bits = 0;
  for (int i = 0; i < size; i++) bits |= (uint64_t)(uint8_t)place[i] << 8 * i;
  return bits;
}

XTI_PORTABLE void store_bits(char *place, int size, uint64_t bits) {
  if (size == 8 && is_aligned(place, 8))
    *(uint64_t *)place = bits;
  else if (size == 4 && is_aligned(place, 4))
    *(uint32_t *)place = (uint32_t)bits;
  else
    for (int i = 0; i < size; i++) place[i] = (char)(bits >> 8 * i);
}

/* Reals. */

#define REAL_FUNCTIONS(type, bits, digits, largest)                                                \
  EXTREMES_BY_BITS(type, bits, digits)                                                             \
  CAREFUL_MEAN(type, type, largest)                                                                \
  XTI_PORTABLE type as_##type(uint64_t word) {                                                     \
    const uint##bits##_t own = (uint##bits##_t)word;                                               \
    type value;                                                                                    \
    memcpy(&value, &own, sizeof value);                                                            \
    return value;                                                                                  \
  }                                                                                                \
  XTI_PORTABLE uint64_t type##_bits(type value) {                                                  \
    uint##bits##_t word;                                                                           \
    memcpy(&word, &value, sizeof word);                                                            \
    return word;                                                                                   \
  }                                                                                                \
  XTI_PORTABLE uint64_t combine_##type##s(enum xti_operation operation, uint64_t a, uint64_t b) {  \
    if (operation == XTI_SUM) return type##_bits(SUM(as_##type(a), as_##type(b)));                 \
    if (operation == XTI_PROD) return type##_bits(PRODUCT(as_##type(a), as_##type(b)));            \
    if (operation == XTI_MIN) return (uint64_t)lesser_##type((int##bits##_t)a, (int##bits##_t)b);  \
    return (uint64_t)greater_##type((int##bits##_t)a, (int##bits##_t)b);                           \
  }                                                                                                \
  XTI_PORTABLE void multiply_complex_##type##s(uint64_t *a, const uint64_t *b) {                   \
    type left[2] = {as_##type(a[0]), as_##type(a[1])};                                             \
    const type right[2] = {as_##type(b[0]), as_##type(b[1])};                                      \
    COMPLEX_PRODUCT(type, left, right, KEEP_ROUNDED);                                              \
    a[0] = type##_bits(left[0]);                                                                   \
    a[1] = type##_bits(left[1]);                                                                   \
  }

REAL_FUNCTIONS(float, 32, FLT_MANT_DIG, FLT_MAX)
REAL_FUNCTIONS(double, 64, DBL_MANT_DIG, DBL_MAX)

/* A GPU may give one fixed NaN for any. The host's processor keeps the sign and the leading bits,
 * and makes the NaN quiet, so these two do that themselves. */
XTI_PORTABLE uint64_t narrow(uint64_t wide) {
  if (wide << 1 <= UINT64_C(0x7ff) << 53) return float_bits((float)as_double(wide));
  return (wide >> 32 & SIGN_BIT(uint32_t)) | UINT32_C(0x7fc00000) | (wide >> 29 & 0x3fffff);
}

XTI_PORTABLE uint64_t widen(uint64_t bits) {
  if ((uint32_t)bits << 1 <= UINT32_C(0xff) << 24) return double_bits(as_float(bits));
  return (bits << 32 & SIGN_BIT(uint64_t)) | UINT64_C(0x7ff8) << 48 | (bits & 0x3fffff) << 29;
}

/* Integers are widened to 64 bits, where they give the same low bits as in their own width. */

XTI_PORTABLE uint64_t as_unsigned(uint64_t bits, int size) {
  return bits << (64 - 8 * size) >> (64 - 8 * size);
}

XTI_PORTABLE int64_t as_signed(uint64_t bits, int size) {
  return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

/* The rest take numbers of the task's kind. Bits above their size do not count. */

XTI_PORTABLE uint64_t negate(const struct xti_task *task, uint64_t a) {
  return task->family == XTI_REAL ? a ^ UINT64_C(1) << (8 * task->number_size - 1) : 0 - a;
}

XTI_PORTABLE uint64_t mean(const struct xti_task *task, uint64_t a, uint64_t b) {
  const int size = task->number_size;
  if (task->family == XTI_SIGNED)
    return (uint64_t)SIGNED_MEAN(as_signed(a, size), as_signed(b, size));
  if (task->family == XTI_UNSIGNED)
    return UNSIGNED_MEAN(as_unsigned(a, size), as_unsigned(b, size));
  if (size == 4) return float_bits(careful_mean_float(as_float(a), as_float(b)));
  return double_bits(careful_mean_double(as_double(a), as_double(b)));
}

XTI_PORTABLE uint64_t halve(const struct xti_task *task, uint64_t a) {
  if (task->family != XTI_REAL) return mean(task, a, 0);
  return task->number_size == 4 ? float_bits(as_float(a) / 2) : double_bits(as_double(a) / 2);
}

XTI_PORTABLE uint64_t combine(const struct xti_task *task, enum xti_operation operation, uint64_t a,
                              uint64_t b) {
  const int size = task->number_size;
  if (task->family == XTI_REAL)
    return size == 4 ? combine_floats(operation, a, b) : combine_doubles(operation, a, b);
  if (operation == XTI_SUM) return SUM(a, b);
  if (operation == XTI_PROD) return PRODUCT(a, b);
  if (task->family == XTI_UNSIGNED) {
    a = as_unsigned(a, size);
    b = as_unsigned(b, size);
    return operation == XTI_MIN ? LESSER(a, b) : GREATER(a, b);
  }
  const int64_t left = as_signed(a, size);
  const int64_t right = as_signed(b, size);
  return (uint64_t)(operation == XTI_MIN ? LESSER(left, right) : GREATER(left, right));
}

#endif
