/* Layouts: how a rank's part of a decomposition lies in memory, with its borders and padding. */
#include "array/layout.h"

#include <limits.h>

#include "base/alloc.h"
#include "comm/agree.h"
#include "pattern/element.h"

static int read_order(struct Xt_layout_ *layout, const int *order) {
  unsigned seen = 0;
  for (int k = 0; order && k < layout->ndims; k++) {
    if (xti_check_below(order[k], layout->ndims, "a dimension in the order")) return xti_status();
    if (seen >> order[k] & 1)
      return xti_fail(XT_ERR_ARGUMENT, "passed dimension %d twice in the order", order[k]);
    seen |= 1U << order[k];
    layout->storage.order[k] = order[k];
  }
  return 0;
}

static int read_dimension(struct Xt_layout_ *layout, int dim, int64_t extent, int border,
                          int allocated) {
  const struct Xt_decomp_ *decomp = layout->decomp;
  if (xti_check_count(border, "border") || xti_check_count(allocated, "allocated length"))
    return xti_status();
  if (border && (decomp->list || decomp->geometry.axes[dim].kind == XT_DIST_CYCLIC))
    return xti_fail(XT_ERR_ARGUMENT, "passed a border of %d for dimension %d, which is %s", border,
                    dim, decomp->list ? "an index list" : "cyclic");
  int64_t needed = extent + 2 * (int64_t)border;
  if (needed > INT_MAX)
    return xti_fail(XT_ERR_RANGE, "passed a border (%d) with which a length overflows an int",
                    border);
  if (allocated && allocated < needed)
    return xti_fail(XT_ERR_ARGUMENT, "allocated %d for dimension %d, which needs %" PRId64,
                    allocated, dim, needed);
  layout->storage.borders[dim] = border;
  layout->storage.allocated[dim] = allocated ? allocated : needed;
  return 0;
}

static int fill(struct Xt_layout_ *layout, MPI_Datatype datatype, const int *borders,
                const int *order, const int *allocated) {
  const struct Xt_decomp_ *decomp = layout->decomp;
  int64_t unit, extents[XT_MAX_DIMS];
  layout->item = xti_pattern_of_element(datatype, &unit);
  if (!layout->item || xti_check_count(unit, "extent in the datatype") ||
      xti_check_element_size(decomp, unit))
    return xti_status();
  layout->storage = xti_storage_plain(layout->item, unit);
  if (read_order(layout, order)) return xti_status();

  xti_decomp_extents(decomp, 0, extents);
  for (int d = 0; d < layout->ndims; d++) {
    if (decomp->block_numbers) extents[d] = decomp->geometry.axes[d].chunk;
    if (read_dimension(layout, d, extents[d], borders ? borders[d] : 0,
                       allocated ? allocated[d] : 0))
      return xti_status();
  }
  struct xti_storage all_blocks = layout->storage;
  bool overflow = false;
  all_blocks.unit = xti_mul(xti_max(unit, 1), xti_decomp_num_blocks(decomp), &overflow);
  if (overflow) all_blocks.unit = INT64_MAX;
  layout->block_size = xti_storage_strides(&all_blocks, layout->ndims, extents, layout->strides);
  return xti_status();
}

Xt_layout xt_layout_custom_new(Xt_decomp decomp, MPI_Datatype datatype, const int *borders,
                               const int *order, const int *allocated, Xt_config config) {
  XTI_API;
  if (xti_check_running() || xti_check_pointer(decomp, "the decomposition")) return NULL;
  struct xti_arguments arguments = {decomp->arguments.hash, ""};
  Xt_layout layout = xti_alloc(1, sizeof *layout);
  if (layout)
    *layout = (struct Xt_layout_){xti_decomp_retain(decomp), config ? *config : xti_default_config,
                                  .ndims = decomp->geometry.ndims};
  if (layout && !fill(layout, datatype, borders, order, allocated)) {
    xti_arguments_add(&arguments, "elements of %" PRId64 " bytes", layout->item->size);
    xti_arguments_add_ints(&arguments, ", borders ", layout->storage.borders, layout->ndims, ",");
    xti_arguments_add_ints(&arguments, ", order ", layout->storage.order, layout->ndims, ",");
    xti_arguments_add(&arguments, " for %s", decomp->arguments.text);
    layout->hash = arguments.hash;
  }
  if (!xti_agree_on(decomp->comm->wire, &arguments)) return layout;
  xt_layout_delete(layout);
  return NULL;
}

Xt_layout xt_layout_new(Xt_decomp decomp, MPI_Datatype datatype, const int *borders) {
  XTI_API;
  return xt_layout_custom_new(decomp, datatype, borders, NULL, NULL, NULL);
}

int xt_layout_delete(Xt_layout layout) {
  if (!layout) return 0;
  xti_pattern_release(layout->item);
  xt_decomp_delete(layout->decomp);
  free(layout);
  return 0;
}

int xt_layout_get_ndims(Xt_layout layout) {
  XTI_API;
  return xti_check_layout(layout) ? -1 : layout->ndims;
}

int64_t xt_layout_get_size(Xt_layout layout) {
  XTI_API;
  return xti_check_layout(layout) ? -1 : layout->block_size * xti_decomp_num_blocks(layout->decomp);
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
      xti_check_below(block, xti_decomp_num_blocks(layout->decomp), "the block"))
    return -1;
  int64_t offset = block * layout->block_size;
  for (int d = 0; d < layout->ndims; d++) {
    int64_t position = (int64_t)local[d] + layout->storage.borders[d];
    if (position < 0 || position >= layout->storage.allocated[d]) {
      xti_record(XT_ERR_ARGUMENT, "passed coordinate %d, which is outside dimension %d", local[d],
                 d);
      return -1;
    }
    offset += position * layout->strides[d];
  }
  return offset;
}

bool xti_rows_next(struct xti_rows *rows) {
  const struct Xt_decomp_ *decomp = rows->layout->decomp;
  for (int k = 0; rows->started && k < rows->layout->ndims; k++) {
    int d = rows->order ? rows->order[k] : k;
    if (d == rows->dim) continue;
    if (++rows->at[d] < rows->extents[d]) return true;
    rows->at[d] = 0;
  }
  rows->block += rows->started;
  rows->started = true;
  /* Only a rank's one block can be empty. */
  return rows->block < xti_decomp_num_blocks(decomp) &&
         xti_decomp_extents(decomp, rows->block, rows->extents) > 0;
}

int64_t xti_rows_offset(const struct xti_rows *rows, const int64_t *strides, int64_t block_size) {
  int64_t offset = rows->block * block_size;
  for (int d = 0; d < rows->layout->ndims; d++)
    offset += (rows->at[d] + rows->layout->storage.borders[d]) * strides[d];
  return offset;
}

struct xti_array_form xti_layout_form(const struct Xt_layout_ *layout) {
  _Static_assert((int)XTI_FORM_MAX_DIMS >= (int)XT_MAX_DIMS, "a form holds a layout's extents");
  /* An index list says nothing about the extents of its array. */
  if (layout->decomp->list) return (struct xti_array_form){0};
  struct xti_array_form form = {.ndims = layout->ndims,
                                .has_blocks = layout->decomp->block_numbers != NULL,
                                .point_size = layout->storage.unit};
  for (int k = 0; k < layout->ndims; k++)
    form.extents[k] = layout->storage.allocated[layout->storage.order[k]];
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

struct xti_builder xti_layout_builder(const struct Xt_layout_ *layout) {
  const struct xti_pattern *item = layout->item;
  const bool dense = item->element && item->element->dense;
  return (struct xti_builder){.comm = layout->decomp->comm,
                              .forms = {xti_layout_form(layout), xti_layout_form(layout)},
                              .distinct =
                                  dense || (item->high - item->low <= layout->storage.unit &&
                                            xti_pattern_repeats(item) == 0)};
}

Xt_redist xti_layout_redist(const struct Xt_layout_ *layout, struct xti_builder builder,
                            struct xti_boxes boxes[2], const struct xti_arguments *arguments) {
  const bool agreed = !xti_agree_on(builder.comm->wire, arguments);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (int64_t i = 0; agreed && i < boxes[direction].count; i++) {
      const struct xti_box *box = &boxes[direction].list[i];
      xti_builder_add(&builder, direction, box->rank, xti_pattern_retain(box->places))->weight =
          box->weight;
    }
    xti_boxes_free(&boxes[direction]);
  }
  if (!agreed) return NULL;
  Xt_redist redist = xti_redist_build(&builder, &layout->config);
  if (!xti_agree(layout->decomp->comm->wire)) return redist;
  xt_redist_delete(redist);
  return NULL;
}
