/* The bounding box of a list in a grid, one dimension at a time. It costs constant time for a
 * section in its own grid, usually one step a stripe, and one step an index for a vector. A scan
 * stops as soon as it has covered the whole dimension. */
#include "base/arith.h"
#include "index/section.h"

/* An index's coordinate is its remainder, (index - origin) % period, divided by `unit`. */
struct dimension {
  Xt_int origin;
  uint64_t period, unit;
  uint64_t least, greatest; /* of the remainders so far */
};

static uint64_t remainder_of(const struct dimension *dim, Xt_int index) {
  return xti_distance(dim->origin, index) % dim->period;
}

static void include(struct dimension *dim, uint64_t least, uint64_t greatest) {
  if (least < dim->least) dim->least = least;
  if (greatest > dim->greatest) dim->greatest = greatest;
}

static bool is_full(const struct dimension *dim) {
  return dim->least < dim->unit && dim->greatest >= dim->period - dim->unit;
}

static void include_row(struct dimension *dim, struct Xt_stripe row) {
  struct xti_range range = xti_range_of(row, 0);
  uint64_t remainder = remainder_of(dim, range.low), step = range.step % dim->period;
  uint64_t span = step * (uint64_t)(row.nstrides - 1);
  if (span < dim->period - remainder)
    include(dim, remainder, remainder + span);
  else if (step <= dim->unit) /* it wraps around, and skips no coordinate */
    include(dim, 0, dim->period - 1);
  else
    for (uint64_t i = 0; i < (uint64_t)row.nstrides && i < dim->period && !is_full(dim); i++) {
      include(dim, remainder, remainder);
      remainder = (remainder + step) % dim->period;
    }
}

/* Gives false if the rows must be visited after all, because a loop wraps around this dimension
 * without covering it. That never happens in the section's own grid. */
static bool include_section(struct dimension *dim, const struct xti_list *list) {
  uint64_t least = remainder_of(dim, list->min), greatest = least;
  for (int i = 0; i < list->box->num_loops; i++) {
    struct xti_subarray_loop loop = list->box->loops[i];
    include_row(dim, (struct Xt_stripe){list->min, xti_abs(loop.stride), loop.count});
    greatest += xti_magnitude(loop.stride) % dim->period * (uint64_t)(loop.count - 1);
  }
  if (greatest < dim->period) include(dim, least, greatest);
  return greatest < dim->period || is_full(dim);
}

static void include_list(struct dimension *dim, const struct xti_list *list) {
  uint64_t lowest = remainder_of(dim, list->min), width = xti_distance(list->min, list->max);
  if (width < dim->period - lowest) {
    include(dim, lowest, lowest + width);
  } else if (list->kind == XTI_VECTOR) {
    const Xt_int *indices = list->flat;
    for (int i = 0; i < list->count && !is_full(dim); i++) {
      uint64_t remainder = remainder_of(dim, indices[i]);
      include(dim, remainder, remainder);
    }
  } else if (list->kind == XTI_STRIPES || !include_section(dim, list)) {
    for (int i = 0; i < list->num_rows && !is_full(dim); i++)
      include_row(dim, xti_list_row(list, i));
  }
}

static int check_grid(const struct xti_list *list, unsigned ndim, const Xt_int *size,
                      Xt_int start) {
  bool overflow = false;
  Xt_int points = 1;
  for (unsigned d = 0; d < ndim; d++) {
    points = xti_mul(points, size[d], &overflow);
    if (size[d] <= 0 || overflow)
      return xti_fail(size[d] <= 0 ? XT_ERR_ARGUMENT : XT_ERR_RANGE,
                      "passed global size %" XT_INT_FMT " for dimension %u, which %s", size[d], d,
                      size[d] <= 0 ? "is not positive" : "makes the grid overflow Xt_int");
  }
  if (list->count == 0 || (list->min >= start && xti_distance(start, list->max) < (uint64_t)points))
    return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed a list whose index %" XT_INT_FMT " is outside the grid of %" XT_INT_FMT
                  " points from %" XT_INT_FMT,
                  list->min < start ? list->min : list->max, points, start);
}

int xt_idxlist_get_bounding_box(Xt_idxlist idxlist, unsigned ndim, const Xt_int *global_size,
                                Xt_int global_start_index, struct Xt_bounds *bounds) {
  XTI_API;
  if (xti_check_list(idxlist) || xti_check_array(global_size, (int)ndim, "global_size") ||
      xti_check_array(bounds, ndim, "the bounds") ||
      (ndim > 0 && check_grid(idxlist->list, ndim, global_size, global_start_index)))
    return xti_status();
  uint64_t unit = 1;
  for (unsigned d = ndim; d-- > 0;) {
    bounds[d] = (struct Xt_bounds){0, 0};
    if (idxlist->list->count == 0) continue;
    struct dimension dim = {global_start_index, unit * (uint64_t)global_size[d], unit, UINT64_MAX,
                            0};
    include_list(&dim, idxlist->list);
    bounds[d].start = (Xt_int)(dim.least / unit);
    bounds[d].size = (Xt_int)(dim.greatest / unit) + 1 - bounds[d].start;
    unit = dim.period;
  }
  return 0;
}
