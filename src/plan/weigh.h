/* Messages that cannot go straight into the arrays are received whole, and applied from there. */
#ifndef XTI_PLAN_WEIGH_H
#define XTI_PLAN_WEIGH_H

#include "plan/message.h"

static inline bool xti_needs_staging(const struct xti_message *message, Xt_op op) {
  return message->has_effects || (op && !message->combines_in_chunks);
}

/* Applies a view's staging buffer, `flat`, to its arrays: the segments that take means if `means`,
 * and all others if not. */
int xti_apply_staged(const struct xti_view *view, Xt_op op, bool means);

#endif
