#include "redist/give_up.h"

static const struct xti_problem given_up = {XT_ERR_PEER, "has given up its link with rank",
                                            ", after waiting for it in vain"};

static bool need_of(const struct xti_transfer *transfer, struct xti_need *need) {
  const struct xti_link *link = transfer->link;
  *need = xti_need_of(link->connection, (enum xti_need_kind)link->direction, transfer->number);
  return !transfer->complete;
}

bool xti_exchange_get_need(const struct xti_needs *needs, int index, struct xti_need *need) {
  const struct xti_exchange *exchange = ((const struct xti_exchange_needs *)needs)->exchange;
  const int direction = index < exchange->schedule->count[XTI_OUT] ? XTI_OUT : XTI_IN;
  return exchange->runs[direction] && need_of(&exchange->transfers[index], need);
}

static void cancel_lost(struct xti_exchange *exchange, int direction, const struct xti_wait *wait) {
  struct xti_transfer *transfers = xti_transfers_of(exchange, direction);
  for (int i = 0; i < xti_num_transfers(exchange, direction); i++) {
    struct xti_link *link = transfers[i].link;
    struct xti_need need;
    if (!need_of(&transfers[i], &need) || !xti_wait_is_lost(wait, &need) ||
        !link->transport->cancel(&transfers[i]))
      continue;
    xti_transfer_fail(&transfers[i], &given_up);
    transfers[i].complete = true;
    link->problem = &given_up;
    if (link->opposite) link->opposite->problem = &given_up;
  }
}

void xti_exchange_give_up(struct xti_exchange *exchange, const struct xti_wait *wait) {
  Xt_redist redist = exchange->redist;
  xti_keep_failure(exchange);
  cancel_lost(exchange, XTI_OUT, wait);
  for (struct xti_exchange *queued = redist->first_receiving; queued; queued = queued->next)
    cancel_lost(queued, XTI_IN, wait);
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < redist->schedule->count[direction]; i++)
      if (redist->links[direction][i].problem == &given_up)
        xti_connection_abort(redist->links[direction][i].connection);
}
