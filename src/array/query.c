/* What a layout tells of itself, and of the arrays that fit it. */
#include "array/layout.h"
#include "pattern/element.h"

int xt_layout_get_ndims(Xt_layout layout) {
  XTI_API;
  return xti_check_layout(layout) ? -1 : layout->ndims;
}

int xt_layout_get_grid_ndims(Xt_layout layout) {
  XTI_API;
  return xti_check_layout(layout) ? -1 : layout->decomp->geometry.ndims;
}

int64_t xt_layout_get_size(Xt_layout layout) {
  XTI_API;
  return xti_check_layout(layout) ? -1 : layout->size;
}

int64_t xt_layout_get_element_size(Xt_layout layout) {
  XTI_API;
  return xti_check_layout(layout) ? -1 : layout->storage.unit;
}

int xt_layout_get_allocated(Xt_layout layout, int *allocated) {
  XTI_API;
  if (xti_check_layout(layout) || xti_check_pointer(allocated, "the lengths")) return xti_status();
  for (int d = 0; d < layout->ndims; d++) allocated[d] = (int)layout->storage.allocated[d];
  return 0;
}

int xt_layout_get_strides(Xt_layout layout, int64_t *strides) {
  XTI_API;
  if (xti_check_layout(layout) || xti_check_pointer(strides, "the strides")) return xti_status();
  for (int d = 0; d < layout->ndims; d++) strides[d] = layout->strides[d];
  return 0;
}

int64_t xt_layout_get_offset(Xt_layout layout, int block, const int *local) {
  XTI_API;
  if (xti_check_layout(layout) || xti_check_pointer(local, "the local coordinates") ||
      xti_check_below(block, layout->storage.num_blocks, "the block"))
    return -1;
  int64_t offset = block * layout->block_size;
  for (int d = 0; d < layout->ndims; d++) {
    int64_t position = (int64_t)local[d] + layout->storage.lower[d];
    if (position < 0 || position >= layout->storage.allocated[d]) {
      xti_record(XT_ERR_ARGUMENT, "passed coordinate %d, which is outside dimension %d", local[d],
                 d);
      return -1;
    }
    offset += position * layout->strides[d];
  }
  return offset;
}

int xti_check_same_extras(const struct Xt_layout_ *a, const struct Xt_layout_ *b) {
  const int first_a = a->decomp->geometry.ndims;
  const int first_b = b->decomp->geometry.ndims;
  if (a->ndims - first_a != b->ndims - first_b)
    return xti_fail(XT_ERR_MISMATCH, "passed layouts with %d and with %d extra dimensions",
                    a->ndims - first_a, b->ndims - first_b);
  for (int i = 0; first_a + i < a->ndims; i++) {
    const int64_t length_a = a->storage.allocated[first_a + i];
    const int64_t length_b = b->storage.allocated[first_b + i];
    if (length_a != length_b)
      return xti_fail(XT_ERR_MISMATCH,
                      "passed layouts with extra dimensions of %" PRId64 " and of %" PRId64
                      "; the first of one goes to the first of the other, and so on",
                      length_a, length_b);
  }
  return 0;
}

struct xti_array_form xti_layout_form(const struct Xt_layout_ *layout) {
  _Static_assert((int)XTI_FORM_MAX_DIMS >= (int)XT_MAX_DIMS, "a form holds a layout's extents");
  const struct xti_storage *storage = &layout->storage;
  /* An index list says nothing about the extents of its array. */
  if (layout->decomp->list && !layout->is_declared) return (struct xti_array_form){0};
  struct xti_array_form form = {.has_blocks =
                                    xti_decomp_has_blocks(layout->decomp) && !layout->has_block_dim,
                                .point_size = storage->unit};
  for (int k = 0; k <= layout->ndims; k++) {
    if (layout->has_block_dim && k == storage->blocks_at)
      form.extents[form.ndims++] = storage->num_blocks;
    if (k < layout->ndims) form.extents[form.ndims++] = storage->allocated[storage->order[k]];
  }
  return form;
}

MPI_Datatype xti_layout_scalar(const struct Xt_layout_ *layout) {
  return layout->item->element ? layout->item->element->scalar : MPI_DATATYPE_NULL;
}

int xt_layout_check_shape(Xt_layout layout, const struct Xt_shape *shape) {
  XTI_API;
  if (xti_check_layout(layout)) return xti_status();
  struct xti_array_form form = xti_layout_form(layout);
  form.point_size = layout->storage.unit;
  if (layout->decomp->num_points == 0) form.ndims = 0;
  return xti_check_array_form(&form, xti_layout_scalar(layout), shape, "an array");
}
