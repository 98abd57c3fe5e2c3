/* Applies an operator between a packed buffer and the places of an array. */
#ifndef XTI_PLAN_COMBINE_H
#define XTI_PLAN_COMBINE_H

#include <crosstide/op.h>

#include "plan/copy.h"

/* Combines `bytes` of `packed` into the places from `to` onwards, strictly in stream order, as
 * places may repeat. It advances the cursor. The range starts and ends between elements; `packed`
 * may be unaligned. */
int xti_combine(Xt_op op, struct xti_cursor *to, const char *packed, int64_t bytes);

#endif
