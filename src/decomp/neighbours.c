#include "decomp/neighbours.h"

#include "base/alloc.h"
#include "base/error.h"
#include "comm/sparse.h"

enum { BOX, REGION }; /* the labels of messages to a bin */

/* Bins have one size, and are numbered x fastest. */
struct bins {
  int ndims;
  struct xti_region grid;
  int64_t widths[XT_MAX_DIMS], counts[XT_MAX_DIMS];
};

/* Halves the longest side for as long as there are enough ranks. */
static struct bins cut_into_bins(const struct xti_geometry *geometry, int num_ranks) {
  struct bins bins = {.ndims = geometry->listed->ndims};
  for (int d = 0; d < bins.ndims; d++) {
    bins.grid.high[d] = geometry->axes[d].size;
    bins.widths[d] = geometry->axes[d].size;
    bins.counts[d] = 1;
  }
  for (int64_t count = 2; count <= num_ranks; count *= 2) {
    int longest = 0;
    for (int d = 1; d < bins.ndims; d++)
      if (bins.widths[d] > bins.widths[longest]) longest = d;
    bins.widths[longest] = xti_ceil_div(bins.widths[longest], 2);
    bins.counts[longest] *= 2;
  }
  return bins;
}

/* `bin` numbers the choice in the dimensions above `dim`. */
static void send_to_bins(const struct bins *bins, const struct xti_region *region, int dim,
                         int64_t bin, struct xti_sparse_message message,
                         struct xti_sparse_list *out) {
  if (dim < 0) {
    xti_sparse_add(out, (int)bin, message.label, message.data, message.bytes);
    return;
  }
  const int64_t high = xti_min(region->high[dim], bins->grid.high[dim]);
  const int64_t width = xti_max(bins->widths[dim], 1);
  for (int64_t i = xti_max(region->low[dim], 0) / width; i * width < high; i++)
    send_to_bins(bins, region, dim - 1, bin * bins->counts[dim] + i, message, out);
}

static void post(const struct bins *bins, const struct xti_region *region,
                 struct xti_sparse_message message, struct xti_sparse_list *out) {
  if (xti_regions_meet(bins->ndims, region, &bins->grid))
    send_to_bins(bins, region, bins->ndims - 1, 0, message, out);
}

static struct xti_block_list *list_boxes(int ndims, const struct xti_sparse_list *in) {
  struct xti_owned_block *blocks = xti_alloc(in->count, sizeof *blocks);
  if (!blocks) return NULL;
  int64_t count = 0;
  for (int64_t i = 0; i < in->count; i++)
    if (in->messages[i].label == BOX)
      blocks[count++] = *(const struct xti_owned_block *)in->messages[i].data;
  struct xti_block_list *list = xti_block_list_new(ndims, count, blocks);
  free(blocks);
  return list;
}

/* Tells each rank once of each box that meets any of its regions. */
static void reply(const struct xti_block_list *boxes, const struct xti_sparse_list *in,
                  struct xti_sparse_list *out) {
  int *last_told = xti_alloc(boxes->count, sizeof *last_told);
  if (!last_told) return;
  for (int b = 0; b < boxes->count; b++) last_told[b] = XT_NO_RANK;
  struct xti_block_ids found = {0};
  for (int64_t i = 0; i < in->count; i++) {
    const struct xti_sparse_message *message = &in->messages[i];
    if (message->label != REGION || xti_block_list_find(boxes, message->data, &found)) continue;
    for (int64_t k = 0; k < found.count; k++) {
      const int b = found.list[k];
      if (last_told[b] != message->rank)
        xti_sparse_add(out, message->rank, BOX, &boxes->blocks[b], sizeof *boxes->blocks);
      last_told[b] = message->rank;
    }
  }
  free(found.list);
  free(last_told);
}

int xti_geometry_learn(const struct xti_geometry *geometry, const struct xti_comm *comm,
                       const struct xti_regions *regions, struct xti_geometry *known) {
  *known = *geometry;
  const struct xti_block_list *own = geometry->listed;
  if (!own) return xti_status();
  *known = (struct xti_geometry){.ndims = geometry->ndims};
  for (int d = 0; d < geometry->ndims; d++) known->axes[d] = geometry->axes[d];

  const struct bins bins = cut_into_bins(geometry, comm->size);
  struct xti_sparse_list out = {0};
  struct xti_sparse_list in = {0};
  for (const struct xti_owned_block *box = own->blocks; box < own->blocks + own->count; box++)
    post(&bins, &box->region,
         (struct xti_sparse_message){.label = BOX, .bytes = sizeof *box, .data = box}, &out);
  for (int64_t i = 0; i < regions->count; i++) {
    const struct xti_region *region = &regions->list[i];
    post(&bins, region,
         (struct xti_sparse_message){.label = REGION, .bytes = sizeof *region, .data = region},
         &out);
  }
  struct xti_block_list *in_bin =
      xti_sparse_exchange(comm, &out, &in) ? NULL : list_boxes(own->ndims, &in);
  xti_sparse_clear(&out);
  if (in_bin) reply(in_bin, &in, &out);
  xti_sparse_clear(&in);
  if (!xti_sparse_exchange(comm, &out, &in)) known->listed = list_boxes(own->ndims, &in);
  xti_sparse_clear(&out);
  xti_sparse_clear(&in);
  xti_block_list_free(in_bin);
  return xti_status();
}

static int add_holding(struct xti_holdings *found, const struct xti_holding *holding) {
  if (xti_reserve(&found->list, &found->capacity, found->count + 1, sizeof *holding))
    return XT_ERR_MEMORY;
  found->list[found->count++] = *holding;
  return 0;
}

static int find_in_list(const struct xti_block_list *list, const struct xti_region *region,
                        struct xti_holdings *found) {
  struct xti_block_ids ids = {0};
  int status = xti_block_list_find(list, region, &ids);
  for (int64_t i = 0; i < ids.count && !status; i++) {
    struct xti_holding holding = {.block = list->blocks[ids.list[i]]};
    for (int d = 0; d < list->ndims; d++) holding.origin[d] = holding.block.region.low[d];
    xti_region_clip(list->ndims, &holding.block.region, region);
    status = add_holding(found, &holding);
  }
  free(ids.list);
  return status;
}

/* Steps along axis `dim` from one owner to the next. `holding` and `parts` have the axes above. */
static int find_in_product(const struct xti_geometry *geometry, const struct xti_region *region,
                           int dim, struct xti_holding *holding, int *parts,
                           struct xti_holdings *found) {
  struct xti_owned_block *block = &holding->block;
  if (dim < 0) {
    block->id = xti_geometry_block_id(geometry, parts);
    block->rank = xti_geometry_owner(geometry, block->id);
    return block->rank == XT_NO_RANK ? 0 : add_holding(found, holding);
  }
  const struct xti_axis *axis = &geometry->axes[dim];
  const int64_t end = xti_min(region->high[dim], axis->size);
  for (int64_t low = xti_max(region->low[dim], 0); low < end; low = block->region.high[dim]) {
    parts[dim] = xti_axis_owner(axis, low);
    const struct xti_chunks points = xti_axis_chunks(axis, parts[dim]);
    block->region.low[dim] = low;
    block->region.high[dim] = xti_min(end, xti_chunks_end_of_run(&points, low));
    holding->origin[dim] = low - xti_chunks_local(&points, low);
    if (find_in_product(geometry, region, dim - 1, holding, parts, found)) return XT_ERR_MEMORY;
  }
  return 0;
}

int xti_geometry_find_owners(const struct xti_geometry *known, const struct xti_region *region,
                             struct xti_holdings *found) {
  found->count = 0;
  if (known->listed) return find_in_list(known->listed, region, found);
  struct xti_holding holding = {.origin = {0}};
  int parts[XT_MAX_DIMS];
  return find_in_product(known, region, known->ndims - 1, &holding, parts, found);
}
