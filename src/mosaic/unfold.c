/* A patch grows in a straight line up to the edge of its tile, and goes on through each contact
 * there as a new patch. The cost is the number of patches times the contacts of a tile. */
#include "mosaic/unfold.h"

#include "base/alloc.h"
#include "base/error.h"
#include "decomp/region.h"

struct unfolding {
  const struct Xt_mosaic_ *mosaic;
  struct xti_patch home;
  struct xti_rectangle bounds; /* the tile with its halo */
};

/* A direction is named by the edge through which it leaves a tile. */
static int64_t side_of(const struct xti_rectangle *rectangle, int direction) {
  return (xti_edge_is_upper(direction) ? rectangle->high
                                       : rectangle->low)[xti_edge_normal(direction)];
}

/* Adds the part of `ahead` that lies in the frame's tile, and says whether there is one. */
static bool enter(const struct unfolding *unfolding, struct xti_rectangle ahead,
                  struct xti_frame frame, struct xti_patches *patches) {
  const struct xti_rectangle tile =
      xti_frame_undo(&frame, xti_tile_area(unfolding->mosaic, frame.tile));
  if (!xti_rectangle_clip(&ahead, &tile) || !xti_rectangle_has_area(&ahead)) return false;
  xti_patches_add(patches, (struct xti_patch){ahead, frame});
  return true;
}

/* Adds the patches that lie next to `from` in one direction. */
static void step(const struct unfolding *unfolding, struct xti_patch from, int direction,
                 struct xti_patches *patches) {
  const struct Xt_mosaic_ *mosaic = unfolding->mosaic;
  const int dim = xti_edge_normal(direction);
  const int64_t front = side_of(&from.area, direction);
  const int64_t end = side_of(&unfolding->bounds, direction);
  struct xti_rectangle ahead = from.area;
  ahead.low[dim] = xti_min(front, end);
  ahead.high[dim] = xti_max(front, end);
  if (front == end || enter(unfolding, ahead, from.frame, patches)) return;

  const int edge =
      2 * from.frame.axes[dim] + (xti_edge_is_upper(direction) == (from.frame.signs[dim] > 0));
  const int64_t *first = mosaic->first_crossing + from.frame.tile;
  for (int64_t i = first[0]; i < first[1]; i++) {
    const struct xti_crossing *crossing = &mosaic->crossings[i];
    if (crossing->edge != edge) continue;
    struct xti_rectangle lane = xti_frame_undo(&from.frame, crossing->line);
    lane.low[dim] = ahead.low[dim];
    lane.high[dim] = ahead.high[dim];
    if (xti_rectangle_clip(&lane, &ahead))
      enter(unfolding, lane, xti_frame_compose(&from.frame, &crossing->frame), patches);
  }
}

/* Adds all patches that lie beyond `from` in one direction. */
static void grow(const struct unfolding *unfolding, struct xti_patch from, int direction,
                 struct xti_patches *patches) {
  int64_t next = patches->count;
  step(unfolding, from, direction, patches);
  while (next < patches->count && !xti_status())
    step(unfolding, patches->list[next++], direction, patches);
}

/* Adds the patches that face the two edges across `dim`, and the corners as reached from those. */
static void unfold_along(const struct unfolding *unfolding, int dim, struct xti_patches *faces,
                         struct xti_patches *corners) {
  const int64_t first = faces->count;
  grow(unfolding, unfolding->home, 2 * dim, faces);
  grow(unfolding, unfolding->home, 2 * dim + 1, faces);
  for (int64_t i = first; i < faces->count; i++)
    for (int turn = 2 * !dim; turn <= 2 * !dim + 1; turn++)
      if (side_of(&faces->list[i].area, turn) == side_of(&unfolding->home.area, turn))
        grow(unfolding, faces->list[i], turn, corners);
}

static struct xti_region region_of(const struct xti_rectangle *area) {
  return (struct xti_region){{area->low[0], area->low[1]}, {area->high[0], area->high[1]}};
}

/* Which of the other way's patches take their area away from a corner. */
enum rivals { NO_RIVALS, DIFFERING_RIVALS, ALL_RIVALS };

static void add_corners(const struct xti_patches *corners, const struct xti_patches *others,
                        enum rivals rivals, struct xti_patches *patches) {
  struct xti_regions left = {0};
  for (int64_t i = 0; i < corners->count && !xti_status(); i++) {
    const struct xti_patch *corner = &corners->list[i];
    const struct xti_region whole = region_of(&corner->area);
    left.count = 0;
    xti_regions_add(&left, &whole);
    for (int64_t k = 0; rivals != NO_RIVALS && k < others->count; k++) {
      const struct xti_region hole = region_of(&others->list[k].area);
      if (rivals == ALL_RIVALS || !xti_frames_equal(&corner->frame, &others->list[k].frame))
        xti_regions_subtract(2, &left, &hole);
    }
    for (int64_t k = 0; k < left.count; k++) {
      const struct xti_region *part = &left.list[k];
      const struct xti_rectangle area = {{part->low[0], part->low[1]},
                                         {part->high[0], part->high[1]}};
      xti_patches_add(patches, (struct xti_patch){area, corner->frame});
    }
  }
  free(left.list);
}

void xti_mosaic_unfold(const struct Xt_mosaic_ *mosaic, int tile, const int *depth, int corners,
                       struct xti_patches *patches) {
  const struct xti_rectangle area = xti_tile_area(mosaic, tile);
  struct unfolding unfolding = {mosaic, {area, xti_frame_identity(tile)}, area};
  for (int d = 0; d < 2; d++) {
    unfolding.bounds.low[d] -= 2 * (int64_t)depth[d];
    unfolding.bounds.high[d] += 2 * (int64_t)depth[d];
  }
  xti_patches_add(patches, unfolding.home);
  struct xti_patches ways[2] = {
      {0}}; /* to the corners, by the dimension that is gone along first */
  for (int d = 0; d < 2; d++) unfold_along(&unfolding, d, patches, &ways[d]);
  const int best = corners == XT_CORNERS_ALONG_X ? XTI_Y : XTI_X;
  const bool chooses = corners == XT_CORNERS_ALONG_X || corners == XT_CORNERS_ALONG_Y;
  add_corners(&ways[best], &ways[!best], chooses ? NO_RIVALS : DIFFERING_RIVALS, patches);
  add_corners(&ways[!best], &ways[best], ALL_RIVALS, patches);
  free(ways[0].list);
  free(ways[1].list);
}

static const struct xti_patch *find_copy(const struct xti_patches *copies,
                                         const struct xti_patch *place) {
  const struct xti_rectangle image = xti_frame_apply(&place->frame, place->area);
  for (int64_t i = 0; i < copies->count; i++) {
    const struct xti_patch *copy = &copies->list[i];
    const struct xti_rectangle other = xti_frame_apply(&copy->frame, copy->area);
    if (copy->frame.tile == place->frame.tile && xti_rectangles_equal(&image, &other)) return copy;
  }
  return NULL;
}

bool xti_mosaic_find_copies(const struct Xt_mosaic_ *mosaic, struct xti_patch place,
                            struct xti_patches *copies) {
  bool is_flat = true;
  copies->count = 0;
  xti_patches_add(copies, place);
  for (int64_t next = 0; next < copies->count && !xti_status(); next++) {
    const struct xti_frame frame = copies->list[next].frame;
    const int64_t *first = mosaic->first_crossing + frame.tile;
    for (int64_t i = first[0]; i < first[1]; i++) {
      struct xti_rectangle image = xti_frame_apply(&frame, place.area);
      if (!xti_rectangle_clip(&image, &mosaic->crossings[i].line)) continue;
      const struct xti_patch copy = {place.area,
                                     xti_frame_compose(&frame, &mosaic->crossings[i].frame)};
      const struct xti_patch *known = find_copy(copies, &copy);
      if (known)
        is_flat &= xti_frames_parallel(&known->frame, &copy.frame);
      else
        xti_patches_add(copies, copy);
    }
  }
  return is_flat;
}
