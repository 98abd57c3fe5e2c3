/* The exact sum of a block of values of like size, in vector arithmetic. vector.c is compiled once
 * for the baseline and once for AVX2. */
#ifndef XTI_SUM_VECTOR_H
#define XTI_SUM_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

enum {
  XTI_VECTOR_SUM_STEP = 8,     /* a block is a multiple of this many values */
  XTI_VECTOR_SUM_BLOCK = 512,  /* and at most this many */
  XTI_VECTOR_SUM_LEVELS = 4,   /* enough for values within a factor of 2^154 */
  XTI_VECTOR_SUM_SPACING = 52, /* bits from one level to the next */
};

/* The sum is that of totals[i] * 2^(exponent - XTI_VECTOR_SUM_SPACING * i). */
struct xti_vector_sum {
  int levels, exponent;
  int64_t totals[XTI_VECTOR_SUM_LEVELS];
};

/* Gives false if the values lie too far apart or near the ends of the range, or are not finite.
 * Call it after xti_fp_begin_exact. */
typedef bool xti_vector_sum_function(const double *values, int count, struct xti_vector_sum *sum);
xti_vector_sum_function xti_vector_sum_baseline, xti_vector_sum_avx2;

#endif
