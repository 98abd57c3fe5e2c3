/* Facts about a pattern's shape. Each takes one pass over its nodes, and reads no table. */
#include <inttypes.h>
#include <stdio.h>

#include "base/arith.h"
#include "pattern/pattern.h"

int64_t xti_pattern_common_divisor(const struct xti_pattern *pattern) {
  switch (pattern->kind) {
  case XTI_RUN: return pattern->size;
  case XTI_RUNS: return pattern->stride;
  case XTI_SEQUENCE: {
    int64_t divisor = 0;
    for (const struct xti_part *part = pattern->parts; part < pattern->parts + pattern->count;
         part++)
      divisor = xti_gcd(xti_gcd(divisor, xti_pattern_common_divisor(part->pattern)),
                        part->pattern->low - pattern->parts->pattern->low);
    return divisor;
  }
  default: return xti_gcd(xti_pattern_common_divisor(pattern->child), pattern->stride);
  }
}

int64_t xti_pattern_num_runs(const struct xti_pattern *pattern) {
  switch (pattern->kind) {
  case XTI_RUN: return pattern->size > 0;
  case XTI_RUNS: return pattern->count;
  case XTI_SEQUENCE: {
    int64_t runs = 0;
    for (int64_t i = 0; i < pattern->count; i++)
      runs += xti_pattern_num_runs(pattern->parts[i].pattern);
    return runs;
  }
  default: return pattern->count * xti_pattern_num_runs(pattern->child);
  }
}

void xti_pattern_describe(const struct xti_pattern *pattern, char *text, size_t capacity) {
  static const char *const words[][2] = {[XTI_RUN] = {"", ""},
                                         [XTI_LOOP] = {"", " x "},
                                         [XTI_LIST] = {"list of ", " x "},
                                         [XTI_RUNS] = {"", " uneven runs"},
                                         [XTI_SEQUENCE] = {"", " parts"}};
  for (const struct xti_pattern *node = pattern; node; node = node->child) {
    if (node->is_item) continue;
    int length = snprintf(text, capacity, "%s%" PRId64 "%s", words[node->kind][0],
                          node->kind == XTI_RUN ? node->size : node->count, words[node->kind][1]);
    if ((size_t)length >= capacity) return;
    text += length;
    capacity -= (size_t)length;
  }
}
