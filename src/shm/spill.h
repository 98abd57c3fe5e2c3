/* A sender whose arena is full cannot wait for room, as its receiver may be out of the library. It
 * ends the ring for good, and hands this message and all later ones to MPI, in copies that nobody
 * waits for. */
#ifndef XTI_SHM_SPILL_H
#define XTI_SHM_SPILL_H

#include "shm/channel.h"
#include "transport/transport.h"

/* Sends the whole message, although a part may have gone through the ring. Always gives true. */
bool xti_spill_send(struct xti_transfer *send) __attribute__((cold));

/* Whether the receiver has read the last cell that there will be. */
static inline bool xti_spill_is_next(const struct xti_channel *channel) {
  return atomic_load_explicit(&channel->control->end, memory_order_relaxed) == channel->cells + 1;
}

/* Does what it can without waiting. */
void xti_spill_receive(struct xti_transfer *receive) __attribute__((cold));

#endif
