#include "plan/weigh.h"

#include "base/error.h"
#include "op/combine.h"

int xti_apply_staged(const struct xti_view *view, Xt_op op, bool means) {
  const struct xti_message *message = view->message;
  for (int i = 0; i < message->num_segments; i++) {
    const struct xti_segment *segment = &message->segments[i];
    if ((segment->effect & XTI_MEAN ? true : false) != means) continue;
    int64_t size = segment->pattern->size;
    char *stream = view->flat + segment->end - size;
    struct xti_cursor target = {.base = view->bases[segment->array], .pattern = segment->pattern};
    if (segment->effect & XTI_NEGATE) xti_negate(segment->pattern, stream);
    if (!op && !means)
      xti_copy(target, (struct xti_cursor){.base = stream}, size);
    else if (xti_combine(means ? xti_op_mean : op, target, stream, size))
      return xti_status();
  }
  return 0;
}
