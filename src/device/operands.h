/* Part of the kernels: one result of a remap, by the host's own formula (plan/matrix.h).
 *
 * The host first moves the operands side by side. That would take a launch of its own, so here they
 * are read where they have arrived, and each is found by a search among the messages.
 *
 * Only kernels.c includes this, as it must come before any other use of plan/matrix.h. */
#include "device/locate.h"
#include "device/numbers.h"

/* The operands of one copy and one level. */
struct operand_source {
  const struct xti_operand_range *ranges;
  int num_ranges;
  const char *level; /* the buffer, plus the bytes before this level in a column */
  int64_t column_size;
};

XTI_PORTABLE uint64_t load_operand(const void *operands, int64_t column, int64_t copy, int size) {
  const struct operand_source *source = (const struct operand_source *)operands;
  int found;
  FIND_LAST(found, source->num_ranges, source->ranges[at].first_column, column);
  const struct xti_operand_range *range = source->ranges + found;
  return load_bits(source->level + range->offset + copy * range->copy_size +
                       (column - range->first_column) * source->column_size,
                   size);
}

#define as_uint32_t(bits) ((uint32_t)(bits))
#define as_uint64_t(bits) (bits)
#define XTI_OPERAND(type, operands, column, copy)                                                  \
  as_##type(load_operand(operands, column, copy, (int)sizeof(type)))

#include "plan/matrix.h"

/* The bits for place number `index` of a product, whose places go by copy, ordinal and depth. */
XTI_PORTABLE_CALL uint64_t product_value(const struct xti_task_product *product, const char *buffer,
                                         int64_t index) {
  const struct xti_matrix *matrix = product->matrix;
  const int64_t depth = product->depth;
  const int64_t copy = take_multiples(&index, depth * (matrix->num_rows + matrix->num_fixed));
  const int row = product->rows[take_multiples(&index, depth)];
  const struct operand_source source = {product->ranges, product->num_ranges,
                                        buffer + index * matrix->src_size,
                                        depth * matrix->src_size};
  const uint64_t result = double_bits(
      row < matrix->num_rows ? xti_row_value(matrix, product->output, row, &source, copy)
                             : matrix->fixed_values[row - matrix->num_rows]);
  return matrix->dst_size == 4 ? narrow(result) : result;
}
