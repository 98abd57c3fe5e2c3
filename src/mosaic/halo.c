/* The halo of a mosaic, as rules (array/rules.h). A rank unfolds the surroundings of its own tiles,
 * and each patch becomes a rule for each field. A staggered point on a contact lies in several
 * tiles, and gets a rule for each of these copies, best first. All copies are ranked alike from
 * everywhere, so they and their ghosts all take the value of the best one that has an owner. */
#include "array/rules.h"
#include "base/alloc.h"
#include "mosaic/unfold.h"

struct tiling {
  struct xti_halo halo;
  const struct Xt_mosaic_ *mosaic;
  struct Xt_mosaic_halo_spec spec;
  struct xti_patches patches, copies;
  int tile, field; /* whose rules are being made */
  int component;   /* of that field in its pair; -1 for a scalar */
};

/* Adds the rule by which the field's points in a patch take their values. */
static void add_rule(struct tiling *tiling, const struct xti_patch *patch, bool writes_interior) {
  const struct xti_frame *frame = &patch->frame;
  struct xti_rule rule = xti_rule_plain(&tiling->halo, tiling->field);
  struct xti_term *term = rule.terms;
  rule.writes_interior = writes_interior;
  for (int d = 0; d < 2; d++) {
    const int first_point = 1 + tiling->halo.fields[tiling->field].stagger[d];
    rule.region.low[d] = xti_ceil_div(patch->area.low[d] - first_point, 2);
    rule.region.high[d] = xti_floor_div(patch->area.high[d] - first_point, 2) + 1;
    term->axes[d] = frame->axes[d];
    term->signs[d] = frame->signs[d];
    term->shifts[d] = frame->shifts[d] / 2 - (frame->signs[d] < 0 ? first_point : 0);
  }
  rule.region.low[XTI_TILE] = tiling->tile;
  rule.region.high[XTI_TILE] = tiling->tile + 1;
  term->shifts[XTI_TILE] = frame->tile - tiling->tile;
  if (tiling->component >= 0) {
    term->field += frame->axes[tiling->component] - tiling->component;
    term->factor = tiling->spec.keep_signs ? 1 : frame->signs[tiling->component];
  }
  xti_halo_add_rule(&tiling->halo, &rule);
}

/* Copies on upper edges are best, since a layout that is not symmetric holds only those. */
static int compare_copies(const void *first, const void *second) {
  const struct xti_patch *a = first;
  const struct xti_patch *b = second;
  const struct xti_rectangle at_a = xti_frame_apply(&a->frame, a->area);
  const struct xti_rectangle at_b = xti_frame_apply(&b->frame, b->area);
  const int64_t differences[] = {
      (at_a.low[0] == 0) + (at_a.low[1] == 0) - (at_b.low[0] == 0) - (at_b.low[1] == 0),
      a->frame.tile - b->frame.tile, at_a.low[1] - at_b.low[1], at_a.low[0] - at_b.low[0]};
  for (int i = 0; i < 4; i++)
    if (differences[i]) return differences[i] < 0 ? -1 : 1;
  return 0;
}

/* Whether to add the rules for the copies that rank before a patch's own, or after it. */
enum ranking { BETTER, WORSE };

/* `place` is a point or a line on an edge of the patch's source tile. */
static void add_copies(struct tiling *tiling, const struct xti_patch *patch,
                       struct xti_rectangle place, enum ranking ranking) {
  struct xti_patch own = {xti_frame_undo(&patch->frame, place), patch->frame};
  struct xti_patches *copies = &tiling->copies;
  if (!xti_rectangle_clip(&own.area, &patch->area)) return;
  const bool is_flat = xti_mosaic_find_copies(tiling->mosaic, own, copies);
  if (xti_status() || (!is_flat && tiling->component >= 0)) return;
  qsort(copies->list, (size_t)copies->count, sizeof own, compare_copies);
  /* Only the first patch, which is the tile itself, decides on points that the tile owns. */
  const bool writes_interior = ranking == BETTER && patch == tiling->patches.list;
  for (int64_t i = 0; i < copies->count; i++)
    if (compare_copies(&copies->list[i], &own) == (ranking == BETTER ? -1 : 1))
      add_rule(tiling, &copies->list[i], writes_interior);
}

static void add_shared_points(struct tiling *tiling, const struct xti_patch *patch,
                              enum ranking ranking) {
  const int *stagger = tiling->halo.fields[tiling->field].stagger;
  const int64_t *first = tiling->mosaic->first_crossing + patch->frame.tile;
  for (int64_t i = first[0]; i < first[1]; i++) {
    const struct xti_crossing *crossing = &tiling->mosaic->crossings[i];
    const int normal = xti_edge_normal(crossing->edge);
    if (!stagger[patch->frame.axes[1] == normal]) continue;
    /* More than two tiles may meet at the ends of a contact. */
    struct xti_rectangle parts[3] = {crossing->line, crossing->line, crossing->line};
    parts[0].low[!normal]++;
    parts[0].high[!normal]--;
    parts[1].high[!normal] = crossing->line.low[!normal];
    parts[2].low[!normal] = crossing->line.high[!normal];
    for (int p = 0; p < (stagger[0] && stagger[1] ? 3 : 1); p++)
      add_copies(tiling, patch, parts[p], ranking);
  }
}

static void add_tile(struct tiling *tiling, int tile) {
  struct xti_patches *patches = &tiling->patches;
  patches->count = 0;
  xti_mosaic_unfold(tiling->mosaic, tile, tiling->halo.spec.depth, tiling->spec.corners, patches);
  tiling->tile = tile;
  tiling->component = -1;
  for (tiling->field = 0; tiling->field < tiling->halo.num_fields; tiling->field++) {
    const bool is_vector = tiling->halo.fields[tiling->field].is_vector;
    tiling->component = is_vector ? tiling->component == 0 : -1;
    for (int64_t i = 0; i < patches->count && !xti_status(); i++) {
      add_shared_points(tiling, &patches->list[i], BETTER);
      add_rule(tiling, &patches->list[i], false);
      add_shared_points(tiling, &patches->list[i], WORSE);
    }
  }
}

static int check_block(const struct Xt_mosaic_ *mosaic, const struct xti_chunks *points, int block,
                       int tile) {
  const int *size = mosaic->sizes[tile];
  if (points[XTI_X].high <= size[0] && points[XTI_Y].high <= size[1]) return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "holds block %d, which reaches to cell %" PRId64 ", %" PRId64
                  " of tile %d, but that has %d by %d cells",
                  block, points[XTI_X].high - 1, points[XTI_Y].high - 1, tile, size[0], size[1]);
}

static void add_own_tiles(struct tiling *tiling, const struct xti_geometry *geometry) {
  bool *is_done = xti_alloc_zeroed(tiling->mosaic->num_tiles, sizeof *is_done);
  for (int block = 0; is_done && block < geometry->num_held; block++) {
    int64_t extents[XT_MAX_DIMS];
    if (xti_geometry_extents(geometry, geometry->held[block], extents) == 0) continue;
    int parts[XT_MAX_DIMS];
    xti_geometry_parts(geometry, geometry->held[block], parts);
    struct xti_chunks points[XTI_TILE + 1];
    for (int d = 0; d <= XTI_TILE; d++) points[d] = xti_geometry_chunks(geometry, d, parts[d]);
    const struct xti_chunks *tiles = &points[XTI_TILE];
    for (int tile = (int)tiles->low; tile < tiles->high && !xti_status(); tile++) {
      if (xti_chunks_next(tiles, tile) != tile) continue;
      if (!check_block(tiling->mosaic, points, block, tile) && !is_done[tile])
        add_tile(tiling, tile);
      is_done[tile] = true;
    }
  }
  free(is_done);
}

static int check_decomp(const struct Xt_mosaic_ *mosaic, const struct Xt_decomp_ *decomp) {
  const struct xti_geometry *geometry = &decomp->geometry;
  bool fits = geometry->ndims > XTI_TILE && geometry->axes[XTI_TILE].size == mosaic->num_tiles;
  for (int tile = 0; fits && tile < mosaic->num_tiles; tile++)
    for (int d = 0; d < 2; d++) fits &= mosaic->sizes[tile][d] <= geometry->axes[d].size;
  if (fits) return 0;
  return xti_fail(XT_ERR_MISMATCH,
                  "passed a layout of %s for %s; its first dimensions must be x, y and the tile",
                  decomp->arguments.text, mosaic->arguments.text);
}

/* `partner` is the field that this one takes values from where the axes swap. */
static int check_field(struct tiling *tiling, int index, int partner) {
  const struct Xt_halo_field *field = &tiling->halo.fields[index];
  const struct xti_storage *storage = &field->layout->storage;
  if (xti_check_stagger(field, true)) return xti_status();
  if (storage->lower[XTI_TILE] || storage->upper[XTI_TILE])
    return xti_fail(XT_ERR_ARGUMENT, "passed field %d with a border in dimension 2, the tile",
                    index);
  const int *stagger = field->stagger;
  const int *other = tiling->halo.fields[partner].stagger;
  xti_arguments_add(&tiling->halo.arguments, ", %s %d,%d", field->is_vector ? "vector" : "scalar",
                    stagger[0], stagger[1]);
  if (!tiling->mosaic->swaps_axes || (stagger[0] == other[1] && stagger[1] == other[0])) return 0;
  if (partner == index)
    return xti_fail(XT_ERR_ARGUMENT,
                    "passed field %d as a scalar with stagger %d,%d, but x and y swap at a "
                    "contact; pass it in a pair, with is_vector and keep_signs",
                    index, stagger[0], stagger[1]);
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed fields %d and %d as a pair, but their staggers %d,%d and %d,%d are not "
                  "those of an A, B, C or D grid",
                  index, partner, stagger[0], stagger[1], other[0], other[1]);
}

static int check_fields(struct tiling *tiling) {
  const struct xti_halo *halo = &tiling->halo;
  for (int f = 0; f < halo->num_fields && !xti_status(); f++) {
    if (!halo->fields[f].is_vector) {
      check_field(tiling, f, f);
      continue;
    }
    if (f + 1 == halo->num_fields || !halo->fields[f + 1].is_vector)
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed field %d as a vector's x component, but no y component after it", f);
    check_field(tiling, f, f + 1);
    check_field(tiling, f + 1, f);
    f++;
  }
  return xti_status();
}

static void add_rules(struct tiling *tiling) {
  const struct Xt_decomp_ *decomp = tiling->halo.fields->layout->decomp;
  struct xti_arguments *arguments = &tiling->halo.arguments;
  if (xti_check_pointer(tiling->mosaic, "the mosaic") ||
      xti_check_below(tiling->spec.corners, XT_CORNERS_NONE + 1, "the corners") ||
      check_decomp(tiling->mosaic, decomp))
    return;
  arguments->hash = xti_hash(arguments->hash, tiling->mosaic->arguments.hash);
  xti_arguments_add(arguments, " (%d)%s, on %s", tiling->spec.corners,
                    tiling->spec.keep_signs ? ", keeping signs" : "",
                    tiling->mosaic->arguments.text);
  if (!check_fields(tiling)) add_own_tiles(tiling, &decomp->geometry);
}

Xt_redist xt_mosaic_halo_new(Xt_mosaic mosaic, int num_fields, const struct Xt_halo_field *fields,
                             const struct Xt_mosaic_halo_spec *spec) {
  XTI_API;
  struct tiling tiling = {.mosaic = mosaic};
  if (spec) tiling.spec = *spec;
  const struct Xt_halo_spec common = {.depth = {tiling.spec.depth, tiling.spec.depth},
                                      .skip_corners = tiling.spec.corners == XT_CORNERS_NONE};
  if (!xti_halo_begin(&tiling.halo, num_fields, fields, &common)) return NULL;
  if (!xti_status()) add_rules(&tiling);
  free(tiling.patches.list);
  free(tiling.copies.list);
  return xti_halo_finish(&tiling.halo);
}
