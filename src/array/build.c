/* The last steps of every constructor that makes a redist from layouts. */
#include "array/layout.h"
#include "comm/agree.h"
#include "pattern/element.h"

struct xti_builder xti_layout_builder(const struct Xt_layout_ *layout) {
  const struct xti_pattern *item = layout->item;
  const bool dense = item->element && item->element->dense;
  return (struct xti_builder){.comm = layout->decomp->comm,
                              .forms = {xti_layout_form(layout), xti_layout_form(layout)},
                              .distinct =
                                  dense || (item->high - item->low <= layout->storage.unit &&
                                            xti_pattern_repeats(item) == 0)};
}

Xt_redist xti_layout_finish(const struct Xt_layout_ *layout, struct xti_builder *builder) {
  Xt_redist redist = xti_redist_build(builder, &layout->config);
  if (!xti_agree(layout->decomp->comm->wire)) return redist;
  xt_redist_delete(redist);
  return NULL;
}

Xt_redist xti_layout_build(const struct Xt_layout_ *layout, struct xti_builder *builder,
                           const struct xti_arguments *arguments) {
  if (!xti_agree_on(layout->decomp->comm->wire, arguments))
    return xti_layout_finish(layout, builder);
  xti_builder_clear(builder);
  return NULL;
}

Xt_redist xti_layout_redist(const struct Xt_layout_ *layout, struct xti_builder builder,
                            struct xti_boxes boxes[2], const struct xti_arguments *arguments) {
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (int64_t i = 0; i < boxes[direction].count && !xti_status(); i++) {
      const struct xti_box *box = &boxes[direction].list[i];
      xti_builder_add(&builder, direction, box->rank, xti_pattern_retain(box->places));
    }
    xti_boxes_free(&boxes[direction]);
  }
  return xti_layout_build(layout, &builder, arguments);
}
