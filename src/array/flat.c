/* The stages of a flat tree: every block goes directly to or from the root. Each stage serves the
 * next `width` ranks in a circle, which bounds what is in flight. It copies each block only once,
 * and so is the choice for large blocks or few ranks. */
#include "array/tree.h"
#include "pattern/element.h"

/* A stage of one byte from the root to each sender of the next stage. Without it, all ranks'
 * messages would queue at the root at once. */
static void add_ready_stage(struct xti_tree_plan *plan, const int64_t first[2],
                            const int64_t end[2]) {
  struct xti_builder builder = {.comm = plan->blank.comm,
                                .distinct = true,
                                .kind = plan->blank.kind,
                                .stage_of = plan->blank.stage_of};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const struct xti_box *boxes = plan->boxes[direction].list;
    for (int64_t i = first[direction], extent; i < end[direction]; i++)
      if (i == first[direction] || boxes[i].rank != boxes[i - 1].rank)
        xti_builder_add(&builder, direction == XTI_OUT ? XTI_IN : XTI_OUT, boxes[i].rank,
                        xti_pattern_of_element(MPI_BYTE, &extent));
  }
  xti_tree_add_stage(plan, &builder, XTI_READY, XTI_READY);
}

/* The first stage has the copy to self too. */
void xti_tree_plan_flat(struct xti_tree_plan *plan, int width) {
  const bool is_gather = plan->tree->is_gather;
  int64_t end[2] = {0, 0};
  while (end[XTI_OUT] < plan->boxes[XTI_OUT].count || end[XTI_IN] < plan->boxes[XTI_IN].count) {
    const int64_t first[] = {end[XTI_OUT], end[XTI_IN]};
    int64_t nearest = INT64_MAX;
    for (int side = 0; side < 2; side++)
      if (first[side] < plan->boxes[side].count)
        nearest = xti_min(nearest, plan->boxes[side].list[first[side]].sort_key);
    const int64_t furthest = xti_max(1, xti_ceil_div(nearest, width)) * width;

    struct xti_builder builder = plan->blank;
    for (enum xti_direction side = XTI_OUT; side <= XTI_IN; side++)
      for (const struct xti_boxes *boxes = &plan->boxes[side];
           end[side] < boxes->count && boxes->list[end[side]].sort_key <= furthest; end[side]++)
        xti_builder_add(&builder, side, boxes->list[end[side]].rank,
                        xti_pattern_retain(boxes->list[end[side]].places));
    if (is_gather && !plan->to_all && furthest > width) add_ready_stage(plan, first, end);
    xti_tree_add_stage(plan, &builder, is_gather ? XTI_LOCAL : XTI_GLOBAL,
                       is_gather ? XTI_GLOBAL : XTI_LOCAL);
  }
}
