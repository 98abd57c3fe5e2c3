/* From one layout of a global array to another. */
#include <crosstide/xmap.h>

#include "array/layout.h"
#include "comm/agree.h"
#include "decomp/fingerprint.h"
#include "pattern/element.h"

static void set_forms(struct xti_array_form forms[2], Xt_layout src, Xt_layout dst) {
  forms[XTI_OUT] = xti_layout_form(src);
  forms[XTI_IN] = xti_layout_form(dst);
  forms[XTI_OUT].flat_may_be_larger = true;
  forms[XTI_IN].flat_may_be_larger = true;
}

static Xt_redist through_directory(Xt_layout src, Xt_layout dst, struct xti_builder builder,
                                   const struct xti_arguments *arguments) {
  uint64_t elements[2] = {0, 0};
  if (!xti_status() && !xti_datatype_fingerprint(src->item->element->datatype, &elements[0]) &&
      !xti_datatype_fingerprint(dst->item->element->datatype, &elements[1]) &&
      elements[0] != elements[1])
    xti_record(XT_ERR_MISMATCH, "passed different elements, which index lists do not allow");
  if (xti_agree_on(builder.comm->wire, arguments)) return NULL;
  Xt_xmap xmap = xt_xmap_decomp_new(src->decomp, dst->decomp);
  struct xti_xmap_messages map = {0};
  if (xmap) xti_xmap_read(xmap, &map);
  for (enum xti_direction side = XTI_OUT; side <= XTI_IN; side++)
    for (int i = 0; i < map.count[side] && !xti_status(); i++)
      xti_builder_add(&builder, side, map.list[side][i].rank,
                      xti_layout_place(side == XTI_OUT ? src : dst,
                                       xti_pattern_retain(map.list[side][i].positions),
                                       dst->num_inner));
  xti_xmap_messages_clear(&map);
  xt_xmap_delete(xmap);
  return xti_layout_build(src, &builder, arguments);
}

Xt_redist xt_transpose_new(Xt_layout src, Xt_layout dst) {
  XTI_API;
  if (xti_check_running()) return NULL;
  struct xti_arguments arguments = {0};
  if (!src || !dst) {
    xti_check_pointer(NULL, src ? "the destination" : "the source");
    if (src || dst) xti_agree_on((src ? src : dst)->decomp->comm->wire, &arguments);
    return NULL;
  }
  arguments.hash = xti_hash(src->hash, dst->hash);
  xti_arguments_add(&arguments, "a transpose from %s to %s", src->decomp->arguments.text,
                    dst->decomp->arguments.text);
  if (!xti_check_compatible(src->decomp, dst->decomp) && !xti_check_same_extras(src, dst) &&
      src->item->size != dst->item->size)
    xti_record(XT_ERR_MISMATCH, "passed elements of %" PRId64 " and of %" PRId64 " bytes",
               src->item->size, dst->item->size);
  struct xti_builder builder = xti_layout_builder(dst);
  builder.kind = "transpose";
  builder.comm = src->decomp->comm;
  set_forms(builder.forms, src, dst);
  if (src->item->size == 0) return xti_layout_build(src, &builder, &arguments);
  if (src->decomp->list || dst->decomp->list)
    return through_directory(src, dst, builder, &arguments);

  const struct xti_box_query query = {{&src->geometry, &dst->geometry},
                                      {&src->storage, &dst->storage},
                                      .order = dst->storage.order};
  struct xti_boxes boxes[2] = {{0}};
  if (!xti_boxes_between(builder.comm, &query, &arguments, boxes)) return NULL;
  return xti_layout_redist(src, builder, boxes, &arguments);
}
