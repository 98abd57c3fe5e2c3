#include "xmap/sorted_list.h"

#include "base/alloc.h"
#include "base/dense_sort.h"
#include "base/error.h"
#include "base/sort.h"
#include "index/inspect.h"
#include "index/list.h"

void xti_sorted_list_drop_indices(struct xti_sorted_list *sorted) {
  if (!sorted->borrows_points) free((void *)sorted->points);
  free(sorted->runs.items);
  *sorted = (struct xti_sorted_list){.positions = sorted->positions};
}

static void drop_runs(struct xti_sorted_list *sorted) {
  free(sorted->runs.items);
  sorted->runs = (struct xti_index_runs){0};
}

static bool read_rows(struct xti_index_runs *runs, const struct xti_list *list) {
  if (list->num_rows > list->count / 3 + 1) return false;
  for (int i = 0, position = 0; i < list->num_rows; i++) {
    struct Xt_stripe row = xti_list_row(list, i);
    if (xti_index_runs_add_signed(runs, row.start, row.stride, row.nstrides, position))
      return false;
    position += row.nstrides;
  }
  return true;
}

static int drop_repeats(int64_t *points, int *positions, int count) {
  int kept = 1;
  while (kept < count && points[kept - 1] != points[kept]) kept++;
  for (int i = kept; i < count; i++) {
    int64_t point = points[i], previous = points[kept - 1];
    points[kept] = point;
    positions[kept] = positions[i];
    kept += point != previous;
  }
  return kept;
}

/* Gives how many it has written. */
static int sort_points(const struct xti_list *list, const Xt_int *indices, bool unique,
                       int64_t *points, int *positions) {
  const int count = list->count;
  const int written =
      xti_sort_dense(indices, count, list->min, list->max, unique, points, positions);
  if (written > 0 || xti_status() || xti_sort_copy(indices, count, points, positions))
    return written;
  return unique ? drop_repeats(points, positions, count) : count;
}

static int read_points(struct xti_sorted_list *sorted, Xt_idxlist list, int count, bool unique) {
  int64_t *points = xti_alloc(count, sizeof *points);
  sorted->points = points;
  sorted->positions = xti_alloc(count, sizeof *sorted->positions);
  const Xt_int *indices = xti_idxlist_vector(list);
  Xt_int *expanded = indices ? NULL : xti_alloc(count, sizeof *expanded);
  if (expanded) xt_idxlist_get_indices(list, expanded);
  if (!xti_status())
    sorted->num_points =
        sort_points(list->list, indices ? indices : expanded, unique, points, sorted->positions);
  free(expanded);
  if (xti_status()) return xti_status();
  /* A rank often owns whole ranges, in an order of its own. */
  if (!xti_index_runs_find(&sorted->runs, points, sorted->num_points)) {
    drop_runs(sorted);
  } else {
    free(points);
    sorted->points = NULL;
    sorted->num_points = 0;
  }
  return xti_status();
}

static bool ascends(const Xt_int *indices, int count) {
  int length = 1;
  while (length < count && indices[length - 1] < indices[length]) length++;
  return length == count;
}

int xti_sorted_list_init(struct xti_sorted_list *sorted, Xt_idxlist list, bool unique) {
  int count = xt_idxlist_get_num_indices(list);
  if (count <= 0) return xti_status();
  const Xt_int *indices = xti_idxlist_vector(list);
  bool has_runs = indices ? xti_index_runs_find(&sorted->runs, indices, count)
                          : read_rows(&sorted->runs, list->list);
  if ((has_runs && xti_index_runs_sort(&sorted->runs, unique, indices != NULL)) || xti_status())
    return xti_status();
  drop_runs(sorted);
  if (!indices || !ascends(indices, count)) return read_points(sorted, list, count, unique);
  *sorted =
      (struct xti_sorted_list){.points = indices, .borrows_points = true, .num_points = count};
  return 0;
}
