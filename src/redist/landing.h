/* Messages that cannot go straight into the arrays are received whole, and applied from there. */
#ifndef XTI_REDIST_LANDING_H
#define XTI_REDIST_LANDING_H

#include "transport/transport.h"

static inline bool xti_needs_landing(const struct xti_message *message, Xt_op op) {
  return message->has_effects || (op && !message->combines_in_chunks);
}

/* Applies the segments that take means if `means`, and all others if not. */
void xti_land(struct xti_transfer *receive, Xt_op op, bool means);

#endif
