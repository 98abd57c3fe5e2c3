#include "decomp/boxes.h"

#include "base/alloc.h"
#include "base/error.h"
#include "decomp/neighbours.h"

/* Along one axis, what one of this rank's blocks shares with a part of the other side. */
struct overlap {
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
  enum xti_direction mine, theirs;
  int ndims;
  int parts[2][XT_MAX_DIMS];            /* of the current two blocks, by xti_direction */
  int64_t origin, strides[XT_MAX_DIMS]; /* of this rank's block, in points */
  struct overlaps overlaps[XT_MAX_DIMS];
  const struct xti_pattern *chosen[XT_MAX_DIMS];
  struct xti_block_ids candidates;
  struct xti_boxes *boxes;
};

static struct xti_chunks points_in_zone(const struct xti_box_query *query, enum xti_direction side,
                                        int dim, int part) {
  struct xti_chunks chunks = xti_geometry_chunks(query->sides[side], dim, part);
  if (query->zones[side] == XTI_INTERIOR || chunks.high <= chunks.low) return chunks;
  const bool is_bordered = query->zones[side] == XTI_BORDERED;
  if (is_bordered || chunks.low == 0) chunks.low -= query->lower[dim];
  if (is_bordered || chunks.high == query->sides[side]->axes[dim].size)
    chunks.high += query->upper[dim];
  return chunks;
}

/* The points of which a block of the other side must own one, if it is to share any with a part. */
static struct xti_chunks reach_of(const struct xti_box_query *query, enum xti_direction side,
                                  int dim, int part) {
  const struct xti_chunks mine = points_in_zone(query, side, dim, part);
  if (query->zones[!side] == XTI_INTERIOR || (!query->lower[dim] && !query->upper[dim]))
    return mine;
  return xti_chunks_contiguous(mine.low - query->upper[dim], mine.high + query->lower[dim], 0);
}

static struct xti_region bounds_of_reach(const struct xti_box_query *query, enum xti_direction side,
                                         const int *parts) {
  struct xti_region bounds = {{0}, {0}};
  for (int d = 0; d < query->sides[side]->ndims; d++) {
    const struct xti_chunks reach = reach_of(query, side, d, parts[d]);
    bounds.low[d] = reach.low;
    bounds.high[d] = reach.high;
  }
  return bounds;
}

static int add_overlap(struct search *search, int dim, int part) {
  const struct xti_chunks mine =
      points_in_zone(search->query, search->mine, dim, search->parts[search->mine][dim]);
  const struct xti_chunks theirs = points_in_zone(search->query, search->theirs, dim, part);
  const struct xti_chunks global = xti_chunks_contiguous(mine.low, mine.high, 0);
  struct overlaps *overlaps = &search->overlaps[dim];
  if (xti_reserve(&overlaps->list, &overlaps->capacity, overlaps->count + 1,
                  sizeof *overlaps->list))
    return XT_ERR_MEMORY;
  struct xti_pattern *places =
      xti_chunks_intersect(&mine, &theirs, search->storage->global ? &global : &mine);
  if (!places) return xti_status();
  if (places->size > 0)
    overlaps->list[overlaps->count++] = (struct overlap){part, places};
  else
    xti_pattern_release(places);
  return 0;
}

static int add_box(struct search *search) {
  const struct xti_geometry *const *sides = search->query->sides, *other = sides[search->theirs];
  struct xti_box box;
  for (int side = 0; side < 2; side++)
    box.block_ids[side] = xti_geometry_block_id(sides[side], search->parts[side]);
  int owner = xti_geometry_owner(other, box.block_ids[search->theirs]);
  if (owner == XT_NO_RANK) return 0;

  const int64_t unit = search->storage->unit;
  struct xti_pattern *places = xti_pattern_retain(search->storage->item);
  for (int k = 0; k < search->ndims; k++) {
    int d = search->query->order[k];
    places = xti_pattern_expand(xti_pattern_retain(search->chosen[d]), search->strides[d] * unit,
                                places);
  }
  places = xti_pattern_shift(places, search->origin * unit);

  struct xti_boxes *boxes = search->boxes;
  const int copies = other->num_copies ? other->num_copies : 1;
  int status = places
                   ? xti_reserve(&boxes->list, &boxes->capacity, boxes->count + copies, sizeof box)
                   : xti_status();
  for (int copy = 0; !status && copy < copies; copy++) {
    box.rank = box.sort_key = owner + copy;
    box.places = xti_pattern_retain(places);
    boxes->list[boxes->count++] = box;
  }
  xti_pattern_release(places);
  return status;
}

/* Tries each overlap of dimension `dim` with each of those below it. */
static int combine(struct search *search, int dim) {
  if (dim < 0) return add_box(search);
  for (int64_t i = 0; i < search->overlaps[dim].count; i++) {
    search->chosen[dim] = search->overlaps[dim].list[i].places;
    search->parts[search->theirs][dim] = search->overlaps[dim].list[i].part;
    if (combine(search, dim - 1)) return xti_status();
  }
  return 0;
}

static void add_boxes(struct search *search) {
  if (!xti_status()) combine(search, search->ndims - 1);
  for (struct overlaps *overlaps = search->overlaps; overlaps < search->overlaps + search->ndims;
       overlaps++)
    while (overlaps->count > 0) xti_pattern_release(overlaps->list[--overlaps->count].places);
}

static void search_product(struct search *search) {
  struct xti_block_ids *candidates = &search->candidates;
  for (int d = 0; d < search->ndims && !xti_status(); d++) {
    candidates->count = xti_axis_find_parts(
        &search->query->sides[search->theirs]->axes[d],
        reach_of(search->query, search->mine, d, search->parts[search->mine][d]), &candidates->list,
        &candidates->capacity);
    for (int64_t i = 0; i < candidates->count; i++)
      if (add_overlap(search, d, candidates->list[i])) break;
  }
  add_boxes(search);
}

static void search_list(struct search *search) {
  const struct xti_geometry *other = search->query->sides[search->theirs];
  const struct xti_region reach =
      bounds_of_reach(search->query, search->mine, search->parts[search->mine]);
  xti_block_list_find(other->listed, &reach, &search->candidates);
  for (int64_t i = 0; i < search->candidates.count && !xti_status(); i++) {
    int parts[XT_MAX_DIMS];
    xti_geometry_parts(other, search->candidates.list[i], parts);
    for (int d = 0; d < search->ndims; d++) add_overlap(search, d, parts[d]);
    add_boxes(search);
  }
}

static void search_blocks(struct search *search) {
  const struct xti_geometry *geometry = search->query->sides[search->mine];
  const struct xti_storage *storage = search->storage;
  int64_t start = 0;
  int64_t extents[XT_MAX_DIMS];
  for (int i = 0; i < geometry->num_held && !xti_status(); i++) {
    xti_geometry_parts(geometry, geometry->held[i], search->parts[search->mine]);
    const int64_t points = xti_geometry_extents(geometry, geometry->held[i], extents);
    const int64_t size = xti_storage_strides(storage, search->ndims, extents, search->strides);
    if (size < 0) return;
    search->origin = start;
    for (int d = 0; d < search->ndims; d++)
      search->origin += storage->lower[d] * search->strides[d];
    if (!storage->global) start += size;
    if (points == 0) continue;
    if (search->query->sides[search->theirs]->listed)
      search_list(search);
    else
      search_product(search);
  }
}

static int find_boxes(const struct xti_box_query *query, enum xti_direction direction,
                      struct xti_boxes *boxes) {
  if (query->storages[direction]->item->size == 0) return 0;
  struct search search = {.query = query,
                          .storage = query->storages[direction],
                          .mine = direction,
                          .theirs = direction == XTI_OUT ? XTI_IN : XTI_OUT,
                          .ndims = query->sides[XTI_OUT]->ndims,
                          .boxes = boxes};
  search_blocks(&search);
  for (int d = 0; d < search.ndims; d++) free(search.overlaps[d].list);
  free(search.candidates.list);
  xti_boxes_sort(boxes);
  return xti_status();
}

int xti_boxes_learn(const struct xti_box_query *query, enum xti_direction direction,
                    const struct xti_comm *comm, struct xti_geometry *known) {
  const struct xti_geometry *mine = query->sides[direction];
  const struct xti_geometry *theirs = query->sides[!direction];
  struct xti_regions regions = {0};
  for (int i = 0; theirs->listed && i < mine->num_held && !xti_status(); i++) {
    int parts[XT_MAX_DIMS];
    xti_geometry_parts(mine, mine->held[i], parts);
    const struct xti_region reach = bounds_of_reach(query, direction, parts);
    xti_regions_add(&regions, &reach);
  }
  xti_geometry_learn(theirs, comm, &regions, known);
  free(regions.list);
  return xti_status();
}

bool xti_boxes_between(const struct xti_comm *comm, const struct xti_box_query *query,
                       const struct xti_arguments *arguments, struct xti_boxes boxes[2]) {
  const bool is_listed = query->sides[XTI_OUT]->listed || query->sides[XTI_IN]->listed;
  if (is_listed && xti_agree_on(comm->wire, arguments)) return false;
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    struct xti_geometry known;
    struct xti_box_query local = *query;
    local.sides[!direction] = &known;
    if (!xti_boxes_learn(query, direction, comm, &known))
      find_boxes(&local, direction, &boxes[direction]);
    xti_geometry_forget(&known);
  }
  return true;
}

int xti_boxes_find_positions(const struct xti_geometry *const sides[2],
                             enum xti_direction direction, bool global, struct xti_boxes *boxes) {
  struct xti_pattern *point = xti_pattern_run(0, 1);
  if (!point) return XT_ERR_MEMORY;
  struct xti_storage storage = xti_storage_plain(point, 1);
  storage.global = global;
  for (int d = 0; global && d < sides[direction]->ndims; d++)
    storage.allocated[d] = sides[direction]->axes[d].size;
  const struct xti_box_query query = {
      {sides[XTI_OUT], sides[XTI_IN]}, {&storage, &storage}, .order = storage.order};
  const int status = find_boxes(&query, direction, boxes);
  xti_pattern_release(point);
  return status;
}
