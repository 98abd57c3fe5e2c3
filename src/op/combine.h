/* What a redist needs of an operator before plan/combine.h applies it. */
#ifndef XTI_OP_COMBINE_H
#define XTI_OP_COMBINE_H

#include <crosstide/op.h>

#include "pattern/pattern.h"

/* References keep an operator alive while a request uses it. Both accept NULL. */
Xt_op xti_op_retain(Xt_op op);
void xti_op_release(Xt_op op);

/* Fails unless the operator is defined for every element of the pattern. */
int xti_op_check(Xt_op op, const struct xti_pattern *pattern);

#endif
