/** \file
 * Decompositions. Dimensions, coordinates and blocks count from 0, and x, the first dimension, is
 * the fastest. The communicator is an intracommunicator; registry.h joins different ones.
 */
#ifndef CROSSTIDE_DECOMP_H
#define CROSSTIDE_DECOMP_H

#include "distribution.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_decomp_ *Xt_decomp; /**< Which rank holds which points of a global array. */

enum { XT_NO_RANK = -2 /**< The owner of a block that is left out. */ };

/** Distributes a global array over a grid of ranks, which are numbered x fastest. *Collective.*
 * \param distribution an encoding, as in distribution.h
 * \param process_grid the number of ranks along each dimension. NULL, or entries of 0, are chosen
 *                     to leave the fewest ranks without a point, and then for the least border.
 *                     Ranks beyond the grid hold nothing.
 */
Xt_decomp xt_decomp_new(int ndims, const Xt_int *sizes, const char *distribution,
                        const int *process_grid, MPI_Comm comm);

/** As xt_decomp_new(), from a descriptor. *Collective.*
 * \param chunks for each dimension, the chunk of `cyclic(?)`; NULL if there is none */
Xt_decomp xt_decomp_bind_new(Xt_distribution distribution, const Xt_int *sizes, const int *chunks,
                             const int *process_grid, MPI_Comm comm);

/** Cuts a global array into blocks of one size, smaller at the upper ends, and gives any number of
 * them to each rank. A rank numbers its blocks in their global order, x fastest. *Collective.*
 * \param block_ranks the owner of each block, or XT_NO_RANK; see xt_decomp_deal_blocks() */
Xt_decomp xt_decomp_blocks_new(int ndims, const Xt_int *sizes, const int *block_sizes,
                               const int *block_ranks, MPI_Comm comm);

/** Fills `block_ranks`: all-land blocks are left out, and the others go to the ranks in runs of
 * equal length, to within one. Returns the number of blocks dealt. *Local.*
 * \param mask for each point of the global array, 0 on land; NULL if there is none. With blocks
 *             that span all levels, pass only the horizontal dimensions. */
int xt_decomp_deal_blocks(int ndims, const Xt_int *sizes, const int *block_sizes, const int *mask,
                          int num_ranks, int *block_ranks);

/** Makes a decomposition from the boxes that each rank names, which become its blocks in that
 * order. They may have any sizes, or be empty, and points may belong to nobody. Boxes that overlap
 * are refused. A rank stores only its own. *Collective.*
 * \param starts for one box after another, the `ndims` global coordinates of its first point
 * \param extents likewise its lengths, without ghosts */
Xt_decomp xt_decomp_boxes_new(int ndims, const Xt_int *sizes, int num_boxes, const Xt_int *starts,
                              const int *extents, MPI_Comm comm);

/** Makes a decomposition from each rank's index list. It has one dimension and one block, whose
 * local coordinate is the position and whose global coordinate is the index. *Collective.* */
Xt_decomp xt_decomp_idxlist_new(Xt_idxlist idxlist, MPI_Comm comm);

/** Frees a decomposition. NULL is ignored. *Local.* */
int xt_decomp_delete(Xt_decomp decomp);

/** The number of dimensions. *Local.* */
int xt_decomp_get_ndims(Xt_decomp decomp);
/** The size of the global array in each dimension. Not for index lists. *Local.* */
int xt_decomp_get_sizes(Xt_decomp decomp, Xt_int *sizes);
/** The number of ranks, or of dealt blocks, along each dimension. Not for index lists or boxes.
 * *Local.* */
int xt_decomp_get_process_grid(Xt_decomp decomp, int *process_grid);
/** The number of this rank's blocks: 1, possibly empty, unless they were dealt or named.
 * *Local.* */
int xt_decomp_get_num_blocks(Xt_decomp decomp);
/** The number of this rank's points. *Local.* */
int64_t xt_decomp_get_num_points(Xt_decomp decomp);

/** The size of one of this rank's blocks in each dimension. *Local.*
 * \param starts receives the global coordinates of its first point, unless it is NULL */
int xt_decomp_get_local_extents(Xt_decomp decomp, int block, Xt_int *starts, int *extents);

/** The rank that holds a point, or XT_NO_RANK. Not for index lists or boxes. *Local.* */
int xt_decomp_get_owner(Xt_decomp decomp, const Xt_int *global);

/** Finds a point on its owner, and returns the owner. It gives XT_NO_RANK, and writes nothing, for
 * a point of a block left out, or one that is not in this rank's index list or boxes. *Local.*
 * \param block receives the owner's number for the block, unless it is NULL */
int xt_decomp_global_to_local(Xt_decomp decomp, const Xt_int *global, int *block, int *local);

/** The global coordinates of a point of one of this rank's blocks. *Local.* */
int xt_decomp_local_to_global(Xt_decomp decomp, int block, const int *local, Xt_int *global);

/** A new list, which the caller deletes, of this rank's points: block after block, x fastest. The
 * index of a point is `x + sizes[0] * (y + sizes[1] * ...)`. *Local.* */
Xt_idxlist xt_decomp_get_idxlist(Xt_decomp decomp);

/** Prints the decomposition and this rank's part of it. *Local.* */
int xt_decomp_print(Xt_decomp decomp, FILE *stream);

/** The map between the index lists of two decompositions on congruent communicators. Points that
 * face a block left out get nothing. It is *local*, and computed from the boxes, unless either was
 * made by xt_decomp_boxes_new() or from an index list: then it is *collective*. With an index list,
 * each index that is wanted must be held. */
Xt_xmap xt_xmap_decomp_new(Xt_decomp src, Xt_decomp dst);

#ifdef __cplusplus
}
#endif

#endif
