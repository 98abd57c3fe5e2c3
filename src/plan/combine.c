/* Runs a plan with an operator's kernel in place of the copy kernel. A plan knows only bytes, so a
 * range with several kinds of element is first cut where the kind changes. */
#include "plan/combine.h"

#include "base/error.h"
#include "op/op.h"
#include "plan/batch.h"
#include "plan/seek.h"

static void combine_uneven(xti_kernel *kernel, char *base, const struct xti_block *block,
                           const char *packed) {
  struct xti_block run = {.count = 1, .rows = 1};
  for (int64_t row = 0; row < block->rows; row++)
    for (int64_t i = 0; i < block->count; i++) {
      run.offset = xti_block_row_start(block, row) + xti_block_run_start(block, i);
      run.run = xti_block_run_length(block, i);
      kernel(base, &run, packed);
      packed += run.run;
    }
}

static int combine_built_in(Xt_op op, const struct xti_element *element,
                            const struct xti_cursor *to, const char *packed, int64_t bytes) {
  xti_kernel *kernel = xti_op_kernel(op, element->scalar);
  if (!kernel) return XT_ERR_ARGUMENT;
  const struct xti_plan *plan = to->pattern->plan;
  const uint64_t flushing = xti_fp_keep_subnormals();
  for (int64_t done = 0; done < bytes;) {
    struct xti_block block;
    const int64_t size = xti_plan_next(plan, to->position + done, bytes - done, &block);
    if (block.totals)
      combine_uneven(kernel, to->base, &block, packed + done);
    else
      kernel(to->base, &block, packed + done);
    done += size;
  }
  xti_fp_restore_flushing(flushing);
  return 0;
}

int xti_combine(Xt_op op, struct xti_cursor *to, const char *packed, int64_t bytes) {
  while (bytes > 0) {
    int64_t size = bytes;
    const struct xti_pattern *uniform = xti_pattern_uniform_at(to->pattern, to->position, &size);
    if (op->function ? xti_combine_in_batches(op, uniform, to, packed, size)
                     : combine_built_in(op, uniform->element, to, packed, size))
      return xti_status();
    to->position += size;
    packed += size;
    bytes -= size;
  }
  return 0;
}
