/* One message of one exchange on its way, and the transports that can carry it. */
#ifndef XTI_TRANSPORT_TRANSPORT_H
#define XTI_TRANSPORT_TRANSPORT_H

#include <crosstide/config.h>

#include "base/error.h"
#include "comm/comm.h"
#include "plan/message.h"

/* A lasting connection to one peer, in one direction. */
struct xti_link {
  const struct xti_comm *comm;
  const struct xti_transport *transport;
  int rank, tag;  /* on the wire; the tag is the receiver's */
  int own_tag;    /* this rank's, for copies within it */
  int kind;       /* a value of Xt_transport */
  int cache_size; /* sets of addresses for which datatypes are kept */
  bool threads, is_automatic;
  struct xti_channel *channel; /* of the shared transport */
  struct xti_parcels *parcels; /* of a rank's link to itself */
};

struct xti_transfer {
  /* Set by the redist before each start. */
  struct xti_link *link;
  const struct xti_transport *transport;
  struct xti_view view;
  int64_t size;
  int64_t other_work; /* bytes that this rank copies for the rest of the exchange */
  Xt_op op;           /* a receive combines with this */
  bool failed;        /* a send reports failure in place of data; a receive drops what comes */
  bool must_copy;     /* a send may not read the arrays once `done` has reached `size` */
  bool may_wait;      /* the caller stays until the transfer is complete */
  struct xti_transfer *twin; /* the other end of a message to self, if in the same exchange */

  /* Kept by the transport. */
  int64_t done; /* bytes read from, or written to, the view */
  bool complete;
  int status;         /* XT_ERR_PEER, XT_ERR_MISMATCH or the like, for the redist to report */
  uint64_t number;    /* of the message on its link */
  uint64_t last_cell; /* that must be consumed before a send is complete */
  int64_t cell_start; /* in the stream, of the cell that a receive is reading */
  bool offer_weighed, sounded;
  MPI_Request request;

  /* Kept from one exchange to the next. */
  char *buffer, *allocation;
  int64_t buffer_size;
  MPI_Request persistent; /* on the whole buffer */
};

/* All transfers on a link are started in order, and advanced in order. Once started, a receive
 * needs no further call for its sender to complete, and a send none after `done` reaches `size`. */
struct xti_transport {
  void (*start_send)(struct xti_transfer *send);
  void (*start_receive)(struct xti_transfer *receive);
  /* Each does what it can without waiting, up to about `limit` in the stream, and says whether it
   * did anything. */
  bool (*advance_send)(struct xti_transfer *send, int64_t limit);
  bool (*advance_receive)(struct xti_transfer *receive, int64_t limit);
};

extern const struct xti_transport xti_datatype_transport, xti_packed_transport,
    xti_shared_transport, xti_local_transport;
/* To a peer that has no redist: each transfer fails at its start. */
extern const struct xti_transport xti_lost_transport;

/* The stretch that is packed before it is handed over: it stays in the caches on both ends. */
static inline int64_t xti_chunk_size(bool threads) { return threads ? 1024 * 1024 : 128 * 1024; }

/* Some messages leave their link's transport for the datatype one: a huge one, since that alone
 * never needs a second copy of it, and, if the choice is ours, a large one of a few long runs that
 * would otherwise be packed whole before any of it is sent. */
static inline bool xti_link_is_bypassed(const struct xti_link *link,
                                        const struct xti_message *message) {
  if (message->size < 4 << 20 || link->parcels) return false;
  return message->size > INT64_C(1) << 30 ||
         (link->is_automatic && !link->channel && message->mean_run >= 64 << 10 &&
          message->mean_run < message->size);
}

static inline int xti_link_kind(const struct xti_link *link, const struct xti_message *message) {
  return xti_link_is_bypassed(link, message) ? XT_TRANSPORT_DATATYPE : link->kind;
}

/* Within a node, Open MPI copies a message that is too long past the end of a contiguous buffer
 * before it reports that. This matters only if the job may go on afterwards. */
static inline bool xti_link_may_overrun(const struct xti_link *link) {
#ifdef OPEN_MPI
  return xti_comm_may_share(link->comm, link->rank) && xti_handler_is_set();
#else
  return (void)link, false;
#endif
}

/* Gives the transfer a buffer of its size. If there is no memory, it has failed from then on. */
bool xti_transfer_get_buffer(struct xti_transfer *transfer);
void xti_transfer_free_buffer(struct xti_transfer *transfer);

/* Marks it as failed through this rank's own, recorded, fault. */
void xti_transfer_fail(struct xti_transfer *transfer);

/* Marks it as failed with a status that the redist is yet to report, unless it has failed already.
 */
static inline void xti_transfer_give_up(struct xti_transfer *transfer, int status) {
  if (!transfer->failed) transfer->status = status, transfer->failed = true;
}

/* Stores, combines or drops the stream from `done` up to `end`, and advances `done`. */
void xti_transfer_deliver(struct xti_transfer *receive, const struct xti_view *from, int64_t end);

/* Gives up a transfer that its peer never met. */
void xti_transfer_cancel(struct xti_transfer *transfer);

/* For the transports that use MPI messages, where an empty one stands for a failure. */
void xti_transfer_post(struct xti_transfer *transfer, bool sending, void *data, int count,
                       MPI_Datatype datatype);
bool xti_transfer_test(struct xti_transfer *transfer, bool sending);
bool xti_transfer_test_send(struct xti_transfer *send, int64_t limit);

#endif
