/* The loops that copy a block. One loop is written, and inlined for each way to move a run and each
 * way to address the two sides, so that the compiler sees constants. A call picks among them by the
 * run length: single moves up to 16 bytes, two overlapping moves up to two cache lines, and a loop
 * over lines beyond that. Transposes have loops of their own (tiles.h), and so have very short rows
 * (columns.h) and the gathering of 4 or 8 bytes into long ones. */
#include "plan/kernels.h"

#include <stdlib.h>

#include "base/arith.h"
#include "plan/columns.h"
#include "plan/tiles.h"

#ifndef KERNELS
#define KERNELS xti_baseline_kernels
#endif

/* How a run is moved. A positive value is its exact size, and a negative one minus the width of two
 * moves that overlap to cover it. Constant sizes compile to single loads and stores. The STREAM
 * ways use non-temporal stores. */
enum { BY_LINES = 0, BY_LONG_LOOP = 1000, STREAM_4, STREAM_8, STREAM_16, STREAM_32S, STREAM_ANY };
enum { LINE = 64, LONG_RUN = 512, BATCH = 8, MIN_GATHER = 32 };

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

#ifdef __AVX2__
/* Not memcpy, which picks "rep movsb": that is several times slower on AMD's Zen when the two sides
 * differ by a few bytes within their pages, as a buffer and an array from malloc do. */
ALWAYS_INLINE void move_long(char *to, const char *from, int64_t run) {
  move_fixed(to, from, LINE);
  for (int64_t i = LINE - (int64_t)((uintptr_t)to % LINE); i < run - LINE; i += LINE)
    move_fixed(to + i, from + i, LINE);
  move_fixed(to + run - LINE, from + run - LINE, LINE);
}

ALWAYS_INLINE void stream_fixed(char *to, const char *from, int size) {
  long long word = 0;
  if (size <= 8) memcpy(&word, from, (size_t)size);
  if (size == 4) _mm_stream_si32((int *)to, (int)word);
  if (size == 8) _mm_stream_si64((long long *)to, word);
  if (size == 16) _mm_stream_si128((__m128i *)to, _mm_loadu_si128((const __m128i *)from));
  if (size == 32) _mm256_stream_si256((__m256i *)to, _mm256_loadu_si256((const __m256i *)from));
}

/* Both the run and its target are multiples of 4. Plain stores at the edges would break up the
 * lines in the processor's write-combining buffers. */
ALWAYS_INLINE void stream_any(char *to, const char *from, int64_t run) {
  int64_t i = 0;
  if ((uintptr_t)to & 4) stream_fixed(to, from, 4), i = 4;
  if (run >= LINE) {
    for (; (uintptr_t)(to + i) % 32; i += 8) stream_fixed(to + i, from + i, 8);
    for (; i + 32 <= run; i += 32) stream_fixed(to + i, from + i, 32);
  }
  for (; i + 8 <= run; i += 8) stream_fixed(to + i, from + i, 8);
  if (i < run) stream_fixed(to + i, from + i, 4);
}
#else
ALWAYS_INLINE void move_long(char *to, const char *from, int64_t run) {
  memcpy(to, from, (size_t)run);
}
#define stream_fixed move_fixed
#define stream_any move_long
#endif

ALWAYS_INLINE void move(char *to, const char *from, int64_t run, int how) {
  if (how == STREAM_ANY) { /* NOLINT(bugprone-branch-clone): alike only without AVX2 */
    stream_any(to, from, run);
  } else if (how == STREAM_32S) {
    for (int64_t i = 0; i < run; i += 32) stream_fixed(to + i, from + i, 32);
  } else if (how >= STREAM_4) {
    stream_fixed(to, from, 4 << (how - STREAM_4));
  } else if (how == BY_LONG_LOOP) {
    move_long(to, from, run);
  } else if (how == BY_LINES) {
    for (int64_t i = 0; i < run - LINE; i += LINE) move_fixed(to + i, from + i, LINE);
    move_fixed(to + run - LINE, from + run - LINE, LINE);
  } else if (how > 0) {
    move_fixed(to, from, how);
  } else {
    const int width = abs(how);
    move_fixed(to, from, width);
    move_fixed(to + run - width, from + run - width, width);
  }
}

ALWAYS_INLINE void copy_rows(struct xti_grid grid, int how, bool to_list, bool from_list) {
  for (int64_t row = 0; row < grid.rows; row++) {
    char *to = xti_operand_row(&grid.to, row);
    const char *from = xti_operand_row(&grid.from, row);
    int64_t i = 0;
    /* Where loads may not pass stores to unknown addresses, as under many hypervisors, reading one
     * listed place after each store would make a chain of them. */
    for (; to_list && i + BATCH <= grid.count; i += BATCH) {
      int64_t places[BATCH];
#pragma GCC unroll 8
      for (int k = 0; k < BATCH; k++) places[k] = grid.to.list[i + k];
#pragma GCC unroll 8
      for (int k = 0; k < BATCH; k++)
        move(to + places[k] * grid.to.stride,
             from + (from_list ? grid.from.list[i + k] : i + k) * grid.from.stride, grid.run, how);
    }
#pragma GCC unroll 4
    for (; i < grid.count; i++)
      move(to + (to_list ? grid.to.list[i] : i) * grid.to.stride,
           from + (from_list ? grid.from.list[i] : i) * grid.from.stride, grid.run, how);
    if (to_list) grid.to.list += grid.to.list_pitch;
    if (from_list) grid.from.list += grid.from.list_pitch;
  }
}

/* The two edges of a halo: too short a row for a loop of its own. */
ALWAYS_INLINE void copy_pairs(struct xti_grid grid, int how) {
  grid.count = 2;
  grid.to.row_list = NULL;
  grid.from.row_list = NULL;
  copy_rows(grid, how, false, false);
}

ALWAYS_INLINE void copy_from_any(struct xti_grid grid, int how) {
  if (grid.from.list)
    copy_rows(grid, how, false, true);
  else if (grid.count == 2 && !grid.to.row_list && !grid.from.row_list)
    copy_pairs(grid, how);
  else
    copy_rows(grid, how, false, false);
}

ALWAYS_INLINE void copy_by_kind(struct xti_grid grid, int how) {
  if (grid.to.list && grid.from.list)
    copy_rows(grid, how, true, true);
  else if (grid.to.list)
    copy_rows(grid, how, true, false);
  else
    copy_from_any(grid, how);
}

#ifdef __AVX2__
ALWAYS_INLINE const char *element_at(const struct xti_operand *row, bool listed, int64_t i) {
  return row->base + (listed ? row->list[i] : i) * row->stride;
}

ALWAYS_INLINE __m256i broadcast(const char *from, int size) {
  long long word = 0;
  memcpy(&word, from, (size_t)size);
  return size == 4 ? _mm256_set1_epi32((int)word) : _mm256_set1_epi64x(word);
}

/* Elements from `i` on. Plain loads, since the gather instructions are slow on many processors. */
ALWAYS_INLINE __m256i gather_vector(const struct xti_operand *row, bool listed, int64_t i,
                                    int size) {
  __m256i parts[8];
  const int count = 32 / size;
#pragma GCC unroll 8
  for (int k = 0; k < count; k++) parts[k] = broadcast(element_at(row, listed, i + k), size);
  if (size == 4) {
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) parts[k] = _mm256_blend_epi32(parts[2 * k], parts[2 * k + 1], 0xaa);
  }
  return _mm256_blend_epi32(_mm256_blend_epi32(parts[0], parts[1], 0xcc),
                            _mm256_blend_epi32(parts[2], parts[3], 0xcc), 0xf0);
}

/* Fills contiguous rows with a store for each 32 bytes, since stores are the scarcer resource. */
ALWAYS_INLINE void gather_rows(struct xti_grid grid, int size, bool streams, bool from_list) {
  const int how = !streams ? size : size == 4 ? STREAM_4 : STREAM_8;
  for (int64_t row = 0; row < grid.rows; row++) {
    char *to = xti_operand_row(&grid.to, row);
    struct xti_operand from = grid.from;
    from.base = xti_operand_row(&grid.from, row);
    if (from_list) from.list += row * from.list_pitch;
    int64_t i = 0;
    for (; streams && (uintptr_t)(to + i * size) % 32; i++)
      move(to + i * size, element_at(&from, from_list, i), size, how);
    for (; i + 32 / size <= grid.count; i += 32 / size) {
      const __m256i values = gather_vector(&from, from_list, i, size);
      if (streams)
        _mm256_stream_si256((__m256i *)(to + i * size), values);
      else
        _mm256_storeu_si256((__m256i *)(to + i * size), values);
    }
    for (; i < grid.count; i++) move(to + i * size, element_at(&from, from_list, i), size, how);
  }
}

/* Gives false, and does nothing, unless the target's rows are contiguous and long. */
ALWAYS_INLINE bool gather(struct xti_grid grid, int size, bool streams) {
  if (size > 8 || grid.to.list || grid.to.stride != size || grid.count < MIN_GATHER) return false;
  if (streams && ((uintptr_t)grid.to.base | (uint64_t)grid.to.row_stride) % (unsigned)size)
    return false;
  if (!grid.from.list) {
    gather_rows(grid, size, streams, false);
  } else if (grid.from.stride == size) {
    grid.from.stride = size; /* a constant, which fits an addressing mode */
    gather_rows(grid, size, streams, true);
  } else {
    gather_rows(grid, size, streams, true);
  }
  return true;
}
#else
#define gather(grid, size, streams) false
#endif

/* For the sizes of common elements: transposes, and strides that fit an addressing mode. */
ALWAYS_INLINE void copy_elements(struct xti_grid grid, int size) {
  const struct xti_operand to = grid.to, from = grid.from;
  bool may_transpose = !to.list && !from.list && !to.row_list && !from.row_list && grid.rows > 1;
  if (may_transpose && from.stride == size && to.row_stride == size)
    transpose_matrix((struct matrix){to.base, from.base, to.stride, from.row_stride}, grid.rows,
                     grid.count, size);
  else if (may_transpose && from.row_stride == size && to.stride == size)
    transpose_matrix((struct matrix){to.base, from.base, to.row_stride, from.stride}, grid.count,
                     grid.rows, size);
  else if (gather(grid, size, false))
    return;
  else if (to.stride == size && from.stride == size) {
    grid.to.stride = grid.from.stride = size;
    copy_by_kind(grid, size);
  } else
    copy_by_kind(grid, size);
}

/* Bypassing the caches pays only where whole lines are filled one after another. */
static __attribute__((noinline)) bool stream_grid(const struct xti_grid *grid) {
  const int64_t run = grid->run;
  const int64_t row = grid->count == 1 || grid->to.stride == run ? run * grid->count : run;
  uint64_t low_bits =
      (uintptr_t)grid->to.base | (uint64_t)(run | grid->to.stride | grid->to.row_stride);
  bool is_contiguous = row == run * grid->count &&
                       (grid->rows == 1 || (!grid->to.row_list && grid->to.row_stride == row));
  if (grid->to.list) {
    if (low_bits % LINE != 0) return false;
    copy_by_kind(*grid, STREAM_32S);
    return true;
  }
  const int64_t gaps =
      (grid->rows > 1 ? grid->to.row_stride : 0) | (row == run ? grid->to.stride : 0);
  const bool whole_lines = ((uintptr_t)grid->to.base | (uint64_t)(row | gaps)) % LINE == 0;
  if (low_bits % 4 != 0 || (row < LONG_RUN && !is_contiguous && !whole_lines)) return false;
  if (run == 4 ? gather(*grid, 4, true) : run == 8 && gather(*grid, 8, true)) return true;
  if (run == 4)
    copy_from_any(*grid, STREAM_4);
  else if (run == 8)
    copy_from_any(*grid, STREAM_8);
  else if (run == 16 && low_bits % 16 == 0)
    copy_from_any(*grid, STREAM_16);
  else if (low_bits % 32 == 0)
    copy_from_any(*grid, STREAM_32S);
  else
    copy_from_any(*grid, STREAM_ANY);
  return true;
}

/* These stay apart, so that a small copy does not pay for the prologue of all the loops. */
static __attribute__((noinline)) void copy_runs_of_4(const struct xti_grid *grid) {
  copy_elements(*grid, 4);
}

static __attribute__((noinline)) void copy_runs_of_8(const struct xti_grid *grid) {
  copy_elements(*grid, 8);
}

static __attribute__((noinline)) void copy_runs_of_16(const struct xti_grid *grid) {
  copy_elements(*grid, 16);
}

static __attribute__((noinline)) void copy_long_runs(const struct xti_grid *grid) {
  if (grid->run >= LONG_RUN)
    copy_by_kind(*grid, BY_LONG_LOOP);
  else if (grid->run >= 2 * LINE)
    copy_by_kind(*grid, BY_LINES);
  else
    copy_by_kind(*grid, -LINE);
}

static __attribute__((noinline)) void copy_short_runs(const struct xti_grid *grid) {
  if (grid->run > 32)
    copy_by_kind(*grid, -32);
  else if (grid->run > 16)
    copy_by_kind(*grid, -16);
  else if (grid->run > 8)
    copy_by_kind(*grid, -8);
  else if (grid->run > 4)
    copy_by_kind(*grid, -4);
  else if (grid->run > 1)
    copy_by_kind(*grid, -2);
  else
    copy_by_kind(*grid, 1);
}

static __attribute__((noinline)) bool copy_grid_by_columns(const struct xti_grid *grid) {
  const bool packing = has_packed_rows(&grid->to, grid);
  if (!packing && !has_packed_rows(&grid->from, grid)) return false;
  if (!columns_pay(grid, packing ? &grid->from : &grid->to)) return false;
  if (packing)
    copy_by_columns(grid, true);
  else
    copy_by_columns(grid, false);
  return true;
}

static void copy_grid(const struct xti_grid *grid) {
  if (grid->past_cache && stream_grid(grid)) return;
  if (may_suit_columns(grid) && copy_grid_by_columns(grid)) return;
  if (grid->run == 8)
    copy_runs_of_8(grid);
  else if (grid->run == 4)
    copy_runs_of_4(grid);
  else if (grid->run == 16)
    copy_runs_of_16(grid);
  else if (grid->run > LINE)
    copy_long_runs(grid);
  else
    copy_short_runs(grid);
}

ALWAYS_INLINE void move_any(char *to, const char *from, int64_t run) {
  if (run < 8)
    memcpy(to, from, (size_t)run);
  else if (run >= LONG_RUN)
    move(to, from, run, BY_LONG_LOOP);
  else if (run > LINE)
    move(to, from, run, BY_LINES);
  else if (run > 32)
    move(to, from, run, -32);
  else if (run > 16)
    move(to, from, run, -16);
  else
    move(to, from, run, -8);
}

/* For one run of an array. */
ALWAYS_INLINE void move_or_stream(char *to, const char *from, int64_t run, bool past_cache) {
  const uint64_t low_bits = (uintptr_t)to | (uint64_t)run;
  if (past_cache && low_bits % (run < LONG_RUN ? LINE : 4) == 0)
    stream_any(to, from, run);
  else
    move_any(to, from, run);
}

static void copy_uneven(char *base, const struct xti_block *given, char *packed, bool packing,
                        bool past_cache) {
  const struct xti_block block = *given; /* a copy, which the stores cannot alias */
  const bool streams =
      past_cache && packing && ((uintptr_t)packed | (uint64_t)block.stride) % 4 == 0;
  for (int64_t row = 0; row < block.rows; row++) {
    char *start = xti_place(base, xti_block_row_start(&block, row));
    for (int64_t i = 0; i < block.count; i++) {
      const int64_t run = (block.totals[i + 1] - block.totals[i]) * block.stride;
      char *place = xti_place(start, block.list[i] * block.stride);
      if (streams)
        stream_any(packed, place, run);
      else
        move_or_stream(packing ? packed : place, packing ? place : packed, run, past_cache);
      packed += run;
    }
  }
}

/* What is left of one run of a row. */
struct remainder {
  char *at;
  int64_t length, next_run;
};

/* Moves on to the next run if this one is used up. Fails at the end of the row. */
ALWAYS_INLINE bool refill(struct remainder *run, const char *row, const struct xti_block *block) {
  if (run->length > 0) return true;
  if (run->next_run == block->count) return false;
  run->at = xti_place(row, xti_block_run_start(block, run->next_run));
  run->length = xti_block_run_length(block, run->next_run);
  run->next_run++;
  return true;
}

static int64_t copy_run_by_run(char *to_base, const struct xti_block *to, const char *from_base,
                               const struct xti_block *from, int64_t limit, bool past_cache) {
  const char *to_row = xti_place(to_base, xti_block_row_start(to, 0));
  const char *from_row = xti_place(from_base, xti_block_row_start(from, 0));
  struct remainder target = {0};
  struct remainder source = {0};
  int64_t done = 0;
  while (done < limit && refill(&target, to_row, to) && refill(&source, from_row, from)) {
    const int64_t length = xti_min(xti_min(target.length, source.length), limit - done);
    move_or_stream(target.at, source.at, length, past_cache);
    target.at += length;
    target.length -= length;
    source.at += length;
    source.length -= length;
    done += length;
  }
  return done;
}

const struct xti_copy_kernels KERNELS = {copy_grid, copy_uneven, copy_run_by_run};
