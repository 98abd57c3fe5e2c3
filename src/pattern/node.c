/* Makes and frees the nodes of a pattern. A constructor works out its node's bounds and size, and
 * merges what it can see at once, such as a loop over adjacent runs. It never reads a table, so it
 * takes constant time, or time linear in the parts of a sequence. */
#include "pattern/node.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "pattern/element.h"

/* Offsets and sizes stay so far from overflow that readers may add a few without checking. */
static const int64_t LIMIT = INT64_C(1) << 60;

enum { NODE_ENTRIES = 8 }; /* what a node without a table adds to `entries` */

struct xti_place_table *xti_place_table_new(int64_t count) {
  struct xti_place_table *table =
      xti_alloc((int64_t)sizeof *table + count * (int64_t)sizeof(int), 1);
  if (table) atomic_init(&table->references, 1);
  return table;
}

struct xti_place_table *xti_place_table_retain(struct xti_place_table *table) {
  if (table) atomic_fetch_add_explicit(&table->references, 1, memory_order_relaxed);
  return table;
}

void xti_place_table_release(struct xti_place_table *table) {
  if (table && atomic_fetch_sub(&table->references, 1) == 1) free(table);
}

static int64_t num_parts(const struct xti_pattern *pattern) {
  return pattern->kind == XTI_SEQUENCE ? pattern->count : 0;
}

struct xti_pattern *xti_pattern_retain(const struct xti_pattern *pattern) {
  struct xti_pattern *shared = (struct xti_pattern *)pattern;
  if (shared) atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
  return shared;
}

void xti_pattern_release(struct xti_pattern *pattern) {
  if (!pattern || atomic_fetch_sub(&pattern->references, 1) > 1) return;
  for (int64_t i = 0; i < num_parts(pattern); i++) xti_pattern_release(pattern->parts[i].pattern);
  xti_pattern_release(pattern->child);
  xti_place_table_release(pattern->table);
  xti_element_release(pattern->element);
  free(pattern->plan);
  free(pattern);
}

struct xti_pattern *xti_node_overflow(void) {
  xti_record(XT_ERR_RANGE, "describes an offset or a size beyond the limit of 2^60 bytes");
  return NULL;
}

static bool within_limit(int64_t value) { return value >= -LIMIT && value <= LIMIT; }

/* Moves a node to the heap. It takes over the draft's child and table, and retains its element. */
static struct xti_pattern *finish(const struct xti_pattern *draft, int64_t parts, bool overflow) {
  struct xti_pattern *node = NULL;
  if (overflow || !within_limit(draft->low) || !within_limit(draft->high) ||
      !within_limit(draft->size) || !within_limit(draft->offset) || !within_limit(draft->stride))
    xti_node_overflow();
  else
    node = xti_alloc((int64_t)sizeof *node + parts * (int64_t)sizeof *node->parts, 1);
  if (!node) {
    xti_pattern_release(draft->child);
    xti_place_table_release(draft->table);
    return NULL;
  }
  memcpy(node, draft, sizeof *node);
  atomic_init(&node->references, 1);
  xti_element_retain(node->element);
  return node;
}

struct xti_pattern *xti_pattern_element_run(int64_t start, int64_t length,
                                            struct xti_element *element) {
  bool overflow = false;
  struct xti_pattern draft = {.kind = XTI_RUN, .entries = NODE_ENTRIES};
  if (length > 0) {
    draft.offset = draft.low = start;
    draft.high = xti_add(start, length, &overflow);
    draft.size = length;
    draft.element = element;
  }
  return finish(&draft, 0, overflow);
}

struct xti_pattern *xti_pattern_run(int64_t start, int64_t length) {
  return xti_pattern_element_run(start, length, NULL);
}

/* Completes a draft that puts its child at multiples of its stride, from `first` to `last`. */
static struct xti_pattern *finish_repeat(struct xti_pattern *draft, int64_t first, int64_t last) {
  const struct xti_pattern *child = draft->child;
  bool overflow = false;
  int64_t a = xti_mul(first, draft->stride, &overflow);
  int64_t b = xti_mul(last, draft->stride, &overflow);
  draft->low = xti_add(child->low, xti_min(a, b), &overflow);
  draft->high = xti_add(child->high, xti_max(a, b), &overflow);
  draft->size = xti_mul(child->size, draft->count, &overflow);
  draft->entries = xti_min(LIMIT, child->entries + (draft->table ? draft->count : NODE_ENTRIES));
  if (!draft->element) draft->element = child->element;
  return finish(draft, 0, overflow);
}

static struct xti_pattern *replace(struct xti_pattern *old, struct xti_pattern *new) {
  xti_pattern_release(old);
  return new;
}

struct xti_pattern *xti_pattern_loop(int64_t count, int64_t stride, struct xti_pattern *child) {
  if (!child || count == 1) return child;
  if (count <= 0 || child->size == 0) return replace(child, xti_pattern_run(0, 0));
  bool overflow = false;
  int64_t size = xti_mul(count, child->size, &overflow);
  if (overflow) return replace(child, xti_node_overflow());
  if (child->kind == XTI_RUN && stride == child->size)
    return replace(child, xti_pattern_element_run(child->offset, size, child->element));
  if (child->kind == XTI_LOOP && !child->is_item && stride == child->count * child->stride) {
    struct xti_pattern *fused =
        xti_pattern_loop(count * child->count, child->stride, xti_pattern_retain(child->child));
    return replace(child, xti_pattern_shift(fused, child->offset));
  }
  struct xti_pattern draft = {.kind = XTI_LOOP, .count = count, .stride = stride, .child = child};
  return finish_repeat(&draft, 0, count - 1);
}

struct xti_pattern *xti_node_item(struct xti_pattern *child, struct xti_element *element) {
  if (!child || child->size == 0) return child;
  struct xti_pattern draft = {
      .kind = XTI_LOOP, .is_item = true, .count = 1, .child = child, .element = element};
  return finish_repeat(&draft, 0, 0);
}

struct xti_pattern *xti_node_list(struct xti_place_table *table, int64_t count, int64_t stride,
                                  struct xti_pattern *child) {
  if (!table || !child || child->size == 0) {
    xti_place_table_release(table);
    return table ? child : replace(child, NULL);
  }
  struct xti_pattern draft = {
      .kind = XTI_LIST, .count = count, .stride = stride, .child = child, .table = table};
  return finish_repeat(&draft, table->low, table->high - 1);
}

struct xti_pattern *xti_node_runs(struct xti_place_table *table, int64_t count, int64_t stride,
                                  struct xti_element *element) {
  if (!table) return NULL;
  bool overflow = false;
  struct xti_pattern draft = {.kind = XTI_RUNS,
                              .count = count,
                              .stride = stride,
                              .table = table,
                              .element = element,
                              .entries = 2 * count,
                              .low = xti_mul(table->low, stride, &overflow),
                              .high = xti_mul(table->high, stride, &overflow),
                              .size = xti_mul(table->values[2 * count], stride, &overflow)};
  return finish(&draft, 0, overflow);
}

struct xti_pattern *xti_pattern_shift(struct xti_pattern *pattern, int64_t distance) {
  if (!pattern || distance == 0 || pattern->size == 0) return pattern;
  if (!within_limit(distance)) return replace(pattern, xti_node_overflow());
  struct xti_pattern draft = {.kind = pattern->kind,
                              .is_item = pattern->is_item,
                              .known_distinct = pattern->known_distinct,
                              .offset = pattern->offset + distance,
                              .size = pattern->size,
                              .low = pattern->low + distance,
                              .high = pattern->high + distance,
                              .entries = pattern->entries,
                              .count = pattern->count,
                              .stride = pattern->stride,
                              .child = xti_pattern_retain(pattern->child),
                              .table = xti_place_table_retain(pattern->table),
                              .element = pattern->element};
  struct xti_pattern *moved = finish(&draft, num_parts(pattern), false);
  for (int64_t i = 0; moved && i < num_parts(pattern); i++) {
    moved->parts[i] = pattern->parts[i];
    xti_pattern_retain(moved->parts[i].pattern);
  }
  return replace(pattern, moved);
}

/* Retains the parts that it keeps. */
static struct xti_pattern *join(int64_t count, struct xti_pattern *const *parts) {
  struct xti_pattern draft = {.kind = XTI_SEQUENCE, .low = LIMIT, .high = -LIMIT};
  const struct xti_pattern *last = NULL;
  bool overflow = false, uniform = true, all_runs = true, adjacent = true;
  for (int64_t i = 0; i < count; i++) {
    const struct xti_pattern *part = parts[i];
    if (!part) return NULL;
    if (part->size == 0) continue;
    uniform &= !last || xti_same_element(last->element, part->element);
    adjacent &= !last || last->high == part->low;
    all_runs &= part->kind == XTI_RUN;
    draft.count++;
    draft.size = xti_add(draft.size, part->size, &overflow);
    draft.low = xti_min(draft.low, part->low);
    draft.high = xti_max(draft.high, part->high);
    draft.entries = xti_min(LIMIT, draft.entries + part->entries);
    last = part;
  }
  if (draft.count <= 1) return last ? xti_pattern_retain(last) : xti_pattern_run(0, 0);
  if (uniform) draft.element = last->element;
  if (uniform && all_runs && adjacent)
    return xti_pattern_element_run(draft.low, draft.size, draft.element);

  struct xti_pattern *node = finish(&draft, draft.count, overflow);
  for (int64_t i = 0, n = 0, end = 0; node && i < count; i++) {
    end += parts[i]->size;
    if (parts[i]->size > 0) node->parts[n++] = (struct xti_part){xti_pattern_retain(parts[i]), end};
  }
  return node;
}

struct xti_pattern *xti_node_sequence(int64_t count, struct xti_pattern *const *parts) {
  struct xti_pattern *whole = join(count, parts);
  for (int64_t i = 0; i < count; i++) xti_pattern_release(parts[i]);
  return whole;
}
