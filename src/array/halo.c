/* Halos and the tripolar fold, as rules for a transfer from a decomposition to itself. Every point
 * gets its value straight from the owner, so one round of messages is enough. */
#include <math.h>

#include "array/layout.h"
#include "base/alloc.h"
#include "plan/weigh.h"

enum { X, Y, MAX_RULES = 6 };

/* The fold's lists of windows. The seam is the row that the fold maps onto itself. */
enum fold_list {
  NORTH_X, /* rows north of the fold take their mirror's values */
  NORTH_Y,
  SEAM_Y,
  OWN_X,      /* points of the seam that keep their own value, */
  MIRROR_X,   /* that take their mirror's, */
  OWN_HALF_X, /* and that take half of each */
  MIRROR_HALF_X,
  NUM_FOLD_LISTS
};

struct windows {
  struct xti_window *list;
  int64_t count, capacity;
};

struct halo {
  const struct xti_geometry *geometry;
  struct Xt_halo_spec spec;
  enum xti_number number; /* of the element, if the fold computes with it */
  struct windows plain[XT_MAX_DIMS];
  struct windows fold[NUM_FOLD_LISTS];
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
      image->low += turn * size;
      image->high += turn * size;
      image->shift -= window.sign * turn * size;
    }
}

static struct xti_window straight(int64_t low, int64_t high) {
  return (struct xti_window){low, high, .sign = 1};
}

static struct xti_window mirrored(int64_t low, int64_t high, int64_t sum) {
  return (struct xti_window){low, high, sum, .sign = -1};
}

/* `x` and `y` replace the plain windows, unless they are NULL. `factor` is the weight. */
static void add_rule(struct halo *halo, const struct windows *x, const struct windows *y,
                     bool with_interior, double factor) {
  if (x && x->count == 0) return;
  struct xti_rule *rule = &halo->rules[halo->num_rules++];
  *rule = (struct xti_rule){.min_outside = !with_interior,
                            .max_outside = halo->spec.skip_corners ? 1 : XT_MAX_DIMS,
                            .weight = {.factor = factor == 1 ? 0 : factor, .number = halo->number}};
  for (int d = 0; d < halo->geometry->ndims; d++) {
    const struct windows *windows = d == X && x ? x : d == Y && y ? y : &halo->plain[d];
    rule->windows[d] = windows->list;
    rule->num_windows[d] = windows->count;
  }
}

static void add_with_partner(struct halo *halo, enum fold_list list, struct xti_window window,
                             enum xti_partner_rule when, int partner) {
  window.when = when;
  window.partner = partner;
  add_window(&halo->fold[list], halo, X, window);
}

/* Each point p from `low` to `high` - 1 takes the mean of itself and the point `sum` - p. Each term
 * is cut where the other changes its owner, so that the two come as boxes of the same points. A
 * point whose mirror is in a block that was left out keeps its value. */
static void add_means(struct halo *halo, int64_t low, int64_t high, int64_t sum) {
  const struct xti_axis *axis = &halo->geometry->axes[X];
  const bool is_cyclic = axis->period != 0;
  /* A cyclic axis has no border, so the rank that takes a mean owns all of its own terms. */
  if (is_cyclic) add_window(&halo->fold[MIRROR_HALF_X], halo, X, mirrored(low, high, sum));
  for (int part = 0; low < high && part < axis->parts; part++) {
    const struct xti_chunks points = xti_axis_chunks(axis, part);
    const struct xti_chunks held = xti_chunks_clip(points, low, high);
    const struct xti_chunks facing = xti_chunks_clip(xti_chunks_move(points, -1, sum), low, high);
    struct xti_window own = straight(facing.low, facing.high);
    if (is_cyclic)
      own.only = facing;
    else
      add_with_partner(halo, MIRROR_HALF_X, mirrored(held.low, held.high, sum), XTI_IF_PARTNER_HELD,
                       part);
    add_with_partner(halo, OWN_HALF_X, own, XTI_IF_PARTNER_HELD, part);
    if (halo->geometry->owners) add_with_partner(halo, OWN_X, own, XTI_IF_PARTNER_LEFT_OUT, part);
  }
}

/* The points of the seam from `low` to `high` - 1, whose mirrors are `sum` minus them. */
static void add_seam(struct halo *halo, int64_t low, int64_t high, int64_t sum) {
  if (high <= low) return;
  const int64_t east = sum / 2 + 1;
  if (halo->spec.seam == XT_SEAM_COPY) {
    add_window(&halo->fold[OWN_X], halo, X, straight(low, east));
    add_window(&halo->fold[MIRROR_X], halo, X, mirrored(east, high, sum));
  } else if (halo->spec.is_vector && sum % 2 == 0) {
    /* A pole is its own mirror. CICE takes no mean there, so a vector just changes sign. */
    add_means(halo, low, east - 1, sum);
    add_window(&halo->fold[MIRROR_X], halo, X, mirrored(east - 1, east, sum));
    add_means(halo, east, high, sum);
  } else {
    add_means(halo, low, high, sum);
  }
}

/* Adds the rules for the rows that the fold changes, and returns the first of them. */
static int64_t add_fold(struct halo *halo) {
  const struct Xt_halo_spec *spec = &halo->spec;
  struct windows *lists = halo->fold;
  const int64_t width = halo->geometry->axes[X].size, height = halo->geometry->axes[Y].size;
  /* Counted from 0, the coordinates of a point and its mirror add up to these; x modulo width. */
  const int64_t sum_x = width - spec->stagger[X] - (spec->fold == XT_FOLD_F_PIVOT);
  const int64_t sum_y = 2 * height - spec->stagger[Y] - 1 - (spec->fold == XT_FOLD_T_PIVOT);
  const int64_t middle = sum_y / 2;
  const bool changes_seam = sum_y % 2 == 0 && spec->seam != XT_SEAM_KEEP;
  const double sign = spec->is_vector ? -1 : 1;

  for (int turn = -1; turn <= 1; turn++) {
    const int64_t sum = sum_x + turn * width;
    const int64_t low = xti_max(0, sum - width + 1), high = xti_min(width, sum + 1);
    add_window(&lists[NORTH_X], halo, X, mirrored(low, high, sum));
    if (changes_seam) add_seam(halo, low, high, sum);
  }
  add_window(&lists[NORTH_Y], halo, Y, mirrored(middle + 1, sum_y + 1, sum_y));
  add_rule(halo, &lists[NORTH_X], &lists[NORTH_Y], true, sign);
  if (!changes_seam) return middle + 1;

  add_window(&lists[SEAM_Y], halo, Y, straight(middle, middle + 1));
  add_rule(halo, &lists[OWN_X], &lists[SEAM_Y], spec->seam == XT_SEAM_MEAN, 1);
  add_rule(halo, &lists[MIRROR_X], &lists[SEAM_Y], true, sign);
  add_rule(halo, &lists[OWN_HALF_X], &lists[SEAM_Y], true, 0.5);
  add_rule(halo, &lists[MIRROR_HALF_X], &lists[SEAM_Y], true, sign / 2);
  return middle;
}

static void add_rules(struct halo *halo) {
  const struct xti_axis *axes = halo->geometry->axes;
  const bool folds = halo->spec.fold != XT_FOLD_NONE;
  for (int d = 0; d < halo->geometry->ndims; d++)
    if (!folds || d != Y) add_window(&halo->plain[d], halo, d, straight(0, axes[d].size));
  if (folds) add_window(&halo->plain[Y], halo, Y, straight(0, add_fold(halo)));
  add_rule(halo, NULL, NULL, false, 1);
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

static int find_number(struct halo *halo, const struct Xt_layout_ *layout) {
  const bool takes_means = halo->spec.seam == XT_SEAM_MEAN;
  if (halo->spec.fold == XT_FOLD_NONE || !(halo->spec.is_vector || takes_means) ||
      layout->item->size == 0)
    return 0;
  if (takes_means && layout->storage.unit == 0)
    return xti_fail(XT_ERR_ARGUMENT, "asked for the mean of elements whose extent is 0");
  halo->number = xti_weighable_number(layout->item);
  return xti_status();
}

/* Puts the spec in its one canonical form, and in words. */
static int read_spec(struct halo *halo, const struct Xt_layout_ *layout,
                     struct xti_arguments *arguments) {
  struct Xt_halo_spec *spec = &halo->spec;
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
  if (find_number(halo, layout)) return xti_status();

  xti_arguments_add_ints(arguments, "a halo of depth ", spec->depth, layout->ndims, ",");
  xti_arguments_add_ints(arguments, ", periodic ", spec->periodic, layout->ndims, ",");
  xti_arguments_add(arguments, ", %s corners", spec->skip_corners ? "without" : "with");
  if (spec->fold != XT_FOLD_NONE)
    xti_arguments_add(arguments, ", %c pivot, stagger %d,%d, %s, seam %d",
                      spec->fold == XT_FOLD_T_PIVOT ? 'T' : 'F', spec->stagger[X], spec->stagger[Y],
                      spec->is_vector ? "vector" : "scalar", spec->seam);
  return 0;
}

static int by_first_place(const void *a, const void *b) {
  const int64_t x = (*(struct xti_box *const *)a)->places->low;
  const int64_t y = (*(struct xti_box *const *)b)->places->low;
  return (x > y) - (x < y);
}

/* The two terms of a mean are boxes of the same points, and no other box shares a point with them.
 * So sorting brings them together. */
static void number_means(struct xti_boxes *received) {
  struct xti_box **terms = xti_alloc(received->count, sizeof *terms);
  if (!terms) return;
  int64_t count = 0;
  for (int64_t i = 0; i < received->count; i++)
    if (fabs(received->list[i].weight.factor) == 0.5) terms[count++] = &received->list[i];
  qsort(terms, (size_t)count, sizeof *terms, by_first_place);
  for (int64_t i = 0; i < count; i++) {
    terms[i]->weight.sum = (uint64_t)(i / 2 + 1);
    terms[i]->weight.repeats_places = i % 2;
  }
  free(terms);
}

Xt_redist xt_halo_new(Xt_layout layout, const struct Xt_halo_spec *spec) {
  XTI_API;
  if (xti_check_running() || xti_check_layout(layout)) return NULL;
  struct halo halo = {.geometry = &layout->decomp->geometry};
  struct xti_arguments arguments = {layout->hash, ""};
  struct xti_boxes boxes[2] = {{0}};
  if (spec) halo.spec = *spec;
  if (!xti_check_structured(layout->decomp) && !read_spec(&halo, layout, &arguments))
    add_rules(&halo);
  const struct xti_box_query query = {
      {halo.geometry, halo.geometry}, layout->storage.order, halo.rules, halo.num_rules};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++)
    xti_boxes_find(&query, direction, &layout->storage, &boxes[direction]);
  if (halo.spec.seam == XT_SEAM_MEAN && !xti_status()) number_means(&boxes[XTI_IN]);

  for (int d = 0; d < layout->ndims; d++) free(halo.plain[d].list);
  for (int i = 0; i < NUM_FOLD_LISTS; i++) free(halo.fold[i].list);
  struct xti_builder builder = xti_layout_builder(layout);
  builder.kind = "halo";
  return xti_layout_redist(layout, builder, boxes, &arguments);
}
