/* Halos and the tripolar fold, as rules for a transfer from a decomposition to itself. Every point
 * gets its value straight from the owner, so one round of messages is enough. */
#include "array/layout.h"
#include "base/alloc.h"
#include "op/combine.h"

enum { X, Y, MAX_RULES = 4 };

struct windows {
  struct xti_window *list;
  int64_t count, capacity;
};

struct halo {
  const struct xti_geometry *geometry;
  struct Xt_halo_spec spec;
  struct windows plain[XT_MAX_DIMS];
  struct windows mirror_x, north_y, seam_y, west_x, east_x; /* for the fold */
  struct xti_rule rules[MAX_RULES];
  int num_rules;
};

/* Adds a window for each zone, and for each of its periodic images that the halo reaches. */
static void add_window(struct windows *windows, const struct halo *halo, int dim,
                       struct xti_window window) {
  const int64_t size = halo->geometry->axes[dim].size;
  window.depth = halo->spec.depth[dim];
  if (window.high <= window.low || size == 0) return;
  const int64_t turns = halo->spec.periodic[dim] ? xti_ceil_div(window.depth, size) : 0;
  for (enum xti_zone zone = XTI_INTERIOR; zone <= (window.depth ? XTI_ABOVE : XTI_INTERIOR); zone++)
    for (int64_t turn = zone == XTI_BELOW ? -turns : 0; turn <= (zone == XTI_ABOVE ? turns : 0);
         turn++) {
      if (xti_reserve(&windows->list, &windows->capacity, windows->count + 1, sizeof window))
        return;
      struct xti_window *image = &windows->list[windows->count++];
      *image = window;
      image->zones[XTI_IN] = zone;
      image->low += turn * size, image->high += turn * size;
      image->shift -= window.sign * turn * size;
    }
}

static struct xti_window straight(int64_t low, int64_t high) {
  return (struct xti_window){low, high, .sign = 1};
}

static struct xti_window mirrored(int64_t low, int64_t high, int64_t sum) {
  return (struct xti_window){low, high, sum, .sign = -1};
}

/* `x` and `y` replace the plain windows, unless they are NULL. */
static void add_rule(struct halo *halo, const struct windows *x, const struct windows *y,
                     bool with_interior, unsigned effect) {
  struct xti_rule *rule = &halo->rules[halo->num_rules++];
  *rule = (struct xti_rule){.min_outside = !with_interior,
                            .max_outside = halo->spec.skip_corners ? 1 : XT_MAX_DIMS,
                            .effect = effect};
  for (int d = 0; d < halo->geometry->ndims; d++) {
    const struct windows *windows = d == X && x ? x : d == Y && y ? y : &halo->plain[d];
    rule->windows[d] = windows->list, rule->num_windows[d] = windows->count;
  }
}

/* The mean needs the point's own value too, which a block that is left out does not give. */
static void add_mean_window(struct halo *halo, struct xti_window window) {
  const struct xti_axis *axis = &halo->geometry->axes[X];
  if (!halo->geometry->owners) add_window(&halo->east_x, halo, X, window);
  for (int part = 0; halo->geometry->owners && part < axis->parts; part++) {
    struct xti_comb own = xti_comb_clip(xti_axis_comb(axis, part), window.low, window.high);
    struct xti_window piece = mirrored(own.low, own.high, window.shift);
    piece.has_witness = true, piece.witness = part;
    add_window(&halo->east_x, halo, X, piece);
  }
}

/* Adds the rules for the rows that the fold changes, and returns the first of them. */
static int64_t add_fold(struct halo *halo) {
  const struct Xt_halo_spec *spec = &halo->spec;
  const int64_t width = halo->geometry->axes[X].size, height = halo->geometry->axes[Y].size;
  /* Counted from 0, the coordinates of a point and its mirror add up to these; x modulo width. */
  const int64_t sum_x = width - spec->stagger[X] - (spec->fold == XT_FOLD_F_PIVOT);
  const int64_t sum_y = 2 * height - spec->stagger[Y] - 1 - (spec->fold == XT_FOLD_T_PIVOT);
  const int64_t middle = sum_y / 2;
  const int seam = sum_y % 2 ? XT_SEAM_KEEP : spec->seam;
  const unsigned effect = spec->is_vector ? XTI_NEGATE : XTI_STORE;

  for (int turn = -1; turn <= 1; turn++) {
    int64_t sum = sum_x + turn * width;
    int64_t low = xti_max(0, sum - width + 1), high = xti_min(width, sum + 1), east = sum / 2 + 1;
    add_window(&halo->mirror_x, halo, X, mirrored(low, high, sum));
    if (seam == XT_SEAM_MEAN) add_mean_window(halo, mirrored(low, high, sum));
    if (seam != XT_SEAM_COPY) continue;
    add_window(&halo->west_x, halo, X, straight(low, xti_min(east, high)));
    add_window(&halo->east_x, halo, X, mirrored(xti_max(east, low), high, sum));
  }
  add_window(&halo->north_y, halo, Y, mirrored(middle + 1, sum_y + 1, sum_y));
  add_rule(halo, &halo->mirror_x, &halo->north_y, true, effect);
  if (seam == XT_SEAM_KEEP) return middle + 1;

  const bool mean = seam == XT_SEAM_MEAN;
  add_window(&halo->seam_y, halo, Y, straight(middle, middle + 1));
  add_rule(halo, mean ? NULL : &halo->west_x, &halo->seam_y, mean, XTI_STORE);
  add_rule(halo, &halo->east_x, &halo->seam_y, true, effect | (mean ? XTI_MEAN : XTI_STORE));
  return middle;
}

static void add_rules(struct halo *halo) {
  const struct xti_axis *axes = halo->geometry->axes;
  const bool folds = halo->spec.fold != XT_FOLD_NONE;
  for (int d = 0; d < halo->geometry->ndims; d++)
    if (!folds || d != Y) add_window(&halo->plain[d], halo, d, straight(0, axes[d].size));
  if (folds) add_window(&halo->plain[Y], halo, Y, straight(0, add_fold(halo)));
  add_rule(halo, NULL, NULL, false, XTI_STORE);
}

static int check_fold(const struct Xt_halo_spec *spec, const struct xti_geometry *geometry) {
  if (xti_check_below(spec->fold, XT_FOLD_F_PIVOT + 1, "the fold") ||
      xti_check_below(spec->seam, XT_SEAM_MEAN + 1, "the seam") ||
      xti_check_below(spec->stagger[X], 2, "sx") || xti_check_below(spec->stagger[Y], 2, "sy"))
    return xti_status();
  if (spec->fold == XT_FOLD_NONE) return 0;
  if (geometry->ndims < 2 || geometry->axes[Y].size < 2)
    return xti_fail(XT_ERR_ARGUMENT, "asked for a fold of fewer than two rows");
  return spec->periodic[Y] ? xti_fail(XT_ERR_ARGUMENT, "asked for both a fold and a periodic y")
                           : 0;
}

/* Puts the spec in its one canonical form, and in words. */
static int read_spec(struct Xt_halo_spec *spec, const struct Xt_layout_ *layout,
                     struct xti_arguments *arguments) {
  bool any_depth = false;
  for (int d = 0; d < XT_MAX_DIMS; d++) {
    if (xti_check_count(spec->depth[d], "depth")) return xti_status();
    if (spec->depth[d] > layout->storage.borders[d])
      return xti_fail(XT_ERR_ARGUMENT, "passed depth %d for dimension %d, whose border is %d",
                      spec->depth[d], d, layout->storage.borders[d]);
    any_depth |= spec->depth[d] > 0;
    spec->periodic[d] = spec->periodic[d] != 0;
  }
  for (int d = 0; !any_depth && d < layout->ndims; d++) spec->depth[d] = layout->storage.borders[d];
  if (check_fold(spec, &layout->decomp->geometry)) return xti_status();
  const bool computes =
      spec->fold != XT_FOLD_NONE && (spec->is_vector || spec->seam == XT_SEAM_MEAN);
  if (computes && xti_op_check(xti_op_mean, layout->item)) return xti_status();

  xti_arguments_add_ints(arguments, "a halo of depth ", spec->depth, layout->ndims, ",");
  xti_arguments_add_ints(arguments, ", periodic ", spec->periodic, layout->ndims, ",");
  xti_arguments_add(arguments, ", %s corners", spec->skip_corners ? "without" : "with");
  if (spec->fold != XT_FOLD_NONE)
    xti_arguments_add(arguments, ", %c pivot, stagger %d,%d, %s, seam %d",
                      spec->fold == XT_FOLD_T_PIVOT ? 'T' : 'F', spec->stagger[X], spec->stagger[Y],
                      spec->is_vector ? "vector" : "scalar", spec->seam);
  return 0;
}

Xt_redist xt_halo_new(Xt_layout layout, const struct Xt_halo_spec *spec) {
  XTI_API;
  if (xti_check_running() || xti_check_layout(layout)) return NULL;
  struct halo halo = {.geometry = &layout->decomp->geometry};
  struct xti_arguments arguments = {layout->hash, ""};
  struct xti_boxes boxes[2] = {{0}};
  if (spec) halo.spec = *spec;
  if (!xti_check_structured(layout->decomp) && !read_spec(&halo.spec, layout, &arguments))
    add_rules(&halo);
  const struct xti_transfer transfer = {
      {halo.geometry, halo.geometry}, layout->storage.order, halo.rules, halo.num_rules};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++)
    xti_transfer_find(&transfer, direction, &layout->storage, &boxes[direction]);

  for (int d = 0; d < layout->ndims; d++) free(halo.plain[d].list);
  free(halo.mirror_x.list), free(halo.north_y.list), free(halo.seam_y.list);
  free(halo.west_x.list), free(halo.east_x.list);
  return xti_layout_redist(layout, xti_layout_builder(layout), boxes, &arguments);
}
