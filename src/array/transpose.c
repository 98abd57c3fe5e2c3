/* From one layout of a global array to another. */
#include <crosstide/xmap.h>

#include "array/layout.h"
#include "base/alloc.h"
#include "comm/agree.h"
#include "decomp/fingerprint.h"
#include "pattern/element.h"

struct extents {
  struct Xt_aoffset_ext *list;
  int64_t count, capacity;
};

/* Where the positions of the decomposition's index list lie. */
static void list_rows(const struct Xt_layout_ *layout, struct extents *extents) {
  const int64_t unit = layout->storage.unit;
  for (struct xti_rows rows = {.layout = layout}; xti_rows_next(&rows);) {
    if (xti_reserve(&extents->list, &extents->capacity, extents->count + 1, sizeof *extents->list))
      return;
    extents->list[extents->count++] =
        (struct Xt_aoffset_ext){xti_rows_offset(&rows, layout->strides, layout->block_size) * unit,
                                (int)rows.extents[0], layout->strides[0] * unit};
  }
}

static void set_forms(struct xti_array_form forms[2], Xt_layout src, Xt_layout dst) {
  forms[XTI_OUT] = xti_layout_form(src);
  forms[XTI_IN] = xti_layout_form(dst);
  forms[XTI_OUT].flat_may_be_larger = true;
  forms[XTI_IN].flat_may_be_larger = true;
}

static Xt_redist through_directory(Xt_layout src, Xt_layout dst,
                                   const struct xti_arguments *arguments) {
  MPI_Comm wire = src->decomp->comm->wire;
  uint64_t elements[2] = {0, 0};
  if (!xti_status() && !xti_datatype_fingerprint(src->item->element->datatype, &elements[0]) &&
      !xti_datatype_fingerprint(dst->item->element->datatype, &elements[1]) &&
      elements[0] != elements[1])
    xti_record(XT_ERR_MISMATCH, "passed different elements, which index lists do not allow");
  if (xti_agree_on(wire, arguments)) return NULL;
  struct extents from = {0}, to = {0};
  Xt_redist redist = NULL;
  Xt_xmap xmap = xt_xmap_decomp_new(src->decomp, dst->decomp);
  if (xmap) {
    list_rows(src, &from);
    list_rows(dst, &to);
  }
  if (!xti_agree(wire))
    redist = xt_redist_p2p_aext_custom_new(xmap, (int)from.count, from.list, (int)to.count, to.list,
                                           src->item->element->datatype, &src->config);
  struct xti_array_form forms[2];
  set_forms(forms, src, dst);
  if (redist) xti_redist_set_forms(redist, forms);
  xti_usage_set_kind(redist, "transpose");
  free(from.list);
  free(to.list);
  xt_xmap_delete(xmap);
  if (!xti_agree(wire)) return redist;
  xt_redist_delete(redist);
  return NULL;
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
  if (!xti_check_compatible(src->decomp, dst->decomp) && src->item->size != dst->item->size)
    xti_record(XT_ERR_MISMATCH, "passed elements of %" PRId64 " and of %" PRId64 " bytes",
               src->item->size, dst->item->size);
  if ((src->decomp->list || dst->decomp->list) && src->item->size > 0)
    return through_directory(src, dst, &arguments);

  const struct xti_geometry *const sides[] = {&src->decomp->geometry, &dst->decomp->geometry};
  struct xti_boxes boxes[2] = {{0}};
  for (enum xti_direction side = XTI_OUT; side <= XTI_IN && !xti_status() && src->item->size > 0;
       side++)
    xti_boxes_find_straight(sides, dst->storage.order, NULL, NULL, side,
                            side == XTI_OUT ? &src->storage : &dst->storage, &boxes[side]);
  struct xti_builder builder = xti_layout_builder(dst);
  builder.kind = "transpose";
  builder.comm = src->decomp->comm;
  set_forms(builder.forms, src, dst);
  return xti_layout_redist(src, builder, boxes, &arguments);
}
