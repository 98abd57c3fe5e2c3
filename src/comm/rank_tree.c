#include "comm/rank_tree.h"

static bool holds(struct xti_rank_range range, int rank) {
  return rank >= range.first && rank - range.first < range.count;
}

static struct xti_rank_level halve(struct xti_rank_range range, int rank) {
  const bool is_lower = holds(xti_rank_half(range, true), rank);
  const struct xti_rank_range own = xti_rank_half(range, is_lower);
  const struct xti_rank_range other = xti_rank_half(range, !is_lower);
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
