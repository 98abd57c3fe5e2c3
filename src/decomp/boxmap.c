/* A decomposition's index list, and the map between two, both read off the boxes. */
#include <crosstide/idxlist.h>
#include <crosstide/xmap.h>
#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "decomp/decomp.h"
#include "decomp/transfer.h"

enum { SPANS_AT_ONCE = 256 };

static int check_positions(const struct Xt_decomp_ *decomp) {
  if (decomp->num_points <= INT_MAX) return 0;
  return xti_fail(XT_ERR_RANGE, "holds %" PRId64 " points, whose positions overflow an int",
                  decomp->num_points);
}

/* The boxes as positions in this rank's list, or as global indices. */
static int find_boxes(const struct xti_geometry *const sides[2], enum xti_direction direction,
                      bool global, struct xti_boxes *boxes) {
  struct xti_pattern *point = xti_pattern_run(0, 1);
  if (!point) return XT_ERR_MEMORY;
  struct xti_storage storage = xti_storage_plain(point, 1);
  storage.global = global;
  for (int d = 0; global && d < sides[direction]->ndims; d++)
    storage.allocated[d] = sides[direction]->axes[d].size;
  int status = xti_transfer_straight(sides, storage.order, NULL, NULL, direction, &storage, boxes);
  xti_pattern_release(point);
  return status;
}

struct stripes {
  struct Xt_stripe *list;
  int64_t count, capacity;
};

/* Single points, as from cyclic(1), join into strided stripes. */
static int append_span(struct stripes *stripes, struct xti_span span) {
  struct Xt_stripe *last = stripes->count ? &stripes->list[stripes->count - 1] : NULL;
  if (last && last->nstrides == 1 && span.length == 1) last->stride = span.start - last->start;
  if (last && span.start == last->start + last->nstrides * last->stride &&
      (span.length == 1 || last->stride == 1)) {
    last->nstrides += (int)span.length;
    return 0;
  }
  if (xti_reserve(&stripes->list, &stripes->capacity, stripes->count + 1, sizeof *last))
    return XT_ERR_MEMORY;
  stripes->list[stripes->count++] = (struct Xt_stripe){span.start, 1, (int)span.length};
  return 0;
}

static Xt_idxlist stripes_of(const struct xti_geometry *geometry) {
  struct xti_boxes boxes = {0};
  struct stripes stripes = {0};
  int status =
      find_boxes((const struct xti_geometry *[]){geometry, geometry}, XTI_IN, true, &boxes);
  for (int64_t b = 0; !status && b < boxes.count; b++) {
    const struct xti_pattern *indices = boxes.list[b].places;
    struct xti_span spans[SPANS_AT_ONCE];
    for (int64_t position = 0; !status && position < indices->size;) {
      int count = xti_pattern_read_spans(indices, &position, indices->size, spans, SPANS_AT_ONCE);
      for (int i = 0; !status && i < count; i++) status = append_span(&stripes, spans[i]);
    }
  }
  Xt_idxlist list = status ? NULL : xt_idxstripes_new(stripes.list, (int)stripes.count);
  xti_boxes_free(&boxes);
  free(stripes.list);
  return list;
}

/* A section has its fastest dimension last. */
static Xt_idxlist section_of(const struct xti_geometry *geometry) {
  Xt_int sizes[XT_MAX_DIMS], starts[XT_MAX_DIMS];
  int parts[XT_MAX_DIMS], extents[XT_MAX_DIMS];
  xti_geometry_parts(geometry, geometry->held[0], parts);
  for (int d = 0, k = geometry->ndims - 1; k >= 0; d++, k--) {
    const struct xti_axis *axis = &geometry->axes[d];
    sizes[k] = axis->size, starts[k] = xti_axis_global(axis, parts[d], 0);
    extents[k] = (int)xti_axis_extent(axis, parts[d]);
  }
  return xt_idxsection_new(0, geometry->ndims, sizes, extents, starts);
}

Xt_idxlist xt_decomp_get_idxlist(Xt_decomp decomp) {
  XTI_API;
  if (xti_check_pointer(decomp, "the decomposition") || check_positions(decomp)) return NULL;
  if (decomp->list) return xt_idxlist_copy(decomp->list);
  if (decomp->num_points == 0) return xt_idxempty_new();
  bool one_box = decomp->geometry.num_held == 1;
  for (int d = 0; d < decomp->geometry.ndims; d++) one_box &= !decomp->geometry.axes[d].period;
  return one_box ? section_of(&decomp->geometry) : stripes_of(&decomp->geometry);
}

/* The rows of several boxes, as stretches that are contiguous in positions and in indices. */
struct rows {
  struct xti_span *positions;
  int64_t *first_indices;
  int64_t count, capacities[2];
};

static int add_rows(struct rows *rows, const struct xti_pattern *positions,
                    const struct xti_pattern *indices) {
  for (int64_t done = 0; done < positions->size; rows->count++) {
    if (xti_reserve(&rows->positions, &rows->capacities[0], rows->count + 1,
                    sizeof *rows->positions) ||
        xti_reserve(&rows->first_indices, &rows->capacities[1], rows->count + 1, sizeof(int64_t)))
      return XT_ERR_MEMORY;
    struct xti_span index_run;
    int64_t end = done;
    xti_pattern_read_spans(indices, &end, indices->size, &index_run, 1);
    xti_pattern_read_spans(positions, &done, end, &rows->positions[rows->count], 1);
    rows->first_indices[rows->count] = index_run.start;
  }
  return 0;
}

/* A map lists each message by ascending index, so the rows of neighbouring boxes interleave. */
static struct xti_pattern *interleave(const struct xti_box *positions,
                                      const struct xti_box *indices, int64_t count) {
  struct rows rows = {0};
  int status = 0;
  for (int64_t b = 0; !status && b < count; b++)
    status = add_rows(&rows, positions[b].places, indices[b].places);
  int *origins = status ? NULL : xti_alloc(rows.count, sizeof *origins);
  struct xti_span *sorted = origins ? xti_alloc(rows.count, sizeof *sorted) : NULL;
  for (int i = 0; sorted && i < rows.count; i++) origins[i] = i;
  struct xti_pattern *pattern = NULL;
  if (sorted && !xti_sort_int64(rows.first_indices, origins, rows.count)) {
    for (int64_t i = 0; i < rows.count; i++) sorted[i] = rows.positions[origins[i]];
    pattern = xti_pattern_from_spans(rows.count, sorted);
  }
  free(sorted), free(origins), free(rows.positions), free(rows.first_indices);
  return pattern;
}

static int find_messages(const struct xti_geometry *const sides[2], enum xti_direction direction,
                         struct xti_xmap_messages *messages) {
  struct xti_boxes boxes = {0}, indices = {0};
  struct xti_xmap_message *list = NULL;
  if (!find_boxes(sides, direction, false, &boxes))
    list = messages->list[direction] = xti_alloc(boxes.count, sizeof *list);
  for (int64_t first = 0, end; list && first < boxes.count; first = end) {
    const struct xti_box *box = &boxes.list[first];
    for (end = first + 1; end < boxes.count && boxes.list[end].rank == box->rank;) end++;
    if (end > first + 1 && !indices.count && find_boxes(sides, direction, true, &indices)) break;
    struct xti_pattern *positions = end > first + 1
                                        ? interleave(box, indices.list + first, end - first)
                                        : xti_pattern_retain(box->places);
    if (!positions) break;
    list[messages->count[direction]++] = (struct xti_xmap_message){box->rank, positions};
  }
  xti_boxes_free(&boxes);
  xti_boxes_free(&indices);
  return xti_status();
}

/* Both ends work a message out from the same two decompositions, so the map is matched. Ranks that
 * pass different ones get different ids, and their redists never meet. */
static Xt_xmap box_map(Xt_decomp src, Xt_decomp dst) {
  if (check_positions(src) || check_positions(dst)) return NULL;
  const struct xti_geometry *const sides[] = {&src->geometry, &dst->geometry};
  struct xti_xmap_messages messages = {xti_comm_retain(src->comm), .matched = true,
                                       .distinct = true};
  /* The map from `dst` to `src` is this one's reverse, and gets the id of that. */
  messages.id = src->id ^ xti_xmap_reverse_id(dst->id);
  if (!find_messages(sides, XTI_OUT, &messages) && !find_messages(sides, XTI_IN, &messages))
    return xti_xmap_from_messages(&messages);
  xti_xmap_messages_clear(&messages);
  return NULL;
}

static Xt_xmap directory_map(Xt_decomp src, Xt_decomp dst) {
  Xt_idxlist held = xt_decomp_get_idxlist(src), wanted = xt_decomp_get_idxlist(dst);
  Xt_xmap xmap =
      xti_agree(src->comm->wire) ? NULL : xt_xmap_dist_dir_new(held, wanted, src->comm->handle);
  xt_idxlist_delete(held);
  xt_idxlist_delete(wanted);
  return xmap;
}

static Xt_xmap map_between(Xt_decomp src, Xt_decomp dst) {
  const bool compatible = !xti_check_compatible(src, dst);
  if (src->list || dst->list) return directory_map(src, dst); /* which tells the others if not */
  return compatible ? box_map(src, dst) : NULL;
}

Xt_xmap xt_xmap_decomp_new(Xt_decomp src, Xt_decomp dst) {
  XTI_API;
  if (src && dst) return xti_check_running() ? NULL : map_between(src, dst);
  xti_check_pointer(NULL, src ? "the destination" : "the source");
  Xt_decomp given = src ? src : dst;
  if (given && given->list) xti_agree(given->comm->wire);
  return NULL;
}
