/* Choosing, running and freeing trees. flat.c and binomial.c make their stages. */
#include "array/tree.h"

#include <crosstide/exchange.h>

#include "base/alloc.h"
#include "comm/agree.h"
#include "comm/collective.h"

enum {
  MAX_MESSAGES = 32,    /* in flight at the root of a flat tree */
  MAX_BYTES = 32 << 20, /* likewise */
  /* Forwarding costs a second copy of each block, and saves the root a message's latency. */
  SMALL_BLOCK = 4096,
  FEW_RANKS = 8
};

/* How many ranks the receiver lies beyond the sender, counting round the end. */
static int distance_to(const struct xti_comm *comm, enum xti_direction direction, int peer) {
  const int distance = direction == XTI_OUT ? peer - comm->rank : comm->rank - peer;
  return distance < 0 ? distance + comm->size : distance;
}

/* Collective: the most bytes that one rank sends to the root or receives from it. */
static int64_t largest_block(const struct xti_tree_plan *plan, bool is_gather) {
  const struct xti_boxes *own = &plan->boxes[is_gather ? XTI_OUT : XTI_IN];
  int64_t bytes = 0;
  for (int64_t i = 0; i < own->count && own->list[i].rank == plan->root; i++)
    bytes += own->list[i].places->size;
  xti_allreduce(plan->blank.comm->wire, &bytes, 1, MPI_INT64_T, MPI_MAX);
  return bytes;
}

static struct xti_pattern *held_points(const struct xti_tree_plan *plan, int64_t global_size) {
  const struct Xt_layout_ *layout = plan->layout;
  struct xti_pattern *held = xti_boxes_join(&plan->boxes[XTI_IN], 0, plan->boxes[XTI_IN].count);
  if (!held || held->size == 0 || held->size / layout->item->size < global_size) return held;
  xti_pattern_release(held);
  return xti_pattern_loop(global_size, layout->storage.unit, xti_pattern_retain(layout->item));
}

static void plan_stages(struct xti_tree_plan *plan, bool is_gather, int shape,
                        int64_t global_size) {
  const struct xti_comm *comm = plan->blank.comm;
  const int64_t largest = largest_block(plan, is_gather);
  const int width = (int)xti_max(1, xti_min(MAX_MESSAGES, MAX_BYTES / xti_max(largest, 1)));
  if (shape == XT_TREE_AUTO)
    shape = comm->size > FEW_RANKS && largest <= SMALL_BLOCK ? XT_TREE_BINOMIAL : XT_TREE_FLAT;
  if (shape == XT_TREE_BINOMIAL && plan->to_all) plan->gathered = held_points(plan, global_size);

  for (enum xti_direction side = XTI_OUT; side <= XTI_IN; side++) {
    struct xti_boxes *boxes = &plan->boxes[side];
    for (int64_t i = 0; i < boxes->count; i++) {
      const int rank = boxes->list[i].rank;
      boxes->list[i].sort_key = shape == XT_TREE_FLAT ? distance_to(comm, side, rank) : rank;
    }
    xti_boxes_sort(boxes);
  }
  int64_t room = XTI_MAX_BINOMIAL_STAGES;
  if (shape == XT_TREE_FLAT)
    room = 2 * xti_min(comm->size / width + 1, plan->boxes[0].count + plan->boxes[1].count);
  plan->tree = xti_alloc((int64_t)sizeof *plan->tree + room * (int64_t)sizeof(struct xti_stage), 1);
  if (plan->tree) *plan->tree = (struct Xt_tree_){shape, .is_gather = is_gather};
  if (xti_agree(comm->wire) || !plan->tree) return;
  const struct Xt_layout_ *layout = plan->layout;
  plan->blank.kind = is_gather ? "tree gather" : "tree scatter";
  plan->blank.stage_of = xti_comm_next_id(plan->blank.comm);
  if (layout->decomp->num_points > 0)
    plan->tree->bytes[XTI_LOCAL] = xt_layout_get_size((Xt_layout)layout) * layout->storage.unit;
  if (plan->to_all || comm->rank == plan->root)
    plan->tree->bytes[XTI_GLOBAL] = global_size * layout->storage.unit;
  if (shape == XT_TREE_FLAT)
    xti_tree_plan_flat(plan, width);
  else
    xti_tree_plan_binomial(plan);
  xti_agree(comm->wire);
}

static Xt_tree tree_new(Xt_layout layout, bool is_gather, int root, int with_borders, int shape) {
  if (xti_check_running() || xti_check_layout(layout)) return NULL;
  struct xti_tree_plan plan = {layout, xti_layout_builder(layout),
                               .root = root == XT_ALL_RANKS ? 0 : root,
                               .to_all = root == XT_ALL_RANKS};
  struct xti_arguments arguments = {0};
  int64_t global_size = 0;
  xti_check_below(shape, XT_TREE_BINOMIAL + 1, "the shape");
  if (!xti_find_global_boxes(layout, is_gather, root, with_borders, plan.boxes, &arguments,
                             &global_size))
    return NULL;
  xti_arguments_add(&arguments, " in a tree of shape %d", shape);
  if (!xti_agree_on(plan.blank.comm->wire, &arguments))
    plan_stages(&plan, is_gather, shape, global_size);
  xti_boxes_free(&plan.boxes[XTI_OUT]);
  xti_boxes_free(&plan.boxes[XTI_IN]);
  xti_pattern_release(plan.gathered);
  if (plan.tree) {
    plan.tree->forms[XTI_LOCAL] = xti_layout_form(layout);
    plan.tree->forms[XTI_GLOBAL] = xti_global_form(layout, with_borders);
    plan.tree->scalar = xti_layout_scalar(layout);
  }
  if (!xti_status()) return plan.tree;
  xt_tree_delete(plan.tree);
  return NULL;
}

Xt_tree xt_tree_gather_new(Xt_layout layout, int root, int with_borders, int shape) {
  XTI_API;
  return tree_new(layout, true, root, with_borders, shape);
}

Xt_tree xt_tree_scatter_new(Xt_layout layout, int root, int with_borders, int shape) {
  XTI_API;
  return tree_new(layout, false, root, with_borders, shape);
}

int xt_tree_run(Xt_tree tree, const void *src_data, void *dst_data) {
  XTI_API;
  if (xti_check_running() || xti_check_pointer(tree, "the tree")) return xti_status();
  void *const buffers[XTI_NUM_BUFFERS] = {tree->is_gather ? (void *)src_data : dst_data,
                                          tree->is_gather ? dst_data : (void *)src_data,
                                          tree->forwarded, &tree->ready};
  for (const struct xti_stage *stage = tree->stages; stage < tree->stages + tree->num_stages;
       stage++)
    /* After a failure, a missing array makes the later stages fail on their receivers too. */
    xt_redist_s_exchange1(stage->redist, xti_status() ? NULL : buffers[stage->buffers[XTI_OUT]],
                          buffers[stage->buffers[XTI_IN]]);
  return xti_status();
}

int xt_tree_check_shapes(Xt_tree tree, const struct Xt_shape *src, const struct Xt_shape *dst) {
  XTI_API;
  if (xti_check_pointer(tree, "the tree")) return xti_status();
  const struct Xt_shape *const shapes[] = {tree->is_gather ? src : dst,
                                           tree->is_gather ? dst : src};
  for (int buffer = XTI_LOCAL; buffer <= XTI_GLOBAL; buffer++)
    if (tree->bytes[buffer] > 0)
      xti_check_array_form(&tree->forms[buffer], tree->scalar, shapes[buffer],
                           buffer == XTI_LOCAL ? "a local array" : "a global array");
  return xti_status();
}

int xt_tree_get_shape(Xt_tree tree) {
  XTI_API;
  return xti_check_pointer(tree, "the tree") ? -1 : tree->shape;
}

int xt_tree_get_bytes(Xt_tree tree, int64_t *src_bytes, int64_t *dst_bytes) {
  XTI_API;
  if (xti_check_pointer(tree, "the tree") || xti_check_pointer(src_bytes, "src_bytes") ||
      xti_check_pointer(dst_bytes, "dst_bytes"))
    return xti_status();
  *src_bytes = tree->bytes[tree->is_gather ? XTI_LOCAL : XTI_GLOBAL];
  *dst_bytes = tree->bytes[tree->is_gather ? XTI_GLOBAL : XTI_LOCAL];
  return 0;
}

int xt_tree_delete(Xt_tree tree) {
  if (!tree) return 0;
  for (int i = 0; i < tree->num_stages; i++) xt_redist_delete(tree->stages[i].redist);
  free(tree->storage);
  free(tree);
  return 0;
}
