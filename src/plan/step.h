/* One step of a plan (plan/plan.h). The kernels for a GPU follow the same steps. */
#ifndef XTI_PLAN_STEP_H
#define XTI_PLAN_STEP_H

#include "pattern/block.h"

/* A kernel call is its block. A loop uses only the block's offset and rows, and runs its body, the
 * steps from `body_first` on, once at the start of each row. */
struct xti_step {
  struct xti_block block;
  int64_t row_size;           /* bytes of the stream for each row */
  int64_t begin;              /* in the stream of the body, or the plan, that holds the step */
  int body_first, body_count; /* 0 for a kernel call */
};

#endif
