/* The checks of array_check.h. Each costs a few comparisons for each dimension of each array, and
 * runs only in calls that pass shapes, as those from Fortran do. */
#include "redist/array_check.h"

#include "base/arith.h"
#include "base/error.h"
#include "op/number.h"
#include "pattern/element.h"
#include "redist/redist.h"

void xti_redist_set_forms(Xt_redist redist, int array, const struct xti_array_form forms[2]) {
  redist->schedule->arrays[array].forms[XTI_OUT] = forms[XTI_OUT];
  redist->schedule->arrays[array].forms[XTI_IN] = forms[XTI_IN];
}

static const struct Xt_shape *given_shapes(const struct Xt_exchange *call, int direction) {
  return direction == XTI_OUT ? call->src_shapes : call->dst_shapes;
}

static const char *side_name(int direction) {
  return direction == XTI_OUT ? "source" : "destination";
}

static int check_shape(const struct Xt_shape *shape) {
  if (shape->ndims == 0) return 0;
  if (xti_check_below(shape->ndims, XT_SHAPE_MAX_DIMS + 1, "a shape's ndims") ||
      xti_check_below(shape->type, XT_TYPE_OTHER + 1, "a shape's type"))
    return xti_status();
  bool overflow = false;
  bool valid = shape->size == 0 || shape->element_size > 0;
  int64_t size = shape->element_size;
  int64_t reach = 0;
  for (int d = 0; d < shape->ndims; d++) {
    valid &= shape->size >= 0 || shape->dims[d].stride == size;
    if (shape->size < 0 && d == shape->ndims - 1) break;
    valid &= shape->dims[d].extent >= 0;
    size = xti_mul(size, shape->dims[d].extent, &overflow);
    const int64_t span = xti_mul(shape->dims[d].stride, shape->dims[d].extent, &overflow);
    overflow |= span == INT64_MIN;
    if (!overflow) reach = xti_add(reach, xti_abs(span), &overflow);
  }
  if (valid && !overflow && (shape->size < 0 || size == shape->size)) return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed a shape whose extents do not give its size (%" PRId64 ")", shape->size);
}

/* The Xt_value_type of a predefined datatype. Bytes and characters may stand for anything. */
static int value_type_of(MPI_Datatype scalar) {
  if (scalar == MPI_LOGICAL || scalar == MPI_C_BOOL) return XT_TYPE_LOGICAL;
  const enum xti_number number = xti_number_of(scalar);
  if (number == XTI_NO_NUMBER || number == XTI_INT8 || number == XTI_UINT8) return XT_TYPE_UNKNOWN;
  if (number < XTI_FLOAT) return XT_TYPE_INTEGER;
  return number < XTI_COMPLEX_FLOAT ? XT_TYPE_REAL : XT_TYPE_COMPLEX;
}

/* The same for all types that may share memory: a complex number is a pair of reals. */
static int64_t type_code(int type, int64_t size) {
  if (type == XT_TYPE_COMPLEX) return size / 2 * XT_TYPE_OTHER + XT_TYPE_REAL;
  return size * XT_TYPE_OTHER + type;
}

/* `extent` is that of the element, or 0 if an array's elements need not line up with it. */
static int check_type(const struct xti_array_form *form, MPI_Datatype scalar, int64_t extent,
                      const struct Xt_shape *shape, const char *name) {
  static const char *const names[] = {"", "integer", "real", "complex", "logical", "other"};
  const int type = value_type_of(scalar);
  if (type != XT_TYPE_UNKNOWN && shape->type != XT_TYPE_OTHER) {
    int size = 0;
    MPI_Type_size(scalar, &size);
    if (type_code(type, size) != type_code(shape->type, shape->element_size) ||
        extent % shape->element_size != 0)
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed %s of %" PRId64
                      "-byte %s values where the datatype has %d-byte %s ones",
                      name, shape->element_size, names[shape->type], size, names[type]);
  }
  if (form->point_size % shape->element_size == 0) return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed %s with elements of %" PRId64 " bytes, but the layout's have %" PRId64,
                  name, shape->element_size, form->point_size);
}

/* Both the array and the layout cut memory into nested pieces: points, rows, planes, blocks. A
 * dimension of the array may lie within one of the layout's, or span several whole ones. So (nx,
 * ny) takes (nx * ny) and (2, nx / 2, ny), but not (ny, nx). Sizes here are in bytes. */
static bool extents_fit(const struct xti_array_form *form, const struct Xt_shape *shape,
                        int64_t point_size, bool has_outer_levels) {
  int64_t piece = point_size; /* the layout's smallest piece that is not smaller than `inner` */
  int64_t inner = shape->element_size; /* the array's dimensions so far */
  int next = 0;
  int outer_dims = 0; /* those that reach beyond one block */
  const int known_dims = shape->size < 0 ? shape->ndims - 1 : shape->ndims;
  for (int d = 0; d < known_dims; d++) {
    const int64_t outer = inner * shape->dims[d].extent;
    if (outer == inner) continue;
    const bool starts_on_piece = inner == piece || inner == shape->element_size;
    if (outer_dims == 0 && outer > piece && !starts_on_piece) return false;
    const int first = next;
    while (piece < outer && next < form->ndims) piece *= form->extents[next++];
    if (piece <= 0) return true;
    if (outer > piece) {
      const bool merges_levels = inner < piece && d < shape->ndims - 1 && !form->has_blocks;
      if (outer % piece != 0 || merges_levels) return false;
      outer_dims++;
    } else if (outer < piece && next > first) {
      /* It ends inside a dimension of the layout, so it must not have spanned another. */
      if (piece / form->extents[next - 1] > xti_max(inner, point_size)) return false;
    }
    inner = outer;
  }
  if (shape->size < 0) return inner > piece || piece % inner == 0;
  while (next < form->ndims) piece *= form->extents[next++];
  return inner >= piece && (has_outer_levels || form->has_levels || outer_dims <= form->has_blocks);
}

static void list_extents(char *text, size_t capacity, int count, const int64_t *extents) {
  size_t used = 0;
  for (int d = 0; d < count && used < capacity; d++)
    used +=
        (size_t)snprintf(text + used, capacity - used, d ? ", %" PRId64 : "%" PRId64, extents[d]);
}

static int refuse_extents(const struct xti_array_form *form, const struct Xt_shape *shape,
                          const char *name, const char *advice) {
  int64_t extents[XT_SHAPE_MAX_DIMS];
  for (int d = 0; d < shape->ndims; d++) extents[d] = shape->dims[d].extent;
  char given[100];
  char wanted[100];
  list_extents(given, sizeof given, shape->ndims, extents);
  list_extents(wanted, sizeof wanted, form->ndims, form->extents);
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed %s with extents (%s), but the layout has (%s) with its borders%s", name,
                  given, wanted, advice);
}

static bool takes_any_extents(const struct xti_array_form *form, const struct Xt_shape *shape) {
  return form->ndims == 0 || (shape->ndims == 1 && form->flat_may_be_larger);
}

static bool is_typed(const struct Xt_shape *shape) {
  return shape->ndims > 0 && shape->type != XT_TYPE_UNKNOWN && shape->size != 0;
}

int xti_check_array_form(const struct xti_array_form *form, MPI_Datatype scalar,
                         const struct Xt_shape *shape, const char *name) {
  if (!shape) return 0;
  if (check_shape(shape)) return xti_status();
  if (!is_typed(shape)) return 0;
  if (check_type(form, scalar, 0, shape, name)) return xti_status();
  if (takes_any_extents(form, shape) || extents_fit(form, shape, form->point_size, false)) return 0;
  return refuse_extents(form, shape, name, "");
}

static bool fits_call(const struct xti_array_form *form, const struct Xt_shape *shape,
                      const struct Xt_exchange *call, int array) {
  const bool has_levels = call->num_levels > 0;
  const bool has_columns = call->num_levels > 1 && call->level_order == XT_LEVELS_FASTEST;
  if (takes_any_extents(form, shape) || (shape->ndims == 1 && has_levels && !has_columns))
    return true;
  /* The one array of a transpose in place cannot have the extents of both layouts. */
  if (form->flat_may_be_larger && call->src_data && call->dst_data &&
      call->src_data[array] == call->dst_data[array])
    return true;
  return extents_fit(form, shape, form->point_size * (has_columns ? call->num_levels : 1),
                     has_levels && !has_columns);
}

static bool holds(const struct Xt_shape *shape, const struct xti_pattern *used) {
  return used->low >= 0 && used->high <= shape->size;
}

/* The dimension that is as long as the call has levels, if the call cannot mean that one; or -1. */
static int misplaced_levels(const struct xti_array_use *use, const struct Xt_exchange *call,
                            int direction, const struct Xt_shape *shape) {
  const struct xti_pattern *used = use->footprint[direction];
  if (call->num_levels < 2 || use->from_bytes || !used->element) return -1;
  const bool are_fastest = call->level_order == XT_LEVELS_FASTEST;
  int found = -1;
  int64_t inner = shape->element_size;
  for (int d = 0; d < shape->ndims - 1; inner *= shape->dims[d++].extent) {
    if (shape->dims[d].extent != call->num_levels) continue;
    if (are_fastest && inner <= used->element->extent) return -1;
    found = d;
  }
  if (are_fastest) return found;
  const int64_t stride = direction == XTI_OUT ? call->src_level_stride : call->dst_level_stride;
  const bool are_last = shape->dims[shape->ndims - 1].extent == call->num_levels;
  return !are_last && stride == inner && used->high > stride ? found : -1;
}

static int refuse_levels(const struct Xt_exchange *call, int direction, int array, int dim) {
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed a %s array (number %d) whose %d levels seem to be its dimension %d of "
                  "%d, where the call has them %s; %s",
                  side_name(direction), array + 1, call->num_levels, dim + 1,
                  given_shapes(call, direction)[array].ndims,
                  call->level_order == XT_LEVELS_FASTEST ? "first" : "last",
                  dim == 0 ? "pass XT_LEVELS_FASTEST as the level_order"
                           : "a layout can have them there, as XT_DIM_EXTRA");
}

static int check_array(struct xti_array_use *use, const struct Xt_exchange *call, int direction,
                       int array) {
  const struct Xt_shape *shape = &given_shapes(call, direction)[array];
  const struct xti_pattern *used = use->footprint[direction];
  struct xti_array_form *form = &use->forms[direction];
  if (check_shape(shape)) return xti_status();
  if (!is_typed(shape) || used->size == 0) return 0;
  const int levels_dim = misplaced_levels(use, call, direction, shape);
  if (levels_dim >= 0) return refuse_levels(call, direction, array, levels_dim);
  const bool is_known_type =
      shape->type == form->accepted_type && shape->element_size == form->accepted_size;
  /* An array that is too small is refused by its extents if it has all the layout's dimensions, and
   * otherwise by its size, in xti_check_array_sizes. */
  const bool too_small = shape->size > 0 && !holds(shape, used) && !use->from_bytes;
  const bool fits =
      (too_small && shape->ndims < form->ndims) || fits_call(form, shape, call, array);
  if (is_known_type && fits) return 0;

  char name[50];
  snprintf(name, sizeof name, "a %s array (number %d)", side_name(direction), array + 1);
  const struct xti_element *element = used->element;
  if (check_type(form, element ? element->scalar : MPI_DATATYPE_NULL,
                 element && !use->from_bytes ? element->extent : 0, shape, name))
    return xti_status();
  form->accepted_type = shape->type;
  form->accepted_size = shape->element_size;
  if (fits) return 0;
  if (too_small)
    return refuse_extents(form, shape, name,
                          ", so the array is too small; pass all of it, with its ghosts");
  const bool may_have_levels = shape->ndims > form->ndims && call->num_levels == 0;
  return refuse_extents(form, shape, name,
                        may_have_levels ? "; levels need num_levels, or XT_DIM_EXTRA in the layout"
                                        : "");
}

int xti_check_arrays(struct xti_schedule *schedule, const struct Xt_exchange *call,
                     const bool runs[2]) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int a = 0; runs[direction] && given_shapes(call, direction) && a < call->num_arrays; a++)
      if (check_array(&schedule->arrays[a % schedule->num_arrays], call, direction, a))
        return xti_status();
  return 0;
}

/* Byte displacements may lead out of a contiguous array, but never out of a strided one. */
int xti_check_array_sizes(const struct xti_schedule *schedule, const struct Xt_exchange *call,
                          const bool runs[2]) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const struct Xt_shape *shapes = runs[direction] ? given_shapes(call, direction) : NULL;
    for (int a = 0; shapes && a < schedule->num_arrays; a++) {
      const struct xti_pattern *used = schedule->arrays[a].footprint[direction];
      if (used->size == 0 || shapes[a].size < 0 || holds(&shapes[a], used) ||
          (schedule->arrays[a].from_bytes && !xti_shape_is_strided(&shapes[a])))
        continue;
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed a %s array (number %d) of %" PRId64
                      " bytes, which is too small: the redist uses bytes %" PRId64 " to %" PRId64,
                      side_name(direction), a + 1, shapes[a].size, used->low, used->high - 1);
    }
  }
  return 0;
}

static inline bool is_plain(const struct xti_array_use *use, int direction,
                            const struct Xt_shape *shape) {
  if (!shape || !holds(shape, use->footprint[direction])) return false;
  if (shape->ndims == 0) return true;
  const struct xti_array_form *form = &use->forms[direction];
  if (shape->type != form->accepted_type || shape->element_size != form->accepted_size ||
      shape->ndims < 0 || shape->ndims > XT_SHAPE_MAX_DIMS ||
      (form->ndims > 0 && (shape->ndims != form->ndims || shape->element_size != form->point_size)))
    return false;
  uint64_t size = (uint64_t)shape->element_size;
  for (int d = 0; d < shape->ndims; d++) {
    if ((uint64_t)shape->dims[d].stride != size ||
        (form->ndims > 0 && shape->dims[d].extent != form->extents[d]))
      return false;
    size *= (uint64_t)shape->dims[d].extent;
  }
  return size == (uint64_t)shape->size;
}

bool xti_arrays_are_plain(const struct xti_schedule *schedule, const struct Xt_exchange *call) {
  return call->num_arrays == 1 && call->num_levels <= 1 &&
         is_plain(schedule->arrays, XTI_OUT, call->src_shapes) &&
         is_plain(schedule->arrays, XTI_IN, call->dst_shapes);
}
