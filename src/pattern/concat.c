/* Joins patterns end to end. Many plain runs are searched for structure as one list, since a loop
 * or a table holds them in less memory than a sequence does. The time is linear in the parts. */
#include "base/alloc.h"
#include "pattern/element.h"
#include "pattern/find.h"
#include "pattern/node.h"

enum { FEW_PARTS = 4 };

static bool is_many_like_runs(const struct xti_pattern *pattern) {
  if (pattern->kind != XTI_SEQUENCE || pattern->count <= FEW_PARTS || pattern->offset != 0)
    return false;
  const struct xti_element *element = pattern->parts[0].pattern->element;
  for (int64_t i = 0; i < pattern->count; i++) {
    const struct xti_pattern *part = pattern->parts[i].pattern;
    if (part->kind != XTI_RUN || !xti_same_element(part->element, element)) return false;
  }
  return true;
}

struct xti_pattern *xti_pattern_concat(int64_t count, struct xti_pattern *const *parts) {
  struct xti_pattern *whole = xti_node_sequence(count, parts);
  if (!whole || !is_many_like_runs(whole)) return whole;
  struct xti_span *spans = xti_alloc(whole->count, sizeof *spans);
  for (int64_t i = 0; spans && i < whole->count; i++)
    spans[i] = (struct xti_span){whole->parts[i].pattern->offset, whole->parts[i].pattern->size};
  struct xti_pattern *found = spans ? xti_find_in_spans(whole->count, spans, whole->element) : NULL;
  free(spans);
  xti_pattern_release(whole);
  return found;
}
