/* Turns a pattern for a contiguous array into one for a strided array, such as a Fortran section.
 * Loops that step along the last dimension stay loops. Anything else is located run by run, or
 * element by element, in time proportional to their number. The result keeps its elements, so that
 * operators work on it. */
#include "pattern/restride.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "pattern/element.h"
#include "pattern/node.h"

enum { BATCH = 128 };

/* A shape with its dimensions merged as far as they go: `contiguous` bytes lie together, and `slab`
 * bytes lie under one index of the last dimension. */
struct strides {
  struct Xt_shape shape;
  int64_t contiguous, slab;
};

static struct strides simplify(const struct Xt_shape *given) {
  struct strides strides = {.contiguous = given->element_size};
  struct Xt_shape *shape = &strides.shape;
  for (int d = 0; d < given->ndims; d++) {
    int64_t extent = given->dims[d].extent, stride = given->dims[d].stride;
    int last = shape->ndims - 1;
    if (extent == 1) continue;
    if (last < 0 && stride == strides.contiguous)
      strides.contiguous *= extent;
    else if (last >= 0 && stride == shape->dims[last].stride * shape->dims[last].extent)
      shape->dims[last].extent *= extent;
    else
      shape->dims[shape->ndims++] = given->dims[d];
  }
  strides.slab = strides.contiguous;
  for (int d = 0; d < shape->ndims - 1; d++) strides.slab *= shape->dims[d].extent;
  return strides;
}

static int64_t locate(const struct strides *strides, int64_t place) {
  const struct Xt_shape *shape = &strides->shape;
  int64_t index = xti_floor_div(place, strides->contiguous),
          offset = place - index * strides->contiguous;
  for (int d = 0; d < shape->ndims - 1; d++) {
    int64_t outer = xti_floor_div(index, shape->dims[d].extent);
    offset += (index - outer * shape->dims[d].extent) * shape->dims[d].stride;
    index = outer;
  }
  return offset + index * shape->dims[shape->ndims - 1].stride;
}

/* Whether a pattern at `origin` lies within bytes that the strides leave together. */
static bool stays_whole(const struct xti_pattern *pattern, int64_t origin,
                        const struct strides *strides) {
  const int64_t first = xti_floor_div(origin + pattern->low, strides->contiguous);
  return origin + pattern->high <= (first + 1) * strides->contiguous;
}

struct spans {
  struct xti_span *list;
  int64_t count, capacity;
};

static bool add_span(struct spans *spans, int64_t start, int64_t length) {
  if (xti_reserve(&spans->list, &spans->capacity, spans->count + 1, sizeof *spans->list))
    return false;
  spans->list[spans->count++] = (struct xti_span){start, length};
  return true;
}

/* Consumes `bytes`, in which the strides have torn elements apart. Built-in operators can still
 * work on the numbers that these are made of. */
static struct xti_pattern *as_numbers(struct xti_pattern *bytes, MPI_Datatype scalar) {
  if (scalar == MPI_DATATYPE_NULL) return bytes;
  int64_t extent;
  struct xti_pattern *number = xti_pattern_of_element(scalar, &extent);
  if (!number) {
    xti_pattern_release(bytes);
    return NULL;
  }
  number->element->is_fragment = true;
  if (number->element->dense && xti_pattern_common_divisor(bytes) % extent == 0)
    bytes = xti_pattern_expand(bytes, 1, xti_pattern_element_run(0, 1, number->element));
  xti_pattern_release(number);
  return bytes;
}

static struct xti_pattern *run_by_run(const struct xti_pattern *pattern, int64_t origin,
                                      const struct strides *strides) {
  struct xti_span batch[BATCH];
  struct spans spans = {0};
  for (int64_t position = 0; position < pattern->size;) {
    int read = xti_pattern_read_spans(pattern, &position, pattern->size, batch, BATCH);
    for (const struct xti_span *span = batch; span < batch + read; span++)
      for (int64_t place = origin + span->start, end = place + span->length, next; place < end;
           place = next) {
        next = xti_min(end, (xti_floor_div(place, strides->contiguous) + 1) * strides->contiguous);
        if (add_span(&spans, locate(strides, place), next - place)) continue;
        free(spans.list);
        return NULL;
      }
  }
  struct xti_element *element = pattern->element;
  bool is_whole = element && element->dense;
  for (int64_t i = 0; is_whole && i < spans.count; i++)
    is_whole = spans.list[i].length % element->size == 0;
  struct xti_pattern *bytes = xti_pattern_from_spans(spans.count, spans.list);
  free(spans.list);
  if (!bytes || !element) return bytes;
  if (!is_whole) return as_numbers(bytes, element->scalar);
  return xti_pattern_expand(bytes, 1, xti_pattern_element_run(0, 1, element));
}

/* Lists the new address of each element with holes, and gives one of them. Gives NULL if the
 * strides tear one apart, and after a failure. */
static const struct xti_pattern *locate_items(const struct xti_pattern *pattern, int64_t origin,
                                              const struct strides *strides,
                                              struct spans *addresses) {
  origin += pattern->offset;
  if (pattern->is_item) {
    const int64_t low = pattern->child->low;
    const bool added = stays_whole(pattern->child, origin, strides) &&
                       add_span(addresses, locate(strides, origin + low) - low, 1);
    return added ? pattern : NULL;
  }
  const struct xti_pattern *item = NULL;
  for (int64_t i = 0; i < pattern->count; i++) {
    if (pattern->kind == XTI_SEQUENCE) {
      item = locate_items(pattern->parts[i].pattern, origin, strides, addresses);
    } else {
      const int64_t steps = pattern->kind == XTI_LIST ? pattern->table->values[i] : i;
      item = locate_items(pattern->child, origin + steps * pattern->stride, strides, addresses);
    }
    if (!item) break;
  }
  return item;
}

static struct xti_pattern *item_by_item(const struct xti_pattern *pattern, int64_t origin,
                                        const struct strides *strides) {
  struct spans addresses = {0};
  const struct xti_pattern *item = locate_items(pattern, origin, strides, &addresses);
  struct xti_pattern *moved = NULL;
  if (item)
    moved = xti_pattern_expand(xti_pattern_from_spans(addresses.count, addresses.list), 1,
                               xti_pattern_shift(xti_pattern_retain(item), -item->offset));
  free(addresses.list);
  return item || xti_status() ? moved : run_by_run(pattern, origin, strides);
}

static struct xti_pattern *restride(const struct xti_pattern *pattern, int64_t origin,
                                    const struct strides *strides);

/* For a sequence whose parts differ in their elements. */
static struct xti_pattern *part_by_part(const struct xti_pattern *sequence, int64_t origin,
                                        const struct strides *strides) {
  struct xti_pattern **parts = xti_alloc(sequence->count, sizeof *parts);
  if (!parts) return NULL;
  for (int64_t i = 0; i < sequence->count; i++)
    parts[i] = restride(sequence->parts[i].pattern, origin + sequence->offset, strides);
  struct xti_pattern *whole = xti_pattern_concat(sequence->count, parts);
  free(parts);
  return whole;
}

static struct xti_pattern *piece_by_piece(const struct xti_pattern *pattern, int64_t origin,
                                          const struct strides *strides) {
  if (!pattern->element && pattern->kind == XTI_SEQUENCE)
    return part_by_part(pattern, origin, strides);
  if (pattern->element && !pattern->element->dense) return item_by_item(pattern, origin, strides);
  return run_by_run(pattern, origin, strides);
}

/* A step of whole slabs is a constant step in memory too, so such loops stay loops. */
static struct xti_pattern *restride(const struct xti_pattern *pattern, int64_t origin,
                                    const struct strides *strides) {
  const int64_t slab = strides->slab, step = strides->shape.dims[strides->shape.ndims - 1].stride;
  if (stays_whole(pattern, origin, strides))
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
    return piece_by_piece(pattern, origin - pattern->offset, strides);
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
