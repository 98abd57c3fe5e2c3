/* malloc and free for this process's arena. In a forked child both do nothing. */
#ifndef XTI_SHM_ALLOCATOR_H
#define XTI_SHM_ALLOCATOR_H

#include "shm/arena.h"

enum { XTI_ANY_READER = -1 };

/* Uninitialised memory, aligned to a cache line, or NULL with nothing recorded. `reader` is the
 * rank of the one peer that will use it, if there is one. What one peer uses is kept together, so
 * that it need not map the pages that are meant for the others. */
void *xti_arena_alloc(int64_t bytes, int reader);

/* `bytes` is the size that was asked for. */
void xti_arena_free(void *memory, int64_t bytes);

#endif
