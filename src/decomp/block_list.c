#include "decomp/block_list.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"

/* The root of a range of nodes is the middle one, and its two halves are the subtrees. */
struct xti_tree_node {
  int64_t key; /* only while sorting */
  int block;
  struct xti_region bounds; /* of the whole subtree */
};

static int by_owner(const void *left, const void *right) {
  const struct xti_owned_block *a = left, *b = right;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

static int by_key(const void *left, const void *right) {
  const struct xti_tree_node *a = left, *b = right;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return (a->block > b->block) - (a->block < b->block);
}

/* Splits along the dimension in which the boxes' starts lie furthest apart. */
static void build_tree(const struct xti_block_list *list, struct xti_tree_node *nodes, int count) {
  if (count == 0) return;
  struct xti_region bounds = list->blocks[nodes->block].region;
  int widest = 0;
  int64_t widest_spread = 0;
  for (int d = 0; d < list->ndims; d++) {
    int64_t last_start = bounds.low[d];
    for (int i = 1; i < count; i++) {
      const struct xti_region *box = &list->blocks[nodes[i].block].region;
      bounds.low[d] = xti_min(bounds.low[d], box->low[d]);
      bounds.high[d] = xti_max(bounds.high[d], box->high[d]);
      last_start = xti_max(last_start, box->low[d]);
    }
    if (last_start - bounds.low[d] <= widest_spread) continue;
    widest_spread = last_start - bounds.low[d];
    widest = d;
  }
  for (int i = 0; i < count; i++) nodes[i].key = list->blocks[nodes[i].block].region.low[widest];
  qsort(nodes, (size_t)count, sizeof *nodes, by_key);
  const int middle = count / 2;
  nodes[middle].bounds = bounds;
  build_tree(list, nodes, middle);
  build_tree(list, nodes + middle + 1, count - middle - 1);
}

struct xti_block_list *xti_block_list_new(int ndims, int64_t count,
                                          const struct xti_owned_block *blocks) {
  if (count > INT_MAX) {
    xti_record(XT_ERR_RANGE, "needs %" PRId64 " boxes, which overflows an int", count);
    return NULL;
  }
  struct xti_block_list *list = xti_alloc_zeroed(1, sizeof *list);
  if (!list) return NULL;
  list->ndims = ndims;
  list->blocks = xti_duplicate(blocks, count, sizeof *blocks);
  list->nodes = xti_alloc(count, sizeof *list->nodes);
  if (!list->blocks || !list->nodes) {
    xti_block_list_free(list);
    return NULL;
  }
  qsort(list->blocks, (size_t)count, sizeof *blocks, by_owner);
  for (int64_t i = 0; i < count; i++) {
    if (list->count > 0 && by_owner(&list->blocks[list->count - 1], &list->blocks[i]) == 0)
      continue;
    list->nodes[list->count].block = list->count;
    list->blocks[list->count++] = list->blocks[i];
  }
  build_tree(list, list->nodes, list->count);
  return list;
}

void xti_block_list_free(struct xti_block_list *list) {
  if (!list) return;
  free(list->blocks);
  free(list->nodes);
  free(list);
}

static int search_tree(const struct xti_block_list *list, const struct xti_tree_node *nodes,
                       int count, const struct xti_region *region, struct xti_block_ids *found) {
  const int middle = count / 2;
  if (count == 0 || !xti_regions_meet(list->ndims, &nodes[middle].bounds, region)) return 0;
  if (search_tree(list, nodes, middle, region, found)) return XT_ERR_MEMORY;
  if (xti_regions_meet(list->ndims, &list->blocks[nodes[middle].block].region, region)) {
    if (xti_reserve(&found->list, &found->capacity, found->count + 1, sizeof *found->list))
      return XT_ERR_MEMORY;
    found->list[found->count++] = nodes[middle].block;
  }
  return search_tree(list, nodes + middle + 1, count - middle - 1, region, found);
}

int xti_block_list_find(const struct xti_block_list *list, const struct xti_region *region,
                        struct xti_block_ids *found) {
  found->count = 0;
  return search_tree(list, list->nodes, list->count, region, found);
}
