/* Applying an operator between a stream and the places of a pattern. */
#ifndef XTI_OP_COMBINE_H
#define XTI_OP_COMBINE_H

#include <crosstide/op.h>

#include "pattern/copy.h"

/* References keep an operator alive while a request uses it. Both accept NULL. */
Xt_op xti_op_retain(Xt_op op);
void xti_op_release(Xt_op op);

/* Fails unless the operator is defined for every element of the pattern. */
int xti_op_check(Xt_op op, const struct xti_pattern *pattern);

/* Combines `bytes` of `stream` into the places from `to` onwards, strictly in stream order, as
 * places may repeat. The stretch starts and ends between elements; `stream` may be unaligned. */
int xti_combine(Xt_op op, struct xti_cursor to, const char *stream, int64_t bytes);

#endif
