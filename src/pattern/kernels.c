#include "pattern/kernels.h"

#include "pattern/tiles.h"

#ifndef KERNELS
#define KERNELS xti_baseline_kernels
#endif

/* How a run is moved. A positive value is its exact size, and a negative one minus the width of two
 * moves that overlap to cover it. Constant sizes compile to single loads and stores. */
enum { BY_LINES = 0, BY_LIBRARY = 1000 };
enum { LINE = 64, LIBRARY_MIN = 2048 };

#ifdef __AVX2__
typedef char widest __attribute__((vector_size(32), aligned(1), may_alias));
#else
typedef char widest __attribute__((vector_size(16), aligned(1), may_alias));
#endif

/* Compilers cut a memcpy of 32 bytes into halves, whatever the vector unit. */
ALWAYS_INLINE void move_fixed(char *to, const char *from, int size) {
  if (size < (int)sizeof(widest)) {
    memcpy(to, from, (size_t)size);
    return;
  }
#pragma GCC unroll 4
  for (int i = 0; i < size; i += (int)sizeof(widest))
    *(widest *)(to + i) = *(const widest *)(from + i);
}

ALWAYS_INLINE void move(char *to, const char *from, int64_t run, int how) {
  if (how == BY_LIBRARY) {
    memcpy(to, from, (size_t)run);
  } else if (how == BY_LINES) {
    for (int64_t i = 0; i < run - LINE; i += LINE) move_fixed(to + i, from + i, LINE);
    move_fixed(to + run - LINE, from + run - LINE, LINE);
  } else if (how > 0) {
    move_fixed(to, from, how);
  } else {
    move_fixed(to, from, -how);
    move_fixed(to + run + how, from + run + how, -how);
  }
}

ALWAYS_INLINE void copy_rows(struct xti_grid grid, int how, bool to_list, bool from_list) {
  for (int64_t row = 0; row < grid.rows; row++) {
    char *to = grid.to.base + row * grid.to.row_stride;
    const char *from = grid.from.base + row * grid.from.row_stride;
#pragma GCC unroll 4
    for (int64_t i = 0; i < grid.count; i++)
      move(to + (to_list ? grid.to.list[i] : i) * grid.to.stride,
           from + (from_list ? grid.from.list[i] : i) * grid.from.stride, grid.run, how);
  }
}

ALWAYS_INLINE void copy_by_kind(struct xti_grid grid, int how) {
  if (grid.to.list && grid.from.list)
    copy_rows(grid, how, true, true);
  else if (grid.to.list)
    copy_rows(grid, how, true, false);
  else if (grid.from.list)
    copy_rows(grid, how, false, true);
  else
    copy_rows(grid, how, false, false);
}

/* For the sizes of common elements: transposes, and strides that fit an addressing mode. */
ALWAYS_INLINE void copy_elements(struct xti_grid grid, int size) {
  const struct xti_operand to = grid.to, from = grid.from;
  bool may_transpose = !to.list && !from.list && grid.rows > 1;
  if (may_transpose && from.stride == size && to.row_stride == size)
    transpose_tiles((struct matrix){to.base, from.base, to.stride, from.row_stride}, grid.rows,
                    grid.count, size);
  else if (may_transpose && from.row_stride == size && to.stride == size)
    transpose_tiles((struct matrix){to.base, from.base, to.row_stride, from.stride}, grid.count,
                    grid.rows, size);
  else if (to.stride == size && from.stride == size) {
    grid.to.stride = grid.from.stride = size;
    copy_by_kind(grid, size);
  } else
    copy_by_kind(grid, size);
}

static void copy_grid(const struct xti_grid *grid) {
  const int64_t run = grid->run;
  if (run == 8)
    copy_elements(*grid, 8);
  else if (run == 4)
    copy_elements(*grid, 4);
  else if (run == 16)
    copy_elements(*grid, 16);
  else if (run >= LIBRARY_MIN)
    copy_by_kind(*grid, BY_LIBRARY);
  else if (run > LINE)
    copy_by_kind(*grid, BY_LINES);
  else if (run > 32)
    copy_by_kind(*grid, -32);
  else if (run > 16)
    copy_by_kind(*grid, -16);
  else if (run > 8)
    copy_by_kind(*grid, -8);
  else if (run > 4)
    copy_by_kind(*grid, -4);
  else if (run > 1)
    copy_by_kind(*grid, -2);
  else
    copy_by_kind(*grid, 1);
}

ALWAYS_INLINE void move_any(char *to, const char *from, int64_t run) {
  if (run >= LIBRARY_MIN || run < 8)
    move(to, from, run, BY_LIBRARY);
  else if (run > LINE)
    move(to, from, run, BY_LINES);
  else if (run > 32)
    move(to, from, run, -32);
  else if (run > 16)
    move(to, from, run, -16);
  else
    move(to, from, run, -8);
}

static int64_t copy_uneven(const struct xti_uneven *given, int64_t limit) {
  const struct xti_uneven runs = *given;
  int64_t done = 0;
  for (int64_t i = 0; i < runs.count; i++) {
    int64_t run = (runs.ends[i] - runs.ends[i - 1]) * runs.unit;
    if (done + run > limit) break;
    char *place = runs.base + runs.starts[i] * runs.unit, *stream = runs.stream + done;
    move_any(runs.to_stream ? stream : place, runs.to_stream ? place : stream, run);
    done += run;
  }
  return done;
}

const struct xti_kernels KERNELS = {copy_grid, copy_uneven};
