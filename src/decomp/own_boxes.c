/* Decompositions from the boxes that each rank names. */
#include "base/alloc.h"
#include "base/error.h"
#include "comm/collective.h"
#include "decomp/decomp.h"
#include "decomp/neighbours.h"

static int read_box(struct xti_owned_block *box, const struct xti_geometry *geometry,
                    const Xt_int *starts, const int *extents) {
  for (int d = 0; d < geometry->ndims; d++) {
    const int64_t size = geometry->axes[d].size;
    if (xti_check_count(extents[d], "extent")) return xti_status();
    if (starts[d] < 0 || starts[d] > size - extents[d])
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed box %d with %d points from %" PRId64
                      " in dimension %d, which has %" PRId64 "%s",
                      box->id, extents[d], starts[d], d, size,
                      starts[d] == size - extents[d] + 1 ? "; coordinates count from 0" : "");
    box->region.low[d] = starts[d];
    box->region.high[d] = starts[d] + extents[d];
  }
  return 0;
}

static void read_boxes(struct Xt_decomp_ *pending, int ndims, const Xt_int *sizes, int num_boxes,
                       const Xt_int *starts, const int *extents) {
  struct xti_geometry *geometry = &pending->geometry;
  if (xti_check_sizes(ndims, sizes) || xti_check_array(starts, num_boxes, "the starts") ||
      xti_check_array(extents, num_boxes, "the extents"))
    return;
  geometry->ndims = ndims;
  for (int d = 0; d < ndims; d++) geometry->axes[d] = xti_axis_whole(sizes[d]);
  struct xti_owned_block *boxes = xti_alloc(num_boxes, sizeof *boxes);
  for (int64_t b = 0; boxes && b < num_boxes && !xti_status(); b++) {
    boxes[b] = (struct xti_owned_block){pending->comm->rank, .id = (int)b};
    read_box(&boxes[b], geometry, starts + b * ndims, extents + b * ndims);
  }
  if (!xti_status()) geometry->listed = xti_block_list_new(ndims, num_boxes, boxes);
  free(boxes);
  xti_decomp_describe_sizes(pending);
  xti_arguments_add(&pending->arguments, " in the boxes of %d ranks", pending->comm->size);
}

static void describe_box(struct xti_arguments *words, int ndims, const struct xti_region *box) {
  for (int d = 0; d < ndims; d++)
    xti_arguments_add(words, "%s%" PRId64 " to %" PRId64, d ? ", " : "", box->low[d],
                      box->high[d] - 1);
}

static void refuse_overlap(const struct Xt_decomp_ *pending, const struct xti_owned_block *mine,
                           const struct xti_owned_block *other) {
  struct xti_arguments words[2] = {{0}};
  describe_box(&words[0], pending->geometry.ndims, &mine->region);
  describe_box(&words[1], pending->geometry.ndims, &other->region);
  xti_record(XT_ERR_ARGUMENT,
             "passed box %d (%s), which overlaps box %d (%s) of rank %d; a box has only the points "
             "that its rank owns, and no ghosts",
             mine->id, words[0].text, other->id, words[1].text,
             xti_world_rank(pending->comm, other->rank));
}

/* Collective. */
static void check_overlaps(const struct Xt_decomp_ *pending) {
  const struct xti_block_list *own = pending->geometry.listed;
  struct xti_regions regions = {0};
  for (int b = 0; b < own->count; b++) xti_regions_add(&regions, &own->blocks[b].region);
  struct xti_geometry known;
  xti_geometry_learn(&pending->geometry, pending->comm, &regions, &known);
  struct xti_block_ids found = {0};
  for (int b = 0; b < own->count && !xti_status(); b++) {
    xti_block_list_find(known.listed, &own->blocks[b].region, &found);
    for (int64_t i = 0; i < found.count && !xti_status(); i++) {
      const struct xti_owned_block *other = &known.listed->blocks[found.list[i]];
      if (other->rank != pending->comm->rank || other->id != b)
        refuse_overlap(pending, &own->blocks[b], other);
    }
  }
  free(found.list);
  free(regions.list);
  xti_geometry_forget(&known);
}

/* Collective: tells this decomposition from one with other boxes, alike on all ranks. */
static uint64_t hash_all_boxes(const struct Xt_decomp_ *pending) {
  const struct xti_block_list *own = pending->geometry.listed;
  uint64_t hash = xti_hash(0, (uint64_t)pending->comm->rank);
  for (const struct xti_owned_block *box = own->blocks; box < own->blocks + own->count; box++)
    for (int d = 0; d < own->ndims; d++)
      hash = xti_hash(xti_hash(hash, (uint64_t)box->region.low[d]), (uint64_t)box->region.high[d]);
  xti_allreduce(pending->comm->wire, &hash, 1, MPI_UINT64_T, MPI_BXOR);
  return hash;
}

Xt_decomp xt_decomp_boxes_new(int ndims, const Xt_int *sizes, int num_boxes, const Xt_int *starts,
                              const int *extents, MPI_Comm comm) {
  XTI_API;
  struct Xt_decomp_ pending;
  if (!xti_decomp_begin(&pending, comm)) return NULL;
  read_boxes(&pending, ndims, sizes, num_boxes, starts, extents);
  /* Ranks that have called another constructor fail in this agreement, and come to no other. */
  if (xti_agree_on(pending.comm->wire, &pending.arguments) || !pending.geometry.listed)
    return xti_decomp_discard(&pending);
  check_overlaps(&pending);
  pending.arguments.hash = xti_hash(pending.arguments.hash, hash_all_boxes(&pending));
  return xti_decomp_finish(&pending);
}
