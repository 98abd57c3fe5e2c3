/* Shared memory: each process has one arena, a sparse anonymous file that its neighbours map whole.
 * So an offset into it is valid for them at once and for good, nothing is collective, and nothing
 * is left behind by a crash. No function here records a failure: callers fall back quietly. */
#ifndef XTI_SHM_ARENA_H
#define XTI_SHM_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* What another process needs to map an arena. A size of 0 means that there is none. */
struct xti_arena_id {
  uint64_t nonce, address;
  int64_t size;
  int pid, descriptor;
};

struct xti_neighbour {
  struct xti_arena_id id;
  char *base;            /* its arena, in this process */
  atomic_bool reachable; /* process_vm_readv and process_vm_writev work on it */
  atomic_int distance;   /* see distance.h */
  struct xti_neighbour *next;
};

/* Opens this process's arena on first use. */
struct xti_arena_id xti_arena_open(void);
extern char *xti_arena_base;

/* Whether the addresses from `low` up to `high` lie in this process's arena. */
bool xti_arena_holds(uintptr_t low, uintptr_t high);

/* Uninitialised memory, aligned to 128 bytes, or NULL. Freeing takes the size that was asked for.
 */
void *xti_arena_alloc(int64_t bytes);
void xti_arena_free(void *memory, int64_t bytes);

/* Maps another process's arena, once for all uses; NULL where the system refuses. */
struct xti_neighbour *xti_neighbour_map(const struct xti_arena_id *id);

#endif
