/* The C side of api/array.api. */
#include "fortran/glue/array.h"

Xt_layout f_xt_layout_new(Xt_decomp decomp, Handle datatype, Array borders, Array order,
                          Array allocated, const Xt_config *config) {
  BINDING;
  const int ndims = xt_decomp_get_ndims(decomp);
  return xt_layout_custom_new(decomp, DATATYPE(datatype), INTS(borders, ndims), INTS(order, ndims),
                              INTS(allocated, ndims), CONFIG(config));
}

void f_xt_layout_delete(Array layout) {
  BINDING;
  DELETE_EACH(Xt_layout, layout, xt_layout_delete);
}

void f_xt_layout_get_allocated(Xt_layout layout, Array allocated) {
  BINDING;
  xt_layout_get_allocated(layout, INTS_OUT(allocated, xt_layout_get_ndims(layout)));
}

void f_xt_layout_get_strides(Xt_layout layout, Array strides) {
  BINDING;
  xt_layout_get_strides(layout, INDICES_OUT(strides, xt_layout_get_ndims(layout)));
}

int64_t f_xt_layout_get_offset(Xt_layout layout, Array local, const int *block) {
  BINDING;
  return xt_layout_get_offset(layout, block ? *block : 0, INTS(local, xt_layout_get_ndims(layout)));
}

/* Copies a vector of any length up to `most`, and returns that length. */
static int take_ints(struct call *call, int *to, Array from, int most, const char *name) {
  if (!from) return 0;
  const int count = xtf_count(call, from, NULL, name);
  if (count > most)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed more than %d values for %s", most, name);
  const int *values = count > most ? NULL : xtf_integers(call, from, count, sizeof *to, READ, name);
  for (int i = 0; values && i < count; i++) to[i] = values[i];
  return values ? count : 0;
}

static void copy_ints(int *to, const int *from, int count) {
  for (int i = 0; from && i < count; i++) to[i] = from[i];
}

Xt_layout f_xt_layout_array_new(Xt_decomp decomp, Handle datatype, Array dims, Array extents,
                                Array borders, Array upper_borders, Array symmetric,
                                const Xt_config *config) {
  BINDING;
  const int ndims = xt_decomp_get_ndims(decomp);
  struct Xt_layout_spec spec = {0};
  spec.ndims = take_ints(call, spec.dims, dims, XT_MAX_DIMS, "dims");
  if (extents && xtf_size(extents) != spec.ndims)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %d dims, and another number of extents", spec.ndims);
  copy_ints(spec.extents, INTS(extents, spec.ndims), spec.ndims);
  copy_ints(spec.lower, INTS(borders, ndims), ndims);
  copy_ints(spec.upper, upper_borders ? INTS(upper_borders, ndims) : spec.lower, ndims);
  copy_ints(spec.symmetric, INTS(symmetric, ndims), ndims);
  return xt_layout_array_new(decomp, DATATYPE(datatype), &spec, CONFIG(config));
}

/* The number of elements in a mask with the layout's first `mask_ndims` dimensions. */
static int64_t mask_size(Xt_layout layout, int mask_ndims) {
  int allocated[XT_MAX_DIMS];
  if (xt_layout_get_allocated(layout, allocated)) return 0;
  int64_t size = xt_layout_get_size(layout);
  for (int d = mask_ndims; d >= 0 && d < xt_layout_get_ndims(layout) && size > 0; d++)
    size /= allocated[d];
  return size;
}

/* By default a mask has as many of the layout's dimensions as its rank, less that of the blocks. */
static const int *take_mask(struct call *call, Xt_layout layout, Array mask, const int *given_ndims,
                            int *mask_ndims) {
  if (!mask) return NULL;
  *mask_ndims = given_ndims ? *given_ndims : mask->rank;
  if (!given_ndims && mask->rank > 1 && mask_size(layout, mask->rank - 1) == xtf_size(mask))
    --*mask_ndims;
  return INTS(mask, mask_size(layout, *mask_ndims));
}

static const void *take_fill(struct call *call, Xt_layout layout, Array fill) {
  if (!fill) return NULL;
  const int64_t size = xt_layout_get_element_size(layout);
  if (fill->shape.size != size) {
    xtf_fail(call, XT_ERR_ARGUMENT,
             "passed a fill value of %" PRId64 " bytes for elements of %" PRId64, fill->shape.size,
             size);
    return NULL;
  }
  /* As an assumed-size array, it has only its type checked. */
  const struct Xt_shape type = {
      -1, fill->shape.element_size, 1, {{-1, fill->shape.element_size}}, .type = fill->shape.type};
  xt_layout_check_shape(layout, &type);
  return DATA(fill, xtf_size(fill));
}

/* `periodic` and `depth` may leave out the extra dimensions. */
static struct Xt_halo_spec take_spec(struct call *call, Xt_layout layout, Array periodic,
                                     Array depth, Array skip_corners, const int *fold,
                                     const int *seam) {
  const int ndims = xt_layout_get_grid_ndims(layout);
  struct Xt_halo_spec spec = {.skip_corners = FLAG(skip_corners),
                              .fold = fold ? *fold : XT_FOLD_NONE,
                              .seam = seam ? *seam : XT_SEAM_KEEP};
  copy_ints(spec.periodic, INTS(periodic, ndims), ndims);
  copy_ints(spec.depth, INTS(depth, ndims), ndims);
  return spec;
}

Xt_redist f_xt_halo_new(Xt_layout layout, Array periodic, Array depth, Array skip_corners,
                        const int *fold, Array stagger, Array is_vector, const int *seam,
                        Array mask, const int *mask_ndims, Array fill) {
  BINDING;
  const struct Xt_halo_spec spec =
      take_spec(call, layout, periodic, depth, skip_corners, fold, seam);
  struct Xt_halo_field field = {layout, .is_vector = FLAG(is_vector)};
  copy_ints(field.stagger, INTS(stagger, 2), 2);
  field.mask = take_mask(call, layout, mask, mask_ndims, &field.mask_ndims);
  field.fill = take_fill(call, layout, fill);
  return xt_halo_fields_new(1, &field, &spec);
}

/* An entry of a vector of xt_field, or NULL where that is xt_field(). */
static Array entry_of(Array entries, int index) {
  return entries && entries[index].shape.ndims > 0 ? &entries[index] : NULL;
}

const struct Xt_halo_field *xtf_halo_fields(struct call *call, Array layouts, Array stagger,
                                            Array is_vector, Array masks, const int *mask_ndims,
                                            Array fills, struct Xt_halo_field *spare) {
  const int count = COUNT(layouts, NULL);
  const Xt_layout *each = DATA(layouts, count);
  if (!each || count < 1) return NULL;
  const int *staggers = INTS(stagger, 2 * (int64_t)count);
  const int *are_vectors = INTS(is_vector, count);
  Array each_mask = DATA(masks, count);
  Array each_fill = DATA(fills, count);
  struct Xt_halo_field *fields = xtf_scratch(call, count, sizeof *fields);
  *spare = (struct Xt_halo_field){.layout = *each};
  if (!fields) return spare;
  for (int f = 0; f < count; f++) {
    struct Xt_halo_field *field = &fields[f];
    *field = (struct Xt_halo_field){each[f], .is_vector = are_vectors && are_vectors[f]};
    copy_ints(field->stagger, staggers ? staggers + 2 * (int64_t)f : NULL, 2);
    field->mask = take_mask(call, each[f], entry_of(each_mask, f), mask_ndims, &field->mask_ndims);
    field->fill = take_fill(call, each[f], entry_of(each_fill, f));
  }
  return fields;
}

Xt_redist f_xt_halo_fields_new(Array layouts, Array periodic, Array depth, Array skip_corners,
                               const int *fold, Array stagger, Array is_vector, const int *seam,
                               Array masks, const int *mask_ndims, Array fills) {
  BINDING;
  struct Xt_halo_field spare;
  const struct Xt_halo_field *fields =
      xtf_halo_fields(call, layouts, stagger, is_vector, masks, mask_ndims, fills, &spare);
  const int count = fields == &spare ? 1 : COUNT(layouts, NULL);
  if (!fields) return xt_halo_fields_new(count, NULL, NULL);
  const struct Xt_halo_spec spec =
      take_spec(call, fields->layout, periodic, depth, skip_corners, fold, seam);
  return xt_halo_fields_new(count, fields, &spec);
}

Xt_redist f_xt_gather_new(Xt_layout layout, int root, Array with_borders) {
  BINDING;
  return xt_gather_new(layout, root, FLAG(with_borders));
}

Xt_redist f_xt_scatter_new(Xt_layout layout, int root, Array with_borders) {
  BINDING;
  return xt_scatter_new(layout, root, FLAG(with_borders));
}

Xt_tree f_xt_tree_gather_new(Xt_layout layout, int root, Array with_borders, const int *shape) {
  BINDING;
  return xt_tree_gather_new(layout, root, FLAG(with_borders), shape ? *shape : XT_TREE_AUTO);
}

Xt_tree f_xt_tree_scatter_new(Xt_layout layout, int root, Array with_borders, const int *shape) {
  BINDING;
  return xt_tree_scatter_new(layout, root, FLAG(with_borders), shape ? *shape : XT_TREE_AUTO);
}

void f_xt_tree_delete(Array tree) {
  BINDING;
  DELETE_EACH(Xt_tree, tree, xt_tree_delete);
}

void f_xt_tree_run(Xt_tree tree, Array src_data, Array dst_data) {
  BINDING;
  int64_t src_bytes, dst_bytes;
  if (xt_tree_get_bytes(tree, &src_bytes, &dst_bytes)) return;
  const void *src = DATA(src_data, xtf_elements_in(src_bytes, src_data));
  void *dst = DATA_OUT(dst_data, xtf_elements_in(dst_bytes, dst_data));
  const int refused = xt_tree_check_shapes(tree, src_data ? &src_data->shape : NULL,
                                           dst_data ? &dst_data->shape : NULL);
  xt_tree_run(tree, refused ? NULL : src, dst);
}

void f_xt_layout_sum_exact(Xt_layout layout, Array field, Array sums, Array mask,
                           const int *mask_ndims) {
  BINDING;
  const int64_t size = xt_layout_get_size(layout);
  if (size < 0) return;
  int masked = 0;
  const int *flags = take_mask(call, layout, mask, mask_ndims, &masked);
  const int64_t bytes = size * xt_layout_get_element_size(layout);
  const void *values = DATA(field, xtf_elements_in(bytes, field));
  xt_layout_check_shape(layout, &field->shape);
  xt_layout_sum_exact(layout, values, flags, masked,
                      DATA_OUT(sums, xt_layout_get_num_sums(layout)));
}
