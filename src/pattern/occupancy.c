/* Marks each written run in a bitmap, and then looks up each run that is read. The time is linear
 * in the runs and in the size of the bitmap, which has a bit for each common unit of the patterns.
 * Runs that lie too far apart for a bitmap are sorted instead. */
#include "pattern/occupancy.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"

enum { BATCH = 256, MAX_BITS_PER_RUN = 512 };

/* A bit for each `unit` places of [low, high). */
struct bitmap {
  uint64_t *words;
  int64_t low, high, unit;
};

static bool visit_runs(const struct bitmap *bitmap, const struct xti_access *access) {
  const struct xti_pattern *pattern = access->pattern;
  const bool marks = access->written;
  const int64_t origin = access->base - bitmap->low;
  const int64_t length = bitmap->high - bitmap->low;
  const int64_t unit = bitmap->unit;
  const int shift = unit & (unit - 1) ? -1 : __builtin_ctzll((uint64_t)unit);
  struct xti_span spans[BATCH];
  uint64_t met = 0;
  for (int64_t position = 0; position < pattern->size && (marks || !met);) {
    int count = xti_pattern_read_spans(pattern, &position, pattern->size, spans, BATCH);
    for (const struct xti_span *span = spans; span < spans + count; span++) {
      int64_t first = xti_max(origin + span->start, 0);
      int64_t end = xti_min(origin + span->start + span->length, length);
      if (first >= end) continue;
      first = shift < 0 ? first / unit : first >> shift;
      end = shift < 0 ? end / unit : end >> shift;
      for (int64_t next; first < end; first = next) {
        next = xti_min((first | 63) + 1, end);
        uint64_t bits = ~UINT64_C(0) >> (64 - (next - first)) << (first & 63);
        met |= bitmap->words[first >> 6] & bits;
        if (marks) bitmap->words[first >> 6] |= bits;
      }
    }
  }
  return met != 0;
}

/* The same for a list of single units, without a division or a span for each. */
static bool visit_list(const struct bitmap *bitmap, const struct xti_access *access) {
  const struct xti_pattern *list = access->pattern;
  const int64_t origin = access->base + list->offset + list->child->offset - bitmap->low;
  const int64_t first = origin / bitmap->unit;
  const int64_t stride = list->stride / bitmap->unit;
  const uint64_t num_bits = (uint64_t)((bitmap->high - bitmap->low) / bitmap->unit);
  const uint64_t marks = access->written ? ~UINT64_C(0) : 0;
  const int *values = list->table->values;
  uint64_t *words = bitmap->words;
  uint64_t met = 0;
  for (int64_t i = 0, count = list->count; i < count; i++) {
    const uint64_t number = (uint64_t)(first + values[i] * stride);
    if (number >= num_bits) continue;
    const uint64_t bit = UINT64_C(1) << number % 64;
    met |= words[number / 64] & bit;
    words[number / 64] |= bit & marks;
  }
  return met != 0;
}

/* Whether any run of the access was marked before. Marks its runs if it writes. */
static bool visit(const struct bitmap *bitmap, const struct xti_access *access) {
  const struct xti_pattern *pattern = access->pattern;
  if (pattern->kind == XTI_LIST && pattern->child->kind == XTI_RUN &&
      pattern->child->size == bitmap->unit)
    return visit_list(bitmap, access);
  if (pattern->kind != XTI_SEQUENCE) return visit_runs(bitmap, access);
  bool met = false;
  for (int64_t i = 0; i < pattern->count; i++)
    met |= visit(bitmap, &(struct xti_access){pattern->parts[i].pattern,
                                              access->base + pattern->offset, access->written});
  return met;
}

static int by_bitmap(const struct xti_access *accesses, int64_t count, struct bitmap bitmap) {
  bitmap.words =
      xti_alloc_zeroed((bitmap.high - bitmap.low) / bitmap.unit / 64 + 1, sizeof(uint64_t));
  if (!bitmap.words) return -1;
  int conflicts = 0;
  for (int64_t i = 0; i < count; i++)
    if (accesses[i].written && visit(&bitmap, &accesses[i])) conflicts = XTI_WRITES_MEET;
  for (int64_t i = 0; i < count && !(conflicts & XTI_READ_MEETS_WRITE); i++)
    if (!accesses[i].written && visit(&bitmap, &accesses[i])) conflicts |= XTI_READ_MEETS_WRITE;
  free(bitmap.words);
  return conflicts;
}

/* Lists the runs of the accesses that write, or of those that read. Gives how many. */
static int list_runs(const struct xti_access *accesses, int64_t count, bool written,
                     struct xti_span *spans, int capacity) {
  int listed = 0;
  for (const struct xti_access *access = accesses; access < accesses + count; access++) {
    if (access->written != written) continue;
    int64_t position = 0;
    const int end =
        listed + xti_pattern_read_spans(access->pattern, &position, access->pattern->size,
                                        spans + listed, capacity - listed);
    for (; listed < end; listed++) spans[listed].start += access->base;
  }
  return listed;
}

/* Goes through the runs by ascending start. Those numbered below `num_written` are written. */
static int sweep(const struct xti_span *spans, const int *order, int count, int num_written) {
  int64_t written_until = INT64_MIN;
  int64_t read_until = INT64_MIN;
  int conflicts = 0;
  for (int i = 0; i < count; i++) {
    const struct xti_span span = spans[order[i]];
    if (order[i] < num_written) {
      if (span.start < written_until) conflicts |= XTI_WRITES_MEET;
      if (span.start < read_until) conflicts |= XTI_READ_MEETS_WRITE;
      written_until = xti_max(written_until, span.start + span.length);
    } else {
      if (span.start < written_until) conflicts |= XTI_READ_MEETS_WRITE;
      read_until = xti_max(read_until, span.start + span.length);
    }
  }
  return conflicts;
}

static int by_sorting(const struct xti_access *accesses, int64_t count, int64_t num_runs) {
  if (num_runs > INT32_MAX) {
    xti_record(XT_ERR_RANGE, "has %" PRId64 " scattered runs, which is over 2^31", num_runs);
    return -1;
  }
  struct xti_span *spans = xti_alloc(num_runs, sizeof *spans);
  int64_t *starts = spans ? xti_alloc(num_runs, sizeof *starts) : NULL;
  int *order = starts ? xti_alloc(num_runs, sizeof *order) : NULL;
  int conflicts = -1;
  if (order) {
    const int written = list_runs(accesses, count, true, spans, (int)num_runs);
    const int all =
        written + list_runs(accesses, count, false, spans + written, (int)num_runs - written);
    for (int i = 0; i < all; i++) {
      order[i] = i;
      starts[i] = spans[i].start;
    }
    if (!xti_sort_int64(starts, order, all)) conflicts = sweep(spans, order, all, written);
  }
  free(spans);
  free(starts);
  free(order);
  return conflicts;
}

int xti_conflicts_by_runs(const struct xti_access *accesses, int64_t count, int64_t low,
                          int64_t high) {
  struct bitmap bitmap = {NULL, low, high, high - low};
  int64_t num_runs = 0;
  for (const struct xti_access *access = accesses; access < accesses + count; access++) {
    bitmap.unit = xti_gcd(bitmap.unit, xti_pattern_common_divisor(access->pattern));
    bitmap.unit = xti_gcd(bitmap.unit, xti_access_low(access) - low);
    num_runs = xti_min(num_runs + xti_pattern_num_runs(access->pattern), INT64_MAX / 4);
  }
  const bool sparse = (high - low) / bitmap.unit / MAX_BITS_PER_RUN > num_runs + BATCH;
  return sparse ? by_sorting(accesses, count, num_runs) : by_bitmap(accesses, count, bitmap);
}
