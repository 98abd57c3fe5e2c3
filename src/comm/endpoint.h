/* An endpoint is one redist's address on a twin: the tag on which it receives, and a connection to
 * each peer. A connection counts the messages that each direction has started.
 *
 * When a redist is deleted, each peer is sent those counts. A peer that waits for a later message
 * then knows that it will never come. Once both ends have closed, messages that were never received
 * are reported and dropped, and only then is the tag lent again. */
#ifndef XTI_COMM_ENDPOINT_H
#define XTI_COMM_ENDPOINT_H

#include "comm/control.h"

enum { XTI_NAME_SIZE = 40, XTI_LABEL_SIZE = XTI_NAME_SIZE + 16 };

enum xti_connection_state {
  XTI_UNUSED,     /* it owes its peer nothing, and expects nothing */
  XTI_CONNECTING, /* its hello is sent, and the peer's has not come */
  XTI_DEFERRED,   /* the peer has read its hello, and will answer when it makes the same redist */
  XTI_CONNECTED,
  XTI_CLOSED /* it has told the peer so */
};

struct xti_connection {
  int rank; /* on the wire */
  int peer_tag;
  uint64_t started[2];     /* by xti_direction, over any transport */
  int64_t mpi_messages[2]; /* those posted to MPI and not cancelled */
  uint64_t peer_serial;
  struct xti_endpoint *endpoint;
  enum xti_connection_state state;
  bool has_deferred_receives;
  bool has_abandoned_send; /* from memory that is no longer ours, so it must not be received */

  int arrangements[2]; /* of the latest message with levels or fields */

  /* What the peer has said, guarded by xti_twins_lock. */
  struct xti_change *first_change, *last_change;
  bool peer_has_closed;
  struct xti_closing peer;
};

struct xti_endpoint {
  struct xti_comm *comm;
  int tag;         /* -1 if none could be had */
  int hello_tag;   /* that its constructor used */
  uint64_t serial; /* counts this process's endpoints from 1 */
  /* For label.h: the user's name or none, a static string such as "halo", and its number. */
  char name[XTI_NAME_SIZE];
  const char *kind;
  int64_t number;
  bool is_established;         /* its constructor has succeeded */
  bool is_draining, is_orphan; /* it receives no more; its redist is gone */
  bool keeps_tag;              /* a message may still come, so the tag is never lent again */
  int count, num_unsettled;
  struct xti_connection connections[]; /* by ascending rank */
};

/* For ascending ranks of the wire. It is never NULL, but may record a failure. */
struct xti_endpoint *xti_endpoint_new(struct xti_comm *comm, int count, const int *ranks);
void xti_endpoint_set_hello_tag(struct xti_endpoint *endpoint, int tag);
void xti_endpoint_establish(struct xti_endpoint *endpoint);

/* The connection to a rank of the wire, or NULL. */
struct xti_connection *xti_connection_to(struct xti_endpoint *endpoint, int rank);

/* Both are local. Closing tells the peers that no more messages will start, and may come before the
 * last requests are finished. Releasing hands the endpoint over, to be freed when it is settled. */
void xti_endpoint_close(struct xti_endpoint *endpoint);
void xti_endpoint_release(struct xti_endpoint *endpoint);

void xti_connection_set_state(struct xti_connection *connection, enum xti_connection_state state);

/* Whether the peer has withdrawn that hello without having read one, so that another follows. */
bool xti_hello_is_void(const struct xti_connection *connection, uint64_t serial);

/* Takes note of the peer's hello. */
void xti_connection_accept(struct xti_connection *connection, int tag, uint64_t serial);

/* Equal sizes do not show that two ends have their levels in the same order. So a sender announces
 * each change of its `arrangement`, a number that starts at 0, just before message `number`. After
 * that message has arrived and control messages have been read, the receiver can look it up. */
void xti_connection_set_arrangement(struct xti_connection *connection, uint64_t number,
                                    int arrangement);
int xti_connection_get_arrangement(struct xti_connection *connection, uint64_t number);

/* Closes one connection after a failure. */
void xti_connection_abort(struct xti_connection *connection);

/* The rest is for this folder, and needs xti_twins_lock. */

/* Whether the peer will never start its side of message `number`, counted from 0. */
bool xti_connection_is_lost(const struct xti_connection *connection, enum xti_direction direction,
                            uint64_t number);

/* The connection that a control message from `rank` is for, or NULL. */
struct xti_connection *xti_connection_find(const struct xti_comm *comm, int rank,
                                           const struct xti_control_message *message);

/* Whether this rank has sent the hello that goes with the given one of `rank`. */
bool xti_hello_is_answered(const struct xti_comm *comm, int rank, int hello_tag, uint64_t serial);

/* Acts on a control message that concerns one connection. */
void xti_endpoints_handle(struct xti_comm *comm, int rank,
                          const struct xti_control_message *message);

/* Once all ranks have left: stops waiting for late peers that never made their side. */
void xti_endpoints_forget_unanswered(struct xti_comm *comm);

/* For xt_finalize, and for MPI_Finalize. */
void xti_endpoints_pause(struct xti_comm *comm);
void xti_endpoints_close(struct xti_comm *comm);

#endif
