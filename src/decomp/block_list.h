/* A list of boxes with their owners, and a tree of bounding boxes over it. Making the tree takes
 * n log^2 n steps, and finding the k boxes that meet a region usually about k + log n. */
#ifndef XTI_DECOMP_BLOCK_LIST_H
#define XTI_DECOMP_BLOCK_LIST_H

#include "decomp/region.h"

/* Plain data, so that it can be sent. */
struct xti_owned_block {
  int rank;
  int id; /* in its owner's geometry */
  struct xti_region region;
};

struct xti_block_list {
  int ndims, count;
  struct xti_owned_block *blocks; /* by rank, then by id */
  struct xti_tree_node *nodes;
};

/* Start from zero, and free `list`. */
struct xti_block_ids {
  int *list;
  int64_t count, capacity;
};

/* Copies and sorts the blocks, and drops those that occur again. */
struct xti_block_list *xti_block_list_new(int ndims, int64_t count,
                                          const struct xti_owned_block *blocks);
void xti_block_list_free(struct xti_block_list *list);

/* Sets `found` to the places in the list of the blocks that share a point with `region`. */
int xti_block_list_find(const struct xti_block_list *list, const struct xti_region *region,
                        struct xti_block_ids *found);

#endif
