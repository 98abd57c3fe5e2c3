/* The exact sum over the interior of a bordered array. */
#include "array/layout.h"
#include "base/alloc.h"
#include "pattern/element.h"
#include "sum/exact.h"

enum { FLOATS_AT_ONCE = 512 };

struct summands {
  const char *values;
  const int *mask;
  int64_t count, stride, mask_stride; /* the strides in bytes and in mask entries */
};

static void add_doubles(struct xti_exact *sum, struct summands row) {
  xti_exact_add(sum, (const double *)row.values, row.count, row.stride, row.mask,
                row.mask_stride * (int64_t)sizeof *row.mask, sizeof *row.mask);
}

static void add_floats(struct xti_exact *sum, struct summands row) {
  double wide[FLOATS_AT_ONCE];
  for (int64_t done = 0, count; done < row.count; done += count) {
    count = xti_min(row.count - done, FLOATS_AT_ONCE);
    for (int64_t i = 0; i < count; i++)
      wide[i] = *(const float *)(row.values + (done + i) * row.stride);
    add_doubles(sum, (struct summands){(const char *)wide,
                                       row.mask ? row.mask + done * row.mask_stride : NULL, count,
                                       sizeof *wide, row.mask_stride});
  }
}

/* The size of the element's floats or doubles, or 0 after a failure. */
static int scalar_size(const struct xti_element *element) {
  const MPI_Datatype reals[] = {MPI_DOUBLE, MPI_FLOAT, MPI_DOUBLE_PRECISION,
                                MPI_REAL,   MPI_REAL8, MPI_REAL4};
  int size = 0;
  for (size_t i = 0; element && element->dense && i < sizeof reals / sizeof *reals; i++)
    if (element->scalar == reals[i] && reals[i] != MPI_DATATYPE_NULL)
      MPI_Type_size(reals[i], &size);
  if (size == sizeof(float) || size == sizeof(double)) return size;
  xti_record(XT_ERR_ARGUMENT, "passed a layout whose element is not floats or doubles alone");
  return 0;
}

static void add_interior(struct xti_exact *sums, int size, const struct Xt_layout_ *layout,
                         const char *field, const int *mask, int mask_ndims) {
  const struct xti_storage *storage = &layout->storage;
  int64_t mask_strides[XT_MAX_DIMS] = {0}, mask_size = 1;
  for (int k = 0; k < layout->ndims; k++) {
    int d = storage->order[k];
    if (d < mask_ndims) mask_strides[d] = mask_size, mask_size *= storage->allocated[d];
  }
  const int fastest = storage->order[0];
  for (struct xti_rows rows = {layout, fastest, .order = storage->order}; xti_rows_next(&rows);) {
    struct summands row = {field + xti_rows_offset(&rows, layout->strides, layout->block_size) *
                                       storage->unit,
                           mask ? mask + xti_rows_offset(&rows, mask_strides, mask_size) : NULL,
                           rows.extents[fastest], storage->unit, mask_strides[fastest]};
    for (int64_t c = 0; c < storage->unit / size; c++, row.values += size)
      (size == sizeof(float) ? add_floats : add_doubles)(&sums[c], row);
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
  if (mask && (mask_ndims < 1 || mask_ndims > layout->ndims))
    xti_record(XT_ERR_ARGUMENT, "passed a mask of %d dimensions for a field of %d", mask_ndims,
               layout->ndims);
  struct xti_exact *exact = NULL;
  if (size && !xti_status() && !xti_check_array(field, layout->decomp->num_points, "the field") &&
      !xti_check_pointer(sums, "the sums"))
    exact = xti_alloc(count, sizeof *exact);
  for (int c = 0; exact && c < count; c++) xti_exact_start(&exact[c]);
  if (exact) add_interior(exact, size, layout, field, mask, mask_ndims);
  int status = xti_exact_finish(exact, count, sums, layout->decomp->comm->handle);
  free(exact);
  return status;
}
