/* Each bordered block is cut into targets: its interior, its shared edges, and the faces and
 * corners around them, with one part for each turn round a periodic dimension. The rules are tried
 * on a target in their order, and each takes away the boxes for which it finds owners. */
#include "array/sources.h"

#include "base/alloc.h"
#include "decomp/neighbours.h"

enum target_kind { INTERIOR, SHARED_EDGE, GHOSTS };

struct target {
  int field, block;
  enum target_kind kind;
  struct xti_region region;    /* in global coordinates, wrapped into the grid */
  int64_t origin[XT_MAX_DIMS]; /* those less the local coordinates */
};

/* The part of a target whose values of one term lie in one block. */
struct match {
  struct xti_region region;
  int rank, block_id;
  int64_t shifts[XT_MAX_DIMS]; /* in place of the term's, they give the block's local coordinates */
};

struct matches {
  struct match *list;
  int64_t count, capacity;
};

struct search {
  const struct xti_halo *halo;
  const struct Xt_decomp_ *decomp;
  int ndims;
  /* Cyclic dimensions that no rule changes. A block's first point stands for all of them, which
   * saves going chunk by chunk. */
  bool passes[XT_MAX_DIMS];
  struct target *targets;
  int64_t num_targets, capacity;
  struct xti_geometry known;
  struct xti_holdings holdings;
  struct xti_pieces *pieces;
};

static const struct Xt_layout_ *layout_of(const struct search *search, int field) {
  return search->halo->fields[field].layout;
}

static bool rule_keeps(const struct xti_rule *rule, int dim, int64_t size) {
  bool keeps = rule->region.low[dim] <= 0 && rule->region.high[dim] >= size;
  for (const struct xti_term *term = rule->terms; term < rule->terms + rule->num_terms; term++)
    keeps &= term->axes[dim] == dim && term->signs[dim] == 1 && term->shifts[dim] == 0;
  return keeps;
}

static void find_passing_dimensions(struct search *search) {
  for (int d = 0; d < search->ndims; d++) {
    const struct xti_axis *axis = &search->decomp->geometry.axes[d];
    search->passes[d] = axis->period != 0;
    for (int64_t r = 0; search->passes[d] && r < search->halo->num_rules; r++)
      search->passes[d] = rule_keeps(&search->halo->rules[r], d, axis->size);
  }
}

static bool applies(const struct search *search, const struct xti_rule *rule,
                    const struct target *target) {
  return rule->field == target->field && (rule->writes_interior || target->kind != INTERIOR) &&
         xti_regions_meet(search->ndims, &rule->region, &target->region);
}

/* One block of one field, while it is cut into targets. */
struct cutting {
  struct search *search;
  struct xti_chunks points[XT_MAX_DIMS];
  struct target target;
};

/* Along one axis: the coordinates of a part of the block, and what lies there. */
struct zone {
  int64_t low, high;
  enum target_kind kind;
};

static void cut_axis(struct cutting *cutting, int dim, enum target_kind kind, int num_outside);

static void cut_into_turns(struct cutting *cutting, int dim, struct zone zone, int num_outside) {
  const int64_t size = cutting->search->decomp->geometry.axes[dim].size;
  const bool is_periodic = cutting->search->halo->spec.periodic[dim];
  struct target *target = &cutting->target;
  for (int64_t low = zone.low, high; low < zone.high && !xti_status(); low = high) {
    const int64_t wrap = is_periodic ? xti_floor_div(low, size) * size : 0;
    high = is_periodic ? xti_min(zone.high, wrap + size) : zone.high;
    target->region.low[dim] = low - wrap;
    target->region.high[dim] = high - wrap;
    target->origin[dim] = low - wrap - xti_chunks_local(&cutting->points[dim], low);
    cut_axis(cutting, dim - 1, zone.kind, num_outside);
  }
}

static void cut_cyclic_axis(struct cutting *cutting, int dim, enum target_kind kind,
                            int num_outside) {
  const struct xti_chunks *points = &cutting->points[dim];
  if (cutting->search->passes[dim]) {
    cut_into_turns(cutting, dim, (struct zone){points->low, points->low + 1, kind}, num_outside);
    return;
  }
  for (int64_t low = points->low; low < points->high; low += points->period)
    cut_into_turns(cutting, dim, (struct zone){low, xti_chunks_end_of_run(points, low), kind},
                   num_outside);
}

static void add_target(struct search *search, const struct target *target) {
  if (!xti_reserve(&search->targets, &search->capacity, search->num_targets + 1, sizeof *target))
    search->targets[search->num_targets++] = *target;
}

/* `kind` and `num_outside` sum up the choices in the dimensions above `dim`. */
static void cut_axis(struct cutting *cutting, int dim, enum target_kind kind, int num_outside) {
  struct search *search = cutting->search;
  const struct Xt_halo_spec *spec = &search->halo->spec;
  if (spec->skip_corners && num_outside > 1) return;
  if (dim < 0) {
    cutting->target.kind = kind;
    add_target(search, &cutting->target);
    return;
  }
  if (search->decomp->geometry.axes[dim].period) {
    cut_cyclic_axis(cutting, dim, kind, num_outside);
    return;
  }
  const struct Xt_layout_ *layout = layout_of(search, cutting->target.field);
  const int64_t low = cutting->points[dim].low;
  const int64_t high = cutting->points[dim].high;
  const int64_t edge = low - layout->symmetric[dim];
  const int64_t below =
      xti_min(spec->depth[dim], layout->storage.lower[dim] - layout->symmetric[dim]);
  const int64_t above = xti_min(spec->depth[dim], layout->storage.upper[dim]);
  cut_into_turns(cutting, dim, (struct zone){edge - below, edge, GHOSTS}, num_outside + 1);
  cut_into_turns(cutting, dim, (struct zone){edge, low, kind == GHOSTS ? GHOSTS : SHARED_EDGE},
                 num_outside);
  cut_into_turns(cutting, dim, (struct zone){low, high, kind}, num_outside);
  cut_into_turns(cutting, dim, (struct zone){high, high + above, GHOSTS}, num_outside + 1);
}

static void list_targets(struct search *search) {
  const struct xti_geometry *geometry = &search->decomp->geometry;
  for (int field = 0; field < search->halo->num_fields; field++)
    for (int block = 0; block < geometry->num_held && !xti_status(); block++) {
      int64_t extents[XT_MAX_DIMS];
      if (layout_of(search, field)->item->size == 0 ||
          xti_geometry_extents(geometry, geometry->held[block], extents) == 0)
        continue;
      struct cutting cutting = {search, .target = {field, .block = block}};
      int parts[XT_MAX_DIMS];
      xti_geometry_parts(geometry, geometry->held[block], parts);
      for (int d = 0; d < search->ndims; d++)
        cutting.points[d] = xti_geometry_chunks(geometry, d, parts[d]);
      cut_axis(&cutting, search->ndims - 1, INTERIOR, 0);
    }
}

/* In a symmetric layout, a point without an owner may be the shared edge of the next block. So a
 * source is looked for in several attempts: where it lies, and then one point further along some of
 * the symmetric dimensions, which may be round a periodic end. */
struct attempt {
  int ahead[XT_MAX_DIMS]; /* 0: not; 1: by one; 2: by one, round the end */
};

static bool next_attempt(const struct search *search, const struct xti_term *term,
                         struct attempt *attempt) {
  for (int d = 0; d < search->ndims; d++) {
    if (!layout_of(search, term->field)->symmetric[d]) continue;
    if (attempt->ahead[d]++ <= search->halo->spec.periodic[d]) return true;
    attempt->ahead[d] = 0;
  }
  return false;
}

static int64_t shift_of(const struct search *search, const struct xti_term *term,
                        const struct attempt *attempt, int dim) {
  const int axis = term->axes[dim];
  const int64_t wrap = attempt->ahead[axis] == 2 ? search->decomp->geometry.axes[axis].size : 0;
  return term->shifts[dim] + (attempt->ahead[axis] > 0) - wrap;
}

/* Where an attempt looks for the owners of a region's sources. */
static struct xti_region image_of(const struct search *search, const struct xti_term *term,
                                  const struct attempt *attempt, const struct xti_region *region) {
  struct xti_region image = {{0}, {0}};
  for (int d = 0; d < search->ndims; d++) {
    const int64_t shift = shift_of(search, term, attempt, d);
    const bool rises = term->signs[d] > 0;
    image.low[term->axes[d]] = rises ? shift + region->low[d] : shift + 1 - region->high[d];
    image.high[term->axes[d]] = rises ? shift + region->high[d] : shift + 1 - region->low[d];
  }
  return image;
}

static struct match match_of(const struct search *search, const struct xti_term *term,
                             const struct attempt *attempt, const struct xti_holding *holding) {
  const struct xti_region *held = &holding->block.region;
  struct match match = {.rank = holding->block.rank, .block_id = holding->block.id};
  for (int d = 0; d < search->ndims; d++) {
    const int axis = term->axes[d];
    const int64_t shift = shift_of(search, term, attempt, d);
    const bool rises = term->signs[d] > 0;
    match.region.low[d] = rises ? held->low[axis] - shift : shift + 1 - held->high[axis];
    match.region.high[d] = rises ? held->high[axis] - shift : shift + 1 - held->low[axis];
    match.shifts[d] = shift - holding->origin[axis] - (attempt->ahead[axis] > 0);
  }
  return match;
}

static void add_images(const struct search *search, const struct xti_term *term,
                       const struct xti_region *region, struct xti_regions *images) {
  struct attempt attempt = {{0}};
  do {
    const struct xti_region image = image_of(search, term, &attempt, region);
    xti_regions_add(images, &image);
  } while (next_attempt(search, term, &attempt));
}

static void learn_owners(struct search *search) {
  const struct xti_halo *halo = search->halo;
  struct xti_regions images = {0};
  for (int64_t i = 0; search->decomp->geometry.listed && i < search->num_targets; i++)
    for (const struct xti_rule *rule = halo->rules; rule < halo->rules + halo->num_rules; rule++) {
      if (!applies(search, rule, &search->targets[i])) continue;
      struct xti_region region = search->targets[i].region;
      xti_region_clip(search->ndims, &region, &rule->region);
      for (int t = 0; t < rule->num_terms; t++)
        add_images(search, &rule->terms[t], &region, &images);
    }
  xti_geometry_learn(&search->decomp->geometry, search->decomp->comm, &images, &search->known);
  free(images.list);
}

static void add_matches(struct search *search, const struct xti_term *term,
                        const struct attempt *attempt, const struct xti_region *region,
                        struct matches *matches) {
  const struct xti_region image = image_of(search, term, attempt, region);
  struct xti_holdings *holdings = &search->holdings;
  if (xti_geometry_find_owners(&search->known, &image, holdings) ||
      xti_reserve(&matches->list, &matches->capacity, matches->count + holdings->count,
                  sizeof *matches->list))
    return;
  for (int64_t i = 0; i < holdings->count; i++)
    matches->list[matches->count++] = match_of(search, term, attempt, &holdings->list[i]);
}

/* Adds the parts of `region` for which the term has an owner. */
static void match_term(struct search *search, const struct xti_term *term,
                       const struct xti_region *region, struct matches *matches) {
  struct attempt attempt = {{0}};
  int64_t taken = matches->count;
  add_matches(search, term, &attempt, region, matches);
  if (!next_attempt(search, term, &attempt)) return;
  struct xti_regions left = {0};
  xti_regions_add(&left, region);
  do {
    for (; taken < matches->count; taken++)
      xti_regions_subtract(search->ndims, &left, &matches->list[taken].region);
    for (int64_t i = 0; i < left.count; i++)
      add_matches(search, term, &attempt, &left.list[i], matches);
  } while (next_attempt(search, term, &attempt));
  free(left.list);
}

static struct xti_corner straight_corner(int rank, int field, int block) {
  struct xti_corner corner = {rank, field, .block = block};
  for (int d = 0; d < XT_MAX_DIMS; d++) {
    corner.axes[d] = (signed char)d;
    corner.signs[d] = 1;
  }
  return corner;
}

/* A piece with no term yet. */
static struct xti_piece piece_of(const struct search *search, const struct target *target,
                                 const struct xti_region *region) {
  const struct Xt_layout_ *layout = layout_of(search, target->field);
  struct xti_piece piece = {
      .target = straight_corner(search->decomp->comm->rank, target->field, target->block)};
  int64_t whole[XT_MAX_DIMS];
  xti_layout_extents(layout, target->block, whole);
  for (int d = 0; d < layout->ndims; d++) {
    const bool is_whole = d >= search->ndims || search->passes[d];
    piece.extents[d] = (int)(is_whole ? whole[d] : region->high[d] - region->low[d]);
    piece.target.local[d] = is_whole ? 0 : (int)(region->low[d] - target->origin[d]);
  }
  return piece;
}

static void add_term(const struct search *search, struct xti_piece *piece,
                     const struct xti_region *region, const struct xti_term *term,
                     const struct match *match) {
  struct xti_corner *source = &piece->sources[piece->num_terms];
  *source = straight_corner(match->rank, term->field, match->block_id);
  for (int d = 0; d < search->ndims; d++) {
    source->axes[d] = (signed char)term->axes[d];
    source->signs[d] = (signed char)term->signs[d];
    source->local[term->axes[d]] = (int)(term->signs[d] * region->low[d] + match->shifts[d]);
  }
  piece->factors[piece->num_terms++] = term->factor;
}

/* A shared edge that nobody else owns finds itself. */
static bool copies_itself(const struct search *search, const struct xti_piece *piece) {
  const struct xti_corner *source = piece->sources;
  const struct xti_corner *target = &piece->target;
  bool same = piece->num_terms == 1 && piece->factors[0] == 1 && source->rank == target->rank &&
              source->field == target->field &&
              source->block == search->decomp->geometry.held[target->block];
  for (int d = 0; same && d < search->ndims; d++)
    same = source->local[d] == target->local[d] && source->axes[d] == d && source->signs[d] == 1;
  return same;
}

/* Adds the piece where the last of the rule's terms matches, and takes it out of `left`. */
static void add_piece(struct search *search, const struct target *target,
                      const struct xti_rule *rule, const struct match *const matches[2],
                      struct xti_regions *left) {
  const struct xti_region *region = &matches[rule->num_terms > 1]->region;
  struct xti_piece piece = piece_of(search, target, region);
  add_term(search, &piece, region, &rule->terms[0], matches[0]);
  if (rule->num_terms > 1) add_term(search, &piece, region, &rule->terms[1], matches[1]);
  if (rule->writes_interior || !copies_itself(search, &piece))
    xti_pieces_add(search->pieces, &piece);
  xti_regions_subtract(search->ndims, left, region);
}

static void apply_rule(struct search *search, const struct target *target,
                       const struct xti_rule *rule, struct xti_regions *left) {
  struct matches first = {0};
  struct matches second = {0};
  for (int64_t i = 0; i < left->count; i++) {
    struct xti_region region = left->list[i];
    if (xti_region_clip(search->ndims, &region, &rule->region))
      match_term(search, &rule->terms[0], &region, &first);
  }
  for (int64_t i = 0; i < first.count && !xti_status(); i++) {
    const struct match *matches[2] = {&first.list[i], &first.list[i]};
    if (rule->num_terms == 1) {
      add_piece(search, target, rule, matches, left);
      continue;
    }
    second.count = 0;
    match_term(search, &rule->terms[1], &first.list[i].region, &second);
    for (int64_t k = 0; k < second.count; k++) {
      matches[1] = &second.list[k];
      add_piece(search, target, rule, matches, left);
    }
  }
  free(first.list);
  free(second.list);
}

static void serve_target(struct search *search, const struct target *target,
                         struct xti_regions *left) {
  const struct xti_halo *halo = search->halo;
  left->count = 0;
  xti_regions_add(left, &target->region);
  for (int64_t r = 0; r < halo->num_rules && left->count > 0 && !xti_status(); r++)
    if (applies(search, &halo->rules[r], target)) apply_rule(search, target, &halo->rules[r], left);
  if (target->kind != GHOSTS || !halo->fields[target->field].fill) return;
  for (int64_t i = 0; i < left->count && !xti_status(); i++) {
    const struct xti_piece piece = piece_of(search, target, &left->list[i]);
    xti_pieces_add(search->pieces, &piece);
  }
}

void xti_find_sources(const struct xti_halo *halo, struct xti_pieces *pieces) {
  const struct Xt_decomp_ *decomp = halo->fields->layout->decomp;
  struct search search = {halo, decomp, decomp->geometry.ndims, .pieces = pieces};
  find_passing_dimensions(&search);
  list_targets(&search);
  learn_owners(&search);
  struct xti_regions left = {0};
  for (int64_t i = 0; i < search.num_targets && !xti_status(); i++)
    serve_target(&search, &search.targets[i], &left);
  free(left.list);
  free(search.holdings.list);
  free(search.targets);
  xti_geometry_forget(&search.known);
}
