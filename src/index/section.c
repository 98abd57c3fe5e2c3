/* Lists that are a box within a grid. */
#include "index/section.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "index/inspect.h"

struct xti_subarray *xti_subarray_new(Xt_int start, int num_dims) {
  int64_t bytes =
      (int64_t)(sizeof(struct xti_subarray) + (size_t)num_dims * sizeof(struct xti_dimension) +
                (size_t)xti_min(num_dims, XTI_MAX_SUBARRAY_LOOPS) *
                    sizeof(struct xti_subarray_loop));
  struct xti_subarray *box = xti_alloc(bytes, 1);
  if (!box) return NULL;
  *box = (struct xti_subarray){.start = start, .num_dims = num_dims};
  box->loops = (struct xti_subarray_loop *)(box->dims + num_dims);
  return box;
}

static int check_box(const struct xti_subarray *box) {
  bool overflow = box->start < -XT_INT_MAX;
  int64_t grid_points = 1, count = 1;
  for (int d = 0; d < box->num_dims; d++) {
    struct xti_dimension dim = box->dims[d];
    uint64_t global = xti_magnitude(dim.global_size), local = xti_magnitude(dim.local_size);
    if (dim.local_start < 0 || local > global || (uint64_t)dim.local_start > global - local)
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed a section outside its grid: dimension %d has local start %" XT_INT_FMT
                      ", local size %" XT_INT_FMT " and global size %" XT_INT_FMT,
                      d, dim.local_start, dim.local_size, dim.global_size);
    overflow |= __builtin_mul_overflow(grid_points, global, &grid_points);
    if (!overflow) xti_add(box->start, grid_points - 1, &overflow);
    if (overflow)
      return xti_fail(XT_ERR_RANGE,
                      "passed a grid that overflows Xt_int: it starts at %" XT_INT_FMT
                      ", and dimension %d has global size %" XT_INT_FMT,
                      box->start, d, dim.global_size);
    count *= (int64_t)local;
  }
  return xti_check_length(count);
}

/* The box's lowest coordinate in a grid that is numbered forwards. */
static Xt_int forward_start(struct xti_dimension dim) {
  if (dim.global_size > 0) return dim.local_start;
  return -dim.global_size - dim.local_start - xti_abs(dim.local_size);
}

static inline __attribute__((always_inline)) void add_loop(struct xti_subarray *box,
                                                           struct xti_subarray_loop loop) {
  if (box->num_loops > 0) {
    struct xti_subarray_loop *inner = &box->loops[box->num_loops - 1];
    if (inner->stride * inner->count == loop.stride) {
      inner->count *= loop.count;
      return;
    }
  }
  box->loops[box->num_loops++] = loop;
}

Xt_idxlist xti_section_adopt(struct xti_subarray *box) {
  struct xti_list list;
  memcpy(&list, &xti_blank_list, sizeof list); /* an initialiser becomes the slow "rep stos" */
  list.kind = XTI_SECTION;
  list.count = box->num_dims > 0;
  list.box = box;
  for (int d = 0; d < box->num_dims; d++)
    if (box->dims[d].local_size == 0) list.count = 0;
  if (list.count == 0) return xti_list_new(&list);
  if (check_box(box)) {
    free(box);
    return NULL;
  }
  Xt_int stride = 1, span = 0, backward_span = 0;
  list.min = box->start;
  for (int d = box->num_dims - 1; d >= 0; d--) {
    struct xti_dimension dim = box->dims[d];
    int count = (int)xti_abs(dim.local_size);
    bool backward = (dim.global_size < 0) != (dim.local_size < 0);
    if (count > 1)
      add_loop(box, (struct xti_subarray_loop){backward ? -stride : stride, count, list.count,
                                               (uint64_t)span});
    if (backward) {
      backward_span += (count - 1) * stride;
      box->lowest_position += (count - 1) * list.count;
    }
    list.min += forward_start(dim) * stride;
    list.count *= count;
    span += (count - 1) * stride;
    stride *= xti_abs(dim.global_size);
  }
  if (list.count == 1) add_loop(box, (struct xti_subarray_loop){1, 1, 1, 0});
  list.max = list.min + span;
  list.num_rows = list.count / box->loops[0].count;
  box->first = list.min + backward_span;
  return xti_list_new(&list);
}

Xt_idxlist xt_idxsection_new(Xt_int start, int num_dimensions, const Xt_int *global_size,
                             const int *local_size, const Xt_int *local_start) {
  XTI_API;
  if (xti_check_running() || xti_check_array(global_size, num_dimensions, "global_size") ||
      xti_check_array(local_size, num_dimensions, "local_size") ||
      xti_check_array(local_start, num_dimensions, "local_start"))
    return NULL;
  struct xti_subarray *box = xti_subarray_new(start, num_dimensions);
  if (!box) return NULL;
  for (int d = 0; d < num_dimensions; d++)
    box->dims[d] = (struct xti_dimension){global_size[d], local_start[d], local_size[d]};
  return xti_section_adopt(box);
}

void xti_section_row_from(const struct xti_list *list, Xt_int index, struct xti_range *range) {
  const struct xti_subarray *box = list->box;
  uint64_t rest = xti_distance(list->min, xti_max(index, list->min));
  Xt_int low = list->min;
  int position = box->lowest_position;
  for (const struct xti_subarray_loop *loop = &box->loops[box->num_loops - 1]; loop > box->loops;
       loop--) {
    uint64_t step = xti_magnitude(loop->stride), iterations = rest / step;
    rest %= step;
    if (rest > loop->span) {
      iterations++;
      rest = 0;
    } /* in the gap before the next iteration */
    low = xti_advance(low, iterations * step);
    position += (int)iterations * (loop->stride < 0 ? -loop->points : loop->points);
  }
  struct xti_subarray_loop row = box->loops[0];
  uint64_t step = xti_magnitude(row.stride);
  *range = (struct xti_range){low, xti_advance(low, step * (uint64_t)(row.count - 1)), step,
                              position, row.stride < 0 ? -1 : 1};
}

bool xti_subarray_same_grid(const struct xti_subarray *a, const struct xti_subarray *b) {
  if (a->start != b->start || a->num_dims != b->num_dims) return false;
  for (int d = 1; d < a->num_dims; d++) /* the slowest dimension's size numbers nothing */
    if (xti_abs(a->dims[d].global_size) != xti_abs(b->dims[d].global_size)) return false;
  return true;
}

Xt_idxlist xti_subarray_intersect(const struct xti_subarray *a, const struct xti_subarray *b) {
  struct xti_subarray *common = xti_subarray_new(a->start, a->num_dims);
  if (!common) return NULL;
  for (int d = 0; d < a->num_dims; d++) {
    Xt_int a_start = forward_start(a->dims[d]), b_start = forward_start(b->dims[d]);
    Xt_int start = xti_max(a_start, b_start);
    Xt_int end =
        xti_min(a_start + xti_abs(a->dims[d].local_size), b_start + xti_abs(b->dims[d].local_size));
    common->dims[d] =
        (struct xti_dimension){xti_abs(a->dims[d].global_size), start, xti_max(end - start, 0)};
  }
  return xti_section_adopt(common);
}

bool xti_idxlist_as_section(Xt_idxlist list, struct xti_section *section) {
  const struct xti_subarray *box = list->list->box;
  if (!box || box->num_dims > XTI_SECTION_MAX_DIMS) return false;
  *section = (struct xti_section){.start = box->start, .num_dims = box->num_dims};
  for (int d = 0; d < box->num_dims; d++) {
    if (box->dims[d].global_size < 0 || box->dims[d].local_size < 0) return false;
    section->global_size[d] = box->dims[d].global_size;
    section->local_start[d] = box->dims[d].local_start;
    section->local_size[d] = (int)box->dims[d].local_size;
  }
  return true;
}
