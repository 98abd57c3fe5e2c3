/* Replaces each place of a pattern by an item, node by node. That turns positions into bytes and
 * adds levels. The new pattern shares the tables of the old one, so the time is linear in the
 * nodes. The exception is uneven runs whose items leave gaps, which become a list of all their
 * places. */
#include "base/alloc.h"
#include "base/arith.h"
#include "pattern/element.h"
#include "pattern/find.h"
#include "pattern/node.h"

/* With an item, each place becomes that item. Without, each element becomes `unit` of them. */
struct scaling {
  int64_t unit;
  const struct xti_pattern *item;
};

static struct xti_pattern *scale(const struct xti_pattern *pattern, const struct scaling *scaling);

static struct xti_pattern *scale_run(int64_t length, struct xti_element *element,
                                     const struct scaling *scaling) {
  if (scaling->item)
    return xti_pattern_loop(length, scaling->unit, xti_pattern_retain(scaling->item));
  return xti_pattern_loop(scaling->unit, length, xti_pattern_element_run(0, length, element));
}

/* Runs stay runs only if each unit of them becomes one block without gaps. */
static struct xti_pattern *scale_runs(const struct xti_pattern *runs, int64_t stride,
                                      const struct scaling *scaling) {
  struct xti_pattern *block = scale_run(runs->stride, runs->element, scaling);
  if (!block) return NULL;
  if (block->kind == XTI_RUN && block->size == stride && stride > 0) {
    struct xti_pattern *scaled = xti_pattern_shift(
        xti_node_runs(xti_place_table_retain(runs->table), runs->count, stride, block->element),
        block->offset);
    xti_pattern_release(block);
    return scaled;
  }
  int64_t units = runs->size / runs->stride;
  struct xti_place_table *table = xti_place_table_new(units);
  if (table) {
    const int *totals = xti_runs_totals(runs);
    table->low = runs->table->low;
    table->high = runs->table->high;
    for (int64_t i = 0; i < runs->count; i++)
      for (int k = totals[i]; k < totals[i + 1]; k++)
        table->values[k] = runs->table->values[i] + (k - totals[i]);
  }
  return xti_node_list(table, units, stride, block);
}

static struct xti_pattern *scale_parts(const struct xti_pattern *sequence,
                                       const struct scaling *scaling) {
  struct xti_pattern **parts = xti_alloc(sequence->count, sizeof *parts);
  if (!parts) return NULL;
  for (int64_t i = 0; i < sequence->count; i++)
    parts[i] = scale(sequence->parts[i].pattern, scaling);
  struct xti_pattern *scaled = xti_pattern_concat(sequence->count, parts);
  free(parts);
  return scaled;
}

static struct xti_pattern *scale(const struct xti_pattern *pattern, const struct scaling *scaling) {
  bool overflow = false;
  int64_t offset = xti_mul(pattern->offset, scaling->unit, &overflow);
  int64_t stride = xti_mul(pattern->stride, scaling->unit, &overflow);
  if (overflow) return xti_node_overflow();
  struct xti_pattern *scaled;
  if (pattern->is_item && !scaling->item)
    scaled = xti_pattern_loop(scaling->unit, pattern->element->extent,
                              xti_node_item(xti_pattern_retain(pattern->child), pattern->element));
  else if (pattern->kind == XTI_RUN)
    scaled = scale_run(pattern->size, pattern->element, scaling);
  else if (pattern->kind == XTI_LOOP)
    scaled = xti_pattern_loop(pattern->count, stride, scale(pattern->child, scaling));
  else if (pattern->kind == XTI_LIST)
    scaled = xti_node_list(xti_place_table_retain(pattern->table), pattern->count, stride,
                           scale(pattern->child, scaling));
  else if (pattern->kind == XTI_RUNS)
    scaled = scale_runs(pattern, stride, scaling);
  else
    scaled = scale_parts(pattern, scaling);
  return xti_pattern_shift(scaled, offset);
}

struct xti_pattern *xti_pattern_expand(struct xti_pattern *places, int64_t unit,
                                       struct xti_pattern *item) {
  struct xti_pattern *scaled = places && item ? scale(places, &(struct scaling){unit, item}) : NULL;
  xti_pattern_release(places);
  xti_pattern_release(item);
  return scaled;
}

struct xti_pattern *xti_pattern_deepen(struct xti_pattern *pattern, int64_t levels) {
  struct xti_pattern *scaled = pattern ? scale(pattern, &(struct scaling){levels, NULL}) : NULL;
  xti_pattern_release(pattern);
  return scaled;
}

struct xti_pattern *xti_pattern_from_blocks(int64_t count, struct xti_span *blocks, int64_t extent,
                                            struct xti_pattern *item) {
  if (!item) return NULL;
  bool overflow = false, one_length = true;
  for (int64_t i = 1; i < count; i++) one_length &= blocks[i].length == blocks->length;
  if (item->kind == XTI_RUN && item->size == extent) {
    for (int64_t i = 0; i < count; i++)
      blocks[i].length = xti_mul(blocks[i].length, extent, &overflow);
    struct xti_pattern *bytes =
        overflow ? xti_node_overflow() : xti_find_in_spans(count, blocks, item->element);
    bytes = xti_pattern_shift(bytes, item->offset);
    xti_pattern_release(item);
    return bytes;
  }
  if (one_length && count > 0) {
    item = xti_pattern_loop(blocks->length, extent, item);
    for (int64_t i = 0; i < count; i++) blocks[i].length = 1;
    return xti_pattern_expand(xti_pattern_from_spans(count, blocks), 1, item);
  }
  struct xti_pattern **parts = xti_alloc(count, sizeof *parts);
  struct xti_pattern *pattern = NULL;
  for (int64_t i = 0; parts && i < count; i++)
    parts[i] = xti_pattern_shift(
        xti_pattern_loop(blocks[i].length, extent, xti_pattern_retain(item)), blocks[i].start);
  if (parts) pattern = xti_pattern_concat(count, parts);
  free(parts);
  xti_pattern_release(item);
  return pattern;
}
