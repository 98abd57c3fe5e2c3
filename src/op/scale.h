/* The arithmetic of the weights -1 and 1/2, on packed numbers. */
#ifndef XTI_OP_SCALE_H
#define XTI_OP_SCALE_H

#include <stdint.h>

#include "op/number.h"

/* Each works on `bytes` of values that need not be aligned. Call them after xti_fp_keep_subnormals.
 * A half or a mean is rounded once, and never overflows. Integers round as Fortran's nint does, and
 * wrap when they change sign. */
struct xti_scale_kernels {
  void (*negate)(char *values, int64_t bytes);
  void (*halve)(char *values, int64_t bytes);
  void (*average)(char *restrict values, const char *restrict others, int64_t bytes);
};

/* NULL for XTI_NO_NUMBER, and for a number that this compiler lacks. */
const struct xti_scale_kernels *xti_scale_kernels_for(enum xti_number number);

#endif
