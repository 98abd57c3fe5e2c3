/* Runs plans to copy bytes on the host.
 *
 * Packing and unpacking make one kernel call for each block of the plan. A copy between two arrays,
 * such as a rank's message to itself, takes a block from each plan and reshapes the two until they
 * have the same rows and runs, so that the data moves once. Where the blocks have so little in
 * common that the calls stay small, it packs into a buffer in the cache and unpacks from there. */
#include "plan/copy.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "plan/kernels.h"
#include "plan/seek.h"

enum {
  SMALL_CALL = 512,    /* bytes for one kernel call, below which two passes are faster than one */
  MAX_SMALL_CALLS = 2, /* a start in the middle of a row takes so many to reach the regular part */
  BUFFER_SIZE = 16 * 1024 /* fits the first-level cache beside the data */
};

static const struct xti_copy_kernels *kernels(void) {
#ifdef HAVE_AVX2_KERNELS
  if (xti_vectors_allowed && __builtin_cpu_supports("avx2")) return &xti_avx2_kernels;
#endif
  return &xti_baseline_kernels;
}

/* Grids are filled in place, field by field. A copy of a struct that was just written stalls the
 * processor, for about as long as a small message takes. */
static inline void set_operand(struct xti_operand *operand, const char *base,
                               const struct xti_block *block) {
  operand->base = xti_place(base, block->offset);
  operand->stride = block->stride;
  operand->row_stride = block->row_stride;
  operand->list = block->list;
  operand->row_list = block->row_list;
  operand->list_pitch = 0;
}

static inline void set_shape(struct xti_grid *grid, const struct xti_block *block,
                             bool past_cache) {
  grid->run = block->run;
  grid->count = block->count;
  grid->rows = block->rows;
  grid->past_cache = past_cache;
}

void xti_copy_bytes(char *to, const char *from, int64_t bytes, bool past_cache) {
  kernels()->copy_grid(
      &(struct xti_grid){{.base = to}, {.base = (char *)from}, bytes, 1, bytes > 0, past_cache});
}

/* Between an array and a packed buffer. */

ALWAYS_INLINE void copy_block(char *base, const struct xti_block *block, char *packed, bool packing,
                              bool past_cache) {
  if (block->totals) {
    kernels()->copy_uneven(base, block, packed, packing, past_cache);
    return;
  }
  struct xti_grid grid;
  set_shape(&grid, block, past_cache);
  set_operand(packing ? &grid.from : &grid.to, base, block);
  *(packing ? &grid.to : &grid.from) = (struct xti_operand){
      .base = packed, .stride = block->run, .row_stride = block->run * block->count};
  kernels()->copy_grid(&grid);
}

ALWAYS_INLINE void copy_packed(const struct xti_cursor *array, char *packed, int64_t bytes,
                               bool packing, bool past_cache) {
  const struct xti_plan *plan = array->pattern->plan;
  /* A small message is copied whole and has no loops, so its calls need no search. */
  if (bytes == plan->size && plan->num_outer == plan->num_steps) {
    for (const struct xti_step *step = plan->steps; step < plan->steps + plan->num_steps; step++)
      copy_block(array->base, &step->block, packed + step->begin, packing, past_cache);
    return;
  }
  for (int64_t done = 0; done < bytes;) {
    struct xti_block block;
    const int64_t size = xti_plan_next(plan, array->position + done, bytes - done, &block);
    copy_block(array->base, &block, packed + done, packing, past_cache);
    done += size;
  }
}

void xti_pack(char *packed, const struct xti_cursor *from, int64_t bytes, bool past_cache) {
  copy_packed(from, packed, bytes, true, past_cache);
}

void xti_unpack(const struct xti_cursor *to, const char *packed, int64_t bytes, bool past_cache) {
  copy_packed(to, (char *)packed, bytes, false, past_cache);
}

/* Between two arrays. */

static void keep_first_row(struct xti_operand *operand) {
  operand->base = xti_operand_row(operand, 0);
  operand->row_list = NULL;
}

/* Cuts the first row, of `total` runs, into rows of `count`. Gives how many that makes. */
static int64_t split_row(struct xti_operand *operand, int64_t total, int64_t count) {
  keep_first_row(operand);
  operand->row_stride = operand->list ? 0 : count * operand->stride;
  operand->list_pitch = count;
  return total / count;
}

/* Cuts the long runs of a block into rows of the grid, and gives how many that makes. If a run is
 * exactly one row, each run of the block's first row becomes one. If not, only its first is used.
 */
static int64_t split_runs(struct xti_operand *operand, const struct xti_block *block,
                          const struct xti_grid *grid) {
  const int64_t row_size = grid->run * grid->count;
  keep_first_row(operand);
  operand->stride = grid->run;
  operand->list = NULL;
  if (row_size == block->run) {
    operand->row_stride = block->stride;
    operand->row_list = block->list;
    return block->count;
  }
  operand->base = xti_place(operand->base, xti_block_run_start(block, 0));
  operand->row_stride = row_size;
  return block->run / row_size;
}

/* The grid has the shape of its `fine` side, whose runs are no longer than those of the `coarse`
 * side. Changes all three until the shape fits both. */
static void match(struct xti_grid *grid, struct xti_operand *fine, struct xti_operand *coarse,
                  const struct xti_block *coarse_block) {
  const bool has_longer_runs = coarse_block->run > grid->run;
  const int64_t room = has_longer_runs ? coarse_block->run / grid->run : coarse_block->count;
  if (room < grid->count) {
    grid->rows = split_row(fine, grid->count, room);
    grid->count = room;
  }
  int64_t coarse_rows = coarse_block->rows;
  if (has_longer_runs)
    coarse_rows = split_runs(coarse, coarse_block, grid);
  else if (room > grid->count)
    coarse_rows = split_row(coarse, room, grid->count);
  grid->rows = xti_min(grid->rows, coarse_rows);
}

/* Copies some of the bytes, at least one, in one pass. Gives how many. */
static int64_t copy_directly(const struct xti_cursor *to, const struct xti_cursor *from,
                             int64_t bytes, bool past_cache) {
  struct xti_block target, source;
  xti_plan_seek(to->pattern->plan, to->position, &target);
  xti_plan_seek(from->pattern->plan, from->position, &source);
  const bool source_is_fine = xti_block_run_length(&source, 0) <= xti_block_run_length(&target, 0);
  struct xti_block *fine = source_is_fine ? &source : &target;
  struct xti_block *coarse = source_is_fine ? &target : &source;

  const bool is_uneven = fine->totals || coarse->totals;
  if (is_uneven && coarse->count > 1 && (fine->totals || fine->run > XTI_CACHE_LINE))
    return kernels()->copy_run_by_run(to->base, &target, from->base, &source, bytes);
  if (is_uneven || coarse->count * coarse->rows == 1) {
    /* One run of the coarse side serves as a packed buffer. */
    const int64_t start = xti_block_row_start(coarse, 0) + xti_block_run_start(coarse, 0);
    bytes = xti_min(bytes, xti_block_run_length(coarse, 0));
    if (source_is_fine)
      xti_pack(xti_place(to->base, start), from, bytes, past_cache);
    else
      xti_unpack(to, xti_place(from->base, start), bytes, past_cache);
    return bytes;
  }
  xti_block_clip(fine, bytes);
  struct xti_grid grid;
  set_shape(&grid, fine, past_cache);
  set_operand(&grid.to, to->base, &target);
  set_operand(&grid.from, from->base, &source);
  match(&grid, source_is_fine ? &grid.from : &grid.to, source_is_fine ? &grid.to : &grid.from,
        coarse);
  kernels()->copy_grid(&grid);
  return grid.run * grid.count * grid.rows;
}

static __attribute__((noinline)) int64_t copy_through_buffer(const struct xti_cursor *to,
                                                             const struct xti_cursor *from,
                                                             int64_t bytes, bool past_cache) {
  _Alignas(XTI_CACHE_LINE) char buffer[BUFFER_SIZE];
  bytes = xti_min(bytes, BUFFER_SIZE);
  xti_pack(buffer, from, bytes, false);
  xti_unpack(to, buffer, bytes, past_cache);
  return bytes;
}

void xti_copy_arrays(struct xti_cursor *to, struct xti_cursor *from, int64_t bytes,
                     bool past_cache) {
  int small_calls = bytes > SMALL_CALL ? 0 : MAX_SMALL_CALLS;
  while (bytes > 0) {
    const int64_t done = small_calls > MAX_SMALL_CALLS
                             ? copy_through_buffer(to, from, bytes, past_cache)
                             : copy_directly(to, from, bytes, past_cache);
    small_calls = done < SMALL_CALL ? small_calls + 1 : 0;
    to->position += done;
    from->position += done;
    bytes -= done;
  }
}
