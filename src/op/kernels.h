/* The loops of the built-in operators. */
#ifndef XTI_OP_KERNELS_H
#define XTI_OP_KERNELS_H

#include "op/number.h"
#include "pattern/face.h"

/* The first four are those of Xt_op_builtin. */
enum xti_operation {
  XTI_SUM,
  XTI_PROD,
  XTI_MIN,
  XTI_MAX,
  XTI_MEAN,
  XTI_NEGATE,
  XTI_HALVE,
  XTI_NUM_OPERATIONS
};

/* Combines `stream` into the runs of `face`, in order. Neither needs to be aligned, and they do not
 * overlap, except that XTI_NEGATE and XTI_HALVE never read the stream. */
typedef void xti_kernel(char *base, const struct xti_face *face, const char *stream);

/* The base may be MPI_BOTTOM, on which C allows no pointer arithmetic. */
static inline char *xti_place(const void *base, int64_t offset) {
  return (char *)((uintptr_t)base + (uintptr_t)offset);
}

/* NULL where the operation is not defined for the number. */
xti_kernel *xti_kernel_for(enum xti_operation operation, enum xti_number number);

static inline void xti_kernel_run(xti_kernel *kernel, char *inout, const char *in, int64_t bytes) {
  kernel(inout, &(struct xti_face){.run = bytes, .count = 1, .rows = 1}, in);
}

#endif
