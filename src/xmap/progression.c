#include "xmap/progression.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"

/* Shorter progressions are cheaper as single positions than as a node of their own. */
enum { SHORTEST_LOOP = 32 };

static bool continues(struct xti_progression a, struct xti_progression b) {
  return b.start == a.start + (int64_t)a.step * a.count && (b.step == a.step || b.count == 1) &&
         b.count <= INT_MAX - a.count;
}

static int64_t coalesce(int64_t count, struct xti_progression *list) {
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i++) {
    if (list[i].count == 0) continue;
    if (list[i].count == 1) list[i].step = 1;
    if (kept > 0 && continues(list[kept - 1], list[i]))
      list[kept - 1].count += list[i].count;
    else
      list[kept++] = list[i];
  }
  return kept;
}

static bool is_loop(struct xti_progression progression) {
  return progression.step != 1 && progression.count >= SHORTEST_LOOP;
}

/* These two take as many progressions from the front as one node can hold. */
static struct xti_pattern *take_loops(int64_t count, const struct xti_progression *list,
                                      int64_t *taken) {
  int64_t distance = count > 1 ? (int64_t)list[1].start - list[0].start : 0, n = 1;
  while (n < count && list[n].step == list->step && list[n].count == list->count &&
         (int64_t)list[n].start - list[n - 1].start == distance)
    n++;
  *taken = n;
  return xti_pattern_loop(
      n, distance, xti_pattern_loop(list->count, list->step, xti_pattern_run(list->start, 1)));
}

static struct xti_pattern *take_spans(int64_t count, const struct xti_progression *list,
                                      int64_t *taken) {
  int64_t num_spans = 0, n = 0;
  for (; n < count && !is_loop(list[n]); n++) num_spans += list[n].step == 1 ? 1 : list[n].count;
  *taken = n;
  struct xti_span *spans = xti_alloc(num_spans, sizeof *spans), *span = spans;
  if (!spans) return NULL;
  for (int64_t i = 0; i < n; i++)
    if (list[i].step == 1)
      *span++ = (struct xti_span){list[i].start, list[i].count};
    else
      for (int64_t k = 0; k < list[i].count; k++)
        *span++ = (struct xti_span){list[i].start + k * list[i].step, 1};
  struct xti_pattern *pattern = xti_pattern_from_spans(num_spans, spans);
  free(spans);
  return pattern;
}

struct xti_pattern *xti_pattern_from_progressions(int64_t count,
                                                  struct xti_progression *progressions) {
  count = coalesce(count, progressions);
  int64_t loops = 0, num_parts = 0;
  for (int64_t i = 0; i < count; i++) loops += is_loop(progressions[i]);
  struct xti_pattern **parts = xti_alloc(2 * loops + 1, sizeof *parts);
  if (!parts) return NULL;
  for (int64_t i = 0, taken; i < count; i += taken)
    parts[num_parts++] =
        (is_loop(progressions[i]) ? take_loops : take_spans)(count - i, progressions + i, &taken);
  struct xti_pattern *pattern = xti_pattern_concat(num_parts, parts);
  free(parts);
  return pattern;
}

struct xti_pattern *xti_pattern_from_extents(int count, const struct Xt_pos_ext *extents) {
  struct xti_progression *list = xti_alloc(count, sizeof *list);
  if (!list) return NULL;
  bool too_long = false;
  for (int i = 0; i < count; i++) {
    too_long |= extents[i].size == INT_MIN;
    list[i] = (struct xti_progression){extents[i].start, extents[i].size < 0 ? -1 : 1,
                                       (int)xti_min(xti_abs(extents[i].size), INT_MAX)};
  }
  if (too_long) xti_record(XT_ERR_RANGE, "has an extent of more than INT_MAX positions");
  struct xti_pattern *pattern = too_long ? NULL : xti_pattern_from_progressions(count, list);
  free(list);
  return pattern;
}
