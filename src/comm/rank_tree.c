#include "comm/rank_tree.h"

#include "comm/collective.h"

static bool holds(struct xti_rank_range range, int rank) {
  return rank >= range.first && rank - range.first < range.count;
}

static struct xti_rank_level halve(struct xti_rank_range range, int rank) {
  const struct xti_rank_range lower = {range.first, range.count - range.count / 2};
  const struct xti_rank_range upper = {lower.first + lower.count, range.count / 2};
  const struct xti_rank_range own = holds(lower, rank) ? lower : upper;
  const struct xti_rank_range other = holds(lower, rank) ? upper : lower;
  const int position = rank - own.first;
  const int partner = other.first + position;
  if (position == other.count)
    return (struct xti_rank_level){own, other, partner - 1, {MPI_PROC_NULL, MPI_PROC_NULL}};
  const bool sends_twice = position == own.count - 1 && other.count > own.count;
  return (struct xti_rank_level){
      own, other, partner, {partner, sends_twice ? partner + 1 : MPI_PROC_NULL}};
}

/* Appends the levels within `range`, and gives its leader. */
static int add_levels(struct xti_rank_tree *tree, struct xti_rank_range range, int rank, int root) {
  if (range.count == 1) return rank;
  const struct xti_rank_level level = halve(range, rank);
  const bool leads_half = add_levels(tree, level.own, rank, root) == rank;
  const int leader = holds(range, root) ? root : range.first;
  tree->levels[tree->num_levels++] = level;
  if (leader == rank)
    tree->num_children++;
  else if (leads_half)
    tree->parent = leader;
  return leader;
}

void xti_rank_tree_init(struct xti_rank_tree *tree, int rank, int size, int root) {
  tree->parent = MPI_PROC_NULL;
  tree->num_children = 0;
  tree->num_levels = 0;
  add_levels(tree, (struct xti_rank_range){0, size}, rank, root);
}

int xti_swap_halves(const struct xti_comm *comm, int tag, const struct xti_rank_level *level,
                    const void *sent, int sent_bytes, void *received, int capacity) {
  const int status = xti_sendrecv(comm, tag, level->destinations[0], sent, sent_bytes,
                                  level->source, received, capacity);
  if (level->destinations[1] == MPI_PROC_NULL) return status;
  const int second =
      xti_sendrecv(comm, tag, level->destinations[1], sent, sent_bytes, MPI_PROC_NULL, NULL, 0);
  return status ? status : second;
}
