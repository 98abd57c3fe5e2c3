#include "comm/need.h"

#include "base/error.h"
#include "comm/departure.h"
#include "comm/label.h"

/* What a rank sent before it departed has been received by then. */
static const double DELIVERY_SECONDS = 0.5;

static bool connection_is_lost(const struct xti_need *need, bool record) {
  static const char *const deeds[] = {[XTI_DELETED] = "has deleted it",
                                      [XTI_FINALIZED] = "has finalised",
                                      [XTI_FAILED] = "has given it up after a failure"};
  const struct xti_connection *connection = need->connection;
  if (!xti_connection_is_lost(connection, (enum xti_direction)need->kind, need->number))
    return false;
  if (!record) return true;
  char label[XTI_LABEL_SIZE];
  xti_endpoint_label(connection->endpoint, label);
  xti_record(XT_ERR_PEER, "waits on %s for rank %d, which %s", label,
             xti_world_rank(need->comm, need->rank), deeds[connection->peer.reason]);
  return true;
}

static bool blocks(const struct xti_departure *departure, const struct xti_need *need) {
  if (!xti_is_away(need->comm, departure)) return false;
  if (need->kind == XTI_NEED_COLLECTIVE)
    return (uint64_t)departure->word.collectives < need->number;
  return departure->memo.rank == need->rank && MPI_Wtime() > departure->heard_at + DELIVERY_SECONDS;
}

bool xti_need_is_lost(const struct xti_need *need, bool record) {
  if (need->kind <= XTI_NEED_SEND) return connection_is_lost(need, record);
  const struct xti_memo *memo = need->comm->departures;
  while (memo && !blocks((const struct xti_departure *)memo, need)) memo = memo->next;
  if (memo && record)
    xti_record(XT_ERR_PEER, "waits for rank %d, which has %s without making the matching call",
               xti_world_rank(need->comm, memo->rank),
               ((const struct xti_departure *)memo)->word.reason == XTI_FINALIZED
                   ? "finalised"
                   : "freed the communicator and all that it made on it");
  return memo != NULL;
}
