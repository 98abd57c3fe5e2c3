/* What a decomposition tells of itself. */
#include <crosstide/idxlist.h>

#include "base/alloc.h"
#include "base/error.h"
#include "decomp/decomp.h"

static int check_handle(Xt_decomp decomp) { return xti_check_pointer(decomp, "the decomposition"); }

static int check_shaped(Xt_decomp decomp, const void *result, const char *name) {
  return check_handle(decomp) || xti_check_structured(decomp) || xti_check_pointer(result, name);
}

/* For what only a rank that knows all blocks can say. */
static int check_product(Xt_decomp decomp, const void *result, const char *name) {
  if (check_shaped(decomp, result, name)) return xti_status();
  if (!decomp->geometry.listed) return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed a decomposition made from boxes, of which a rank knows only its own");
}

static int check_block(Xt_decomp decomp, int block) {
  return check_handle(decomp) || xti_check_below(block, xti_decomp_num_blocks(decomp), "the block");
}

int64_t xti_decomp_extents(const struct Xt_decomp_ *decomp, int block, int64_t *extents) {
  const struct xti_geometry *geometry = &decomp->geometry;
  if (geometry->num_held > 0) return xti_geometry_extents(geometry, geometry->held[block], extents);
  for (int d = 0; d < geometry->ndims; d++) extents[d] = decomp->num_points;
  return decomp->num_points;
}

int xt_decomp_get_ndims(Xt_decomp decomp) {
  XTI_API;
  return check_handle(decomp) ? -1 : decomp->geometry.ndims;
}

int xt_decomp_get_sizes(Xt_decomp decomp, Xt_int *sizes) {
  XTI_API;
  if (check_shaped(decomp, sizes, "the sizes")) return xti_status();
  for (int d = 0; d < decomp->geometry.ndims; d++) sizes[d] = decomp->geometry.axes[d].size;
  return 0;
}

int xt_decomp_get_process_grid(Xt_decomp decomp, int *process_grid) {
  XTI_API;
  if (check_product(decomp, process_grid, "the process grid")) return xti_status();
  for (int d = 0; d < decomp->geometry.ndims; d++) process_grid[d] = decomp->geometry.axes[d].parts;
  return 0;
}

int xt_decomp_get_num_blocks(Xt_decomp decomp) {
  XTI_API;
  return check_handle(decomp) ? -1 : xti_decomp_num_blocks(decomp);
}

int64_t xt_decomp_get_num_points(Xt_decomp decomp) {
  XTI_API;
  return check_handle(decomp) ? -1 : decomp->num_points;
}

/* A rank that holds nothing gives zeros. */
static void find_global(Xt_decomp decomp, int block, const int *local, Xt_int *global) {
  const struct xti_geometry *geometry = &decomp->geometry;
  int parts[XT_MAX_DIMS];
  if (geometry->num_held) xti_geometry_parts(geometry, geometry->held[block], parts);
  for (int d = 0; d < geometry->ndims; d++)
    if (geometry->listed)
      global[d] = geometry->listed->blocks[block].region.low[d] + local[d];
    else
      global[d] = geometry->num_held ? xti_axis_global(&geometry->axes[d], parts[d], local[d]) : 0;
  if (decomp->list && decomp->num_points)
    xt_idxlist_get_index_at_position(decomp->list, local[0], global);
}

int xt_decomp_get_local_extents(Xt_decomp decomp, int block, Xt_int *starts, int *extents) {
  XTI_API;
  if (check_block(decomp, block) || xti_check_pointer(extents, "the extents")) return xti_status();
  int64_t lengths[XT_MAX_DIMS];
  xti_decomp_extents(decomp, block, lengths);
  for (int d = 0; d < decomp->geometry.ndims; d++) extents[d] = (int)lengths[d];
  if (starts) find_global(decomp, block, (const int[XT_MAX_DIMS]){0}, starts);
  return 0;
}

int xt_decomp_local_to_global(Xt_decomp decomp, int block, const int *local, Xt_int *global) {
  XTI_API;
  if (check_block(decomp, block) || xti_check_pointer(local, "the local coordinates") ||
      xti_check_pointer(global, "the global coordinates"))
    return xti_status();
  int64_t extents[XT_MAX_DIMS];
  xti_decomp_extents(decomp, block, extents);
  for (int d = 0; d < decomp->geometry.ndims; d++)
    if (xti_check_below(local[d], (int)extents[d], "a local coordinate")) return xti_status();
  find_global(decomp, block, local, global);
  return 0;
}

/* Returns the block that holds a point, or -1. */
static int locate(const struct xti_geometry *geometry, const Xt_int *global, int *parts) {
  for (int d = 0; d < geometry->ndims; d++) {
    const struct xti_axis *axis = &geometry->axes[d];
    if (global[d] < 0 || global[d] >= axis->size) {
      xti_record(XT_ERR_ARGUMENT,
                 "passed coordinate %" PRId64 " for dimension %d, which has %" PRId64 " points",
                 global[d], d, axis->size);
      return -1;
    }
    parts[d] = xti_axis_owner(axis, global[d]);
  }
  return xti_geometry_block_id(geometry, parts);
}

int xt_decomp_get_owner(Xt_decomp decomp, const Xt_int *global) {
  XTI_API;
  if (check_product(decomp, global, "the global coordinates")) return -1;
  int parts[XT_MAX_DIMS], block_id = locate(&decomp->geometry, global, parts);
  return block_id < 0 ? -1 : xti_geometry_owner(&decomp->geometry, block_id);
}

static int find_in_list(Xt_decomp decomp, Xt_int index, int *block, int *local) {
  int position;
  if (xt_idxlist_get_position_of_index(decomp->list, index, &position))
    return xti_status() ? -1 : XT_NO_RANK;
  if (block) *block = 0;
  *local = position;
  return decomp->comm->rank;
}

static int find_in_boxes(Xt_decomp decomp, const Xt_int *global, int *block, int *local) {
  const struct xti_block_list *own = decomp->geometry.listed;
  struct xti_region point;
  for (int d = 0; d < own->ndims; d++) {
    point.low[d] = global[d];
    point.high[d] = global[d] + 1;
  }
  struct xti_block_ids found = {0};
  if (xti_block_list_find(own, &point, &found)) return -1;
  if (found.count == 0) return XT_NO_RANK;
  if (block) *block = found.list[0];
  for (int d = 0; d < own->ndims; d++)
    local[d] = (int)(global[d] - own->blocks[found.list[0]].region.low[d]);
  free(found.list);
  return decomp->comm->rank;
}

int xt_decomp_global_to_local(Xt_decomp decomp, const Xt_int *global, int *block, int *local) {
  XTI_API;
  if (check_handle(decomp) || xti_check_pointer(global, "the global coordinates") ||
      xti_check_pointer(local, "the local coordinates"))
    return -1;
  if (decomp->list) return find_in_list(decomp, *global, block, local);
  const struct xti_geometry *geometry = &decomp->geometry;
  int parts[XT_MAX_DIMS], block_id = locate(geometry, global, parts);
  if (block_id >= 0 && geometry->listed) return find_in_boxes(decomp, global, block, local);
  int owner = block_id < 0 ? -1 : xti_geometry_owner(geometry, block_id);
  if (owner < 0) return owner;
  if (block) *block = decomp->block_numbers ? decomp->block_numbers[block_id] : 0;
  for (int d = 0; d < geometry->ndims; d++) {
    struct xti_chunks chunks = xti_axis_chunks(&geometry->axes[d], parts[d]);
    local[d] = (int)xti_chunks_local(&chunks, global[d]);
  }
  return owner;
}

int xt_decomp_print(Xt_decomp decomp, FILE *stream) {
  XTI_API;
  if (check_handle(decomp) || xti_check_pointer(stream, "the stream")) return xti_status();
  fprintf(stream, "decomposition: %s\n  rank %d holds %" PRId64 " points\n", decomp->arguments.text,
          decomp->comm->rank, decomp->num_points);
  if (decomp->list) return xt_idxlist_print(decomp->list, stream);
  for (int block = 0; block < decomp->geometry.num_held; block++) {
    Xt_int starts[XT_MAX_DIMS] = {0};
    int extents[XT_MAX_DIMS] = {0};
    xt_decomp_get_local_extents(decomp, block, starts, extents);
    fprintf(stream, "  block %d:", block);
    for (int d = 0; d < decomp->geometry.ndims; d++)
      fprintf(stream, "%s%d", d ? " x " : " ", extents[d]);
    for (int d = 0; d < decomp->geometry.ndims; d++)
      fprintf(stream, "%s%" PRId64, d ? ", " : " from (", starts[d]);
    fputs(")\n", stream);
  }
  return 0;
}
