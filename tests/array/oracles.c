#include "array/oracles.h"

#include <stdlib.h>
#include <string.h>

static size_t bytes_of(const struct field *field, int count) {
  return (size_t)count * element_size(field->element);
}

static Xt_int wrap(Xt_int value, Xt_int size) { return (value % size + size) % size; }

/* The value that a point's owner has, or 0 if there is none. */
static double held_value(const struct model *model, const Xt_int *global) {
  for (int d = 0; d < model->shape.ndims; d++)
    if (global[d] < 0 || global[d] >= model->shape.sizes[d]) return 0;
  return model_owner(model, global) == XT_NO_RANK ? 0 : value_at(&model->shape, global);
}

/* Whether the exchange writes the point, and what. */
static bool halo_value(const struct model *model, const struct Xt_halo_spec *spec,
                       const struct point *point, double *value) {
  Xt_int own[XT_MAX_DIMS] = {0}, mirror[XT_MAX_DIMS];
  for (int d = 0; d < model->shape.ndims; d++)
    own[d] = spec->periodic[d] ? wrap(point->global[d], model->shape.sizes[d]) : point->global[d];
  *value = held_value(model, own);
  const Xt_int n = model->shape.sizes[0], m = model->shape.sizes[1], i = own[0] + 1, j = own[1] + 1;
  if (spec->fold == XT_FOLD_NONE || i < 1 || i > n) return *value != 0;

  const Xt_int a = spec->fold == XT_FOLD_T_PIVOT ? n + 2 : n + 1;
  const Xt_int b = spec->fold == XT_FOLD_T_PIVOT ? 2 * m : 2 * m + 1;
  const Xt_int mirror_i = wrap(a - spec->stagger[0] - i - 1, n) + 1;
  const Xt_int mirror_j = b - spec->stagger[1] - j;
  memcpy(mirror, own, sizeof mirror);
  mirror[0] = mirror_i - 1;
  mirror[1] = mirror_j - 1;
  const double image = (spec->is_vector ? -1 : 1) * held_value(model, mirror);
  if (j > mirror_j || (j == mirror_j && spec->seam == XT_SEAM_COPY && i > mirror_i)) *value = image;
  const bool written = *value != 0;
  if (j == mirror_j && spec->seam == XT_SEAM_MEAN && image != 0)
    *value = i == mirror_i ? image : (*value + image) / 2;
  return written;
}

void check_halo(struct field *field, const struct Xt_halo_spec *spec) {
  const int ndims = field->model.shape.ndims;
  bool any_depth = false;
  for (int d = 0; d < ndims; d++) any_depth |= spec->depth[d] > 0;
  field_fill(field, field->data);
  field_fill(field, field->expected);
  for (int i = 0; i < field->size; i++) {
    const struct point *point = &field->points[i];
    bool reached = !point->is_padding && (!spec->skip_corners || point->num_outside < 2);
    for (int d = 0; any_depth && d < ndims; d++) reached &= point->beyond[d] <= spec->depth[d];
    double value;
    if (reached && halo_value(&field->model, spec, point, &value))
      element_set(field->element, field->expected, i, value);
  }
  Xt_redist halo = xt_halo_new(field->layout, spec);
  const size_t bytes = bytes_of(field, field->size);
  placed_exchange(halo, field->data, bytes, field->data, bytes);
  xt_redist_delete(halo);
  check_elements(field->element, field->data, field->expected, field->size);
}

/* The global array's shape, and the coordinates of its elements. */
static struct shape global_shape(const struct field *field, bool with_borders) {
  struct shape shape = field->model.shape;
  for (int d = 0; with_borders && d < shape.ndims; d++) shape.sizes[d] += 2 * field->borders[d];
  return shape;
}

static void global_point(const struct field *field, bool with_borders, int index, Xt_int *global) {
  const struct shape shape = global_shape(field, with_borders);
  shape_coordinates(&shape, index, global);
  for (int d = 0; with_borders && d < shape.ndims; d++) global[d] -= field->borders[d];
}

/* Twice, since buffers are reused. */
static void run(struct field *field, bool is_gather, int root, bool with_borders, int route,
                const void *src, void *dst) {
  const struct shape whole = global_shape(field, with_borders);
  const size_t bytes[] = {bytes_of(field, shape_points(&whole)), bytes_of(field, field->size)};
  if (route == AS_REDIST) {
    Xt_redist redist =
        (is_gather ? xt_gather_new : xt_scatter_new)(field->layout, root, with_borders);
    placed_exchange(redist, src, bytes[is_gather], dst, bytes[!is_gather]);
    xt_redist_delete(redist);
    return;
  }
  Xt_tree tree = (is_gather ? xt_tree_gather_new : xt_tree_scatter_new)(field->layout, root,
                                                                        with_borders, route);
  if (route != XT_TREE_AUTO) ck_assert_int_eq(xt_tree_get_shape(tree), route);
  for (int time = 0; time < 2; time++) {
    xt_tree_run(tree, placed_source(src, bytes[is_gather]), placed_target(dst, bytes[!is_gather]));
    fetch_placed_after(2 * test_size); /* no tree has more stages */
  }
  xt_tree_delete(tree);
}

/* Borders hold the negative of the point's value, so that it shows who sent it. */
void check_gather(struct field *field, int root, bool with_borders, int route) {
  const struct shape *inner = &field->model.shape, shape = global_shape(field, with_borders);
  const int count = root == test_rank || root == XT_ALL_RANKS ? shape_points(&shape) : 0;
  void *got = elements_new(field->element, count), *expected = elements_new(field->element, count);
  for (int i = 0; i < field->size; i++) {
    const struct point *point = &field->points[i];
    bool overlaps = false;
    for (int d = 0; d < inner->ndims; d++)
      overlaps |= point->beyond[d] && point->global[d] >= 0 && point->global[d] < inner->sizes[d];
    if (!point->is_padding)
      element_set(field->element, field->data, i,
                  (overlaps ? -1 : 1) * value_at(inner, point->global));
  }
  for (int i = 0; i < count; i++) {
    Xt_int global[XT_MAX_DIMS], nearest[XT_MAX_DIMS];
    global_point(field, with_borders, i, global);
    for (int d = 0; d < inner->ndims; d++)
      nearest[d] = global[d] < 0                 ? 0
                   : global[d] < inner->sizes[d] ? global[d]
                                                 : inner->sizes[d] - 1;
    if (model_owner(&field->model, nearest) != XT_NO_RANK)
      element_set(field->element, expected, i, value_at(inner, global));
  }
  run(field, true, root, with_borders, route, field->data, count ? got : NULL);
  check_elements(field->element, got, expected, count);
  free(got);
  free(expected);
}

void check_scatter(struct field *field, int root, bool with_borders, int route) {
  const struct shape *inner = &field->model.shape, shape = global_shape(field, with_borders);
  const int count = root == test_rank ? shape_points(&shape) : 0;
  void *whole = elements_new(field->element, count);
  for (int i = 0; i < count; i++) {
    Xt_int global[XT_MAX_DIMS];
    global_point(field, with_borders, i, global);
    element_set(field->element, whole, i, value_at(inner, global));
  }
  for (int i = 0; i < field->size; i++)
    if (!field->points[i].is_padding && (with_borders || !field->points[i].num_outside))
      element_set(field->element, field->expected, i, value_at(inner, field->points[i].global));
  run(field, false, root, with_borders, route, count ? whole : NULL, field->data);
  check_elements(field->element, field->data, field->expected, field->size);
  free(whole);
}

void check_transpose(struct field *src, struct field *dst, bool in_place) {
  const int size = src->size > dst->size ? src->size : dst->size;
  void *both = elements_new(src->element, size), *expected = elements_new(src->element, size);
  field_fill(src, in_place ? both : src->data);
  if (in_place) field_fill(src, expected);
  for (int i = 0; i < dst->size; i++) {
    const struct point *point = &dst->points[i];
    if (!point->is_padding && !point->num_outside && held_value(&src->model, point->global) != 0)
      element_set(dst->element, expected, i, value_at(&dst->model.shape, point->global));
  }
  Xt_redist transpose = xt_transpose_new(src->layout, dst->layout);
  placed_exchange(transpose, in_place ? both : src->data,
                  bytes_of(src, in_place ? size : src->size), both, bytes_of(dst, size));
  xt_redist_delete(transpose);
  check_elements(dst->element, both, expected, size);
  free(both);
  free(expected);
}
