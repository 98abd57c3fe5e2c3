/* Whether places coincide: settled from the structure where that is quick, else run by run. */
#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"
#include "pattern/pattern.h"

enum { NO, YES, UNKNOWN };
enum { BATCH = 256, MIN_BUDGET = 64, BITS_PER_RUN = 512 };

/* What is marked first, and what is then looked up; with no probe, the marks meet each other. */
struct question {
  const struct xti_pattern *marked, *probe;
  int64_t distance; /* of the probe */
};

struct bitmap {
  uint64_t *words;
  int64_t low, high, granule;
};

/* Tests the bits of the runs that fall in the bitmap, and sets them if `mark`. */
static bool visit_bits(const struct bitmap *bitmap, const struct xti_pattern *pattern,
                       int64_t distance, bool mark) {
  struct xti_span spans[BATCH];
  const int64_t granule = bitmap->granule, length = bitmap->high - bitmap->low;
  const int shift = granule & (granule - 1) ? -1 : __builtin_ctzll((uint64_t)granule);
  uint64_t met = 0;
  for (int64_t position = 0; position < pattern->size;) {
    int count = xti_pattern_read_spans(pattern, &position, pattern->size, spans, BATCH);
    for (const struct xti_span *span = spans; span < spans + count; span++) {
      int64_t start = span->start + distance - bitmap->low;
      int64_t first = xti_max(start, 0), end = xti_min(start + span->length, length);
      if (first >= end) continue;
      first = shift < 0 ? first / granule : first >> shift;
      end = shift < 0 ? end / granule : end >> shift;
      for (int64_t next; first < end; first = next) {
        next = xti_min((first | 63) + 1, end);
        uint64_t bits = ~UINT64_C(0) >> (64 - (next - first)) << (first & 63);
        met |= bitmap->words[first >> 6] & bits;
        if (mark) bitmap->words[first >> 6] |= bits;
      }
    }
    if (met && !mark) break;
  }
  return met != 0;
}

static int by_bitmap(struct question question, struct bitmap bitmap) {
  bitmap.words =
      xti_alloc_zeroed((bitmap.high - bitmap.low) / bitmap.granule / 64 + 1, sizeof(uint64_t));
  if (!bitmap.words) return -1;
  bool met = visit_bits(&bitmap, question.marked, 0, true);
  if (question.probe) met = visit_bits(&bitmap, question.probe, question.distance, false);
  free(bitmap.words);
  return met;
}

/* For runs too far apart for a bitmap. */
static int by_sorting(struct question question, int64_t num_runs) {
  if (num_runs > INT32_MAX) {
    xti_record(XT_ERR_RANGE, "has %" PRId64 " scattered runs, which is over 2^31", num_runs);
    return -1;
  }
  struct xti_span *spans = xti_alloc(num_runs, sizeof *spans);
  int64_t *starts = xti_alloc(num_runs, sizeof *starts);
  int *order = starts ? xti_alloc(num_runs, sizeof *order) : NULL, met = -1;
  if (spans && order) {
    int64_t position = 0, reach[2] = {INT64_MIN, INT64_MIN};
    int marks = xti_pattern_read_spans(question.marked, &position, question.marked->size, spans,
                                       (int)num_runs);
    int count = marks;
    position = 0;
    if (question.probe)
      count += xti_pattern_read_spans(question.probe, &position, question.probe->size,
                                      spans + marks, (int)num_runs - marks);
    for (int i = 0; i < count; i++)
      order[i] = i, starts[i] = spans[i].start + (i < marks ? 0 : question.distance);
    met = xti_sort_int64(starts, order, count) ? -1 : NO;
    for (int i = 0; met == NO && i < count; i++) {
      bool is_probe = order[i] >= marks;
      met = starts[i] < reach[question.probe && !is_probe];
      reach[is_probe] = xti_max(reach[is_probe], starts[i] + spans[order[i]].length);
    }
  }
  free(spans), free(starts), free(order);
  return met;
}

static int run_by_run(struct question question) {
  const struct xti_pattern *marked = question.marked, *probe = question.probe;
  struct bitmap bitmap = {NULL, marked->low, marked->high, xti_pattern_common_divisor(marked)};
  int64_t num_runs = xti_pattern_num_runs(marked);
  if (probe) {
    int64_t low = probe->low + question.distance;
    bitmap.granule =
        xti_gcd(xti_gcd(bitmap.granule, xti_pattern_common_divisor(probe)), low - bitmap.low);
    bitmap.low = xti_max(bitmap.low, low);
    bitmap.high = xti_min(bitmap.high, probe->high + question.distance);
    num_runs += xti_pattern_num_runs(probe);
  }
  bool sparse = (bitmap.high - bitmap.low) / bitmap.granule / BITS_PER_RUN > num_runs + BATCH;
  return sparse ? by_sorting(question, num_runs) : by_bitmap(question, bitmap);
}

/* The values of k from `*first` to `*last` for which `k * stride` lies strictly between two ends.
 */
static void narrow(int64_t stride, int64_t above, int64_t below, int64_t *first, int64_t *last) {
  if (stride == 0) {
    *last = above < 0 && below > 0 ? *first : *first - 1;
    return;
  }
  int64_t lower = stride > 0 ? above : -below, upper = stride > 0 ? below : -above;
  *first = xti_max(*first, xti_floor_div(lower, xti_abs(stride)) + 1);
  *last = xti_min(*last, xti_ceil_div(upper, xti_abs(stride)) - 1);
}

static bool are_apart(const struct xti_pattern *a, const struct xti_pattern *b, int64_t distance) {
  return a->size == 0 || b->size == 0 || a->high <= b->low + distance ||
         b->high + distance <= a->low;
}

static bool in_step(const struct xti_pattern *a, const struct xti_pattern *b) {
  return a->kind == XTI_LOOP && b->kind == XTI_LOOP && a->stride == b->stride;
}

/* Two loops in step meet only where their bodies do, moved by a multiple of the stride. */
static int64_t body_distances(const struct xti_pattern *a, const struct xti_pattern *b,
                              int64_t distance, int64_t *first, int64_t *last) {
  distance += b->offset - a->offset;
  *first = 1 - a->count, *last = b->count - 1;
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
  if (in_step(a, b)) {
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

/* An attempt on the structure may cost about as much as the sure way would. */
static int64_t budget_for(const struct xti_pattern *pattern) {
  return MIN_BUDGET + xti_pattern_num_runs(pattern) / 8;
}

int xti_pattern_intersects(const struct xti_pattern *a, const struct xti_pattern *b,
                           int64_t distance) {
  if (are_apart(a, b, distance)) return NO;
  if (in_step(a, b)) {
    int64_t first, last, between = body_distances(a, b, distance, &first, &last);
    if (last - first < xti_min(a->count, b->count)) {
      int answer = NO;
      for (int64_t k = first; answer == NO && k <= last; k++)
        answer = xti_pattern_intersects(a->child, b->child, between + k * a->stride);
      return answer;
    }
  }
  int64_t budget = budget_for(a) + budget_for(b);
  int answer = by_structure(a, b, distance, &budget);
  return answer == UNKNOWN ? run_by_run((struct question){a, b, distance}) : answer;
}

/* Whether the repetitions or the parts of the top node meet one another. */
static int children_meet(const struct xti_pattern *pattern) {
  int64_t budget = budget_for(pattern);
  int answer = NO;
  if (pattern->kind == XTI_LOOP) {
    int64_t first = 1, last = pattern->count - 1, span = pattern->child->high - pattern->child->low;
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
  if (answer == UNKNOWN) answer = run_by_run((struct question){pattern, NULL, 0});
  if (answer == NO) ((struct xti_pattern *)pattern)->known_distinct = true;
  return answer;
}
