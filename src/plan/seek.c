#include "plan/seek.h"

#include "base/search.h"

static void drop_rows(struct xti_block *block, int64_t rows) {
  block->rows -= rows;
  if (block->row_list)
    block->row_list += rows;
  else
    block->offset += rows * block->row_stride;
}

static void drop_runs(struct xti_block *block, int64_t runs) {
  block->count -= runs;
  if (block->totals) block->totals += runs;
  if (block->list)
    block->list += runs;
  else
    block->offset += runs * block->stride;
}

/* How many whole runs lie in the first `*bytes` of a row, which are fewer than the row has. Takes
 * their size off `*bytes`. */
static int64_t take_whole_runs(const struct xti_block *block, int64_t *bytes) {
  if (!block->totals) {
    const int64_t runs = *bytes / block->run;
    *bytes %= block->run;
    return runs;
  }
  const int *totals = block->totals;
  const int runs =
      xti_lower_bound_int(totals + 1, (int)block->count, totals[0] + *bytes / block->stride + 1);
  *bytes -= (totals[runs] - totals[0]) * block->stride;
  return runs;
}

static void keep_first_run(struct xti_block *block) {
  *block =
      (struct xti_block){.offset = xti_block_row_start(block, 0) + xti_block_run_start(block, 0),
                         .run = xti_block_run_length(block, 0),
                         .count = 1,
                         .rows = 1};
}

static inline void seek(const struct xti_plan *plan, int64_t position, struct xti_block *block) {
  const struct xti_step *step = plan->steps;
  int64_t origin = 0;
  int64_t row = 0;
  for (int count = plan->num_outer;;) {
    if (count > 1) step += XTI_LOWER_BOUND_BY(step + 1, count - 1, begin, position + 1);
    position -= step->begin;
    row = position < step->row_size ? 0 : position / step->row_size;
    position -= row * step->row_size;
    count = step->body_count;
    if (count == 0) break;
    origin += xti_block_row_start(&step->block, row);
    step = plan->steps + step->body_first;
  }
  *block = step->block;
  block->offset += origin;
  if (row > 0) drop_rows(block, row);
  if (position == 0) return;
  block->rows = 1;
  drop_runs(block, take_whole_runs(block, &position));
  if (position == 0) return;
  keep_first_run(block);
  block->offset += position;
  block->run -= position;
}

static inline int64_t clip(struct xti_block *block, int64_t limit) {
  const int64_t row_size = xti_block_row_size(block);
  if (row_size <= limit) {
    if (row_size * block->rows > limit) block->rows = limit / row_size;
    return row_size * block->rows;
  }
  int64_t left_over = limit;
  const int64_t runs = take_whole_runs(block, &left_over);
  if (runs == 0) {
    keep_first_run(block);
    block->run = limit;
    return limit;
  }
  block->rows = 1;
  block->count = runs;
  return limit - left_over;
}

void xti_plan_seek(const struct xti_plan *plan, int64_t position, struct xti_block *block) {
  seek(plan, position, block);
}

int64_t xti_block_clip(struct xti_block *block, int64_t limit) { return clip(block, limit); }

int64_t xti_plan_next(const struct xti_plan *plan, int64_t position, int64_t limit,
                      struct xti_block *block) {
  seek(plan, position, block);
  return clip(block, limit);
}
