/* A process's shared memory. Each process has one arena: a sparse anonymous file (memfd_create)
 * that the other processes of its node map too (neighbour.h). So no call is collective, and a crash
 * leaves nothing behind. This file hands it out in extents of 64 KiB; allocator.h serves any size.
 *
 * No function here records a failure: callers fall back to MPI or to the heap. */
#ifndef XTI_SHM_ARENA_H
#define XTI_SHM_ARENA_H

#include "shm/mapping.h"

/* Creates this process's arena on first use. */
struct xti_arena_id xti_arena_open(void);
extern char *xti_arena_base;

/* True in a forked child. The arenas that it sees are still in use by its parent, so the library
 * must not write to them, nor take a lock that a thread of the parent may have held. */
extern bool xti_arena_is_inherited;

static inline xti_offset xti_offset_of(const void *memory) {
  return (xti_offset)(((const char *)memory - xti_arena_base) / XTI_LINE);
}

/* Whether the addresses from `low` up to `high` lie in this process's arena. */
bool xti_arena_holds(uintptr_t low, uintptr_t high);

/* Whether an address in the arena lies in an extent that is taken, and so can be read. */
bool xti_arena_is_taken(const void *address);

/* `count` consecutive extents, or NULL. */
void *xti_arena_take(int64_t count);

/* Up to 32 MiB keep their pages for reuse, until xt_finalize. */
void xti_arena_give_back(void *memory, int64_t count);

/* The most bytes that have ever been taken, with the gaps between them. */
int64_t xti_arena_peak(void);

#endif
