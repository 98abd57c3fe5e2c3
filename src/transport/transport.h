/* A transport carries messages over a link: one direction of a redist's connection to one peer.
 * A transfer is one message of one exchange on its way.
 *
 * The redist layer knows transports only through struct xti_transport, and picks one for each link
 * from the table in redist/links.c. The one rule for a transport is that of progress: once a
 * receive is started, its sender can complete without another call on the receiving rank, and once
 * `done` has reached `size` on a send, so can its receiver. */
#ifndef XTI_TRANSPORT_TRANSPORT_H
#define XTI_TRANSPORT_TRANSPORT_H

#include <crosstide/config.h>

#include "base/error.h"
#include "comm/endpoint.h"
#include "plan/message.h"

struct xti_link {
  const struct xti_transport *transport;
  void *state; /* the transport's own; it starts as NULL */
  struct xti_connection *connection;
  enum xti_direction direction;
  struct xti_link *opposite;         /* the other direction of the connection, or NULL */
  const struct xti_problem *problem; /* if set, the link is broken and starts no transfer */
  int wanted;                        /* the value of Xt_transport in this end's config */
  int cache_size;                    /* sets of addresses for which datatypes are kept */
  bool threads;                      /* large copies may use OpenMP */
  bool both_pack;      /* the two ends have met, and neither wants the datatype transport */
  bool sends_distinct; /* both ends also know which of its values are repeats */
  int num_chunks;      /* of each message, under the pipelined transport */
};

/* What one end of a link tells the other so that they can connect. It starts zeroed. */
struct xti_link_address {
  _Alignas(8) unsigned char bytes[64];
};

/* Why a transfer failed, unless that was recorded on this rank. The error message is `before`, the
 * peer's rank, and `after`. */
struct xti_problem {
  int status;
  const char *before, *after;
};

extern const struct xti_problem xti_peer_failed, xti_size_differs;

struct xti_transfer {
  struct xti_link *link;
  void *state; /* the transport's own, of its `transfer_size`; a start finds it uninitialised */

  /* Set by the redist before each start. */
  struct xti_view view;
  /* NULL unless the message repeats values. For a send, where each distinct value lies in the
   * arrays. For a receive, where each value of the whole message lies among the distinct ones. */
  struct xti_message *distinct;
  int64_t size;       /* never 0 */
  uint64_t number;    /* among all messages of this direction of the connection */
  int64_t other_work; /* bytes that this rank copies for the rest of the exchange */
  Xt_op op;           /* a receive combines with this */
  bool must_copy;     /* a send may not read the arrays once `done` has reached `size` */
  bool never_waits;   /* a send must complete even if its receive is never started */
  bool is_blocking;   /* the caller stays until it is complete; this may change between calls */
  /* For a message to self, the receive of the same exchange, if it may read the arrays itself. */
  struct xti_transfer *own_receive;

  /* Set by either. A failed send reports that in place of data; a failed receive drops its data. */
  bool failed;

  /* Kept by the transport, from 0. */
  int64_t done; /* bytes read from, or written to, the view */
  bool complete;
  const struct xti_problem *problem;
};

struct xti_transport {
  size_t transfer_size;

  /* Whether it can serve the link, whose messages usually have `size` bytes. If so it makes its
   * state and fills in the address. A refusal is no failure, and records none. */
  bool (*open)(struct xti_link *link, int64_t size, struct xti_link_address *own);
  /* Called if both ends have opened the same transport, which is used if both return true. It is
   * NULL for one that needs nothing of the other end, or only a plain MPI message. */
  bool (*connect)(struct xti_link *link, const struct xti_link_address *peer);
  /* Local; may be NULL. `peer_connected` says whether the other end's connect returned true. */
  void (*close)(struct xti_link *link, bool peer_connected);

  /* The value of Xt_transport that users are told for a message. */
  int (*kind)(const struct xti_link *link, const struct xti_message *message);

  /* Both by xti_direction. A link's transfers are started in order. A send is advanced until `done`
   * reaches `size` before the next is started, and a receive to its end before the next is
   * advanced. An advance does what it can without waiting, up to about `limit` in the stream, and
   * returns whether it did anything. */
  void (*start[2])(struct xti_transfer *transfer);
  bool (*advance[2])(struct xti_transfer *transfer, int64_t limit);

  /* Stops using the arrays of a transfer that its peer has not started. Returns false if the peer
   * has started it after all. Nothing more is started on the link. */
  bool (*cancel)(struct xti_transfer *transfer);
};

/* The stretch that is packed before it is handed over: it stays in the caches on both ends. */
static inline int64_t xti_chunk_size(bool threads) { return threads ? 1024 * 1024 : 128 * 1024; }

/* The bytes of a message's distinct values. */
static inline int64_t xti_distinct_size(const struct xti_message *distinct,
                                        enum xti_direction direction) {
  if (direction == XTI_OUT || distinct->num_segments == 0) return distinct->size;
  return distinct->segments[distinct->num_segments - 1].pattern->high;
}

static inline const struct xti_comm *xti_link_comm(const struct xti_link *link) {
  return link->connection->endpoint->comm;
}

/* Marks it as failed, unless it is already. `problem` is NULL if the failure has been recorded. */
static inline void xti_transfer_fail(struct xti_transfer *transfer,
                                     const struct xti_problem *problem) {
  if (!transfer->failed) transfer->problem = problem;
  transfer->failed = true;
}

/* Stores, combines or drops the stream from `done` up to `end`, and advances `done`. */
void xti_transfer_deliver(struct xti_transfer *receive, const struct xti_view *from, int64_t end);

#endif
