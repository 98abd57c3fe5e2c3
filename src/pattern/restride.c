/* Patterns for strided arrays, such as Fortran's sections. */
#include "pattern/restride.h"
#include "base/alloc.h"
#include "base/arith.h"
#include "pattern/element.h"
#include "pattern/node.h"

enum { BATCH = 128 };

/* A shape with its dimensions merged as far as they go: `solid` bytes lie together, and `slab`
 * bytes lie under one index of the last dimension. */
struct strides {
  struct Xt_shape shape;
  int64_t solid, slab;
};

static struct strides simplify(const struct Xt_shape *given) {
  struct strides strides = {.solid = given->element_size};
  struct Xt_shape *shape = &strides.shape;
  for (int d = 0; d < given->ndims; d++) {
    int64_t extent = given->dims[d].extent, stride = given->dims[d].stride;
    int last = shape->ndims - 1;
    if (extent == 1) continue;
    if (last < 0 && stride == strides.solid)
      strides.solid *= extent;
    else if (last >= 0 && stride == shape->dims[last].stride * shape->dims[last].extent)
      shape->dims[last].extent *= extent;
    else
      shape->dims[shape->ndims++] = given->dims[d];
  }
  strides.slab = strides.solid;
  for (int d = 0; d < shape->ndims - 1; d++) strides.slab *= shape->dims[d].extent;
  return strides;
}

static int64_t locate(const struct strides *strides, int64_t place) {
  const struct Xt_shape *shape = &strides->shape;
  int64_t index = xti_floor_div(place, strides->solid), offset = place - index * strides->solid;
  for (int d = 0; d < shape->ndims - 1; d++) {
    int64_t outer = xti_floor_div(index, shape->dims[d].extent);
    offset += (index - outer * shape->dims[d].extent) * shape->dims[d].stride;
    index = outer;
  }
  return offset + index * shape->dims[shape->ndims - 1].stride;
}

static struct xti_pattern *run_by_run(const struct xti_pattern *pattern, int64_t origin,
                                      const struct strides *strides) {
  struct xti_span batch[BATCH], *spans = NULL;
  int64_t count = 0, capacity = 0;
  for (int64_t position = 0; position < pattern->size;) {
    int read = xti_pattern_read_spans(pattern, &position, pattern->size, batch, BATCH);
    for (const struct xti_span *span = batch; span < batch + read; span++)
      for (int64_t place = origin + span->start, end = place + span->length, next; place < end;
           place = next) {
        next = xti_min(end, (xti_floor_div(place, strides->solid) + 1) * strides->solid);
        if (xti_reserve(&spans, &capacity, count + 1, sizeof *spans)) {
          free(spans);
          return NULL;
        }
        spans[count++] = (struct xti_span){locate(strides, place), next - place};
      }
  }
  struct xti_pattern *bytes = xti_pattern_from_spans(count, spans);
  free(spans);
  /* An element that the strides tear apart is no longer one. */
  const struct xti_element *element = pattern->element;
  if (!bytes || !element || !element->dense || xti_pattern_common_divisor(bytes) % element->size)
    return bytes;
  return xti_pattern_expand(bytes, 1, xti_pattern_element_run(0, 1, pattern->element));
}

/* A step of whole slabs is a constant step in memory too, so such loops stay loops. */
static struct xti_pattern *restride(const struct xti_pattern *pattern, int64_t origin,
                                    const struct strides *strides) {
  const int64_t slab = strides->slab, step = strides->shape.dims[strides->shape.ndims - 1].stride;
  int64_t first = xti_floor_div(origin + pattern->low, strides->solid);
  if (origin + pattern->high <= (first + 1) * strides->solid)
    return xti_pattern_shift(xti_pattern_retain(pattern),
                             locate(strides, origin + pattern->low) - pattern->low);
  origin += pattern->offset;
  if (pattern->kind == XTI_LOOP && !pattern->is_item && pattern->stride % slab == 0)
    return xti_pattern_loop(pattern->count, pattern->stride / slab * step,
                            restride(pattern->child, origin, strides));
  if (pattern->kind == XTI_LIST && pattern->stride % slab == 0)
    return xti_node_list(xti_place_table_retain(pattern->table), pattern->count,
                         pattern->stride / slab * step, restride(pattern->child, origin, strides));
  if (pattern->kind != XTI_RUN || pattern->size <= slab || pattern->size % slab != 0 ||
      (pattern->element && slab % pattern->element->size != 0))
    return run_by_run(pattern, origin - pattern->offset, strides);
  struct xti_pattern *one = xti_pattern_element_run(0, slab, pattern->element);
  struct xti_pattern *moved = one ? restride(one, origin, strides) : NULL;
  xti_pattern_release(one);
  return xti_pattern_loop(pattern->size / slab, step, moved);
}

struct xti_pattern *xti_pattern_restride(const struct xti_pattern *pattern,
                                         const struct Xt_shape *shape) {
  if (pattern->size == 0 || shape->ndims == 0) return xti_pattern_retain(pattern);
  struct strides strides = simplify(shape);
  return strides.shape.ndims == 0 ? xti_pattern_retain(pattern) : restride(pattern, 0, &strides);
}
