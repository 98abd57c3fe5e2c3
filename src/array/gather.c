/* Gathers and scatters: transfers between a decomposition and one cell that is the whole array. */
#include "array/layout.h"

bool xti_find_global_boxes(const struct Xt_layout_ *layout, bool is_gather, int root,
                           int with_borders, struct xti_boxes boxes[2],
                           struct xti_arguments *arguments, int64_t *global_size) {
  const struct xti_comm *comm = layout->decomp->comm;
  const bool to_all = is_gather && root == XT_ALL_RANKS;
  if (xti_check_structured(layout->decomp)) return true;
  if (!to_all) xti_check_below(root, comm->size, "the root");
  arguments->hash = layout->hash;
  xti_arguments_add(arguments, is_gather ? "a gather to " : "a scatter from ");
  if (to_all)
    xti_arguments_add(arguments, "all");
  else
    xti_arguments_add(arguments, "root %d", root);
  xti_arguments_add(arguments, " %s borders", with_borders ? "with" : "without");

  const struct xti_geometry *parts = &layout->geometry;
  int only_block = 0;
  struct xti_geometry whole = {layout->ndims,
                               .num_blocks = 1,
                               .first_rank = to_all ? 0 : root,
                               .num_copies = to_all ? comm->size : 0,
                               .num_held = to_all || root == comm->rank,
                               .held = &only_block};
  struct xti_storage global = xti_storage_plain(layout->item, layout->storage.unit);
  struct xti_box_query query = {
      .sides = {is_gather ? parts : &whole, is_gather ? &whole : parts},
      .storages = {is_gather ? &layout->storage : &global, is_gather ? &global : &layout->storage},
      .order = layout->storage.order,
      .zones = {XTI_OUTERMOST, XTI_BORDERED}};
  int64_t sizes[XT_MAX_DIMS], strides[XT_MAX_DIMS];
  for (int d = 0; d < layout->ndims; d++) {
    whole.axes[d] = xti_axis_whole(sizes[d] = parts->axes[d].size);
    query.lower[d] = global.lower[d] = with_borders ? layout->storage.lower[d] : 0;
    query.upper[d] = global.upper[d] = with_borders ? layout->storage.upper[d] : 0;
  }
  *global_size = xti_storage_strides(&global, layout->ndims, sizes, strides);
  return xti_boxes_between(comm, &query, arguments, boxes);
}

struct xti_array_form xti_global_form(const struct Xt_layout_ *layout, int with_borders) {
  struct xti_array_form form = {
      .ndims = layout->ndims, .flat_may_be_larger = true, .point_size = layout->storage.unit};
  for (int d = 0; d < layout->ndims; d++)
    form.extents[d] = layout->geometry.axes[d].size +
                      (with_borders ? layout->storage.lower[d] + layout->storage.upper[d] : 0);
  return form;
}

static Xt_redist flat_redist(Xt_layout layout, bool is_gather, int root, int with_borders) {
  if (xti_check_running() || xti_check_layout(layout)) return NULL;
  struct xti_arguments arguments = {0};
  struct xti_boxes boxes[2] = {{0}};
  int64_t global_size;
  if (!xti_find_global_boxes(layout, is_gather, root, with_borders, boxes, &arguments,
                             &global_size))
    return NULL;
  struct xti_builder builder = xti_layout_builder(layout);
  builder.forms[is_gather ? XTI_IN : XTI_OUT] = xti_global_form(layout, with_borders);
  builder.kind = is_gather ? "gather" : "scatter";
  return xti_layout_redist(layout, builder, boxes, &arguments);
}

Xt_redist xt_gather_new(Xt_layout layout, int root, int with_borders) {
  XTI_API;
  return flat_redist(layout, true, root, with_borders);
}

Xt_redist xt_scatter_new(Xt_layout layout, int root, int with_borders) {
  XTI_API;
  return flat_redist(layout, false, root, with_borders);
}
