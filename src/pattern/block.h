/* A block is the regular piece of a pattern that one kernel call handles: rows of runs. */
#ifndef XTI_PATTERN_BLOCK_H
#define XTI_PATTERN_BLOCK_H

#include "base/portable.h"

/* `rows` rows of `count` runs of `run` bytes. Run i of row r starts at
 *
 *     offset + (row_list ? row_list[r] : r) * row_stride + (list ? list[i] : i) * stride
 *
 * A block with `totals` is uneven. It has a `list` and no `run`, and run i is
 * (totals[i + 1] - totals[i]) * stride bytes long. */
struct xti_block {
  int64_t offset, run;
  int64_t count, stride;
  int64_t rows, row_stride;
  const int *list, *row_list, *totals;
};

/* The base may be MPI_BOTTOM, on which C allows no pointer arithmetic. */
XTI_PORTABLE char *xti_place(const void *base, int64_t offset) {
  return (char *)((uintptr_t)base + (uintptr_t)offset);
}

XTI_PORTABLE int64_t xti_block_row_start(const struct xti_block *block, int64_t row) {
  return block->offset + (block->row_list ? block->row_list[row] : row) * block->row_stride;
}

/* Relative to the start of its row. */
XTI_PORTABLE int64_t xti_block_run_start(const struct xti_block *block, int64_t i) {
  return (block->list ? block->list[i] : i) * block->stride;
}

XTI_PORTABLE int64_t xti_block_run_length(const struct xti_block *block, int64_t i) {
  return block->totals ? (block->totals[i + 1] - block->totals[i]) * block->stride : block->run;
}

XTI_PORTABLE int64_t xti_block_row_size(const struct xti_block *block) {
  return block->totals ? (block->totals[block->count] - block->totals[0]) * block->stride
                       : block->run * block->count;
}

#endif
