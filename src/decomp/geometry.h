/* A structured decomposition. A block is the product of one part of each axis, and has one
 * owner. Blocks have ids from 0, with x fastest. A distribution gives each rank at most one
 * block, which need not be contiguous; xt_decomp_blocks_new may give it many.
 *
 * The boxes of xt_decomp_boxes_new form no such product, so they are listed instead. A box's id,
 * and its part of each axis, is its place in that list. A decomposition lists only this rank's
 * boxes; xti_geometry_learn (neighbours.h) makes a geometry that lists other ranks'. */
#ifndef XTI_DECOMP_GEOMETRY_H
#define XTI_DECOMP_GEOMETRY_H

#include <crosstide/decomp.h>

#include "decomp/axis.h"
#include "decomp/block_list.h"

struct xti_geometry {
  int ndims, num_blocks;
  struct xti_axis axes[XT_MAX_DIMS];
  int *owners;    /* of each block, or XT_NO_RANK; NULL if block b belongs to `first_rank + b` */
  int first_rank; /* see `owners` */
  int num_copies; /* if not 0, each of this many ranks holds the one block */
  int num_held, *held;           /* the ids of this rank's blocks, ascending */
  struct xti_block_list *listed; /* or NULL; if there is one, the axes are whole */
};

static inline int xti_geometry_owner(const struct xti_geometry *geometry, int block_id) {
  if (geometry->listed) return geometry->listed->blocks[block_id].rank;
  return geometry->owners ? geometry->owners[block_id] : geometry->first_rank + block_id;
}

/* A block's id from its part of each axis, x fastest, and back. */
int xti_geometry_block_id(const struct xti_geometry *geometry, const int *parts);
void xti_geometry_parts(const struct xti_geometry *geometry, int block_id, int *parts);
struct xti_chunks xti_geometry_chunks(const struct xti_geometry *geometry, int dim, int part);
/* Returns the number of points. */
int64_t xti_geometry_extents(const struct xti_geometry *geometry, int block_id, int64_t *extents);

/* Sets `held` and `num_held`. */
int xti_geometry_find_held(struct xti_geometry *geometry, int rank);
void xti_geometry_free(struct xti_geometry *geometry);

/* Equal for geometries that give the same points to the same ranks in the same way. */
uint64_t xti_geometry_hash(const struct xti_geometry *geometry);

/* Refuses a global array whose coordinates or indices could overflow. */
int xti_check_sizes(int ndims, const Xt_int *sizes);

/* Replaces the zeros in `parts`, so that the product is `num_ranks`. */
int xti_choose_process_grid(int ndims, const Xt_int *sizes,
                            const struct xti_dim_distribution *dimensions, int num_ranks,
                            int *parts);

#endif
