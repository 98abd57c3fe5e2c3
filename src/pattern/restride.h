/* Patterns for strided arrays, such as Fortran's sections. */
#ifndef XTI_PATTERN_RESTRIDE_H
#define XTI_PATTERN_RESTRIDE_H

#include <crosstide/exchange.h>

#include "pattern/pattern.h"

/* Where the bytes of a contiguous array's pattern lie if the array has this shape instead. */
struct xti_pattern *xti_pattern_restride(const struct xti_pattern *pattern,
                                         const struct Xt_shape *shape);

#endif
