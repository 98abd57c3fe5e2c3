/* What an operator is made of. */
#ifndef XTI_OP_OP_H
#define XTI_OP_OP_H

#include <crosstide/op.h>
#include <stdatomic.h>

#include "op/kernels.h"
#include "pattern/element.h"

struct Xt_op_ {
  Xt_op_function function;      /* NULL if built in */
  enum xti_operation operation; /* if built in */
  int flags;
  void *user_data;
  atomic_int references;
};

/* The kernel of a built-in operator for elements made of `scalar`, or NULL after a failure. */
xti_kernel *xti_op_kernel(Xt_op op, MPI_Datatype scalar);

/* Calls a user's function on `count` elements that take up `bytes` of each buffer. */
int xti_op_call(Xt_op op, const void *in, void *inout, int count, MPI_Datatype datatype,
                int64_t bytes);

#endif
