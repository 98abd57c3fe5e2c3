/* The loops of the built-in operators. */
#ifndef XTI_OP_KERNELS_H
#define XTI_OP_KERNELS_H

#include "base/fpenv.h"
#include "op/formulas.h"
#include "op/number.h"
#include "pattern/block.h"

/* Combines `stream` into the runs of an even `block`, in order. Neither needs to be aligned, and
 * they do not overlap. Call it after xti_fp_keep_subnormals. */
typedef void xti_kernel(char *base, const struct xti_block *block, const char *stream);

/* NULL where the operation is not defined for the number. */
xti_kernel *xti_kernel_for(enum xti_operation operation, enum xti_number number);

/* Combines one contiguous array into another, whatever the processor's modes. */
static inline void xti_kernel_run(xti_kernel *kernel, char *inout, const char *in, int64_t bytes) {
  const uint64_t flushing = xti_fp_keep_subnormals();
  kernel(inout, &(struct xti_block){.run = bytes, .count = 1, .rows = 1}, in);
  xti_fp_restore_flushing(flushing);
}

#endif
