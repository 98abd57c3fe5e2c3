/* The sides of an exchange whose arrays lie in a GPU's memory. Such a source is packed whole before
 * the exchange starts, and such a destination is unpacked after its last message. In between, the
 * transports see only flat buffers, so the peers need not know where this rank's arrays lie. */
#ifndef XTI_REDIST_OFFLOAD_H
#define XTI_REDIST_OFFLOAD_H

#include "redist/exchange.h"

/* For an exchange that is ready to start. If a side lies on a GPU, this waits for the earlier work
 * there, packs, and sets `offload`. After a failure the exchange is as it was. `arrays_may_meet`
 * says that two destination arrays may share a place. */
int xti_offload_begin(struct xti_exchange *exchange, bool arrays_may_meet);

/* Points a transfer that is about to start at its buffer, or completes it if it needs none. */
void xti_offload_redirect(const struct xti_exchange *exchange, struct xti_transfer *transfer);

/* For one with `gpu_stores`, once its receives are complete. If any has failed, it does nothing. */
void xti_offload_unpack(struct xti_exchange *exchange);

/* Gives the buffers back, and clears `offload` and `gpu_stores`. */
void xti_offload_end(struct xti_exchange *exchange);

#endif
