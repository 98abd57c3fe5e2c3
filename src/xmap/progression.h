/* Patterns from evenly spaced positions, without expanding the long stretches. */
#ifndef XTI_XMAP_PROGRESSION_H
#define XTI_XMAP_PROGRESSION_H

#include <crosstide/core.h>

#include "pattern/pattern.h"

/* Positions `start`, `start + step`, and so on. */
struct xti_progression {
  int start, step, count;
};

/* Overwrites `progressions`. */
struct xti_pattern *xti_pattern_from_progressions(int64_t count,
                                                  struct xti_progression *progressions);

struct xti_pattern *xti_pattern_from_extents(int count, const struct Xt_pos_ext *extents);

#endif
