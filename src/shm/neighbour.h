/* Another process of this node, and its arena as this process maps it.
 *
 * The one rule: after learning of an offset into a neighbour's arena, call xti_neighbour_update
 * before using it. The extent that it points to may not be accessible here yet. */
#ifndef XTI_SHM_NEIGHBOUR_H
#define XTI_SHM_NEIGHBOUR_H

#include "shm/mapping.h"
#include "shm/pingpong.h"

struct xti_neighbour {
  struct xti_arena_id id;
  char *base;                     /* its arena, in this process */
  _Atomic uint64_t version;       /* of its arena's header, when `open` was copied from there */
  atomic_bool allows_kernel_copy; /* process_vm_readv and process_vm_writev work on it */
  int number;                     /* neighbours are counted in the order in which they are met */

  /* For distance.h. */
  atomic_int distance;
  _Atomic uint64_t last_probe;

  struct xti_pingpongs pingpongs;

  struct xti_neighbour *next;
  struct xti_extent_set *open; /* what is accessible in this process */
};

/* Maps another process's arena, once for all uses. NULL where the system refuses. */
struct xti_neighbour *xti_neighbour_map(const struct xti_arena_id *id);

void xti_neighbour_copy_access(struct xti_neighbour *neighbour) __attribute__((cold));

/* Makes accessible here what the neighbour has open. Costs two loads unless that has changed. */
static inline void xti_neighbour_update(struct xti_neighbour *neighbour) {
  const struct xti_arena_header *header = (const void *)neighbour->base;
  if (atomic_load_explicit(&header->version, memory_order_relaxed) !=
      atomic_load_explicit(&neighbour->version, memory_order_acquire))
    xti_neighbour_copy_access(neighbour);
}

/* Frees the pages of the neighbour's arena from the one that holds `start` up to, but without, the
 * one that holds `start + bytes`. The neighbour need not take part. */
void xti_neighbour_drop_pages(char *start, int64_t bytes);

/* Gives up the ping-pong blocks, and access to all neighbours' arenas until each is next updated.
 */
void xti_neighbours_close(void);

#endif
