/* Making operators, counting their references, and calling them. */
#include "op/op.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "op/combine.h"

static struct Xt_op_ builtins[] = {{.operation = XTI_SUM, .flags = XT_OP_COMMUTES},
                                   {.operation = XTI_PROD, .flags = XT_OP_COMMUTES},
                                   {.operation = XTI_MIN, .flags = XT_OP_COMMUTES},
                                   {.operation = XTI_MAX, .flags = XT_OP_COMMUTES}};

Xt_op xt_op_builtin(int which) {
  XTI_API;
  return xti_check_below(which, XT_OP_MAX + 1, "which") ? NULL : &builtins[which];
}

Xt_op xt_op_new(Xt_op_function function, int flags, void *user_data) {
  XTI_API;
  if (!function) xti_record(XT_ERR_ARGUMENT, "passed NULL for function");
  if (!function || xti_check_below(flags, 2 * XT_OP_OWNS_DATA, "flags")) return NULL;
  Xt_op op = xti_alloc(1, sizeof *op);
  if (!op) return NULL;
  *op = (struct Xt_op_){.function = function, .flags = flags, .user_data = user_data};
  atomic_init(&op->references, 1);
  return op;
}

int xt_op_delete(Xt_op op) {
  xti_op_release(op);
  return 0;
}

Xt_op xti_op_retain(Xt_op op) {
  if (op && op->function) atomic_fetch_add(&op->references, 1);
  return op;
}

void xti_op_release(Xt_op op) {
  if (!op || !op->function || atomic_fetch_sub(&op->references, 1) != 1) return;
  if (op->flags & XT_OP_OWNS_DATA) free(op->user_data);
  free(op);
}

xti_kernel *xti_op_kernel(Xt_op op, MPI_Datatype scalar) {
  static const char *const names[] = {"XT_SUM", "XT_PROD", "XT_MIN", "XT_MAX"};
  xti_kernel *kernel = xti_kernel_for(op->operation, xti_number_of(scalar));
  if (kernel) return kernel;
  char type[MPI_MAX_OBJECT_NAME] = "elements of mixed types";
  int length;
  if (scalar != MPI_DATATYPE_NULL) MPI_Type_get_name(scalar, type, &length);
  xti_record(XT_ERR_ARGUMENT, "asked for %s, which is not defined for %s", names[op->operation],
             *type ? type : "this datatype");
  return NULL;
}

int xti_op_call(Xt_op op, const void *in, void *inout, int count, MPI_Datatype datatype,
                int64_t bytes) {
  if (op->flags & XT_OP_RAW_BYTES) {
    if (bytes > INT_MAX)
      return xti_fail(XT_ERR_RANGE, "has %" PRId64 " bytes for an operator that counts in int",
                      bytes);
    count = (int)bytes;
    datatype = MPI_BYTE;
  }
  int result = op->function(in, inout, count, datatype, op->user_data);
  return result ? xti_fail(XT_ERR_OPERATOR, "ran an operator that failed with %d", result) : 0;
}
