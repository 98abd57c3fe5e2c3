/* A serialised message is its number of segments, and for each a flag and a pattern. The flag says
 * that the segment shares the pattern of the one before, as many fields do, and so has none here.
 */
#include "plan/serialize.h"

#include "base/alloc.h"
#include "base/error.h"

int64_t xti_message_serialize(const struct xti_message *message, int64_t *words) {
  int64_t used = 1;
  if (words) words[0] = message->num_segments;
  for (int i = 0; i < message->num_segments; i++) {
    const struct xti_pattern *pattern = message->segments[i].pattern;
    const bool as_before = i > 0 && pattern == message->segments[i - 1].pattern;
    if (words) words[used] = as_before;
    used++;
    if (!as_before) used += xti_pattern_serialize(pattern, words ? words + used : NULL);
  }
  return used;
}

int xti_message_deserialize(const int64_t *words, struct xti_message *message) {
  const int64_t count = *words++;
  message->segments = xti_alloc(count, sizeof *message->segments);
  if (!message->segments) return xti_status();
  for (int i = 0; i < count; i++) {
    const bool as_before = *words++;
    struct xti_pattern *pattern = as_before ? xti_pattern_retain(message->segments[i - 1].pattern)
                                            : xti_pattern_deserialize(&words);
    if (xti_message_append(message, i, XTI_NO_WEIGHT, pattern)) return xti_status();
  }
  return xti_message_measure(message);
}
