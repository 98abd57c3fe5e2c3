#include "xmap/side.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"
#include "index/inspect.h"
#include "index/list.h"
#include "xmap/dense.h"

void xti_side_drop_indices(struct xti_side *side) {
  free(side->points);
  free(side->strands.items);
  *side = (struct xti_side){.positions = side->positions};
}

static void drop_strands(struct xti_side *side) {
  free(side->strands.items);
  side->strands = (struct xti_strands){0};
}

static bool read_rows(struct xti_strands *strands, const struct xti_list *list) {
  if (list->num_rows > list->count / 3 + 1) return false;
  for (int i = 0, position = 0; i < list->num_rows; i++) {
    struct Xt_stripe row = xti_list_row(list, i);
    if (xti_strands_add_signed(strands, row.start, row.stride, row.nstrides, position))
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
    points[kept] = point, positions[kept] = positions[i];
    kept += point != previous;
  }
  return kept;
}

static void sort_points(struct xti_side *side, const struct xti_list *list, const Xt_int *indices,
                        bool unique) {
  int count = list->count;
  side->num_points =
      xti_sort_dense(indices, count, list->min, list->max, unique, side->points, side->positions);
  if (side->num_points == 0 && !xti_sort_copy(indices, count, side->points, side->positions))
    side->num_points = unique ? drop_repeats(side->points, side->positions, count) : count;
}

static int read_points(struct xti_side *side, Xt_idxlist list, int count, bool unique) {
  side->points = xti_alloc(count, sizeof *side->points);
  side->positions = xti_alloc(count, sizeof *side->positions);
  const Xt_int *indices = xti_idxlist_vector(list);
  Xt_int *expanded = indices ? NULL : xti_alloc(count, sizeof *expanded);
  if (expanded) xt_idxlist_get_indices(list, expanded);
  if (!xti_status()) sort_points(side, list->list, indices ? indices : expanded, unique);
  free(expanded);
  if (xti_status()) return xti_status();
  /* A rank often owns whole ranges, in an order of its own. */
  if (!xti_strands_find(&side->strands, side->points, side->num_points)) {
    drop_strands(side);
  } else {
    free(side->points);
    side->points = NULL, side->num_points = 0;
  }
  return xti_status();
}

int xti_side_read(struct xti_side *side, Xt_idxlist list, bool unique) {
  int count = xt_idxlist_get_num_indices(list);
  if (count <= 0) return xti_status();
  const Xt_int *indices = xti_idxlist_vector(list);
  bool strandd = indices ? xti_strands_find(&side->strands, indices, count)
                         : read_rows(&side->strands, list->list);
  if ((strandd && xti_strands_untangle(&side->strands, unique)) || xti_status())
    return xti_status();
  drop_strands(side);
  return read_points(side, list, count, unique);
}
