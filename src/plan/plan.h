/* A plan says how to reach the bytes of a pattern quickly. It is a flat array of steps, each of
 * which is a kernel call or a loop over other steps. Most plans are one call.
 *
 * A plan is made once, and kept with its pattern. It depends on no address, element type or
 * direction, so one plan serves packing, unpacking, combining and copying between arrays. It is
 * plain data: steps name each other by number, and their only pointers are to tables of ints. */
#ifndef XTI_PLAN_PLAN_H
#define XTI_PLAN_PLAN_H

#include "pattern/pattern.h"
#include "plan/step.h"

enum { XTI_CACHE_LINE = 64 };

struct xti_plan {
  int num_steps;
  int num_outer; /* the first steps, which are in no loop */
  int64_t size;  /* of the stream */

  /* Facts about the pattern, kept here so that each is worked out once. */
  int64_t num_runs;
  bool whole_lines; /* its runs fill cache lines, if the array starts at one */

  struct xti_step steps[];
};

/* The plan of a pattern that is not empty. The first call makes it, and gives NULL after a failure.
 * Threads may call this at the same time. */
const struct xti_plan *xti_plan_of(const struct xti_pattern *pattern);

#endif
