/* Stand-ins for MPI's blocking calls. They wait in xti_wait_all, which yields the core and can
 * diagnose a hang. Each takes part even after a failure, and gives only its own status. */
#ifndef XTI_COMM_COLLECTIVE_H
#define XTI_COMM_COLLECTIVE_H

#include "comm/comm.h"
#include "comm/rank_tree.h"

/* MPI_Allreduce in place, for a predefined integer type. `wire` is never a user's communicator. */
int xti_allreduce(MPI_Comm wire, void *values, int count, MPI_Datatype datatype, MPI_Op op);

int xti_broadcast(MPI_Comm wire, void *data, int count, MPI_Datatype datatype, int root);

/* MPI_Recv of a message that is known to fit. */
int xti_receive(MPI_Comm wire, void *data, int count, MPI_Datatype datatype, int source, int tag);

/* MPI_Sendrecv of bytes. Either rank may be MPI_PROC_NULL. */
int xti_sendrecv(const struct xti_comm *comm, int tag, int to, const void *sent, int sent_bytes,
                 int from, void *received, int capacity);

/* One level of recursive doubling on bytes: all ranks of a half pass the same `sent`. */
int xti_swap_halves(const struct xti_comm *comm, int tag, const struct xti_rank_level *level,
                    const void *sent, int sent_bytes, void *received, int capacity);

#endif
