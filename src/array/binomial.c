/* The stages of a binomial tree (comm/rank_tree.h). Each rank forwards its subtree's blocks in one
 * message, so the root has log2(ranks) messages, but a block is copied at each level. That wins for
 * many small blocks. The stages are described for a gather; a scatter runs them backwards. */
#include "array/tree.h"
#include "base/alloc.h"
#include "comm/collective.h"

struct node {
  struct xti_tree_plan *plan;
  const struct xti_comm *comm;
  enum xti_direction up, down; /* the direction of the messages to the parent, and to a child */
  bool is_root;
  struct xti_rank_tree branch;
  struct xti_pattern *own; /* this rank's points in its local array */
  /* In the forwarded elements, this rank's come first. Child i's start at starts[i], and the last
   * entry is the total. */
  int64_t starts[XTI_MAX_RANK_LEVELS + 1];
};

static int child_rank(const struct node *node, int child) {
  return node->branch.levels[child].other.first;
}

/* This rank's boxes for some peers as one pattern. Adds their elements to `*elements`, if given. */
static struct xti_pattern *join_range(const struct node *node, enum xti_direction direction,
                                      struct xti_rank_range peers, int64_t *elements) {
  const struct xti_boxes *boxes = &node->plan->boxes[direction];
  int64_t first = 0, end;
  while (first < boxes->count && boxes->list[first].rank < peers.first) first++;
  for (end = first; end < boxes->count && boxes->list[end].rank < peers.first + peers.count; end++)
    if (elements) *elements += boxes->list[end].places->size / node->plan->layout->item->size;
  return xti_boxes_join(boxes, first, end);
}

/* Each rank tells its parent how many elements it forwards. */
static void count_elements(struct node *node) {
  const int num_children = node->branch.num_children;
  for (int child = 0; child < num_children; child++) {
    int64_t count = 0;
    xti_receive(node->comm->wire, &count, sizeof count, MPI_BYTE, child_rank(node, child),
                XTI_TAG_ARRAY);
    node->starts[child + 1] = node->starts[child] + count;
  }
  xti_sendrecv(node->comm, XTI_TAG_ARRAY, node->branch.parent, &node->starts[num_children],
               sizeof *node->starts, MPI_PROC_NULL, NULL, 0);
}

static struct xti_pattern *forwarded(const struct node *node, int64_t first, int64_t end) {
  const struct Xt_layout_ *layout = node->plan->layout;
  const int64_t unit = layout->storage.unit;
  return xti_pattern_shift(xti_pattern_loop(end - first, unit, xti_pattern_retain(layout->item)),
                           first * unit);
}

static void allocate_forwarded(const struct node *node) {
  struct xti_pattern *all = forwarded(node, 0, node->starts[node->branch.num_children]);
  struct Xt_tree_ *tree = node->plan->tree;
  int64_t before = all ? xti_max(0, -all->low) : 0;
  tree->storage = all ? xti_alloc(before + xti_max(0, all->high), 1) : NULL;
  if (tree->storage) tree->forwarded = tree->storage + before;
  xti_pattern_release(all);
}

/* Where this rank collects the points of `ranks`, which are its forwarded elements from `first`. */
static struct xti_pattern *collected(const struct node *node, struct xti_rank_range ranks,
                                     int64_t first, int64_t end) {
  return node->is_root ? join_range(node, node->down, ranks, NULL) : forwarded(node, first, end);
}

static void add_stage(const struct node *node, struct xti_builder *builder,
                      enum xti_tree_buffer lower, enum xti_tree_buffer upper) {
  const bool is_gather = node->up == XTI_OUT;
  xti_tree_add_stage(node->plan, builder, is_gather ? lower : upper, is_gather ? upper : lower);
}

static void add_gathering(const struct node *node) {
  const int64_t *starts = node->starts, total = starts[node->branch.num_children];
  const bool is_leaf = !node->is_root && total == starts[0];
  const enum xti_tree_buffer collection = node->is_root ? XTI_GLOBAL : XTI_FORWARDED;
  if (!node->is_root && !is_leaf) allocate_forwarded(node);
  if (starts[0] > 0 && !is_leaf) {
    struct xti_builder builder = node->plan->blank;
    const int self = node->comm->rank;
    xti_builder_add(&builder, node->up, self, xti_pattern_retain(node->own));
    xti_builder_add(&builder, node->down, self,
                    collected(node, (struct xti_rank_range){self, 1}, 0, starts[0]));
    add_stage(node, &builder, XTI_LOCAL, collection);
  }
  for (int child = 0; child < node->branch.num_children; child++) {
    if (starts[child + 1] == starts[child]) continue;
    struct xti_builder builder = node->plan->blank;
    xti_builder_add(
        &builder, node->down, child_rank(node, child),
        collected(node, node->branch.levels[child].other, starts[child], starts[child + 1]));
    add_stage(node, &builder, collection, collection);
  }
  if (!node->is_root && total > 0) {
    struct xti_builder builder = node->plan->blank;
    xti_builder_add(&builder, node->up, node->branch.parent,
                    is_leaf ? xti_pattern_retain(node->own) : forwarded(node, 0, total));
    const enum xti_tree_buffer source = is_leaf ? XTI_LOCAL : XTI_FORWARDED;
    add_stage(node, &builder, source, source);
  }
}

/* A gather to all sends the root's array back down the tree. */
static void add_broadcast(const struct node *node) {
  for (int child = node->branch.num_children - node->is_root; child >= 0; child--) {
    const bool from_parent = child == node->branch.num_children;
    struct xti_builder builder = node->plan->blank;
    xti_builder_add(&builder, from_parent ? XTI_IN : XTI_OUT,
                    from_parent ? node->branch.parent : child_rank(node, child),
                    xti_pattern_retain(node->plan->gathered));
    xti_tree_add_stage(node->plan, &builder, XTI_GLOBAL, XTI_GLOBAL);
  }
}

void xti_tree_plan_binomial(struct xti_tree_plan *plan) {
  struct Xt_tree_ *tree = plan->tree;
  struct node node = {plan, plan->blank.comm, .up = tree->is_gather ? XTI_OUT : XTI_IN,
                      .down = tree->is_gather ? XTI_IN : XTI_OUT};
  node.is_root = node.comm->rank == plan->root;
  xti_rank_tree_init(&node.branch, node.comm->rank, node.comm->size, plan->root);
  node.own = join_range(&node, node.up, (struct xti_rank_range){plan->root, 1}, &node.starts[0]);
  count_elements(&node);
  add_gathering(&node);
  xti_pattern_release(node.own);
  if (plan->to_all && plan->gathered->size > 0) add_broadcast(&node);
  for (int i = 0, j = tree->num_stages - 1; !tree->is_gather && i < j; i++, j--) {
    struct xti_stage held = tree->stages[i];
    tree->stages[i] = tree->stages[j];
    tree->stages[j] = held;
  }
}
