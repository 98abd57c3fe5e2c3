/* How far away a neighbour's core is. Cores that share a cache pass data fastest through it.
 * Between chiplets or sockets each line must first be taken from the other side's cache, and
 * writing straight to memory is twice as fast. Topology files do not show this under a hypervisor,
 * and ranks may move, so it is measured as large messages pass: the receiver writes to a cache
 * line, the probe, and the sender times reading it. That costs four readings of the clock. */
#ifndef XTI_SHM_DISTANCE_H
#define XTI_SHM_DISTANCE_H

#include "shm/neighbour.h"

enum { XTI_DISTANCE_MAX = 5 };

/* Changes the probe that this process keeps for the neighbour, and gives its place in the arena. */
xti_offset xti_distance_write_probe(const struct xti_neighbour *neighbour);

/* Times the reading of a probe that the neighbour has just written. */
void xti_distance_measure(struct xti_neighbour *neighbour, xti_offset probe);

static inline bool xti_neighbour_is_far(const struct xti_neighbour *neighbour) {
  return atomic_load_explicit(&neighbour->distance, memory_order_relaxed) > XTI_DISTANCE_MAX / 2;
}

#endif
