/* The C side of api/array.api. */
#include "fortran/glue/call.h"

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

static void copy_ints(int *to, const int *from, int count) {
  for (int i = 0; from && i < count; i++) to[i] = from[i];
}

Xt_redist f_xt_halo_new(Xt_layout layout, Array periodic, Array depth, Array skip_corners,
                        const int *fold, Array stagger, Array is_vector, const int *seam) {
  BINDING;
  const int ndims = xt_layout_get_ndims(layout);
  struct Xt_halo_spec spec = {.skip_corners = FLAG(skip_corners),
                              .fold = fold ? *fold : XT_FOLD_NONE,
                              .is_vector = FLAG(is_vector),
                              .seam = seam ? *seam : XT_SEAM_KEEP};
  copy_ints(spec.periodic, INTS(periodic, ndims), ndims);
  copy_ints(spec.depth, INTS(depth, ndims), ndims);
  copy_ints(spec.stagger, INTS(stagger, 2), 2);
  return xt_halo_new(layout, &spec);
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
  int allocated[XT_MAX_DIMS];
  if (xt_layout_get_allocated(layout, allocated)) return;
  const int ndims = xt_layout_get_ndims(layout);
  const int masked = mask_ndims ? *mask_ndims : mask ? mask->rank : 0;
  const int64_t size = xt_layout_get_size(layout);
  int64_t mask_size = size;
  for (int d = masked; d >= 0 && d < ndims && mask_size > 0; d++) mask_size /= allocated[d];
  const int64_t bytes = size * xt_layout_get_element_size(layout);
  const void *values = DATA(field, xtf_elements_in(bytes, field));
  xt_layout_check_shape(layout, &field->shape);
  xt_layout_sum_exact(layout, values, INTS(mask, mask_size), masked,
                      DATA_OUT(sums, xt_layout_get_num_sums(layout)));
}
