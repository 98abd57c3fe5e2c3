/* Copies a grid of elements of 4, 8 or 16 bytes four columns at a time, and not row by row. One
 * side must have its rows packed. That wins in two cases, and loses in most others:
 *
 * - a few listed points on many levels or fields, where starting a row costs more than copying it;
 * - listed columns of levels whose planes lie so far apart that they share a few sets of the cache.
 *   Row by row, each line would be evicted before the next point uses it.
 *
 * Included by kernels.c alone. */
#ifndef XTI_PLAN_COLUMNS_H
#define XTI_PLAN_COLUMNS_H

#include <string.h>

#include "base/arith.h"
#include "plan/kernels.h"
#include "plan/plan.h"

enum {
  COLUMNS = 4,
  BAND_ROWS = 32, /* stay in the first-level cache while all their columns are copied */
  MIN_ROWS = 4,
  SHORT_ROW = 7,

  /* The first-level data cache of most processors. */
  CACHE_SETS = 64,
  CACHE_WAYS = 8
};

ALWAYS_INLINE bool may_suit_columns(const struct xti_grid *grid) {
  return grid->rows >= MIN_ROWS && (grid->run == 8 || grid->run == 4 || grid->run == 16);
}

ALWAYS_INLINE bool has_packed_rows(const struct xti_operand *side, const struct xti_grid *grid) {
  return !side->list && (side->stride == grid->run || grid->count == 1);
}

ALWAYS_INLINE bool runs_evict_one_another(int64_t count, int64_t stride) {
  uint64_t sets = 0;
  count = xti_min(count, CACHE_SETS);
  for (int64_t i = 0; i < count; i++)
    sets |= UINT64_C(1) << (uint64_t)(i * stride) / XTI_CACHE_LINE % CACHE_SETS;
  return count > CACHE_WAYS * (int64_t)__builtin_popcountll(sets);
}

ALWAYS_INLINE bool columns_pay(const struct xti_grid *grid, const struct xti_operand *spread) {
  if (spread->list) return grid->count <= SHORT_ROW && spread->list_pitch == 0;
  if (!grid->to.row_list && !grid->from.row_list) return false;
  if (xti_abs(spread->stride) < CACHE_WAYS * XTI_CACHE_LINE) return grid->count <= SHORT_ROW;
  return grid->rows >= BAND_ROWS && xti_abs(spread->row_stride) < XTI_CACHE_LINE &&
         runs_evict_one_another(grid->count, spread->stride);
}

/* Copies `width` runs, from run `first` on, of the rows from `row` up to `end`. Their offsets stay
 * in registers. */
ALWAYS_INLINE void copy_columns(const struct xti_grid *grid, int64_t row, int64_t end,
                                int64_t first, int width, int size, bool packing) {
  const struct xti_operand spread = packing ? grid->from : grid->to;
  const struct xti_operand packed = packing ? grid->to : grid->from;
  int64_t offsets[COLUMNS];
#pragma GCC unroll 4
  for (int k = 0; k < width; k++)
    offsets[k] = (spread.list ? spread.list[first + k] : first + k) * spread.stride;
  char *next = xti_operand_row(&spread, row);
  while (row < end) {
    char *start = next;
    char *run = xti_operand_row(&packed, row) + first * size;
    /* Found before the stores, which would hold its load up. */
    if (++row < end) next = xti_operand_row(&spread, row);
#pragma GCC unroll 4
    for (int k = 0; k < width; k++)
      memcpy(packing ? run + k * size : start + offsets[k],
             packing ? start + offsets[k] : run + k * size, (size_t)size);
  }
}

ALWAYS_INLINE void copy_bands(const struct xti_grid *grid, int size, bool packing) {
  const int64_t row_size = grid->count * size;
  for (int64_t row = 0; row < grid->rows; row += BAND_ROWS) {
    const int64_t end = xti_min(row + BAND_ROWS, grid->rows);
    /* No hardware prefetcher follows a read of long rows by columns. */
    for (int64_t r = row; !packing && row_size > XTI_CACHE_LINE && r < end; r++)
      for (int64_t i = 0; i < row_size; i += XTI_CACHE_LINE)
        __builtin_prefetch(xti_operand_row(&grid->from, r) + i);
    int64_t first = 0;
    for (; first + COLUMNS <= grid->count; first += COLUMNS)
      copy_columns(grid, row, end, first, COLUMNS, size, packing);
    if (grid->count - first == 3) copy_columns(grid, row, end, first, 3, size, packing);
    if (grid->count - first == 2) copy_columns(grid, row, end, first, 2, size, packing);
    if (grid->count - first == 1) copy_columns(grid, row, end, first, 1, size, packing);
  }
}

ALWAYS_INLINE void copy_by_columns(const struct xti_grid *grid, bool packing) {
  if (grid->run == 8)
    copy_bands(grid, 8, packing);
  else if (grid->run == 4)
    copy_bands(grid, 4, packing);
  else
    copy_bands(grid, 16, packing);
}

#endif
