/* One rank's rows of a remap's matrix, as plain tables, and the arithmetic that defines a result.
 * It needs nothing else of the library, so a compiler for a GPU can take it too.
 *
 * The operands of one level are `num_inputs` arrays of `num_points` values, and then the fractions
 * if there are any. A link is `num_inputs` entries in a row, one for each of those arrays. */
#ifndef XTI_PLAN_MATRIX_H
#define XTI_PLAN_MATRIX_H

#include "base/portable.h"

struct xti_matrix {
  /* Compressed sparse rows. The entries of a row are in the order in which they are added. */
  int num_rows;
  int64_t *starts; /* the first entry of each row, and then the number of entries */
  int *columns;    /* the operand of each entry */
  double *weights; /* of all entries for the first output, then for the second, and so on */
  double *norms;   /* each link's weight in a denominator; NULL if that is its first entry's */

  /* Neighbouring rows of one length form a band. Each has the row after its last. */
  int num_bands;
  int *band_ends;

  /* Rows without entries, which follow the others, and get a constant. */
  int num_fixed;
  double *fixed_values;

  int *targets;  /* each row's element in the destination array */
  int *ordinals; /* each row's place in the pattern of all rows */

  int num_points, num_inputs, num_outputs;
  int src_size, dst_size; /* of an element: a float or a double */

  bool has_fraction;
  bool has_missing, passes_missing, renormalizes;
  uint64_t missing_bits; /* in the source's format, unless any NaN is missing */
  bool missing_is_nan;
  double missing_value, fallback;
};

XTI_PORTABLE bool xti_matrix_is_linear(const struct xti_matrix *matrix) {
  return !matrix->has_fraction && !matrix->has_missing;
}

/* The number of operands on one level. */
XTI_PORTABLE int64_t xti_matrix_num_operands(const struct xti_matrix *matrix) {
  return (int64_t)matrix->num_points * (matrix->num_inputs + matrix->has_fraction);
}

/* Reads one operand. Code that keeps its operands in another way defines this first, and gives
 * `operands` and `step` its own meaning. */
#ifndef XTI_OPERAND
#define XTI_OPERAND(type, operands, column, step) (((const type *)(operands))[(column) * (step)])
#endif

XTI_PORTABLE double xti_operand(const struct xti_matrix *matrix, const void *operands,
                                int64_t column, int64_t step) {
  if (matrix->src_size == sizeof(float)) return XTI_OPERAND(float, operands, column, step);
  return XTI_OPERAND(double, operands, column, step);
}

/* It compares bits, since a signalling NaN would trap in any comparison of numbers. */
XTI_PORTABLE bool xti_is_missing(const struct xti_matrix *matrix, const void *operands,
                                 int64_t column, int64_t step) {
  if (matrix->src_size == sizeof(float)) {
    const uint32_t bits = XTI_OPERAND(uint32_t, operands, column, step);
    if (matrix->missing_is_nan) return bits << 1 > UINT32_C(0xff) << 24;
    return bits == matrix->missing_bits || (bits | (uint32_t)matrix->missing_bits) << 1 == 0;
  }
  const uint64_t bits = XTI_OPERAND(uint64_t, operands, column, step);
  if (matrix->missing_is_nan) return bits << 1 > UINT64_C(0x7ff) << 53;
  return bits == matrix->missing_bits || (bits | matrix->missing_bits) << 1 == 0;
}

/* The result of a row with entries, on the level whose operands lie `step` elements apart. Products
 * must not be fused with sums. */
XTI_PORTABLE double xti_row_value(const struct xti_matrix *matrix, int output, int row,
                                  const void *operands, int64_t step) {
  const int inputs = matrix->num_inputs;
  const double *weights = matrix->weights + output * matrix->starts[matrix->num_rows];
  const int64_t fractions = (int64_t)inputs * matrix->num_points;
  const bool divides = matrix->has_fraction || matrix->renormalizes;
  double sum = 0;
  double norm = 0;
  bool has_values = false;
  bool lacks_values = false;
  for (int64_t first = matrix->starts[row]; first < matrix->starts[row + 1]; first += inputs) {
    const int *columns = matrix->columns + first;
    const double weight = matrix->norms ? matrix->norms[first / inputs] : weights[first];
    double fraction = 1;
    bool is_missing = false;
    if (matrix->has_fraction) {
      const int64_t column = fractions + columns[0];
      is_missing = matrix->has_missing && xti_is_missing(matrix, operands, column, step);
      if (!is_missing) fraction = xti_operand(matrix, operands, column, step);
      if (fraction == 0) continue;
    }
    for (int i = 0; matrix->has_missing && i < inputs; i++)
      is_missing |= xti_is_missing(matrix, operands, columns[i], step);
    if (is_missing) {
      if (matrix->passes_missing && weight != 0) return matrix->missing_value;
      lacks_values = true;
      continue;
    }
    has_values |= weight != 0;
    if (divides) norm += weight * fraction;
    for (int i = 0; i < inputs; i++)
      sum += weights[first + i] * fraction * xti_operand(matrix, operands, columns[i], step);
  }
  if (lacks_values && !has_values) return matrix->missing_value;
  if (!divides) return sum;
  if (norm != 0) return sum / norm;
  return matrix->has_fraction ? matrix->fallback : matrix->missing_value;
}

#endif
