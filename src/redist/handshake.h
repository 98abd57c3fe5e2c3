/* How a new redist meets its peers. It waits for no other rank. */
#ifndef XTI_REDIST_HANDSHAKE_H
#define XTI_REDIST_HANDSHAKE_H

#include "redist/redist.h"

/* Gives the redist its endpoint, seals its schedule and connects its links. Any failure, here or on
 * a peer, is recorded. */
void xti_handshake(Xt_redist redist, struct xti_redist_origin origin);

/* For a redist with `late` peers: waits until they have made their sides, or stops expecting them.
 * The links to a peer that fails or disagrees are broken, and the failure is recorded. */
void xti_handshake_await_late(Xt_redist redist);
void xti_handshake_forget_late(Xt_redist redist);

#endif
