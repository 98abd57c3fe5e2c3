/* How far away a neighbour's core is. Cores that share a cache pass data fastest through it.
 * Between chiplets or sockets every line must first be wrested from the other side, and writing
 * straight to memory is twice as fast. Topology files do not show this under a hypervisor, and
 * ranks may move, so it is measured as messages pass. */
#ifndef XTI_SHM_DISTANCE_H
#define XTI_SHM_DISTANCE_H

#include "shm/arena.h"

enum { XTI_DISTANCE_MAX = 5 };

/* Times the reading of a word whose cache line the neighbour has just written. */
void xti_neighbour_sound(struct xti_neighbour *neighbour, const volatile uint64_t *fresh);

static inline bool xti_neighbour_is_far(const struct xti_neighbour *neighbour) {
  return atomic_load_explicit(&neighbour->distance, memory_order_relaxed) > XTI_DISTANCE_MAX / 2;
}

#endif
