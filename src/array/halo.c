/* Halos, the tripolar fold and the poles, as rules (rules.h). Every point gets its value straight
 * from the owner, so one round of messages is enough. */
#include "array/rules.h"

enum { X, Y };

/* One field's fold, over the columns whose mirrors need the same turn round the grid. */
struct fold {
  struct xti_halo *halo;
  struct xti_rule plain;
  int64_t low, high; /* the columns */
  int64_t sums[2];   /* of the coordinates of a point and of its mirror */
  double sign;
};

static struct xti_term mirror_of(const struct fold *fold) {
  struct xti_term term = fold->plain.terms[0];
  for (int d = X; d <= Y; d++) {
    term.signs[d] = -1;
    term.shifts[d] = fold->sums[d];
  }
  term.factor = fold->sign;
  return term;
}

/* The seam is the row that the fold maps onto itself. This rule has some of its columns. */
static struct xti_rule seam_rule(const struct fold *fold, int64_t low, int64_t high) {
  struct xti_rule rule = fold->plain;
  rule.region.low[X] = low;
  rule.region.high[X] = high;
  rule.region.low[Y] = fold->sums[Y] / 2;
  rule.region.high[Y] = fold->sums[Y] / 2 + 1;
  rule.writes_interior = true;
  return rule;
}

static void add_mirror(const struct fold *fold, struct xti_rule rule) {
  rule.terms[0] = mirror_of(fold);
  xti_halo_add_rule(fold->halo, &rule);
}

static void add_copied_seam(const struct fold *fold) {
  const int64_t east = fold->sums[X] / 2 + 1;
  struct xti_rule west = seam_rule(fold, fold->low, east);
  west.writes_interior = false;
  xti_halo_add_rule(fold->halo, &west);
  add_mirror(fold, seam_rule(fold, east, fold->high));
}

static void add_mean_seam(const struct fold *fold) {
  /* A pole is its own mirror. CICE takes no mean there, so a vector just changes sign. */
  const int64_t pole = fold->sums[X] / 2;
  if (fold->sign < 0 && fold->sums[X] % 2 == 0) add_mirror(fold, seam_rule(fold, pole, pole + 1));

  const struct xti_rule own = seam_rule(fold, fold->low, fold->high);
  struct xti_rule mean = own;
  mean.num_terms = 2;
  mean.terms[0].factor = 0.5;
  mean.terms[1] = mirror_of(fold);
  mean.terms[1].factor = fold->sign / 2;
  xti_halo_add_rule(fold->halo, &mean);
  /* A point whose mirror has no owner keeps its value. */
  xti_halo_add_rule(fold->halo, &own);
}

/* Adds the rules for the rows that the fold changes, and returns the first of them. */
static int64_t add_fold(struct xti_halo *halo, int index) {
  const struct Xt_halo_spec *spec = &halo->spec;
  const struct Xt_halo_field *field = &halo->fields[index];
  const int64_t width = field->layout->geometry.axes[X].size;
  const int64_t height = field->layout->geometry.axes[Y].size;
  struct fold fold = {halo, xti_rule_plain(halo, index), .sign = field->is_vector ? -1 : 1};
  const int64_t sum_x = width - field->stagger[X] - (spec->fold == XT_FOLD_F_PIVOT);
  fold.sums[Y] = 2 * height - field->stagger[Y] - 1 - (spec->fold == XT_FOLD_T_PIVOT);
  const int64_t middle = fold.sums[Y] / 2;
  const int seam = fold.sums[Y] % 2 == 0 ? spec->seam : XT_SEAM_KEEP;

  for (int turn = -1; turn <= 1; turn++) {
    fold.sums[X] = sum_x + turn * width;
    fold.low = xti_max(0, fold.sums[X] - width + 1);
    fold.high = xti_min(width, fold.sums[X] + 1);
    if (fold.high <= fold.low) continue;
    struct xti_rule north = seam_rule(&fold, fold.low, fold.high);
    north.region.low[Y] = middle + 1;
    north.region.high[Y] = fold.sums[Y] + 1 - fold.plain.region.low[Y];
    add_mirror(&fold, north);
    if (seam == XT_SEAM_COPY) add_copied_seam(&fold);
    if (seam == XT_SEAM_MEAN) add_mean_seam(&fold);
  }
  return seam == XT_SEAM_KEEP ? middle + 1 : middle;
}

static bool has_poles(const struct Xt_halo_spec *spec) {
  return spec->fold == XT_FOLD_T_POLES || spec->fold == XT_FOLD_V_POLES;
}

/* Adds the rules for the points of `rule`, which lie half way round the globe from their sources.
 */
static void add_opposite(struct xti_halo *halo, struct xti_rule rule) {
  const int64_t half = rule.region.high[X] / 2;
  rule.region.high[X] = half;
  rule.terms->shifts[X] = half;
  xti_halo_add_rule(halo, &rule);
  rule.region.low[X] = half;
  rule.region.high[X] = 2 * half;
  rule.terms->shifts[X] = -half;
  xti_halo_add_rule(halo, &rule);
}

/* Adds the rules for the rows beyond the poles, and cuts those off `plain`. Latitudes are in half
 * cells. Each lap leads from one pole to the other, and the odd ones lie on the far side. */
static void add_poles(struct xti_halo *halo, struct xti_rule *plain) {
  const struct Xt_halo_field *field = &halo->fields[plain->field];
  const int64_t first_row = 1 + field->stagger[Y];
  const int64_t south = halo->spec.fold == XT_FOLD_T_POLES;
  const int64_t span = 2 * (field->layout->geometry.axes[Y].size - south);
  const int64_t laps = xti_ceil_div(2 * (int64_t)halo->spec.depth[Y] + 1, span);
  for (int64_t lap = -laps; lap <= laps && !xti_status(); lap++) {
    const int64_t start = south + lap * span;
    struct xti_rule rule = *plain;
    rule.region.low[Y] = xti_ceil_div(start + (lap > 0) - first_row, 2);
    rule.region.high[Y] = xti_floor_div(start + span - (lap < 0) - first_row, 2) + 1;
    if (lap == 0) {
      plain->region = rule.region;
    } else if (lap % 2 == 0) {
      rule.terms->shifts[Y] = -lap * span / 2;
      xti_halo_add_rule(halo, &rule);
    } else {
      rule.writes_interior = true;
      rule.terms->signs[Y] = -1;
      rule.terms->shifts[Y] = south + (lap + 1) * span / 2 - first_row;
      rule.terms->factor = field->is_vector ? -1 : 1;
      add_opposite(halo, rule);
    }
  }
}

static int check_fold(const struct Xt_halo_spec *spec, const struct Xt_halo_field *field) {
  const struct xti_geometry *geometry = &field->layout->decomp->geometry;
  if (xti_check_below(spec->fold, XT_FOLD_V_POLES + 1, "the fold") ||
      xti_check_below(spec->seam, XT_SEAM_MEAN + 1, "the seam") ||
      xti_check_stagger(field, spec->fold != XT_FOLD_NONE))
    return xti_status();
  if (spec->fold == XT_FOLD_NONE) return 0;
  if (geometry->ndims < 2 || geometry->axes[Y].size < 2)
    return xti_fail(XT_ERR_ARGUMENT, "asked for a fold of fewer than two rows");
  if (spec->periodic[Y]) return xti_fail(XT_ERR_ARGUMENT, "asked for both a fold and a periodic y");
  if (!has_poles(spec)) return 0;
  if (geometry->axes[X].size % 2)
    return xti_fail(XT_ERR_ARGUMENT,
                    "asked for poles with %" PRId64 " columns; each needs one opposite it",
                    geometry->axes[X].size);
  if (spec->seam != XT_SEAM_KEEP)
    return xti_fail(XT_ERR_ARGUMENT, "asked for a seam, but the rows at poles have none");
  return 0;
}

static void add_field(struct xti_halo *halo, int index) {
  const struct Xt_halo_spec *spec = &halo->spec;
  const struct Xt_halo_field *field = &halo->fields[index];
  if (check_fold(spec, field)) return;
  struct xti_rule plain = xti_rule_plain(halo, index);
  if (spec->fold != XT_FOLD_NONE) {
    static const char *const folds[] = {"", "T pivot", "F pivot", "T poles", "V poles"};
    if (index == 0)
      xti_arguments_add(&halo->arguments, ", %s, seam %d", folds[spec->fold], spec->seam);
    xti_arguments_add(&halo->arguments, ", stagger %d,%d, %s", field->stagger[X], field->stagger[Y],
                      field->is_vector ? "vector" : "scalar");
    if (has_poles(spec))
      add_poles(halo, &plain);
    else
      plain.region.high[Y] = add_fold(halo, index);
  }
  xti_halo_add_rule(halo, &plain);
}

Xt_redist xt_halo_fields_new(int num_fields, const struct Xt_halo_field *fields,
                             const struct Xt_halo_spec *spec) {
  XTI_API;
  struct xti_halo halo;
  if (!xti_halo_begin(&halo, num_fields, fields, spec)) return NULL;
  if (halo.spec.stagger[X] || halo.spec.stagger[Y] || halo.spec.is_vector)
    xti_record(XT_ERR_ARGUMENT,
               "passed a stagger or is_vector in the spec; each field has its own");
  if (fields->layout->decomp->has_tiles)
    xti_record(XT_ERR_ARGUMENT, "passed a layout of a mosaic, whose halo must cross the tiles' "
                                "edges; call xt_mosaic_halo_new");
  for (int f = 0; f < num_fields && !xti_status(); f++) add_field(&halo, f);
  return xti_halo_finish(&halo);
}

Xt_redist xt_halo_new(Xt_layout layout, const struct Xt_halo_spec *spec) {
  XTI_API;
  struct Xt_halo_spec common = spec ? *spec : (struct Xt_halo_spec){.fold = XT_FOLD_NONE};
  const struct Xt_halo_field field = {
      layout, {common.stagger[X], common.stagger[Y]}, .is_vector = common.is_vector};
  common.stagger[X] = common.stagger[Y] = common.is_vector = 0;
  return xt_halo_fields_new(1, &field, &common);
}
