/* Schedules from other schedules, for repeats, collections and the choices of one call. Deriving
 * needs no communication, and shares the members' patterns. */
#ifndef XTI_REDIST_DERIVE_H
#define XTI_REDIST_DERIVE_H

#include "redist/schedule.h"

/* What a rewrite does to a pattern. A remap must know, since it lays out its operands to match. */
enum xti_rewrite_kind {
  XTI_MOVES_PLACES, /* in any way that keeps their number and order */
  XTI_COPIES_WHOLE, /* once or more, each copy at an offset */
  XTI_DEEPENS       /* as xti_pattern_deepen */
};

struct xti_derivation {
  int num_members;
  const struct xti_schedule *const *members; /* a NULL one is skipped, after a failure */
  bool one_array;                            /* else the members' arrays follow one another */
  /* Gives a new reference for each pattern of a member; NULL keeps them as they are. `array` counts
   * through the members. */
  struct xti_pattern *(*rewrite)(const struct xti_pattern *pattern, enum xti_direction direction,
                                 int array, const void *data);
  const void *data;
  enum xti_rewrite_kind kind;
};

/* The result is yet to be sealed. */
struct xti_schedule *xti_schedule_derive(const struct xti_derivation *derivation);

#endif
