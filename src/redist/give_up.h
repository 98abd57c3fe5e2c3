/* What an exchange needs of its peers, and how it gives up where that will never come. */
#ifndef XTI_REDIST_GIVE_UP_H
#define XTI_REDIST_GIVE_UP_H

#include "comm/wait.h"
#include "redist/exchange.h"

/* One need for each open transfer. */
struct xti_exchange_needs {
  struct xti_needs needs;
  struct xti_exchange *exchange;
};

bool xti_exchange_get_need(const struct xti_needs *needs, int index, struct xti_need *need);

static inline struct xti_exchange_needs xti_exchange_needs(struct xti_exchange *exchange) {
  const int *count = exchange->schedule->count;
  return (struct xti_exchange_needs){{count[XTI_OUT] + count[XTI_IN], xti_exchange_get_need,
                                      exchange->redist->endpoint, MPI_COMM_NULL, true},
                                     exchange};
}

/* Each link on which a transfer is given up is out of step, and broken from then on. `wait` is as
 * for xti_wait_is_lost. */
void xti_exchange_give_up(struct xti_exchange *exchange, const struct xti_wait *wait);

#endif
