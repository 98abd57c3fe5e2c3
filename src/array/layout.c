/* Making layouts: how a rank's part of a decomposition lies in memory, with borders and padding. */
#include "array/layout.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "comm/agree.h"
#include "pattern/element.h"

static int set_order(struct Xt_layout_ *layout, int k, int dim, unsigned *seen) {
  if (xti_check_below(dim, layout->decomp->geometry.ndims, "a dimension in the order"))
    return xti_status();
  if (*seen >> dim & 1)
    return xti_fail(XT_ERR_ARGUMENT, "passed dimension %d twice in the order", dim);
  *seen |= 1U << dim;
  layout->storage.order[k] = dim;
  return 0;
}

static int add_extra(struct Xt_layout_ *layout, int k, int extent) {
  if (extent < 1)
    return xti_fail(XT_ERR_ARGUMENT, "passed %d as the extent of an extra dimension", extent);
  if (layout->ndims == XT_MAX_DIMS)
    return xti_fail(XT_ERR_ARGUMENT, "passed more than %d dimensions", XT_MAX_DIMS);
  if (k == layout->num_inner && layout->storage.blocks_at > k) layout->num_inner++;
  layout->geometry.axes[layout->ndims] = xti_axis_whole(extent);
  layout->storage.allocated[layout->ndims] = extent;
  layout->storage.order[k] = layout->ndims;
  layout->geometry.ndims = ++layout->ndims;
  return 0;
}

static int read_dims(struct Xt_layout_ *layout, const struct Xt_layout_spec *spec) {
  struct xti_storage *storage = &layout->storage;
  if (xti_check_below(spec->ndims, XT_MAX_DIMS + 1, "the array's ndims")) return xti_status();
  unsigned seen = 0;
  for (int i = 0, k = 0; i < spec->ndims; i++) {
    const int dim = spec->dims[i];
    if (xti_check_count(spec->extents[i], "allocated length")) return xti_status();
    if (dim == XT_DIM_EXTRA) {
      if (add_extra(layout, k++, spec->extents[i])) return xti_status();
    } else if (dim != XT_DIM_BLOCKS) {
      if (set_order(layout, k++, dim, &seen)) return xti_status();
      storage->allocated[dim] = spec->extents[i];
    } else {
      if (layout->has_block_dim) return xti_fail(XT_ERR_ARGUMENT, "passed XT_DIM_BLOCKS twice");
      layout->has_block_dim = true;
      storage->blocks_at = k;
      storage->num_blocks = spec->extents[i];
    }
  }
  for (int d = 0; spec->ndims > 0 && d < layout->decomp->geometry.ndims; d++)
    if (!(seen >> d & 1))
      return xti_fail(XT_ERR_ARGUMENT, "passed an array without dimension %d of %s", d,
                      layout->decomp->arguments.text);
  return 0;
}

/* Whether an index list is cut into blocks as long as the array's rows. */
static bool cuts_list(const struct Xt_layout_ *layout) {
  return layout->decomp->list && layout->has_block_dim && layout->storage.allocated[0] > 0;
}

static int count_blocks(struct Xt_layout_ *layout) {
  struct xti_storage *storage = &layout->storage;
  layout->num_blocks = cuts_list(layout)
                           ? (int)xti_ceil_div(layout->decomp->num_points, storage->allocated[0])
                           : xti_decomp_num_blocks(layout->decomp);
  if (storage->num_blocks == 0) storage->num_blocks = layout->num_blocks;
  if (storage->num_blocks >= layout->num_blocks) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "allocated %d blocks, but has %d", storage->num_blocks,
                  layout->num_blocks);
}

bool xti_layout_extents(const struct Xt_layout_ *layout, int block, int64_t *extents) {
  const struct Xt_decomp_ *decomp = layout->decomp;
  const int64_t points = xti_decomp_extents(decomp, block, extents);
  const int64_t row = layout->storage.allocated[0];
  if (cuts_list(layout)) extents[0] = xti_min(row, points - block * row);
  for (int d = decomp->geometry.ndims; d < layout->ndims; d++)
    extents[d] = layout->geometry.axes[d].size;
  return points > 0;
}

/* The interior that each block has room for. */
static void find_longest(const struct Xt_layout_ *layout, int64_t *longest) {
  for (int block = 0; block < layout->num_blocks && !layout->decomp->block_numbers; block++) {
    int64_t extents[XT_MAX_DIMS];
    xti_layout_extents(layout, block, extents);
    for (int d = 0; d < layout->ndims; d++) longest[d] = xti_max(longest[d], extents[d]);
  }
  for (int d = 0; d < layout->ndims && layout->decomp->block_numbers; d++)
    longest[d] = layout->geometry.axes[d].chunk;
}

static int read_border(struct Xt_layout_ *layout, const struct Xt_layout_spec *spec, int dim,
                       int64_t extent) {
  const struct Xt_decomp_ *decomp = layout->decomp;
  struct xti_storage *storage = &layout->storage;
  if (xti_check_count(spec->lower[dim], "border") || xti_check_count(spec->upper[dim], "border"))
    return xti_status();
  layout->symmetric[dim] = spec->symmetric[dim] != 0;
  const int64_t lower = (int64_t)spec->lower[dim] + layout->symmetric[dim];
  const int64_t widest = xti_max(lower, spec->upper[dim]);
  if (widest && (decomp->list || decomp->geometry.axes[dim].kind == XT_DIST_CYCLIC))
    return xti_fail(XT_ERR_ARGUMENT, "passed a border of %" PRId64 " for dimension %d, which is %s",
                    widest, dim, decomp->list ? "an index list" : "cyclic");
  const int64_t needed = lower + extent + spec->upper[dim];
  if (needed > INT_MAX)
    return xti_fail(XT_ERR_RANGE,
                    "passed a border (%" PRId64 ") with which a length overflows an int", widest);
  if (storage->allocated[dim] && storage->allocated[dim] < needed)
    return xti_fail(XT_ERR_ARGUMENT,
                    "allocated %" PRId64 " for dimension %d, which needs %" PRId64 ": %" PRId64
                    " points, and borders of %" PRId64 " and %d",
                    storage->allocated[dim], dim, needed, extent, lower, spec->upper[dim]);
  storage->lower[dim] = (int)lower;
  storage->upper[dim] = spec->upper[dim];
  storage->allocated[dim] = xti_max(storage->allocated[dim], needed);
  return 0;
}

static int read_spec(struct Xt_layout_ *layout, MPI_Datatype datatype,
                     const struct Xt_layout_spec *spec) {
  const struct Xt_decomp_ *decomp = layout->decomp;
  int64_t unit;
  layout->item = xti_pattern_of_element(datatype, &unit);
  if (!layout->item || xti_check_count(unit, "extent in the datatype") ||
      xti_check_element_size(decomp, unit))
    return xti_status();
  layout->storage = xti_storage_plain(layout->item, unit);
  if (read_dims(layout, spec) || count_blocks(layout)) return xti_status();

  int64_t longest[XT_MAX_DIMS] = {0};
  find_longest(layout, longest);
  for (int d = 0; d < decomp->geometry.ndims; d++)
    if (read_border(layout, spec, d, longest[d])) return xti_status();
  layout->block_size =
      xti_storage_strides(&layout->storage, layout->ndims, longest, layout->strides);
  if (layout->block_size < 0) return xti_status();
  layout->size = 1;
  for (int k = 0; k < layout->ndims; k++)
    layout->size *= layout->storage.allocated[layout->storage.order[k]];
  layout->size *= layout->storage.num_blocks;
  return 0;
}

static void describe(const struct Xt_layout_ *layout, struct xti_arguments *arguments) {
  const struct xti_storage *storage = &layout->storage;
  const int grid_ndims = layout->decomp->geometry.ndims;
  xti_arguments_add(arguments, "elements of %" PRId64 " bytes", layout->item->size);
  xti_arguments_add_ints(arguments, ", borders ", storage->lower, grid_ndims, ",");
  if (memcmp(storage->lower, storage->upper, sizeof storage->lower) != 0)
    xti_arguments_add_ints(arguments, " and ", storage->upper, grid_ndims, ",");
  for (int d = 0; d < grid_ndims; d++)
    if (layout->symmetric[d]) xti_arguments_add(arguments, ", symmetric in %d", d);
  xti_arguments_add_ints(arguments, ", order ", storage->order, layout->ndims, ",");
  for (int d = grid_ndims; d < layout->ndims; d++)
    xti_arguments_add(arguments, ", %" PRId64 " in extra dimension %d", storage->allocated[d], d);
  if (layout->num_inner) xti_arguments_add(arguments, ", %d of them fastest", layout->num_inner);
  xti_arguments_add(arguments, " for %s", layout->decomp->arguments.text);
}

Xt_layout xt_layout_array_new(Xt_decomp decomp, MPI_Datatype datatype,
                              const struct Xt_layout_spec *spec, Xt_config config) {
  XTI_API;
  static const struct Xt_layout_spec plain;
  if (xti_check_running() || xti_check_pointer(decomp, "the decomposition")) return NULL;
  if (!spec) spec = &plain;
  struct xti_arguments arguments = {decomp->arguments.hash, ""};
  Xt_layout layout = xti_alloc(1, sizeof *layout);
  if (layout)
    *layout = (struct Xt_layout_){xti_decomp_retain(decomp), config ? *config : xti_default_config,
                                  .geometry = decomp->geometry, .ndims = decomp->geometry.ndims,
                                  .is_declared = spec->ndims > 0};
  if (layout && !read_spec(layout, datatype, spec)) {
    describe(layout, &arguments);
    layout->hash = arguments.hash;
  }
  if (!xti_agree_on(decomp->comm->wire, &arguments)) return layout;
  xt_layout_delete(layout);
  return NULL;
}

Xt_layout xt_layout_custom_new(Xt_decomp decomp, MPI_Datatype datatype, const int *borders,
                               const int *order, const int *allocated, Xt_config config) {
  XTI_API;
  struct Xt_layout_spec spec = {.ndims = decomp ? decomp->geometry.ndims : 0};
  for (int k = 0; k < spec.ndims; k++) {
    spec.lower[k] = spec.upper[k] = borders ? borders[k] : 0;
    spec.dims[k] = order ? order[k] : k;
    if (!xti_check_below(spec.dims[k], spec.ndims, "a dimension in the order") && allocated)
      spec.extents[k] = allocated[spec.dims[k]];
  }
  Xt_layout layout = xt_layout_array_new(decomp, datatype, &spec, config);
  if (layout) layout->is_declared = false;
  return layout;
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
