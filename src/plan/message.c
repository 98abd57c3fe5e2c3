/* Builds and measures a message. view.c moves its bytes. */
#include "plan/message.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "pattern/element.h"
#include "plan/plan.h"

enum { MAX_LOOP_ENTRIES = 64, MAX_GRAIN = 32 * 1024 };

int xti_message_append(struct xti_message *message, int array, struct xti_weight weight,
                       struct xti_pattern *pattern) {
  if (!pattern) return xti_status();
  bool overflow = false;
  struct xti_segment segment = {.array = array, .weight = weight, .pattern = pattern};
  segment.end = xti_add(message->size, xti_segment_size(&segment), &overflow);
  if (overflow || pattern->size == 0) {
    xti_pattern_release(pattern);
    return overflow ? xti_fail(XT_ERR_RANGE, "describes a message of over 2^63 bytes") : 0;
  }
  message->segments[message->num_segments++] = segment;
  message->size = segment.end;
  return 0;
}

/* If the first kernel call is a transpose, it wants enough rows to fill a cache line. */
static int64_t grain_of(const struct xti_plan *plan) {
  const struct xti_step *step = plan->steps;
  while (step->body_count > 0) step = plan->steps + step->body_first;
  const struct xti_block *block = &step->block;
  if (block->list || block->row_list || block->row_stride != block->run ||
      block->run >= XTI_CACHE_LINE || step->row_size >= MAX_GRAIN)
    return XTI_CACHE_LINE;
  const int64_t band = step->row_size * (XTI_CACHE_LINE / xti_gcd(XTI_CACHE_LINE, block->run));
  return band <= MAX_GRAIN ? band : XTI_CACHE_LINE;
}

int xti_message_measure(struct xti_message *message) {
  int64_t runs = 0;
  message->grain = XTI_CACHE_LINE;
  message->has_weights = false;
  message->converts = false;
  message->is_listed = false;
  message->whole_lines = true;
  message->combines_in_chunks = true;
  for (int i = 0; i < message->num_segments; i++) {
    const struct xti_segment *segment = &message->segments[i];
    const struct xti_element *element = segment->pattern->element;
    const struct xti_plan *plan = xti_plan_of(segment->pattern);
    if (!plan) return xti_status();
    runs += plan->num_runs;
    if (i == 0) message->grain = grain_of(plan);
    message->has_weights |= xti_is_weighted(segment->weight);
    message->is_listed |= segment->pattern->entries > MAX_LOOP_ENTRIES;
    message->whole_lines &= plan->whole_lines;
    message->converts |= segment->weight.converts;
    const int64_t unit = !element ? 0 : element->size / (segment->weight.converts ? 2 : 1);
    message->combines_in_chunks &= unit > 0 && XTI_CUT % unit == 0 && segment->end % unit == 0;
  }
  message->mean_run = runs > 0 ? message->size / runs : 0;
  return 0;
}

void xti_message_clear(struct xti_message *message) {
  for (int i = 0; i < message->num_segments; i++) xti_pattern_release(message->segments[i].pattern);
  free(message->segments);
  while (message->caches) {
    struct xti_message_cache *cache = message->caches;
    message->caches = cache->next;
    cache->destroy(cache);
  }
  *message = (struct xti_message){0};
}
