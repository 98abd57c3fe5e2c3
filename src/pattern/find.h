/* The search for structure, as the other files of this folder need it. */
#ifndef XTI_PATTERN_FIND_H
#define XTI_PATTERN_FIND_H

#include "pattern/pattern.h"

/* As xti_pattern_from_spans, with `element`, which may be NULL, in every run. */
struct xti_pattern *xti_find_in_spans(int64_t count, const struct xti_span *spans,
                                      struct xti_element *element);

#endif
