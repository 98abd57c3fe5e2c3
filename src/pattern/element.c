/* The lifetime of an element, and finding the one at a point of a stream. */
#include "pattern/element.h"

#include <stdlib.h>

#include "base/arith.h"

struct xti_element *xti_element_retain(struct xti_element *element) {
  if (element) atomic_fetch_add_explicit(&element->references, 1, memory_order_relaxed);
  return element;
}

void xti_element_release(struct xti_element *element) {
  if (!element || atomic_fetch_sub(&element->references, 1) > 1) return;
  if (element->is_duplicate) MPI_Type_free(&element->datatype);
  free(element);
}

const struct xti_pattern *xti_pattern_uniform_at(const struct xti_pattern *pattern,
                                                 int64_t position, int64_t *bytes) {
  while (!pattern->element) {
    if (pattern->kind == XTI_SEQUENCE) {
      const struct xti_part *part = &pattern->parts[xti_sequence_part_at(pattern, position)];
      pattern = part->pattern;
      position -= part->end - pattern->size;
    } else {
      pattern = pattern->child;
      position %= pattern->size;
    }
  }
  *bytes = xti_min(*bytes, pattern->size - position);
  return pattern;
}
