/* The C side of api/decomp.api. */
#include "fortran/glue/call.h"

Xt_distribution f_xt_distribution_new(Array kinds, const int *element_size, Array arguments,
                                      Array block_sizes) {
  BINDING;
  const int ndims = COUNT(kinds, NULL);
  const int *each_kind = INTS(kinds, ndims), *each_argument = INTS(arguments, ndims);
  int64_t num_blocks = 0;
  for (int d = 0; each_kind && each_argument && d < ndims; d++)
    if (each_kind[d] == XT_DIST_SIZES && each_argument[d] > 0) num_blocks += each_argument[d];
  const int *sizes = INTS(block_sizes, num_blocks);
  if (call->failed) return NULL;
  return xt_distribution_new(ndims, element_size ? *element_size : 0, each_kind, each_argument,
                             sizes);
}

Xt_distribution f_xt_distribution_parse(Array encoding) {
  BINDING;
  return xt_distribution_parse(STRING(encoding));
}

void f_xt_distribution_delete(Array distribution) {
  BINDING;
  DELETE_EACH(Xt_distribution, distribution, xt_distribution_delete);
}

int f_xt_distribution_matches(Xt_distribution distribution, Array encoding) {
  BINDING;
  return xt_distribution_matches(distribution, STRING(encoding));
}

void f_xt_distribution_print(Xt_distribution distribution, const int *unit) {
  BINDING;
  xt_distribution_print(distribution, STREAM(unit));
}

Xt_decomp f_xt_decomp_new(Array sizes, Array distribution, Handle comm, Array process_grid) {
  BINDING;
  const int ndims = COUNT(sizes, NULL);
  return xt_decomp_new(ndims, INDICES(sizes, ndims), STRING(distribution),
                       INTS(process_grid, ndims), COMM(comm));
}

Xt_decomp f_xt_decomp_bind_new(Xt_distribution distribution, Array sizes, Handle comm, Array chunks,
                               Array process_grid) {
  BINDING;
  const int ndims = xt_distribution_get_ndims(distribution);
  return xt_decomp_bind_new(distribution, INDICES(sizes, ndims), INTS(chunks, ndims),
                            INTS(process_grid, ndims), COMM(comm));
}

/* The number of blocks, or of points without `block_sizes`. It is 0 for sizes that C refuses. */
static int64_t count_cells(int ndims, const Xt_int *sizes, const int *block_sizes) {
  int64_t count = sizes != NULL;
  for (int d = 0; count > 0 && d < ndims; d++) {
    const int64_t width = block_sizes ? block_sizes[d] : 1;
    if (sizes[d] <= 0 || width <= 0 ||
        __builtin_mul_overflow(count, (sizes[d] - 1) / width + 1, &count))
      return 0;
  }
  return count;
}

Xt_decomp f_xt_decomp_blocks_new(Array sizes, Array block_sizes, Array block_ranks, Handle comm) {
  BINDING;
  const int ndims = COUNT(sizes, NULL);
  const Xt_int *global = INDICES(sizes, ndims);
  const int *block = INTS(block_sizes, ndims);
  return xt_decomp_blocks_new(ndims, global, block,
                              INTS(block_ranks, count_cells(ndims, global, block)), COMM(comm));
}

int f_xt_decomp_deal_blocks(Array sizes, Array block_sizes, int num_ranks, Array block_ranks,
                            Array mask) {
  BINDING;
  const int ndims = COUNT(sizes, NULL);
  const Xt_int *global = INDICES(sizes, ndims);
  const int *block = INTS(block_sizes, ndims), *sea = INTS(mask, count_cells(ndims, global, NULL));
  int *ranks = INTS_OUT(block_ranks, count_cells(ndims, global, block));
  return call->failed ? -1 : xt_decomp_deal_blocks(ndims, global, block, sea, num_ranks, ranks);
}

Xt_decomp f_xt_decomp_boxes_new(Array sizes, Array starts, Array extents, Handle comm) {
  BINDING;
  const int ndims = COUNT(sizes, NULL);
  const int count = COUNT(extents, NULL);
  const int num_boxes = ndims > 0 ? count / ndims : 0;
  const bool has_columns = extents->rank < 2 || extents->shape.dims[0].extent == ndims;
  if (!has_columns || num_boxes * ndims != count || xtf_size(starts) != count)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed starts and extents that are not both (%d, boxes)",
             ndims);
  return xt_decomp_boxes_new(ndims, INDICES(sizes, ndims), num_boxes, INDICES(starts, count),
                             INTS(extents, count), COMM(comm));
}

Xt_decomp f_xt_decomp_idxlist_new(Xt_idxlist idxlist, Handle comm) {
  return xt_decomp_idxlist_new(idxlist, COMM(comm));
}

void f_xt_decomp_delete(Array decomp) {
  BINDING;
  DELETE_EACH(Xt_decomp, decomp, xt_decomp_delete);
}

void f_xt_decomp_get_sizes(Xt_decomp decomp, Array sizes) {
  BINDING;
  xt_decomp_get_sizes(decomp, INDICES_OUT(sizes, xt_decomp_get_ndims(decomp)));
}

void f_xt_decomp_get_process_grid(Xt_decomp decomp, Array process_grid) {
  BINDING;
  xt_decomp_get_process_grid(decomp, INTS_OUT(process_grid, xt_decomp_get_ndims(decomp)));
}

void f_xt_decomp_get_local_extents(Xt_decomp decomp, Array extents, Array starts,
                                   const int *block) {
  BINDING;
  const int ndims = xt_decomp_get_ndims(decomp);
  xt_decomp_get_local_extents(decomp, block ? *block : 0, INDICES_OUT(starts, ndims),
                              INTS_OUT(extents, ndims));
}

int f_xt_decomp_get_owner(Xt_decomp decomp, Array global) {
  BINDING;
  return xt_decomp_get_owner(decomp, INDICES(global, xt_decomp_get_ndims(decomp)));
}

int f_xt_decomp_global_to_local(Xt_decomp decomp, Array global, Array local, int *block) {
  BINDING;
  const int ndims = xt_decomp_get_ndims(decomp);
  return xt_decomp_global_to_local(decomp, INDICES(global, ndims), block, INTS_OUT(local, ndims));
}

void f_xt_decomp_local_to_global(Xt_decomp decomp, Array local, Array global, const int *block) {
  BINDING;
  const int ndims = xt_decomp_get_ndims(decomp);
  xt_decomp_local_to_global(decomp, block ? *block : 0, INTS(local, ndims),
                            INDICES_OUT(global, ndims));
}

void f_xt_decomp_print(Xt_decomp decomp, const int *unit) {
  BINDING;
  xt_decomp_print(decomp, STREAM(unit));
}
