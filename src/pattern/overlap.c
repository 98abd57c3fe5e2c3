/* Whether a pattern has a place twice, and whether two patterns share one.
 *
 * The search opens the wider of two nodes and drops the parts whose bounds lie apart. For nested
 * loops that takes a few steps, however many places they have. It cannot see into tables, and it
 * gives up after an eighth as many steps as there are runs; then occupancy.c visits each run. */
#include "base/arith.h"
#include "pattern/occupancy.h"

enum { NO, YES, UNKNOWN };
enum { MIN_BUDGET = 64 };

static int intersects_by_runs(const struct xti_pattern *a, const struct xti_pattern *b,
                              int64_t distance) {
  const struct xti_access accesses[] = {{a, 0, true}, {b, distance, false}};
  const int conflicts = xti_conflicts_by_runs(accesses, 2, xti_max(a->low, b->low + distance),
                                              xti_min(a->high, b->high + distance));
  return conflicts < 0 ? -1 : (conflicts & XTI_READ_MEETS_WRITE) != 0;
}

static int repeats_by_runs(const struct xti_pattern *pattern) {
  const struct xti_access access = {pattern, 0, true};
  const int conflicts = xti_conflicts_by_runs(&access, 1, pattern->low, pattern->high);
  return conflicts < 0 ? -1 : conflicts != 0;
}

/* Narrows the range of k, from `*first` to `*last`, to where above < k * stride < below. With a
 * stride of 0 all k are alike, so it keeps at most one. */
static void narrow(int64_t stride, int64_t above, int64_t below, int64_t *first, int64_t *last) {
  if (stride == 0) {
    *last = above < 0 && below > 0 ? *first : *first - 1;
    return;
  }
  int64_t lower = stride > 0 ? above : -below;
  int64_t upper = stride > 0 ? below : -above;
  *first = xti_max(*first, xti_floor_div(lower, xti_abs(stride)) + 1);
  *last = xti_min(*last, xti_ceil_div(upper, xti_abs(stride)) - 1);
}

static bool are_apart(const struct xti_pattern *a, const struct xti_pattern *b, int64_t distance) {
  return a->size == 0 || b->size == 0 || a->high <= b->low + distance ||
         b->high + distance <= a->low;
}

static bool have_one_stride(const struct xti_pattern *a, const struct xti_pattern *b) {
  return a->kind == XTI_LOOP && b->kind == XTI_LOOP && a->stride == b->stride;
}

/* Two loops with one stride meet only where their bodies do, when one is moved by k strides. Sets
 * the range of k for which the bodies' bounds overlap, and gives their distance for k = 0. */
static int64_t body_distances(const struct xti_pattern *a, const struct xti_pattern *b,
                              int64_t distance, int64_t *first, int64_t *last) {
  distance += b->offset - a->offset;
  *first = 1 - a->count;
  *last = b->count - 1;
  narrow(a->stride, a->child->low - b->child->high - distance,
         a->child->high - b->child->low - distance, first, last);
  return distance;
}

/* Opening the wider node first lets the bounds prune the most. */
static int64_t width(const struct xti_pattern *node) {
  if (node->kind == XTI_RUN) return -1;
  return node->kind == XTI_LOOP ? xti_abs(node->stride) : INT64_MAX;
}

static int by_structure(const struct xti_pattern *a, const struct xti_pattern *b, int64_t distance,
                        int64_t *budget) {
  if (--*budget < 0) return UNKNOWN;
  if (are_apart(a, b, distance)) return NO;
  if (width(a) > width(b)) return by_structure(b, a, -distance, budget);
  int answer = NO;
  int64_t first = 0, last = b->count - 1;
  if (have_one_stride(a, b)) {
    distance = body_distances(a, b, distance, &first, &last);
    for (int64_t k = first; answer == NO && k <= last; k++)
      answer = by_structure(a->child, b->child, distance + k * b->stride, budget);
    return answer;
  }
  distance += b->offset;
  switch (b->kind) {
  case XTI_RUN: return YES;
  case XTI_LOOP:
    narrow(b->stride, a->low - b->child->high - distance, a->high - b->child->low - distance,
           &first, &last);
    for (int64_t k = first; answer == NO && k <= last; k++)
      answer = by_structure(a, b->child, distance + k * b->stride, budget);
    return answer;
  case XTI_SEQUENCE:
    for (int64_t k = 0; answer == NO && k <= last; k++)
      answer = by_structure(a, b->parts[k].pattern, distance, budget);
    return answer;
  default: return UNKNOWN;
  }
}

/* An attempt on the structure may cost about as much as visiting each run would. */
static int64_t budget_for(const struct xti_pattern *pattern) {
  return MIN_BUDGET + xti_pattern_num_runs(pattern) / 8;
}

int xti_pattern_intersects(const struct xti_pattern *a, const struct xti_pattern *b,
                           int64_t distance) {
  if (are_apart(a, b, distance)) return NO;
  if (have_one_stride(a, b)) {
    int64_t first, last;
    int64_t between = body_distances(a, b, distance, &first, &last);
    if (last - first < xti_min(a->count, b->count)) {
      int answer = NO;
      for (int64_t k = first; answer == NO && k <= last; k++)
        answer = xti_pattern_intersects(a->child, b->child, between + k * a->stride);
      return answer;
    }
  }
  int64_t budget = budget_for(a) + budget_for(b);
  int answer = by_structure(a, b, distance, &budget);
  return answer == UNKNOWN ? intersects_by_runs(a, b, distance) : answer;
}

/* Whether the repetitions or the parts of the top node meet one another. */
static int children_meet(const struct xti_pattern *pattern) {
  int64_t budget = budget_for(pattern);
  int answer = NO;
  if (pattern->kind == XTI_LOOP) {
    int64_t first = 1, last = pattern->count - 1;
    int64_t span = pattern->child->high - pattern->child->low;
    if (pattern->is_item) return NO;
    narrow(pattern->stride, -span, span, &first, &last);
    for (int64_t k = first; answer == NO && k <= last; k++)
      answer = by_structure(pattern->child, pattern->child, k * pattern->stride, &budget);
  } else if (pattern->kind == XTI_SEQUENCE) {
    for (int64_t i = 0; answer == NO && i < pattern->count; i++)
      for (int64_t j = 0; answer == NO && j < i; j++)
        answer = by_structure(pattern->parts[i].pattern, pattern->parts[j].pattern, 0, &budget);
  } else if (pattern->kind != XTI_RUN) {
    answer = UNKNOWN;
  }
  return answer;
}

/* The same question as xti_pattern_repeats, with UNKNOWN where a table stands in the way. */
static int repeats_by_structure(const struct xti_pattern *pattern) {
  if (pattern->size > pattern->high - pattern->low) return YES;
  int answer = children_meet(pattern);
  if (answer != NO) return answer;
  if (pattern->child) return xti_pattern_repeats(pattern->child);
  for (int64_t i = 0; answer == NO && pattern->kind == XTI_SEQUENCE && i < pattern->count; i++)
    answer = xti_pattern_repeats(pattern->parts[i].pattern);
  return answer;
}

int xti_pattern_repeats(const struct xti_pattern *pattern) {
  if (pattern->known_distinct) return NO;
  int answer = repeats_by_structure(pattern);
  if (answer == UNKNOWN) answer = repeats_by_runs(pattern);
  if (answer == NO) ((struct xti_pattern *)pattern)->known_distinct = true;
  return answer;
}
