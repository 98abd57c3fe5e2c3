/* The kernels that multiply a matrix with several levels at once. They give the bits of
 * xti_row_value, for a linear matrix and operands that are doubles. */
#ifndef XTI_PLAN_MULTIPLY_H
#define XTI_PLAN_MULTIPLY_H

#include <string.h>

#include "plan/matrix.h"

enum { XTI_LANES = 4, XTI_MAX_PLANES = 8 };

struct xti_multiplication {
  const struct xti_matrix *matrix;
  const double *weights; /* of one output */
  int levels;
  /* Level k of column c is `operands[c * column_stride + k * level_stride]`. */
  const double *operands;
  int64_t column_stride, level_stride;
  /* Level k of row r goes to `results[k] + targets[r] * row_stride`, in bytes. */
  char *results[XTI_MAX_PLANES];
  const int *targets;
  int64_t row_stride;
};

struct xti_multiply_kernels {
  /* Up to XTI_LANES levels, with any strides. */
  void (*scalars)(const struct xti_multiplication *job);
  /* These two take at least XTI_LANES levels, with a level stride of 1. The first stores each row's
   * levels side by side, from `results[0]`. The second takes up to XTI_MAX_PLANES. */
  void (*to_columns)(const struct xti_multiplication *job);
  void (*to_planes)(const struct xti_multiplication *job);
  /* Turns at least XTI_LANES planes of `count` values into `count` columns. */
  void (*transpose)(double *columns, const double *planes, int64_t count, int levels);
};

extern const struct xti_multiply_kernels xti_baseline_multiply, xti_avx2_multiply;

static inline void xti_store_result(char *place, double value, bool as_float) {
  if (as_float) {
    const float rounded = (float)value;
    memcpy(place, &rounded, sizeof rounded);
  } else {
    memcpy(place, &value, sizeof value);
  }
}

#endif
