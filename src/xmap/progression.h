/* Makes a pattern from progressions of positions. Long progressions become loops and are never
 * expanded, so the time is linear in their number. */
#ifndef XTI_XMAP_PROGRESSION_H
#define XTI_XMAP_PROGRESSION_H

#include <crosstide/core.h>

#include "index/range.h"
#include "pattern/pattern.h"

/* Overwrites `progressions`. */
struct xti_pattern *xti_pattern_from_progressions(int64_t count,
                                                  struct xti_progression *progressions);

struct xti_pattern *xti_pattern_from_extents(int count, const struct Xt_pos_ext *extents);

#endif
