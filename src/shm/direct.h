/* One copy between the arrays of two processes. For the files of this folder. */
#ifndef XTI_SHM_DIRECT_H
#define XTI_SHM_DIRECT_H

#include "shm/transfer.h"

/* Whether this process takes part in direct writes, on either side. Under valgrind's memcheck it
 * does not: memcheck sees only this process's writes, so it would take values that a peer wrote for
 * uninitialised, and blame the user's code. */
bool xti_direct_writes_allowed(void);

/* Copies the stream from `done` up to `end` to (for a send) or from (for a receive) the arrays that
 * the peer has described, and advances `done`. False if the kernel refused; it is then not asked
 * again. Also false, with the transfer failed, if memory is short. */
bool xti_direct_copy(struct xti_transfer *transfer, const struct xti_descriptor *peer,
                     bool in_arena, int64_t end);

#endif
