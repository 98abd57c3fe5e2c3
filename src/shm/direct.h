/* One copy between the arrays of two processes: through the arena for fields that lie in it, and
 * through the kernel for others. */
#ifndef XTI_SHM_DIRECT_H
#define XTI_SHM_DIRECT_H

#include "shm/channel.h"
#include "shm/distance.h"
#include "transport/transport.h"

/* Writes where the transfer's arrays lie into a notice, but not its state. Gives XTI_IN_ARENA or 0,
 * or -1 if the peer could not use them. */
int xti_direct_describe(const struct xti_transfer *transfer, struct xti_notice *notice);

/* Whether this process takes part in copies in which one process writes to another's arrays. Under
 * valgrind's memcheck it does not: memcheck sees only this process's writes, so it would take the
 * values for uninitialised and blame the user's code. */
bool xti_direct_may_write(void);

/* Whether the view lies wholly in this process's arena. */
bool xti_direct_in_arena(const struct xti_view *view);

/* Whether one copy beats two, given the mean runs on the copying side and on the other, and whether
 * either is listed. */
bool xti_direct_pays(bool listed, int64_t near_run, int64_t far_run, bool far_in_arena,
                     bool reachable);

/* Copies the stream from `done` up to `end` to or from the arrays of the peer's notice. False if
 * the system refused, or after a recorded failure. */
bool xti_direct_copy(struct xti_transfer *transfer, const struct xti_notice *peer, bool in_arena,
                     int64_t end);

#endif
