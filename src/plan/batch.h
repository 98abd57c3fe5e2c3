/* Combining with a user's operator. */
#ifndef XTI_PLAN_BATCH_H
#define XTI_PLAN_BATCH_H

#include <crosstide/op.h>

#include "plan/copy.h"

/* As xti_combine, for a range within `uniform`, a part of the pattern with one kind of element. */
int xti_combine_in_batches(Xt_op op, const struct xti_pattern *uniform, const struct xti_cursor *to,
                           const char *packed, int64_t bytes);

#endif
