#include "transport/transport.h"

const struct xti_problem xti_peer_failed = {XT_ERR_PEER, "got no data from rank",
                                            ", whose side of the exchange failed"};
const struct xti_problem xti_size_differs = {
    XT_ERR_MISMATCH, "from rank", ", which sent another number, or its levels in another order"};

void xti_transfer_deliver(struct xti_transfer *receive, const struct xti_view *from, int64_t end) {
  const int64_t begin = receive->done;
  receive->done = end;
  if (receive->failed) return;
  if (!receive->op)
    xti_view_copy(&receive->view, from, begin, end, receive->link->threads);
  else if (xti_view_combine(receive->op, &receive->view, from, begin, end))
    xti_transfer_fail(receive, NULL);
}
