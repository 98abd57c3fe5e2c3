/* Whether patterns share places, found by visiting all their runs. This always works, and is for
 * what the structure of the patterns does not settle. */
#ifndef XTI_PATTERN_OCCUPANCY_H
#define XTI_PATTERN_OCCUPANCY_H

#include "pattern/pattern.h"

/* The places of a pattern, moved by `base`, that are read or written. */
struct xti_access {
  const struct xti_pattern *pattern; /* not empty */
  int64_t base;
  bool written;
};

enum {
  XTI_READ_MEETS_WRITE = 1, /* some place is both read and written */
  XTI_WRITES_MEET = 2       /* some place is written twice */
};

static inline int64_t xti_access_low(const struct xti_access *access) {
  return access->base + access->pattern->low;
}

static inline int64_t xti_access_high(const struct xti_access *access) {
  return access->base + access->pattern->high;
}

/* Gives those bits, or -1 after a failure. It may miss what happens outside [low, high). */
int xti_conflicts_by_runs(const struct xti_access *accesses, int64_t count, int64_t low,
                          int64_t high);

#endif
