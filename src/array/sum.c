/* The exact sum over the interior of a bordered array. */
#include "array/layout.h"
#include "base/alloc.h"
#include "op/number.h"
#include "pattern/element.h"
#include "sum/exact.h"

/* The size of the element's floats or doubles, or 0 after a failure. */
static int scalar_size(const struct xti_element *element) {
  const enum xti_number number =
      element && element->dense ? xti_number_of(element->scalar) : XTI_NO_NUMBER;
  if (number == XTI_FLOAT) return sizeof(float);
  if (number == XTI_DOUBLE) return sizeof(double);
  xti_record(XT_ERR_ARGUMENT, "passed a layout whose element is not floats or doubles alone");
  return 0;
}

static void add_interior(struct xti_exact *sums, int size, const struct Xt_layout_ *layout,
                         const char *field, const int *mask, int mask_ndims) {
  const struct xti_storage *storage = &layout->storage;
  int64_t mask_strides[XT_MAX_DIMS] = {0};
  const int64_t mask_size = mask ? xti_layout_mask_strides(layout, mask_ndims, mask_strides) : 0;
  if (mask_size < 0) return;
  const int fastest = storage->order[0];
  struct xti_summands row = {.stride = layout->strides[fastest] * storage->unit,
                             .are_floats = size == sizeof(float),
                             .mask_stride = mask_strides[fastest] * (int64_t)sizeof *mask,
                             .mask_size = sizeof *mask};
  const int64_t num_sums = storage->unit / size;
  for (struct xti_rows rows = {layout, fastest, .order = storage->order}; xti_rows_next(&rows);) {
    const char *start =
        field + xti_rows_offset(&rows, layout->strides, layout->block_size) * storage->unit;
    row.count = rows.extents[fastest];
    if (mask) row.mask = mask + xti_rows_offset(&rows, mask_strides, mask_size);
    for (int64_t c = 0; c < num_sums; c++) {
      row.values = start + c * size;
      xti_exact_add(&sums[c], &row);
    }
  }
}

int xt_layout_get_num_sums(Xt_layout layout) {
  XTI_API;
  const int size = xti_check_layout(layout) ? 0 : scalar_size(layout->item->element);
  return size ? (int)(layout->storage.unit / size) : -1;
}

int xt_layout_sum_exact(Xt_layout layout, const void *field, const int *mask, int mask_ndims,
                        double *sums) {
  XTI_API;
  if (xti_check_layout(layout)) return xti_status();
  const int size = scalar_size(layout->item->element);
  const int count = size ? xt_layout_get_num_sums(layout) : 0;
  struct xti_exact *exact = NULL;
  if (size && !xti_status() && !xti_check_array(field, layout->decomp->num_points, "the field") &&
      !xti_check_on_host(mask, "the mask") && !xti_check_array(sums, count, "the sums"))
    exact = xti_alloc(count, sizeof *exact);
  for (int c = 0; exact && c < count; c++) xti_exact_start(&exact[c]);
  if (exact) add_interior(exact, size, layout, field, mask, mask_ndims);
  int status = xti_exact_finish(exact, count, sums, layout->decomp->comm->handle);
  free(exact);
  return status;
}
