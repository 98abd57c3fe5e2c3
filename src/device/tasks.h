/* Turns one side of an exchange into tasks for the kernels. They come in the order in which the
 * host would apply their values. */
#ifndef XTI_DEVICE_TASKS_H
#define XTI_DEVICE_TASKS_H

#include "device/tables.h"
#include "device/task.h"
#include "device/work.h"

/* Start from {0}, and free both arrays at the end. */
struct xti_task_list {
  struct xti_task *tasks;
  const struct xti_pattern **patterns; /* of each task's places */
  int64_t count, task_capacity, pattern_capacity;
  int64_t num_tiles;
  int widest_copy; /* the largest unit of one, or 0 */
  bool computes;   /* some task is more than a copy */
};

/* Whether the kernels can compute with all elements of a pattern, which an operator has accepted or
 * which has a weight. Work may ask for no other arithmetic. */
bool xti_kernels_know_numbers(const struct xti_pattern *pattern);

/* Message i lies at `places[i]` of the buffer. What the tasks refer to is added to `tables`. */
int xti_list_tasks(const struct xti_gpu_work *work, const struct xti_span *places,
                   struct xti_tables *tables, struct xti_task_list *list);

#endif
