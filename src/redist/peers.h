/* The peers of a redist while it is being made, and the messages that it swaps with them. */
#ifndef XTI_REDIST_PEERS_H
#define XTI_REDIST_PEERS_H

#include "comm/need.h"
#include "redist/links.h"
#include "redist/order.h"
#include "redist/redist.h"
#include "redist/signature.h"

/* What tells a hello for this redist from one for another; see hello.h. */
struct xti_redist_identity {
  uint64_t map_id;
  uint64_t parent_serial, peer_parent_serial; /* of the parent's two endpoints, or 0 */
  int64_t turn; /* among the constructors that all ranks call, counted from 1; else 0 */
};

/* The first message of a handshake. */
struct xti_hello {
  struct xti_redist_identity identity;
  int tag;
  uint64_t serial;
  bool survives; /* a failure on its rank would not end the job */
  bool failed;
  union {
    struct xti_failure failure;
    struct xti_message_summary {
      struct xti_signature signature;
      struct xti_order_traits traits;
      struct xti_link_offer offer;
      uint64_t repeats;   /* as in xti_route */
      bool finds_repeats; /* it is a new message, whose sender will look for them */
    } messages[2];        /* by the sender's xti_direction */
  };
};

/* The last message of a handshake. */
struct xti_confirmation {
  bool connected[2];          /* as xti_link_connect gave, by the sender's xti_direction */
  struct xti_failure failure; /* only the status is sent if that is 0 */
};

enum xti_peer_state {
  XTI_PEER_ACTIVE, /* it takes part in the next round */
  XTI_PEER_DONE,   /* it has made its side, but at another time, so nothing can be negotiated */
  XTI_PEER_LATE,   /* it will make its side later */
  XTI_PEER_SILENT, /* it has no message with this rank, and will never send a hello */
  XTI_PEER_LOST    /* it has no redist, or this rank has none */
};

struct xti_peer {
  int rank; /* as the user counts it */
  enum xti_peer_state state;
  struct xti_connection *connection;
  struct xti_route *routes[2]; /* by xti_direction; NULL where there is no message */
  struct xti_link *links[2];
  MPI_Request requests[2]; /* of the round's send and receive */
  struct xti_hello own, heard;
  struct xti_confirmation own_confirmation, heard_confirmation;
  int *permutations[2];
  struct xti_place_table *repeats[2]; /* as xti_repeats_find gives */
};

struct xti_peers {
  struct xti_needs needs; /* two for each peer */
  Xt_redist redist;
  struct xti_match_check *match_check; /* during the hellos of an unmatched constructor */
  bool has_pending_sends;              /* that were given up, so this is never freed */
  int count;
  struct xti_peer list[];
};

static inline bool xti_peer_is_self(const struct xti_peer *peer) {
  return peer->connection->rank == peer->connection->endpoint->comm->rank;
}

/* Lists the peers of the schedule, and gives the redist its endpoint. */
struct xti_peers *xti_peers_new(Xt_redist redist);
void xti_peers_free(struct xti_peers *peers);

/* Starts the round's message to or from a peer, on its connection. */
void xti_peer_post(struct xti_peer *peer, enum xti_direction direction, void *data, int count,
                   MPI_Datatype datatype);

/* Waits for the round's messages. A peer for which that is hopeless becomes lost or silent. */
void xti_peers_wait(struct xti_peers *peers);

/* Calls off the round's messages with a peer. */
void xti_peer_cancel(struct xti_peers *peers, struct xti_peer *peer);

#endif
