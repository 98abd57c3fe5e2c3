/* The map between two decompositions. If both are structured, it follows from the boxes that they
 * share (boxes.h). If either is an index list, the directory builds it.
 *
 * A map lists each message by ascending index. Where a message has several boxes, the rows of those
 * that lie side by side must therefore alternate. Such boxes become the body of one loop over their
 * common rows, so time and memory grow with the number of boxes and not with their size. Only where
 * they lie in blocks of different widths, or in a model's own boxes, is each row listed. */
#include <crosstide/idxlist.h>
#include <crosstide/xmap.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/map_clock.h"
#include "comm/agree.h"
#include "decomp/boxes.h"
#include "decomp/decomp.h"
#include "decomp/neighbours.h"
#include "xmap/build.h"

/* One box of a message, as the product of its axes. */
struct factored_box {
  int64_t start;                          /* the position of its first point */
  int64_t strides[XT_MAX_DIMS];           /* of the block that it lies in */
  struct xti_pattern *along[XT_MAX_DIMS]; /* its local coordinates, counted from the first */
  /* The sum of the two blocks' parts. Within a message it ascends along the axis, and boxes with
   * the same key have the same coordinates. */
  int64_t keys[XT_MAX_DIMS];
};

static void factor_box(const struct xti_geometry *const sides[2], enum xti_direction mine,
                       const struct xti_box *box, struct factored_box *factored) {
  int parts[2][XT_MAX_DIMS];
  for (int side = 0; side < 2; side++)
    xti_geometry_parts(sides[side], box->block_ids[side], parts[side]);
  factored->start = box->places->low;
  int64_t stride = 1;
  for (int d = 0; d < sides[mine]->ndims; d++) {
    const struct xti_chunks points[] = {
        xti_axis_chunks(&sides[XTI_OUT]->axes[d], parts[XTI_OUT][d]),
        xti_axis_chunks(&sides[XTI_IN]->axes[d], parts[XTI_IN][d])};
    struct xti_pattern *along = xti_chunks_intersect(&points[0], &points[1], &points[mine]);
    factored->along[d] = along ? xti_pattern_shift(along, -along->low) : NULL;
    factored->keys[d] = (int64_t)parts[XTI_OUT][d] + parts[XTI_IN][d];
    factored->strides[d] = stride;
    stride *= xti_axis_extent(&sides[mine]->axes[d], parts[mine][d]);
  }
}

static int by_first_index(const void *left, const void *right) {
  const struct factored_box *a = left, *b = right;
  for (int d = XT_MAX_DIMS - 1; d >= 0; d--)
    if (a->keys[d] != b->keys[d]) return a->keys[d] < b->keys[d] ? -1 : 1;
  return 0;
}

/* Consecutive boxes, in the order of their first indices. */
struct box_list {
  struct factored_box *boxes;
  int64_t count;
};

/* The boxes from `first` on that have the same coordinates along `dim`. */
static struct box_list slab_at(struct box_list list, int64_t first, int dim) {
  int64_t end = first;
  while (end < list.count && list.boxes[end].keys[dim] == list.boxes[first].keys[dim]) end++;
  return (struct box_list){list.boxes + first, end - first};
}

/* Whether slab `b` has the positions of slab `a`, moved by `distance`. */
static bool is_moved_copy(struct box_list a, struct box_list b, int dim, int64_t distance) {
  if (a.count != b.count) return false;
  const struct xti_pattern *along_a = a.boxes->along[dim], *along_b = b.boxes->along[dim];
  if (along_a->size != along_b->size || along_a->high != along_a->size ||
      along_b->high != along_b->size)
    return false;
  for (int64_t i = 0; i < a.count; i++) {
    if (b.boxes[i].start - a.boxes[i].start != distance) return false;
    for (int d = 0; d <= dim; d++)
      if (a.boxes[i].strides[d] != b.boxes[i].strides[d] ||
          (d < dim && a.boxes[i].keys[d] != b.boxes[i].keys[d]))
        return false;
  }
  return true;
}

static struct xti_pattern *interleave(struct box_list list, int dim);

static void move_boxes(struct box_list slab, int dim, int64_t steps) {
  for (int64_t i = 0; i < slab.count; i++)
    slab.boxes[i].start += steps * slab.boxes[i].strides[dim];
}

struct span_list {
  struct xti_span *spans;
  int64_t count, capacity;
};

/* Consumes the pattern. */
static void append_spans(struct span_list *list, struct xti_pattern *pattern, int64_t offset) {
  enum { BATCH = 64 };
  for (int64_t done = 0; pattern && done < pattern->size;) {
    if (xti_reserve(&list->spans, &list->capacity, list->count + BATCH, sizeof *list->spans)) break;
    struct xti_span *spans = list->spans + list->count;
    const int count = xti_pattern_read_spans(pattern, &done, pattern->size, spans, BATCH);
    for (int i = 0; i < count; i++) spans[i].start += offset;
    list->count += count;
  }
  xti_pattern_release(pattern);
}

static struct xti_pattern *finish_spans(struct span_list *list) {
  struct xti_pattern *positions =
      xti_status() ? NULL : xti_pattern_from_spans(list->count, list->spans);
  free(list->spans);
  return positions;
}

/* One row of boxes that lie side by side, as a loop or a table. A sequence of small patterns would
 * be slower to copy. */
static struct xti_pattern *join_row(struct box_list row) {
  struct span_list list = {0};
  for (int64_t i = 0; i < row.count; i++)
    append_spans(&list, xti_pattern_retain(row.boxes[i].along[0]), row.boxes[i].start);
  return finish_spans(&list);
}

/* For a slab whose boxes have different strides along `dim`, which no loop can describe. */
static struct xti_pattern *list_rows(struct box_list slab, int dim) {
  const struct xti_pattern *along = slab.boxes->along[dim];
  int *coordinates = xti_positions_array(along);
  struct span_list list = {0};
  for (int64_t k = 0; coordinates && k < along->size && !xti_status(); k++) {
    move_boxes(slab, dim, coordinates[k]);
    append_spans(&list, interleave(slab, dim - 1), 0);
    move_boxes(slab, dim, -coordinates[k]);
  }
  free(coordinates);
  return finish_spans(&list);
}

static struct xti_pattern *slab_positions(struct box_list slab, int dim) {
  const int64_t stride = slab.boxes->strides[dim];
  for (int64_t i = 1; i < slab.count; i++)
    if (slab.boxes[i].strides[dim] != stride) return list_rows(slab, dim);
  return xti_pattern_expand(xti_pattern_retain(slab.boxes->along[dim]), stride,
                            interleave(slab, dim - 1));
}

/* The positions of the boxes in dimensions 0 to `dim`, by ascending index. The boxes have the same
 * coordinates in all higher dimensions, and only the first of those are taken. */
static struct xti_pattern *interleave(struct box_list list, int dim) {
  if (dim < 0) return xti_pattern_run(list.boxes->start, 1);
  if (dim == 0 && list.count > 1) return join_row(list);
  struct xti_pattern **parts = xti_alloc(list.count, sizeof *parts);
  if (!parts) return NULL;
  int64_t num_parts = 0;
  for (int64_t next = 0; next < list.count;) {
    /* Slabs that repeat at a constant distance become one loop. */
    const struct box_list slab = slab_at(list, next, dim);
    next += slab.count;
    const int64_t distance = next < list.count ? list.boxes[next].start - slab.boxes->start : 0;
    int64_t repeats = 1;
    for (; is_moved_copy(slab, slab_at(list, next, dim), dim, repeats * distance); repeats++)
      next += slab.count;
    parts[num_parts++] = xti_pattern_loop(repeats, distance, slab_positions(slab, dim));
  }
  struct xti_pattern *positions = xti_pattern_concat(num_parts, parts);
  free(parts);
  return positions;
}

static struct xti_pattern *message_positions(const struct xti_geometry *const sides[2],
                                             enum xti_direction direction,
                                             const struct xti_box *boxes, int64_t count) {
  if (count == 1) return xti_pattern_retain(boxes->places);
  const int ndims = sides[direction]->ndims;
  struct factored_box *factored = xti_alloc_zeroed(count, sizeof *factored);
  if (!factored) return NULL;
  for (int64_t i = 0; i < count; i++) factor_box(sides, direction, &boxes[i], &factored[i]);
  qsort(factored, (size_t)count, sizeof *factored, by_first_index);
  struct xti_pattern *positions =
      xti_status() ? NULL : interleave((struct box_list){factored, count}, ndims - 1);
  for (int64_t i = 0; i < count; i++)
    for (int d = 0; d < ndims; d++) xti_pattern_release(factored[i].along[d]);
  free(factored);
  return positions;
}

/* Consecutive indices at consecutive positions. */
struct row {
  int64_t index;
  struct xti_span positions;
};

struct rows {
  struct row *list;
  int64_t count, capacity;
};

static void append_rows(struct rows *rows, const struct xti_pattern *indices,
                        const struct xti_pattern *positions) {
  for (int64_t done = 0; done < indices->size;) {
    struct xti_span index_run;
    struct xti_span position_run;
    int64_t end = done;
    xti_pattern_read_spans(indices, &end, indices->size, &index_run, 1);
    xti_pattern_read_spans(positions, &done, end, &position_run, 1);
    if (xti_reserve(&rows->list, &rows->capacity, rows->count + 1, sizeof *rows->list)) return;
    rows->list[rows->count++] = (struct row){index_run.start, position_run};
  }
}

static int by_index(const void *left, const void *right) {
  const struct row *a = left, *b = right;
  return (a->index > b->index) - (a->index < b->index);
}

/* For boxes that form no product. Both lists have the same boxes. */
static struct xti_pattern *sort_rows(const struct xti_box *indices, const struct xti_box *positions,
                                     int64_t count) {
  struct rows rows = {0};
  for (int64_t i = 0; i < count; i++) append_rows(&rows, indices[i].places, positions[i].places);
  if (rows.count > 1) qsort(rows.list, (size_t)rows.count, sizeof *rows.list, by_index);
  struct span_list list = {xti_alloc(rows.count, sizeof *list.spans), .count = rows.count};
  for (int64_t i = 0; list.spans && i < rows.count; i++) list.spans[i] = rows.list[i].positions;
  free(rows.list);
  return finish_spans(&list);
}

static void add_messages(const struct xti_geometry *const sides[2], enum xti_direction direction,
                         struct xti_xmap_messages *map) {
  const bool is_listed = sides[XTI_OUT]->listed || sides[XTI_IN]->listed;
  struct xti_boxes boxes = {0};
  struct xti_boxes indices = {0};
  xti_boxes_find_positions(sides, direction, false, &boxes);
  if (is_listed) xti_boxes_find_positions(sides, direction, true, &indices);
  for (int64_t first = 0, end = 0; first < boxes.count && !xti_status(); first = end) {
    const struct xti_box *box = &boxes.list[first];
    while (end < boxes.count && boxes.list[end].rank == box->rank) end++;
    xti_xmap_add_message(map, direction, box->rank,
                         is_listed && end - first > 1
                             ? sort_rows(&indices.list[first], box, end - first)
                             : message_positions(sides, direction, box, end - first));
  }
  xti_boxes_free(&boxes);
  xti_boxes_free(&indices);
}

/* Both ends work a message out from the same two decompositions, so the map is matched. Ranks that
 * pass different ones get different ids, and their redists never meet. */
static Xt_xmap map_from_boxes(Xt_decomp src, Xt_decomp dst) {
  XTI_TIME_MAP;
  if (!xti_check_positions_fit(src)) xti_check_positions_fit(dst);
  const struct xti_box_query query = {.sides = {&src->geometry, &dst->geometry}};
  struct xti_xmap_messages map = {xti_comm_retain(src->comm), .matched = true, .distinct = true};
  /* The map from `dst` to `src` is this one's reverse, and gets the id of that. */
  map.id = src->id ^ xti_xmap_reverse_id(dst->id);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const struct xti_geometry *sides[] = {&src->geometry, &dst->geometry};
    struct xti_geometry known;
    sides[!direction] = &known;
    if (!xti_boxes_learn(&query, direction, src->comm, &known))
      add_messages(sides, direction, &map);
    xti_geometry_forget(&known);
  }
  return xti_xmap_from_messages(&map);
}

/* The same, collectively. Like the next, it also tells the other ranks of an earlier failure. */
static Xt_xmap map_from_listed_boxes(Xt_decomp src, Xt_decomp dst) {
  if (xti_agree(src->comm->wire)) return NULL;
  Xt_xmap xmap = map_from_boxes(src, dst);
  if (!xti_agree(src->comm->wire)) return xmap;
  xt_xmap_delete(xmap);
  return NULL;
}

static Xt_xmap map_from_lists(Xt_decomp src, Xt_decomp dst) {
  Xt_idxlist held = xt_decomp_get_idxlist(src), wanted = xt_decomp_get_idxlist(dst);
  Xt_xmap xmap =
      xti_agree(src->comm->wire) ? NULL : xt_xmap_dist_dir_new(held, wanted, src->comm->handle);
  xt_idxlist_delete(held);
  xt_idxlist_delete(wanted);
  return xmap;
}

Xt_xmap xt_xmap_decomp_new(Xt_decomp src, Xt_decomp dst) {
  XTI_API;
  if (!src || !dst) {
    xti_check_pointer(NULL, src ? "the destination" : "the source");
    Xt_decomp given = src ? src : dst;
    if (given && (given->list || given->geometry.listed)) xti_agree(given->comm->wire);
    return NULL;
  }
  if (xti_check_running()) return NULL;
  const bool compatible = !xti_check_compatible(src, dst);
  if (src->list || dst->list) return map_from_lists(src, dst);
  if (src->geometry.listed || dst->geometry.listed) return map_from_listed_boxes(src, dst);
  return compatible ? map_from_boxes(src, dst) : NULL;
}
