/* The first round of a handshake: a hello to each peer, and one from each.
 *
 * Two ranks usually make their redists in the same order, so the n-th hellos that they swap are for
 * the same redist. But YAXT lets them take two maps in opposite orders. A hello therefore names its
 * map, and its parent if it has one. If the names differ, each rank keeps the other's hello as an
 * early one, and counts the peer as late. When it comes to that other redist, it answers the early
 * hello on the peer's tag, and does not wait. The first exchange waits for the answers. */
#ifndef XTI_REDIST_HELLO_H
#define XTI_REDIST_HELLO_H

#include "redist/peers.h"

/* Sends each peer's `own`, fills in its `heard`, and sets its state. */
void xti_swap_hellos(struct xti_peers *peers, bool unmatched);

/* Takes note of `heard`, once that is the hello for this redist. */
void xti_accept_hello(struct xti_peer *peer, enum xti_peer_state state);

#endif
