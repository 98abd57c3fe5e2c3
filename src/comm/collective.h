/* Stand-ins for MPI's blocking calls. They wait in xti_wait_all, which yields the core and can
 * diagnose a hang. Each takes part even after a failure, and gives only its own status. */
#ifndef XTI_COMM_COLLECTIVE_H
#define XTI_COMM_COLLECTIVE_H

#include "comm/comm.h"

/* MPI_Allreduce in place. */
int xti_allreduce(MPI_Comm wire, void *values, int count, MPI_Datatype datatype, MPI_Op op);

int xti_broadcast(MPI_Comm wire, void *data, int count, MPI_Datatype datatype, int root);

/* MPI_Sendrecv of bytes. Either rank may be MPI_PROC_NULL. */
int xti_sendrecv(const struct xti_comm *comm, int tag, int to, const void *sent, int sent_bytes,
                 int from, void *received, int capacity);

#endif
