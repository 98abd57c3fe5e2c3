/* Runs plans to copy bytes on the host.
 *
 * Packing and unpacking walk the plan, and make a kernel call for each block. A copy between two
 * arrays, such as a rank's message to itself, takes a block from each plan and reshapes the two
 * until they have the same rows and runs, so that the data moves once. Where the blocks have so
 * little in common that the calls stay small, it packs into a buffer in the cache and unpacks from
 * there. */
#include "plan/copy.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "plan/kernels.h"
#include "plan/seek.h"

enum {
  SMALL_CALL = 2048,   /* bytes for one kernel call, below which two passes are faster than one */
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

/* A walk through a range of a plan's stream. */
struct walk {
  const struct xti_cursor *start;
  char *packed;
  int64_t done;
  bool packing, past_cache;
};

/* Only the first and the last call of a walk can be cut, so only they need a search. */
static void copy_part_of_call(struct walk *walk, int64_t bytes) {
  const struct xti_cursor *start = walk->start;
  for (const int64_t end = walk->done + bytes; walk->done < end;) {
    struct xti_block block;
    const int64_t size =
        xti_plan_next(start->pattern->plan, start->position + walk->done, end - walk->done, &block);
    copy_block(start->base, &block, walk->packed + walk->done, walk->packing, walk->past_cache);
    walk->done += size;
  }
}

/* Runs `count` steps from the byte `begin` of their stream up to `end`. */
static void walk_steps(struct walk *walk, const struct xti_step *step, int count, char *base,
                       int64_t begin, int64_t end) {
  if (begin > 0) step += XTI_LOWER_BOUND_BY(step + 1, count - 1, begin, begin + 1);
  for (; begin < end; step++) {
    const int64_t size = step->row_size * step->block.rows;
    const int64_t first = begin - step->begin;
    const int64_t last = xti_min(end - step->begin, size);
    begin += last - first;
    if (step->body_count > 0) {
      const struct xti_step *body = walk->start->pattern->plan->steps + step->body_first;
      for (int64_t row = first / step->row_size, at; (at = row * step->row_size) < last; row++)
        walk_steps(walk, body, step->body_count,
                   xti_place(base, xti_block_row_start(&step->block, row)), xti_max(first - at, 0),
                   xti_min(last - at, step->row_size));
    } else if (last - first == size) {
      copy_block(base, &step->block, walk->packed + walk->done, walk->packing, walk->past_cache);
      walk->done += size;
    } else {
      copy_part_of_call(walk, last - first);
    }
  }
}

ALWAYS_INLINE void copy_packed(const struct xti_cursor *array, char *packed, int64_t bytes,
                               bool packing, bool past_cache) {
  const struct xti_plan *plan = array->pattern->plan;
  if (bytes == plan->size && plan->num_steps == 1) {
    copy_block(array->base, &plan->steps->block, packed, packing, past_cache);
    return;
  }
  struct walk walk = {array, packed, 0, packing, past_cache};
  walk_steps(&walk, plan->steps, plan->num_outer, array->base, array->position,
             array->position + bytes);
}

void xti_pack(char *packed, const struct xti_cursor *from, int64_t bytes, bool past_cache) {
  copy_packed(from, packed, bytes, true, past_cache);
}

void xti_unpack(const struct xti_cursor *to, const char *packed, int64_t bytes, bool past_cache) {
  copy_packed(to, (char *)packed, bytes, false, past_cache);
}

/* Between many arrays and a packed buffer. */

bool xti_suits_many_arrays(const struct xti_plan *plan, int count) {
  if (plan->size > XTI_SMALL_SEGMENT || plan->num_outer != plan->num_steps) return false;
  int64_t rows = 0;
  for (const struct xti_step *step = plan->steps; step < plan->steps + plan->num_steps; step++) {
    if (step->block.totals) return false;
    rows += step->block.rows;
  }
  return rows < (int64_t)count * plan->num_steps;
}

/* The arrays become the rows of each kernel call. */
void xti_copy_many_arrays(const struct xti_arrays *arrays, char *packed, bool packing,
                          bool past_cache) {
  const struct xti_plan *plan = arrays->plan;
  for (const struct xti_step *step = plan->steps; step < plan->steps + plan->num_steps; step++) {
    const struct xti_block *block = &step->block;
    struct xti_grid grid;
    struct xti_operand *array = packing ? &grid.from : &grid.to;
    struct xti_operand *buffer = packing ? &grid.to : &grid.from;
    set_shape(&grid, block, past_cache);
    set_operand(array, arrays->first, block);
    grid.rows = arrays->count;
    array->row_list = arrays->distances;
    array->row_stride = 1;
    *buffer = (struct xti_operand){.stride = block->run, .row_stride = plan->size};
    for (int64_t row = 0; row < block->rows; row++) {
      array->base = xti_place(arrays->first, xti_block_row_start(block, row));
      buffer->base = packed + step->begin + row * step->row_size;
      kernels()->copy_grid(&grid);
    }
  }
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

static int64_t mean_run(const struct xti_block *block) {
  return block->totals ? xti_block_row_size(block) / block->count : block->run;
}

/* Copies some of the bytes, at least one, in one pass. Gives how many. */
static int64_t copy_directly(const struct xti_cursor *to, const struct xti_cursor *from,
                             int64_t bytes, bool past_cache) {
  struct xti_block target, source;
  xti_plan_seek(to->pattern->plan, to->position, &target);
  xti_plan_seek(from->pattern->plan, from->position, &source);
  const bool source_is_fine = mean_run(&source) <= mean_run(&target);
  struct xti_block *fine = source_is_fine ? &source : &target;
  struct xti_block *coarse = source_is_fine ? &target : &source;

  const bool is_uneven = fine->totals || coarse->totals;
  if (is_uneven && coarse->count > 1 && mean_run(fine) > XTI_CACHE_LINE)
    return kernels()->copy_run_by_run(to->base, &target, from->base, &source, bytes, past_cache);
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
  /* Calls that are smaller than SMALL_CALL use up the credit, and larger ones restore it. */
  const int64_t full_credit = MAX_SMALL_CALLS * SMALL_CALL;
  int64_t credit = bytes > SMALL_CALL ? full_credit : 0;
  while (bytes > 0) {
    const int64_t done = credit < 0 ? copy_through_buffer(to, from, bytes, past_cache)
                                    : copy_directly(to, from, bytes, past_cache);
    credit = xti_min(credit + done - SMALL_CALL, full_credit);
    to->position += done;
    from->position += done;
    bytes -= done;
  }
}
