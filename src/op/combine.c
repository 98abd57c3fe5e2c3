#include "op/combine.h"

#include "base/error.h"
#include "op/op.h"

static int check_elements(Xt_op op, const struct xti_pattern *pattern) {
  if (pattern->size == 0) return 0;
  if (pattern->element && pattern->element->is_fragment && op->function)
    return xti_fail(
        XT_ERR_ARGUMENT,
        "passed an operator of its own for an array whose strides cut through its elements");
  if (pattern->element)
    return op->function || xti_op_kernel(op, pattern->element->scalar) ? 0 : XT_ERR_ARGUMENT;
  if (pattern->child) return check_elements(op, pattern->child);
  if (pattern->kind != XTI_SEQUENCE)
    return xti_fail(XT_ERR_ARGUMENT, "passed an operator for data of unknown type");
  for (int64_t i = 0; i < pattern->count; i++)
    if (check_elements(op, pattern->parts[i].pattern)) return XT_ERR_ARGUMENT;
  return 0;
}

int xti_op_check(Xt_op op, const struct xti_pattern *pattern) {
  return op ? check_elements(op, pattern) : xti_check_pointer(op, "op");
}
