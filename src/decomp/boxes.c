#include "decomp/boxes.h"

#include "base/alloc.h"
#include "base/error.h"

/* Along one axis, what one of this rank's blocks shares with a part of the other side. */
struct overlap {
  const struct xti_window *window;
  int part;
  struct xti_pattern *places;
};

struct overlaps {
  struct overlap *list;
  int64_t count, capacity;
};

struct search {
  const struct xti_box_query *query;
  const struct xti_storage *storage;
  const struct xti_rule *rule;
  enum xti_direction mine, theirs;
  int ndims;
  int parts[2][XT_MAX_DIMS];            /* of the current two blocks, by xti_direction */
  int64_t origin, strides[XT_MAX_DIMS]; /* of this rank's block, in points */
  struct overlaps overlaps[XT_MAX_DIMS];
  const struct overlap *chosen[XT_MAX_DIMS];
  int *candidates;
  int64_t candidate_capacity;
  struct xti_boxes *boxes;
};

/* A part's points in a window, in the destination's coordinates. */
static struct xti_chunks points_in_window(const struct xti_window *window, enum xti_direction side,
                                          const struct xti_axis *axis, int part) {
  struct xti_chunks chunks = xti_axis_chunks(axis, part);
  const int64_t low = chunks.low, high = chunks.high, depth = high > low ? window->depth : 0;
  switch (window->zones[side]) {
  case XTI_INTERIOR: break;
  case XTI_BELOW:
    chunks.low = low - depth;
    chunks.high = low;
    break;
  case XTI_ABOVE:
    chunks.low = high;
    chunks.high = high + depth;
    break;
  case XTI_BORDERED:
    chunks.low -= depth;
    chunks.high += depth;
    break;
  case XTI_OUTERMOST:
    chunks.low -= low == 0 ? depth : 0;
    chunks.high += high == axis->size ? depth : 0;
    break;
  }
  if (side == XTI_OUT)
    chunks = xti_chunks_move(chunks, window->sign, -window->sign * window->shift);
  return xti_chunks_clip(chunks, window->low, window->high);
}

static int find_overlaps(struct search *search, int dim, const struct xti_window *window) {
  const struct xti_axis *my_axis = &search->query->sides[search->mine]->axes[dim];
  const struct xti_axis *their_axis = &search->query->sides[search->theirs]->axes[dim];
  struct xti_chunks mine =
      points_in_window(window, search->mine, my_axis, search->parts[search->mine][dim]);
  if (mine.high <= mine.low) return 0;

  struct xti_chunks reach = mine, global = xti_chunks_contiguous(mine.low, mine.high, 0);
  if (search->theirs == XTI_OUT) reach = xti_chunks_move(mine, window->sign, window->shift);
  if (window->zones[search->theirs] != XTI_INTERIOR && window->depth > 0)
    reach = xti_chunks_contiguous(reach.low - window->depth, reach.high + window->depth, 0);
  int64_t count =
      xti_axis_find_parts(their_axis, reach, &search->candidates, &search->candidate_capacity);

  struct overlaps *overlaps = &search->overlaps[dim];
  if (count < 0 || xti_reserve(&overlaps->list, &overlaps->capacity, overlaps->count + count,
                               sizeof *overlaps->list))
    return XT_ERR_MEMORY;
  for (int64_t i = 0; i < count; i++) {
    struct xti_chunks theirs =
        points_in_window(window, search->theirs, their_axis, search->candidates[i]);
    if (window->only.chunk) {
      if (search->candidates[i] != search->parts[search->mine][dim]) continue;
      theirs = window->only;
    }
    struct xti_pattern *places =
        xti_chunks_intersect(&mine, &theirs, search->storage->global ? &global : &mine);
    if (!places) return xti_status();
    if (places->size > 0)
      overlaps->list[overlaps->count++] = (struct overlap){window, search->candidates[i], places};
    else
      xti_pattern_release(places);
  }
  return 0;
}

static bool partner_allows(const struct search *search, int source_block) {
  const struct xti_window *window = search->chosen[0]->window;
  if (window->when == XTI_NO_PARTNER) return true;
  const int block_id = source_block + window->partner - search->parts[XTI_OUT][0];
  const bool is_held = xti_geometry_owner(search->query->sides[XTI_OUT], block_id) != XT_NO_RANK;
  return is_held == (window->when == XTI_IF_PARTNER_HELD);
}

static int add_box(struct search *search) {
  const struct xti_geometry *const *sides = search->query->sides, *other = sides[search->theirs];
  struct xti_box box = {.weight = search->rule->weight};
  for (int side = 0; side < 2; side++)
    box.block_ids[side] = xti_geometry_block_id(sides[side], search->parts[side]);
  int owner = xti_geometry_owner(other, box.block_ids[search->theirs]);
  if (owner == XT_NO_RANK || !partner_allows(search, box.block_ids[XTI_OUT])) return 0;

  const int64_t unit = search->storage->unit;
  struct xti_pattern *places = xti_pattern_retain(search->storage->item);
  for (int k = 0; k < search->ndims; k++) {
    int d = search->query->order[k];
    places = xti_pattern_expand(xti_pattern_retain(search->chosen[d]->places),
                                search->strides[d] * unit, places);
  }
  places = xti_pattern_shift(places, search->origin * unit);

  struct xti_boxes *boxes = search->boxes;
  const int copies = other->num_copies ? other->num_copies : 1;
  int status = places
                   ? xti_reserve(&boxes->list, &boxes->capacity, boxes->count + copies, sizeof box)
                   : xti_status();
  for (int copy = 0; !status && copy < copies; copy++) {
    box.rank = box.sort_key = owner + copy;
    box.sequence = boxes->count;
    box.places = xti_pattern_retain(places);
    boxes->list[boxes->count++] = box;
  }
  xti_pattern_release(places);
  return status;
}

/* Tries each overlap of dimension `dim` with each of those below it. */
static int combine(struct search *search, int dim, int outside) {
  if (outside > search->rule->max_outside) return 0;
  if (dim < 0) return outside < search->rule->min_outside ? 0 : add_box(search);
  for (int64_t i = 0; i < search->overlaps[dim].count; i++) {
    const struct overlap *overlap = search->chosen[dim] = &search->overlaps[dim].list[i];
    enum xti_zone zone = overlap->window->zones[XTI_IN];
    search->parts[search->theirs][dim] = overlap->part;
    if (combine(search, dim - 1, outside + (zone == XTI_BELOW || zone == XTI_ABOVE)))
      return xti_status();
  }
  return 0;
}

static int apply_rule(struct search *search, const struct xti_rule *rule) {
  int status = 0;
  bool all_overlap = true;
  search->rule = rule;
  for (int d = search->ndims - 1; all_overlap && d >= 0; d--) {
    for (int64_t w = 0; !status && w < rule->num_windows[d]; w++)
      status = find_overlaps(search, d, &rule->windows[d][w]);
    all_overlap = !status && search->overlaps[d].count > 0;
  }
  if (all_overlap) status = combine(search, search->ndims - 1, 0);
  for (struct overlaps *overlaps = search->overlaps; overlaps < search->overlaps + search->ndims;
       overlaps++)
    while (overlaps->count > 0) xti_pattern_release(overlaps->list[--overlaps->count].places);
  return status;
}

static int search_blocks(struct search *search) {
  const struct xti_geometry *geometry = search->query->sides[search->mine];
  const struct xti_storage *storage = search->storage;
  int64_t start = 0, extents[XT_MAX_DIMS];
  for (int i = 0; i < geometry->num_held; i++) {
    xti_geometry_parts(geometry, geometry->held[i], search->parts[search->mine]);
    int64_t points = xti_geometry_extents(geometry, geometry->held[i], extents);
    int64_t size = xti_storage_strides(storage, search->ndims, extents, search->strides);
    if (size < 0) return xti_status();
    search->origin = start;
    for (int d = 0; d < search->ndims; d++)
      search->origin += storage->borders[d] * search->strides[d];
    for (int r = 0; points > 0 && r < search->query->num_rules; r++)
      if (apply_rule(search, &search->query->rules[r])) return xti_status();
    if (!storage->global) start += size;
  }
  return 0;
}

int xti_boxes_find(const struct xti_box_query *query, enum xti_direction direction,
                   const struct xti_storage *storage, struct xti_boxes *boxes) {
  if (storage->item->size == 0) return 0;
  struct search search = {.query = query,
                          .storage = storage,
                          .mine = direction,
                          .theirs = direction == XTI_OUT ? XTI_IN : XTI_OUT,
                          .ndims = query->sides[XTI_OUT]->ndims,
                          .boxes = boxes};
  int status = search_blocks(&search);
  for (int d = 0; d < search.ndims; d++) free(search.overlaps[d].list);
  free(search.candidates);
  xti_boxes_sort(boxes);
  return status;
}

int xti_boxes_find_straight(const struct xti_geometry *const sides[2], const int *order,
                            const enum xti_zone *zones, const int *depths,
                            enum xti_direction direction, const struct xti_storage *storage,
                            struct xti_boxes *boxes) {
  struct xti_window windows[XT_MAX_DIMS];
  struct xti_rule rule = {.min_outside = 0};
  for (int d = 0; d < sides[XTI_OUT]->ndims; d++) {
    windows[d] =
        (struct xti_window){INT64_MIN, INT64_MAX, .sign = 1, .depth = depths ? depths[d] : 0};
    for (int side = 0; zones && side < 2; side++) windows[d].zones[side] = zones[side];
    rule.windows[d] = &windows[d];
    rule.num_windows[d] = 1;
  }
  const struct xti_box_query query = {{sides[XTI_OUT], sides[XTI_IN]}, order, &rule, 1};
  return xti_boxes_find(&query, direction, storage, boxes);
}

int xti_boxes_find_positions(const struct xti_geometry *const sides[2],
                             enum xti_direction direction, bool global, struct xti_boxes *boxes) {
  struct xti_pattern *point = xti_pattern_run(0, 1);
  if (!point) return XT_ERR_MEMORY;
  struct xti_storage storage = xti_storage_plain(point, 1);
  storage.global = global;
  for (int d = 0; global && d < sides[direction]->ndims; d++)
    storage.allocated[d] = sides[direction]->axes[d].size;
  int status =
      xti_boxes_find_straight(sides, storage.order, NULL, NULL, direction, &storage, boxes);
  xti_pattern_release(point);
  return status;
}
