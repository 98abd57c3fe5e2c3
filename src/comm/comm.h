/* Getting the twin of a user's communicator (twin.h), and giving it back. */
#ifndef XTI_COMM_COMM_H
#define XTI_COMM_COMM_H

#include "comm/twin.h"

/* A new reference to the twin of `user`, or NULL. It is collective only at the first use of a
 * communicator. Refuses MPI_COMM_NULL and calls before xt_initialize. */

struct xti_comm *xti_comm_acquire(MPI_Comm user);

/* Collective: a twin that nothing else shares, so that its collectives have an order of their own.
 */
struct xti_comm *xti_comm_new_private(MPI_Comm user);

struct xti_comm *xti_comm_retain(struct xti_comm *comm);
void xti_comm_release(struct xti_comm *comm); /* local; accepts NULL */

/* An id, never 0, for an object that all ranks have just agreed to make. All ranks get the same
 * without communicating, as long as each of them calls this once for each such object. */
uint64_t xti_comm_next_id(struct xti_comm *comm);

/* For xt_finalize: detaches the twins from the user's communicators, and tells the ranks that might
 * wait for this one. It does not wait. */
void xti_comms_finalize(void);

/* For MPI_Finalize: leaves all twins, and waits until the other ranks have too. */
void xti_comms_end(void);

#endif
