/* Reading a pattern from any point of its stream. */
#include "pattern/face.h"

#include "base/arith.h"
#include "pattern/node.h"

static int64_t part_at(const struct xti_pattern *sequence, int64_t position) {
  int64_t low = 0;
  for (int64_t high = sequence->count - 1; low < high;) {
    int64_t middle = (low + high) / 2;
    if (sequence->parts[middle].end <= position)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int64_t run_at(const struct xti_pattern *runs, int64_t position) {
  if (position == 0) return 0;
  const int *ends = runs->table->values + runs->count + 1;
  int64_t unit = position / runs->stride, low = 0;
  for (int64_t high = runs->count - 1; low < high;) {
    int64_t middle = (low + high) / 2;
    if (ends[middle] <= unit)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Whether a node counts as one run, and if so where that starts. */
static bool is_solid(const struct xti_pattern *node, bool whole_items, int64_t *start) {
  *start = node->offset;
  if (!node->is_item) return node->kind == XTI_RUN;
  if (whole_items) return true;
  *start += node->child->offset;
  return node->child->kind == XTI_RUN;
}

static void face_in_runs(const struct xti_pattern *runs, int64_t origin, int64_t position,
                         struct xti_face *face) {
  int64_t index = run_at(runs, position);
  int64_t skipped = position - xti_runs_totals(runs)[index] * runs->stride;
  *face = (struct xti_face){.offset = origin + runs->table->values[index] * runs->stride + skipped,
                            .run = xti_runs_totals(runs)[index + 1] * runs->stride - position,
                            .count = 1,
                            .rows = 1,
                            .leaf = runs,
                            .index = index,
                            .origin = origin};
}

void xti_face_at(const struct xti_pattern *pattern, int64_t position, bool whole_items,
                 struct xti_face *face) {
  int64_t origin = 0, rows = 1, row_stride = 0, start;
  for (const struct xti_pattern *node = pattern;;) {
    if (is_solid(node, whole_items, &start)) {
      *face = (struct xti_face){.offset = origin + start + position,
                                .run = node->size - position,
                                .count = 1,
                                .rows = 1,
                                .leaf = node};
      return;
    }
    origin += node->offset;
    if (node->kind == XTI_RUNS) {
      face_in_runs(node, origin, position, face);
      return;
    }
    if (node->kind == XTI_SEQUENCE) {
      const struct xti_part *part = &node->parts[part_at(node, position)];
      node = part->pattern;
      position -= part->end - node->size;
      rows = 1;
      continue;
    }
    const struct xti_pattern *child = node->child;
    int64_t i = position < child->size ? 0 : position / child->size;
    const int *list = node->kind == XTI_LIST ? node->table->values + i : NULL;
    position -= i * child->size;
    if (position == 0 && is_solid(child, whole_items, &start)) {
      *face = (struct xti_face){.offset = origin + start + (list ? 0 : i * node->stride),
                                .run = child->size,
                                .count = node->count - i,
                                .stride = node->stride,
                                .rows = i == 0 ? rows : 1,
                                .row_stride = row_stride,
                                .list = list,
                                .leaf = child};
      return;
    }
    origin += (list ? *list : i) * node->stride;
    rows = list ? 1 : node->count - i, row_stride = node->stride;
    node = child;
  }
}
