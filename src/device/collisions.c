/* Atomic operations would apply the values in any order, and so round differently in each run.
 * Instead the host sorts all values by their place, once. The sort is stable, so each place keeps
 * the host's order. It takes linear time, and leaves an int for each value and each place on the
 * GPU. */
#include "device/collisions.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"

enum { BATCH = 256 };

/* Writes the address and the number of each of a task's values. A complex one has the address of
 * its first part. */
static void list_values(const struct xti_task *task, const struct xti_pattern *pattern,
                        const char *base, int64_t *addresses, int *values) {
  int value = (int)task->first_tile * XTI_THREADS;
  int64_t at = 0; /* the next value's distance from the start of the span */
  struct xti_span spans[BATCH];
  const int64_t end = task->begin + task->size;
  for (int64_t position = task->begin; position < end;) {
    const int count = xti_pattern_read_spans(pattern, &position, end, spans, BATCH);
    for (int i = 0; i < count; i++) {
      for (; at < spans[i].length; at += task->unit) {
        *addresses++ = (intptr_t)xti_place(base, spans[i].start + at);
        *values++ = value++;
      }
      at -= spans[i].length;
    }
  }
}

static int unit_of(const struct xti_task_list *list, int value) {
  const int64_t tile = value / XTI_THREADS;
  return list->tasks[XTI_LOWER_BOUND_BY(list->tasks, list->count, first_tile, tile + 1) - 1].unit;
}

/* Gives the number of places, and writes one more start. Values that overlap in part, such as a
 * real within a complex number, count as one place. */
static int find_starts(const struct xti_task_list *list, const int64_t *addresses,
                       const int *values, int count, int *starts) {
  int num_places = 0;
  int64_t end = INT64_MIN;
  for (int i = 0; i < count; i++) {
    if (addresses[i] >= end) starts[num_places++] = i;
    end = xti_max(end, addresses[i] + unit_of(list, values[i]));
  }
  starts[num_places] = count;
  return num_places;
}

/* Only a place whose values have several addresses can be out of order. */
static int restore_order(const int64_t *addresses, int *values, const int *starts, int num_places) {
  for (int place = 0; place < num_places; place++) {
    const int first = starts[place];
    const int count = starts[place + 1] - first;
    if (addresses[first] != addresses[first + count - 1] &&
        xti_sort_int(values + first, NULL, count))
      return xti_status();
  }
  return 0;
}

int xti_group_by_place(const struct xti_task_list *list, char *const *bases,
                       struct xti_tables *tables, struct xti_launch *launch) {
  if (list->num_tiles >= INT_MAX / XTI_THREADS)
    return xti_fail(XT_ERR_RANGE, "combines about 2^31 or more values that may meet in GPU memory");
  int count = 0;
  for (int64_t t = 0; t < list->count; t++)
    count += (int)(list->tasks[t].size / list->tasks[t].unit);
  int64_t *addresses = xti_alloc(count, sizeof *addresses);
  int *values = xti_alloc(count, sizeof *values);
  int *starts = xti_alloc((int64_t)count + 1, sizeof *starts);
  for (int64_t t = 0, first = 0; t < list->count && !xti_status(); t++) {
    const struct xti_task *task = &list->tasks[t];
    list_values(task, list->patterns[t], bases[task->array], addresses + first, values + first);
    first += task->size / task->unit;
  }
  if (!xti_status() && !xti_sort_int64(addresses, values, count)) {
    const int num_places = find_starts(list, addresses, values, count, starts);
    restore_order(addresses, values, starts, num_places);
    launch->num_places = num_places;
    launch->starts = xti_tables_add(tables, starts, (num_places + 1) * (int64_t)sizeof *starts);
    launch->values = xti_tables_add(tables, values, count * (int64_t)sizeof *values);
  }
  free(starts);
  free(values);
  free(addresses);
  return xti_status();
}
