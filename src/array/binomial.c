/* The stages of a binomial tree. A rank's place in it is its distance from the root. The one at
 * place p forwards for those from p up to p plus p's lowest bit, in that order. The stages are
 * described for a gather; a scatter runs them backwards. */
#include "array/tree.h"
#include "base/alloc.h"

enum { MAX_CHILDREN = 31 };

struct node {
  struct xti_tree_plan *plan;
  const struct xti_comm *comm;
  enum xti_direction up, down; /* the direction of the messages to the parent, and to a child */
  int64_t place;
  int num_children;
  struct xti_pattern *own; /* this rank's points in its local array */
  /* The elements before each child's in the forwarded ones; then all of them. */
  int64_t starts[MAX_CHILDREN + 1];
};

static int rank_at(const struct node *node, int64_t place) {
  const int64_t size = node->comm->size;
  return (int)((node->plan->root + (node->up == XTI_OUT ? size - place : place)) % size);
}

static int child_rank(const struct node *node, int child) {
  return rank_at(node, node->place + (INT64_C(1) << child));
}

static int parent_rank(const struct node *node) {
  return rank_at(node, node->place & (node->place - 1));
}

/* This rank's boxes with a distance from `low` to `high` - 1, as one pattern, and their elements.
 */
static struct xti_pattern *join_range(const struct node *node, enum xti_direction direction,
                                      int64_t low, int64_t high, int64_t *elements) {
  const struct xti_boxes *boxes = &node->plan->boxes[direction];
  int64_t first = 0, end;
  while (first < boxes->count && boxes->list[first].sort_key < low) first++;
  for (end = first; end < boxes->count && boxes->list[end].sort_key < high; end++)
    if (elements) *elements += boxes->list[end].places->size / node->plan->layout->item->size;
  return xti_boxes_join(boxes, first, end);
}

/* Each rank tells its parent how many elements it forwards. */
static void count_elements(struct node *node) {
  MPI_Comm wire = node->comm->wire;
  for (int child = 0; child < node->num_children; child++) {
    int64_t count = 0;
    xti_mpi(MPI_Recv(&count, 1, MPI_INT64_T, child_rank(node, child), XTI_TAG_ARRAY, wire,
                     MPI_STATUS_IGNORE));
    node->starts[child + 1] = node->starts[child] + count;
  }
  if (node->place > 0)
    xti_mpi(MPI_Send(&node->starts[node->num_children], 1, MPI_INT64_T, parent_rank(node),
                     XTI_TAG_ARRAY, wire));
}

static struct xti_pattern *forwarded(const struct node *node, int64_t first, int64_t end) {
  const struct Xt_layout_ *layout = node->plan->layout;
  const int64_t unit = layout->storage.unit;
  return xti_pattern_shift(xti_pattern_loop(end - first, unit, xti_pattern_retain(layout->item)),
                           first * unit);
}

static void allocate_forwarded(const struct node *node) {
  struct xti_pattern *all = forwarded(node, 0, node->starts[node->num_children]);
  struct Xt_tree_ *tree = node->plan->tree;
  int64_t before = all ? xti_max(0, -all->low) : 0;
  tree->storage = all ? xti_alloc(before + xti_max(0, all->high), 1) : NULL;
  if (tree->storage) tree->forwarded = tree->storage + before;
  xti_pattern_release(all);
}

/* Where this rank collects the points of the places from `low` to `high` - 1 beyond its own. */
static struct xti_pattern *collected(const struct node *node, int64_t low, int64_t high,
                                     int64_t first, int64_t end) {
  return node->place ? forwarded(node, first, end) : join_range(node, node->down, low, high, NULL);
}

static void add_stage(const struct node *node, struct xti_builder *builder, enum xti_buffer lower,
                      enum xti_buffer upper) {
  const bool is_gather = node->up == XTI_OUT;
  xti_tree_add_stage(node->plan, builder, is_gather ? lower : upper, is_gather ? upper : lower);
}

static void add_gathering(const struct node *node) {
  const int64_t *starts = node->starts, total = starts[node->num_children];
  const bool is_leaf = node->place > 0 && total == starts[0];
  const enum xti_buffer collection = node->place ? XTI_FORWARDED : XTI_GLOBAL;
  if (node->place > 0 && !is_leaf) allocate_forwarded(node);
  if (starts[0] > 0 && !is_leaf) {
    struct xti_builder builder = node->plan->blank;
    const int self = node->comm->rank;
    xti_builder_add(&builder, node->up, self, xti_pattern_retain(node->own));
    xti_builder_add(&builder, node->down, self, collected(node, 0, 1, 0, starts[0]));
    add_stage(node, &builder, XTI_LOCAL, collection);
  }
  for (int child = 0; child < node->num_children; child++) {
    if (starts[child + 1] == starts[child]) continue;
    struct xti_builder builder = node->plan->blank;
    const int64_t low = INT64_C(1) << child;
    xti_builder_add(&builder, node->down, child_rank(node, child),
                    collected(node, low, 2 * low, starts[child], starts[child + 1]));
    add_stage(node, &builder, collection, collection);
  }
  if (node->place > 0 && total > 0) {
    struct xti_builder builder = node->plan->blank;
    xti_builder_add(&builder, node->up, parent_rank(node),
                    is_leaf ? xti_pattern_retain(node->own) : forwarded(node, 0, total));
    const enum xti_buffer source = is_leaf ? XTI_LOCAL : XTI_FORWARDED;
    add_stage(node, &builder, source, source);
  }
}

/* A gather to all sends the root's array back down the tree. */
static void add_broadcast(const struct node *node) {
  for (int child = node->num_children - (node->place == 0); child >= 0; child--) {
    const bool from_parent = child == node->num_children;
    struct xti_builder builder = node->plan->blank;
    xti_builder_add(&builder, from_parent ? XTI_IN : XTI_OUT,
                    from_parent ? parent_rank(node) : child_rank(node, child),
                    xti_pattern_retain(node->plan->gathered));
    xti_tree_add_stage(node->plan, &builder, XTI_GLOBAL, XTI_GLOBAL);
  }
}

void xti_tree_plan_binomial(struct xti_tree_plan *plan) {
  struct Xt_tree_ *tree = plan->tree;
  struct node node = {plan, plan->blank.comm, .up = tree->is_gather ? XTI_OUT : XTI_IN,
                      .down = tree->is_gather ? XTI_IN : XTI_OUT};
  node.place = xti_tree_distance(node.comm, node.up, plan->root);
  for (int64_t step = 1; !(node.place & step) && node.place + step < node.comm->size; step *= 2)
    node.num_children++;
  node.own = join_range(&node, node.up, node.place, node.place + 1, &node.starts[0]);
  count_elements(&node);
  add_gathering(&node);
  xti_pattern_release(node.own);
  if (plan->to_all && plan->gathered->size > 0) add_broadcast(&node);
  for (int i = 0, j = tree->num_stages - 1; !tree->is_gather && i < j; i++, j--) {
    struct xti_stage held = tree->stages[i];
    tree->stages[i] = tree->stages[j], tree->stages[j] = held;
  }
}
