/* Blocks of one size, dealt to ranks, with those on land left out. */
#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "decomp/decomp.h"

static int cut(struct xti_geometry *geometry, int ndims, const Xt_int *sizes,
               const int *block_sizes, const int *block_ranks) {
  if (xti_check_sizes(ndims, sizes) || xti_check_pointer(block_sizes, "the block sizes") ||
      xti_check_array(block_ranks, 1, "the block ranks"))
    return xti_status();
  int64_t count = 1;
  for (int d = 0; d < ndims; d++) {
    if (block_sizes[d] < 1 || sizes[d] < 1)
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed blocks of %d for the %" PRId64 " points of dimension %d",
                      block_sizes[d], sizes[d], d);
    int64_t parts = xti_ceil_div(sizes[d], block_sizes[d]);
    if ((count *= parts) > INT_MAX)
      return xti_fail(XT_ERR_RANGE, "asked for %" PRId64 " or more blocks, which overflows an int",
                      count);
    geometry->axes[d] =
        (struct xti_axis){XT_DIST_BLOCK, (int)parts, sizes[d], .chunk = block_sizes[d]};
  }
  geometry->ndims = ndims;
  geometry->num_blocks = (int)count;
  return 0;
}

static void number_blocks(struct Xt_decomp_ *pending, const int *block_sizes,
                          const int *block_ranks) {
  const int count = pending->geometry.num_blocks;
  int *held = xti_alloc_zeroed(pending->comm->size, sizeof *held), dealt = 0;
  pending->geometry.owners = xti_duplicate(block_ranks, count, sizeof *block_ranks);
  pending->block_numbers = xti_alloc_zeroed(count, sizeof *pending->block_numbers);
  for (int b = 0; held && pending->block_numbers && b < count; b++) {
    if (block_ranks[b] == XT_NO_RANK) continue;
    if (xti_check_below(block_ranks[b], pending->comm->size, "the rank of a block")) break;
    pending->block_numbers[b] = held[block_ranks[b]]++;
    dealt++;
  }
  free(held);
  xti_decomp_describe_sizes(pending);
  xti_arguments_add_ints(&pending->arguments, " in blocks of ", block_sizes,
                         pending->geometry.ndims, " x ");
  xti_arguments_add(&pending->arguments, ", %d of %d dealt", dealt, count);
}

Xt_decomp xt_decomp_blocks_new(int ndims, const Xt_int *sizes, const int *block_sizes,
                               const int *block_ranks, MPI_Comm comm) {
  XTI_API;
  struct Xt_decomp_ pending;
  if (!xti_decomp_begin(&pending, comm)) return NULL;
  if (!cut(&pending.geometry, ndims, sizes, block_sizes, block_ranks))
    number_blocks(&pending, block_sizes, block_ranks);
  return xti_decomp_finish(&pending);
}

/* Sets the owner of each block with a point in the mask to 0. */
static void mark_ocean(const struct xti_geometry *geometry, const int *mask, int *owners) {
  const struct xti_axis *axes = geometry->axes;
  int64_t rows = 1;
  for (int d = 1; d < geometry->ndims; d++) rows *= axes[d].size;
  for (int64_t row = 0; row < rows; row++, mask += axes[0].size) {
    int parts[XT_MAX_DIMS] = {0};
    int64_t rest = row;
    for (int d = 1; d < geometry->ndims; rest /= axes[d++].size)
      parts[d] = xti_axis_owner(&axes[d], rest % axes[d].size);
    int *row_owners = owners + xti_geometry_block_id(geometry, parts);
    for (int64_t x = 0; x < axes[0].size; x++)
      if (mask[x]) row_owners[x / axes[0].chunk] = 0;
  }
}

int xt_decomp_deal_blocks(int ndims, const Xt_int *sizes, const int *block_sizes, const int *mask,
                          int num_ranks, int *block_ranks) {
  XTI_API;
  struct xti_geometry geometry = {0};
  if (xti_check_on_host(mask, "the mask") || cut(&geometry, ndims, sizes, block_sizes, block_ranks))
    return -1;
  if (num_ranks < 1) {
    xti_record(XT_ERR_ARGUMENT, "passed %d as the number of ranks", num_ranks);
    return -1;
  }
  for (int b = 0; b < geometry.num_blocks; b++) block_ranks[b] = mask ? XT_NO_RANK : 0;
  if (mask) mark_ocean(&geometry, mask, block_ranks);
  int count = 0, dealt = 0;
  for (int b = 0; b < geometry.num_blocks; b++) count += block_ranks[b] == 0;
  const struct xti_axis runs = {XT_DIST_BALANCED, num_ranks, .size = count};
  for (int b = 0; b < geometry.num_blocks; b++)
    if (block_ranks[b] == 0) block_ranks[b] = xti_axis_owner(&runs, dealt++);
  return count;
}
