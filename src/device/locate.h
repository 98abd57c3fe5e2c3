/* Part of the kernels: how a thread finds its task, and the place of a byte of a plan's stream.
 *
 * The host's kernels walk a plan from start to end. Here each thread has to find its own place, by
 * a division for each loop and a binary search wherever there is a choice. */
#ifndef XTI_DEVICE_LOCATE_H
#define XTI_DEVICE_LOCATE_H

#include "device/task.h"

/* Sets `found` to the last of `count` entries whose `key`, a formula of `at`, is at most `value`.
 * The keys ascend, and the first is taken to qualify. */
#define FIND_LAST(found, count, key, value)                                                        \
  do {                                                                                             \
    (found) = 0;                                                                                   \
    for (int left = (int)(count); left > 1; left -= left / 2) {                                    \
      const int at = (found) + left / 2;                                                           \
      if ((key) <= (value)) (found) = at;                                                          \
    }                                                                                              \
  } while (0)

/* Leaves the remainder in `*position`. A GPU divides several times faster in 32 bits. */
XTI_PORTABLE int64_t take_multiples(int64_t *position, int64_t divisor) {
  if (*position < divisor) return 0;
  const int64_t quotient =
      *position >> 32 ? *position / divisor : (int64_t)((uint32_t)*position / (uint32_t)divisor);
  *position -= quotient * divisor;
  return quotient;
}

XTI_PORTABLE const struct xti_task *task_of(const struct xti_launch *launch, int64_t tile) {
  int task;
  FIND_LAST(task, launch->num_tasks, launch->tasks[at].first_tile, tile);
  return launch->tasks + task;
}

XTI_PORTABLE char *array_of(const struct xti_launch *launch, const struct xti_task *task) {
  if (task->array < XTI_LAUNCH_ARRAYS) return launch->arrays[task->array];
  return launch->more_arrays[task->array - XTI_LAUNCH_ARRAYS];
}

XTI_PORTABLE char *packed_values_of(const struct xti_launch *launch, const struct xti_task *task) {
  return launch->buffers[task->buffer] + task->offset;
}

/* For a step that is no loop, and a position that counts from its start. */
XTI_PORTABLE int64_t offset_in_step(const struct xti_step *step, int64_t position) {
  const struct xti_block *block = &step->block;
  const int64_t row = take_multiples(&position, step->row_size);
  if (!block->totals) {
    const int64_t run = take_multiples(&position, block->run);
    return xti_block_row_start(block, row) + xti_block_run_start(block, run) + position;
  }
  const int *totals = block->totals;
  int run;
  FIND_LAST(run, block->count, (totals[at] - totals[0]) * block->stride, position);
  position -= (totals[run] - totals[0]) * block->stride;
  return xti_block_row_start(block, row) + xti_block_run_start(block, run) + position;
}

/* For a position in the stream of the whole plan. */
XTI_PORTABLE int64_t offset_in_plan(const struct xti_task *task, int64_t position) {
  const struct xti_step *step = task->steps;
  int64_t origin = 0;
  for (int count = task->num_outer;;) {
    int chosen;
    FIND_LAST(chosen, count, step[at].begin, position);
    step += chosen;
    position -= step->begin;
    count = step->body_count;
    if (count == 0) return origin + offset_in_step(step, position);
    origin += xti_block_row_start(&step->block, take_multiples(&position, step->row_size));
    step = task->steps + step->body_first;
  }
}

/* Where the byte at `position` of the task lies in its array. Most plans have one step. */
XTI_PORTABLE int64_t offset_in_array(const struct xti_task *task, int64_t position) {
  position += task->begin;
  return task->num_steps == 1 ? offset_in_step(task->steps, position)
                              : offset_in_plan(task, position);
}

#endif
