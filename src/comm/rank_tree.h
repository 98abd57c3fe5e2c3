/* The tree over a communicator's ranks, for the collectives that MPI's own cannot do.
 *
 * Halving the ranks again and again gives ceil(log2(size)) levels; for a power of two this is the
 * binomial tree. Each subtree is a range of consecutive ranks, so merging the two halves of each
 * level keeps the ranks' order. It serves in two ways:
 * - To or from a root. The leader of a range is the root if it lies there, and otherwise its first
 *   rank. Data passes between the leaders of the two halves.
 * - To all ranks (recursive doubling). At each level every rank hears from the other half. */
#ifndef XTI_COMM_RANK_TREE_H
#define XTI_COMM_RANK_TREE_H

#include <mpi.h>
#include <stdbool.h>

struct xti_rank_range {
  int first, count;
};

/* The lower half is never the smaller. */
static inline struct xti_rank_range xti_rank_half(struct xti_rank_range range, bool lower) {
  const int lower_count = range.count - range.count / 2;
  return lower ? (struct xti_rank_range){range.first, lower_count}
               : (struct xti_rank_range){range.first + lower_count, range.count / 2};
}

struct xti_rank_level {
  struct xti_rank_range own, other; /* the half that holds this rank, and the one that does not */
  /* For recursive doubling. Where the halves differ by one rank, the last of the smaller half sends
   * twice and the last of the larger not at all. Unused destinations are MPI_PROC_NULL. */
  int source, destinations[2];
};

enum { XTI_MAX_RANK_LEVELS = 31 };

/* One rank's branch. */
struct xti_rank_tree {
  int parent;       /* MPI_PROC_NULL at the root */
  int num_children; /* child i is levels[i].other.first, and leads all of levels[i].other */
  int num_levels;
  struct xti_rank_level levels[XTI_MAX_RANK_LEVELS]; /* from the leaf upwards */
};

/* Local. The levels are the same for any root. */
void xti_rank_tree_init(struct xti_rank_tree *tree, int rank, int size, int root);

static inline bool xti_is_lower_half(const struct xti_rank_level *level) {
  return level->own.first < level->other.first;
}

#endif
