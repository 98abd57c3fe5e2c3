#include "redist/hello.h"

#include <string.h>

#include "base/alloc.h"
#include "redist/match_check.h"

struct early_hello {
  struct xti_memo memo;
  struct xti_hello hello;
};

static int size_of(const struct xti_hello *hello) {
  return (int)(hello->failed ? sizeof *hello
                             : offsetof(struct xti_hello, messages) + sizeof hello->messages);
}

static bool same_parent(const struct xti_redist_identity *a, const struct xti_redist_identity *b) {
  return (!a->peer_parent_serial || a->peer_parent_serial == b->parent_serial) &&
         (!b->peer_parent_serial || b->peer_parent_serial == a->parent_serial);
}

/* Both ends come to the same answer. A redist with a parent may meet one without. */
static bool may_be_same(const struct xti_hello *own, const struct xti_hello *heard) {
  const struct xti_redist_identity *a = &own->identity;
  const struct xti_redist_identity *b = &heard->identity;
  if (own->failed || heard->failed || a->turn) return true;
  return a->map_id == b->map_id && (!a->parent_serial || !b->parent_serial || same_parent(a, b));
}

static bool is_same(const struct xti_redist_identity *a, const struct xti_redist_identity *b) {
  return a->map_id == b->map_id && a->turn == b->turn && !a->parent_serial == !b->parent_serial &&
         same_parent(a, b);
}

void xti_accept_hello(struct xti_peer *peer, enum xti_peer_state state) {
  if (peer->heard.failed) xti_fail_like(&peer->heard.failure);
  if (peer->own.failed || peer->heard.failed) {
    xti_connection_set_state(peer->connection, XTI_UNUSED);
    peer->state = XTI_PEER_LOST;
    return;
  }
  xti_connection_accept(peer->connection, peer->heard.tag, peer->heard.serial);
  peer->state = state;
}

/* Returns whether there was an early hello for this redist. */
static bool answer_early_hello(struct xti_peer *peer) {
  struct xti_memo **link = &peer->connection->endpoint->comm->early_hellos;
  while (*link && ((*link)->rank != peer->connection->rank ||
                   !is_same(&peer->own.identity, &((struct early_hello *)*link)->hello.identity)))
    link = &(*link)->next;
  struct early_hello *early = (struct early_hello *)*link;
  if (!early) return false;
  *link = early->memo.next;
  peer->heard = early->hello;
  free(early);
  xti_accept_hello(peer, XTI_PEER_DONE);
  peer->connection->peer_tag = peer->heard.tag;
  xti_peer_post(peer, XTI_OUT, &peer->own, size_of(&peer->own), MPI_BYTE);
  return true;
}

static void keep_early_hello(struct xti_peer *peer) {
  struct early_hello *early = xti_resize_vital(NULL, 1, sizeof *early);
  *early = (struct early_hello){{.rank = peer->connection->rank}, peer->heard};
  struct xti_memo **link = &peer->connection->endpoint->comm->early_hellos;
  while (*link) link = &(*link)->next;
  *link = &early->memo;
  peer->state = XTI_PEER_LATE;
  xti_connection_set_state(peer->connection, XTI_DEFERRED);
  xti_peer_post(peer, XTI_IN, &peer->heard, sizeof peer->heard, MPI_BYTE);
}

static void listen_to(struct xti_peer *peer) {
  const struct xti_endpoint *endpoint = peer->connection->endpoint;
  xti_mpi(MPI_Irecv(&peer->heard, sizeof peer->heard, MPI_BYTE, peer->connection->rank,
                    endpoint->hello_tag, endpoint->comm->wire, &peer->requests[XTI_IN]));
}

static void greet(struct xti_peer *peer) {
  const struct xti_endpoint *endpoint = peer->connection->endpoint;
  xti_connection_set_state(peer->connection, XTI_CONNECTING);
  if (xti_peer_is_self(peer)) {
    memcpy(&peer->heard, &peer->own, (size_t)size_of(&peer->own));
    return;
  }
  listen_to(peer);
  xti_mpi(MPI_Isend(&peer->own, size_of(&peer->own), MPI_BYTE, peer->connection->rank,
                    endpoint->hello_tag, endpoint->comm->wire, &peer->requests[XTI_OUT]));
}

/* Returns false if the hello is one that a failed constructor left behind. */
static bool read_hello(struct xti_peer *peer) {
  if (xti_hello_is_void(peer->connection, peer->heard.serial) ||
      peer->heard.identity.turn != peer->own.identity.turn)
    return false;
  if (may_be_same(&peer->own, &peer->heard))
    xti_accept_hello(peer, XTI_PEER_ACTIVE);
  else
    keep_early_hello(peer);
  return true;
}

void xti_swap_hellos(struct xti_peers *peers, bool unmatched) {
  struct xti_endpoint *endpoint = peers->redist->endpoint;
  struct xti_peer *const end = peers->list + peers->count;
  /* A rank that is not named does not wait, so a hello for a later constructor could overtake the
   * one that is missing. Each turn has a tag of its own to keep them apart. */
  const int64_t turn = unmatched ? ++endpoint->comm->checked_constructors : 0;
  xti_endpoint_set_hello_tag(
      endpoint,
      unmatched ? XTI_TAG_CHECKED_HELLO + (int)(turn % (XTI_TAG_FIRST_FREE - XTI_TAG_CHECKED_HELLO))
                : XTI_TAG_HELLO);
  for (struct xti_peer *peer = peers->list; peer < end; peer++) {
    peer->own.identity.turn = turn;
    if (!answer_early_hello(peer)) greet(peer);
  }
  if (unmatched) peers->match_check = xti_match_check_start(endpoint);
  for (bool again = true; again;) {
    xti_peers_wait(peers);
    again = false;
    for (struct xti_peer *peer = peers->list; peer < end; peer++)
      if (peer->connection->state == XTI_CONNECTING && !read_hello(peer)) {
        listen_to(peer);
        again = true;
      }
  }
  if (unmatched) xti_match_check_end(peers->match_check);
  peers->match_check = NULL;
}
