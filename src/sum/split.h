/* The exact sum of a block of values of like size, in vector arithmetic. split.c is compiled once
 * for the baseline and once for AVX2. */
#ifndef XTI_SUM_SPLIT_H
#define XTI_SUM_SPLIT_H

#include <stdbool.h>
#include <stdint.h>

enum {
  XTI_SPLIT_STEP = 8,     /* a block is a multiple of this many values */
  XTI_SPLIT_BLOCK = 512,  /* and at most this many */
  XTI_SPLIT_LEVELS = 4,   /* enough for values within a factor of 2^154 */
  XTI_SPLIT_SPACING = 52, /* bits from one level to the next */
};

/* The sum is that of totals[i] * 2^(exponent - XTI_SPLIT_SPACING * i). */
struct xti_split {
  int levels, exponent;
  int64_t totals[XTI_SPLIT_LEVELS];
};

/* Gives false if the values lie too far apart or near the ends of the range, or are not finite.
 * Needs rounding to nearest. */
typedef bool xti_split_function(const double *values, int count, struct xti_split *split);
xti_split_function xti_split_baseline, xti_split_avx2;

#endif
