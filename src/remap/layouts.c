/* Remaps between the arrays that components really have: layouts, and the registry's names.
 *
 * A layout gives each position of its index list an element. Its extra dimensions are remapped one
 * by one: those that are fastest on both sides as the products' depth, and the others as copies. */
#include <crosstide/decomp.h>
#include <crosstide/idxlist.h>

#include "array/layout.h"
#include "base/alloc.h"
#include "comm/agree.h"
#include "comm/collective.h"
#include "op/number.h"
#include "registry/registry.h"
#include "remap/links.h"
#include "remap/remap.h"

/* What a rank without a layout must learn from the others. Each is the greatest on any rank. */
struct summary {
  int64_t element_sizes[2];
  int64_t grid_sizes[2];  /* 0 for an index list */
  int64_t row_lengths[2]; /* 0 also for a grid of one dimension */
  int64_t num_outer;      /* extra dimensions that are not among the fastest */
  int64_t num_extras, extents[XT_MAX_DIMS];
};

static int first_extra(Xt_layout layout) { return layout->decomp->geometry.ndims; }

static void summarise_grid(struct summary *summary, Xt_decomp decomp, int direction) {
  if (decomp->list) return;
  const struct xti_geometry *grid = &decomp->geometry;
  summary->grid_sizes[direction] = 1;
  for (int d = 0; d < grid->ndims; d++) summary->grid_sizes[direction] *= grid->axes[d].size;
  summary->row_lengths[direction] = grid->ndims > 1 ? grid->axes[0].size : 0;
}

static void summarise(struct summary *summary, Xt_layout layout, int direction) {
  const enum xti_number number = xti_number_of(xti_layout_scalar(layout));
  const int64_t size = number == XTI_FLOAT ? sizeof(float) : sizeof(double);
  if ((number != XTI_FLOAT && number != XTI_DOUBLE) || layout->storage.unit != size ||
      layout->item->low != 0 || layout->item->size != size)
    xti_record(XT_ERR_ARGUMENT, "passed a layout whose element is neither a float nor a double");
  else if (layout->size > INT32_MAX)
    xti_record(XT_ERR_RANGE, "passed a layout of %" PRId64 " elements, which overflows an int",
               layout->size);
  const int num_extras = layout->ndims - first_extra(layout);
  summary->element_sizes[direction] = size;
  summarise_grid(summary, layout->decomp, direction);
  summary->num_outer = xti_max(summary->num_outer, num_extras - layout->num_inner);
  summary->num_extras = xti_max(summary->num_extras, num_extras);
  for (int e = 0; e < num_extras; e++)
    summary->extents[e] =
        xti_max(summary->extents[e], layout->geometry.axes[first_extra(layout) + e].size);
}

static int check_against(const struct summary *summary, Xt_layout layout, int direction) {
  struct summary own = {0};
  summarise(&own, layout, direction);
  if (own.element_sizes[direction] != summary->element_sizes[direction])
    return xti_fail(XT_ERR_MISMATCH, "passed a layout of floats where another rank has doubles");
  for (int e = 0; e < summary->num_extras; e++)
    if (own.extents[e] != summary->extents[e])
      return xti_fail(XT_ERR_MISMATCH,
                      "passed a layout whose extra dimension %d has length %" PRId64
                      ", where another has %" PRId64,
                      e + 1, own.extents[e], summary->extents[e]);
  return xti_status();
}

/* 0 stands for a length that is not known. */
static bool differ(int64_t a, int64_t b) { return a != 0 && b != 0 && a != b; }

/* Weights for another grid, or in another numbering, often stay inside the layout's grid. They
 * would then give wrong values, and no other error. */
static int check_grids(const struct summary *summary, const struct Xt_links *weights) {
  const int64_t sizes[] = {[XTI_OUT] = weights->src_grid_size, [XTI_IN] = weights->dst_grid_size};
  const int64_t rows[] = {[XTI_OUT] = weights->src_row_length, [XTI_IN] = weights->dst_row_length};
  const int64_t *own_sizes = summary->grid_sizes;
  for (int side = XTI_OUT; side <= XTI_IN; side++) {
    const char *name = side == XTI_OUT ? "source" : "destination";
    const bool seems_reversed =
        own_sizes[side] == sizes[!side] && !differ(own_sizes[!side], sizes[side]);
    if (differ(own_sizes[side], sizes[side]))
      return xti_fail(XT_ERR_MISMATCH,
                      "has a %s grid of %" PRId64 " points, but %s maps %" PRId64
                      " points to %" PRId64 "%s",
                      name, own_sizes[side], weights->name, sizes[XTI_OUT], sizes[XTI_IN],
                      seems_reversed ? "; is it for the other direction?" : "");
    if (differ(summary->row_lengths[side], rows[side]))
      return xti_fail(XT_ERR_MISMATCH,
                      "has a %s grid with %" PRId64 " points along x, but that of %s has %" PRId64,
                      name, summary->row_lengths[side], weights->name, rows[side]);
    if (own_sizes[side] != 0 && weights->first_index != 0)
      return xti_fail(XT_ERR_ARGUMENT,
                      "read %s with first_index %" XT_INT_FMT
                      ", but a layout of a structured grid counts its points from 0",
                      weights->name, weights->first_index);
  }
  return 0;
}

/* Of each position, in columns of `depth` elements. */
static int *find_offsets(Xt_layout layout, int depth) {
  struct Xt_layout_ one_level = *layout;
  one_level.ndims = first_extra(layout);
  struct xti_pattern *bytes =
      xti_layout_place(&one_level, xti_pattern_run(0, layout->decomp->num_points), 0);
  int *offsets = bytes ? xti_alloc(layout->decomp->num_points, sizeof *offsets) : NULL;
  if (offsets) xti_pattern_to_units(bytes, 0, layout->storage.unit, offsets);
  for (int64_t i = 0; offsets && i < layout->decomp->num_points; i++) offsets[i] /= depth;
  xti_pattern_release(bytes);
  return offsets;
}

/* A rank without the layout has as many copies, of nothing. */
static struct xti_pattern *find_origins(const struct summary *summary, Xt_layout layout) {
  struct xti_pattern *origins = xti_pattern_run(0, 1);
  for (int64_t e = summary->num_extras - summary->num_outer; e < summary->num_extras; e++) {
    const int64_t stride =
        layout ? layout->strides[first_extra(layout) + e] * layout->storage.unit : 0;
    origins = xti_pattern_loop(summary->extents[e], stride, origins);
  }
  return origins;
}

static Xt_redist between_layouts(Xt_weights weights, const Xt_layout layouts[2],
                                 const struct Xt_remap_spec *spec, struct xti_comm *comm,
                                 Xt_config config) {
  struct xti_remap_request request = {weights, .datatypes = {MPI_DOUBLE, MPI_DOUBLE},
                                      .config = config};
  if (spec) request.spec = *spec;
  struct summary summary = {0};
  for (int side = XTI_OUT; side <= XTI_IN; side++)
    if (layouts[side]) summarise(&summary, layouts[side], side);
  if (request.spec.src_offsets || request.spec.dst_offsets)
    xti_record(XT_ERR_ARGUMENT, "passed offsets, which its layouts already give");
  xti_allreduce(comm->wire, &summary, sizeof summary / sizeof(int64_t), MPI_INT64_T, MPI_MAX);
  for (int side = XTI_OUT; side <= XTI_IN; side++)
    if (layouts[side]) check_against(&summary, layouts[side], side);
  if (weights) check_grids(&summary, &weights->shown);
  int64_t depth = 1;
  for (int e = 0; e < summary.num_extras - summary.num_outer && !xti_status(); e++)
    depth = xti_min(depth * summary.extents[e], INT32_MAX);
  request.placement.depth = (int)depth;

  int *offsets[2] = {NULL, NULL};
  for (int side = XTI_OUT; side <= XTI_IN && !xti_status(); side++) {
    Xt_layout layout = layouts[side];
    if (summary.element_sizes[side] > 0)
      request.datatypes[side] =
          summary.element_sizes[side] == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE;
    request.placement.origins[side] = find_origins(&summary, layout);
    request.lists[side] = layout ? xt_decomp_get_idxlist(layout->decomp) : xt_idxempty_new();
    if (!layout) continue;
    request.forms[side] = xti_layout_form(layout);
    offsets[side] = find_offsets(layout, request.placement.depth);
  }
  request.spec.src_offsets = offsets[XTI_OUT];
  request.spec.dst_offsets = offsets[XTI_IN];
  Xt_redist redist = xti_remap_make(&request, comm);
  for (int side = XTI_OUT; side <= XTI_IN; side++) {
    free(offsets[side]);
    xt_idxlist_delete(request.lists[side]);
    xti_pattern_release(request.placement.origins[side]);
  }
  return redist;
}

Xt_redist xt_remap_layouts_new(Xt_weights weights, Xt_layout src, Xt_layout dst,
                               const struct Xt_remap_spec *spec, MPI_Comm comm) {
  XTI_API;
  struct xti_comm *twin = xti_comm_acquire(comm);
  if (!twin) return NULL;
  Xt_layout own = src ? src : dst;
  Xt_redist redist =
      between_layouts(weights, (Xt_layout[]){src, dst}, spec, twin, own ? &own->config : NULL);
  xti_comm_release(twin);
  return redist;
}

Xt_redist xt_registry_remap_new(Xt_registry registry, Xt_weights weights, const char *src,
                                const char *dst, const struct Xt_remap_spec *spec) {
  XTI_API;
  if (xti_check_running() || xti_check_registry(registry)) return NULL;
  const struct xti_named_decomp *from = xti_names_require_layout(&registry->names, src);
  const struct xti_named_decomp *to = xti_names_require_layout(&registry->names, dst);
  struct xti_arguments arguments = {0};
  if (from && to) xti_arguments_add(&arguments, "a remap from \"%s\" to \"%s\"", src, dst);
  if (xti_agree_on(registry->comm->wire, &arguments) || !from || !to) return NULL;
  Xt_redist redist = between_layouts(weights, (Xt_layout[]){from->layout, to->layout}, spec,
                                     registry->comm, &registry->config);
  return xti_registry_finish_redist(registry, redist, src, dst);
}
