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

static struct xti_operand operand_of(const char *base, const struct xti_block *block) {
  return (struct xti_operand){.base = xti_place(base, block->offset),
                              .stride = block->stride,
                              .row_stride = block->row_stride,
                              .list = block->list,
                              .row_list = block->row_list};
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
  const struct xti_operand array = operand_of(base, block);
  const struct xti_operand buffer = {
      .base = packed, .stride = block->run, .row_stride = block->run * block->count};
  kernels()->copy_grid(&(struct xti_grid){packing ? buffer : array, packing ? array : buffer,
                                          block->run, block->count, block->rows, past_cache});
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

/* One side's block, while it is being reshaped. */
struct side {
  struct xti_operand operand;
  int64_t run, count, rows;
};

static struct side side_of(const char *base, const struct xti_block *block) {
  return (struct side){operand_of(base, block), block->run, block->count, block->rows};
}

static void keep_first_row(struct xti_operand *operand) {
  operand->base = xti_operand_row(operand, 0);
  operand->row_list = NULL;
}

/* Cuts the first row into rows of `count` runs. */
static void split_row(struct side *side, int64_t count) {
  struct xti_operand *operand = &side->operand;
  keep_first_row(operand);
  operand->row_stride = operand->list ? 0 : count * operand->stride;
  operand->list_pitch = count;
  side->rows = side->count / count;
  side->count = count;
}

/* Cuts the long runs of `coarse` into rows like those of `fine`. If a run makes exactly one row,
 * each run of its first row does. If not, only the first run is used. */
static void split_runs(struct side *coarse, const struct side *fine) {
  struct xti_operand *operand = &coarse->operand;
  const int64_t row_size = fine->run * fine->count;
  keep_first_row(operand);
  if (row_size == coarse->run) {
    coarse->rows = coarse->count;
    operand->row_stride = operand->stride;
    operand->row_list = operand->list;
  } else {
    coarse->rows = coarse->run / row_size;
    operand->row_stride = row_size;
    if (operand->list) operand->base = xti_place(operand->base, *operand->list * operand->stride);
  }
  operand->stride = fine->run;
  operand->list = NULL;
}

/* Gives both sides the shape that `fine`, whose runs are no longer, has afterwards. */
static void match(struct side *fine, struct side *coarse) {
  const int64_t room = coarse->run > fine->run ? coarse->run / fine->run : coarse->count;
  if (room < fine->count) split_row(fine, room);
  if (coarse->run > fine->run)
    split_runs(coarse, fine);
  else if (coarse->count > fine->count)
    split_row(coarse, fine->count);
  fine->rows = xti_min(fine->rows, coarse->rows);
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

  /* Where nothing regular can be matched, one run of the coarse side serves as a packed buffer. */
  if (fine->totals || coarse->totals || coarse->count * coarse->rows == 1) {
    xti_block_keep_first_run(coarse);
    bytes = xti_min(bytes, coarse->run);
    if (source_is_fine)
      xti_pack(xti_place(to->base, coarse->offset), from, bytes, past_cache);
    else
      xti_unpack(to, xti_place(from->base, coarse->offset), bytes, past_cache);
    return bytes;
  }
  xti_block_clip(fine, bytes);
  struct side sides[] = {side_of(to->base, &target), side_of(from->base, &source)};
  struct side *shape = &sides[source_is_fine];
  match(shape, &sides[!source_is_fine]);
  kernels()->copy_grid(&(struct xti_grid){sides[0].operand, sides[1].operand, shape->run,
                                          shape->count, shape->rows, past_cache});
  return shape->run * shape->count * shape->rows;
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

void xti_copy_arrays(struct xti_cursor to, struct xti_cursor from, int64_t bytes, bool past_cache) {
  int small_calls = bytes > SMALL_CALL ? 0 : MAX_SMALL_CALLS;
  while (bytes > 0) {
    const int64_t done = small_calls > MAX_SMALL_CALLS
                             ? copy_through_buffer(&to, &from, bytes, past_cache)
                             : copy_directly(&to, &from, bytes, past_cache);
    small_calls = done < SMALL_CALL ? small_calls + 1 : 0;
    to.position += done;
    from.position += done;
    bytes -= done;
  }
}
