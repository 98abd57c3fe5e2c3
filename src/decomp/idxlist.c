/* The index list of this rank's part of a decomposition: a section if that is one box, and
 * otherwise stripes, which take time and memory for each row. */
#include <crosstide/idxlist.h>

#include "base/alloc.h"
#include "base/error.h"
#include "decomp/boxes.h"
#include "decomp/decomp.h"

enum { SPANS_AT_ONCE = 256 };

struct stripes {
  struct Xt_stripe *list;
  int64_t count, capacity;
};

/* Single points, as from cyclic(1), join into strided stripes. */
static int append_span(struct stripes *stripes, struct xti_span span) {
  struct Xt_stripe *last = stripes->count ? &stripes->list[stripes->count - 1] : NULL;
  if (last && last->nstrides == 1 && span.length == 1) last->stride = span.start - last->start;
  if (last && span.start == last->start + last->nstrides * last->stride &&
      (span.length == 1 || last->stride == 1)) {
    last->nstrides += (int)span.length;
    return 0;
  }
  if (xti_reserve(&stripes->list, &stripes->capacity, stripes->count + 1, sizeof *last))
    return XT_ERR_MEMORY;
  stripes->list[stripes->count++] = (struct Xt_stripe){span.start, 1, (int)span.length};
  return 0;
}

static Xt_idxlist stripes_of(const struct xti_geometry *geometry) {
  struct xti_boxes boxes = {0};
  struct stripes stripes = {0};
  int status = xti_boxes_find_positions((const struct xti_geometry *[]){geometry, geometry}, XTI_IN,
                                        true, &boxes);
  for (int64_t b = 0; !status && b < boxes.count; b++) {
    const struct xti_pattern *indices = boxes.list[b].places;
    struct xti_span spans[SPANS_AT_ONCE];
    for (int64_t position = 0; !status && position < indices->size;) {
      int count = xti_pattern_read_spans(indices, &position, indices->size, spans, SPANS_AT_ONCE);
      for (int i = 0; !status && i < count; i++) status = append_span(&stripes, spans[i]);
    }
  }
  Xt_idxlist list = status ? NULL : xt_idxstripes_new(stripes.list, (int)stripes.count);
  xti_boxes_free(&boxes);
  free(stripes.list);
  return list;
}

/* A section has its fastest dimension last. */
static Xt_idxlist section_of(const struct xti_geometry *geometry) {
  Xt_int sizes[XT_MAX_DIMS], starts[XT_MAX_DIMS];
  int parts[XT_MAX_DIMS], extents[XT_MAX_DIMS];
  xti_geometry_parts(geometry, geometry->held[0], parts);
  for (int d = 0, k = geometry->ndims - 1; k >= 0; d++, k--) {
    const struct xti_chunks points = xti_geometry_chunks(geometry, d, parts[d]);
    sizes[k] = geometry->axes[d].size;
    starts[k] = points.low;
    extents[k] = (int)(points.high - points.low);
  }
  return xt_idxsection_new(0, geometry->ndims, sizes, extents, starts);
}

Xt_idxlist xt_decomp_get_idxlist(Xt_decomp decomp) {
  XTI_API;
  if (xti_check_pointer(decomp, "the decomposition") || xti_check_positions_fit(decomp))
    return NULL;
  if (decomp->list) return xt_idxlist_copy(decomp->list);
  if (decomp->num_points == 0) return xt_idxempty_new();
  bool one_box = decomp->geometry.num_held == 1;
  for (int d = 0; d < decomp->geometry.ndims; d++) one_box &= !decomp->geometry.axes[d].period;
  return one_box ? section_of(&decomp->geometry) : stripes_of(&decomp->geometry);
}
