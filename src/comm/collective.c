#include "comm/collective.h"

#include "base/error.h"
#include "comm/wait.h"

int xti_allreduce(MPI_Comm wire, void *values, int count, MPI_Datatype datatype, MPI_Op op) {
  MPI_Request request;
  xti_begin_collective(wire);
  const int status =
      xti_mpi(MPI_Iallreduce(MPI_IN_PLACE, values, count, datatype, op, wire, &request));
  return status ? status : xti_wait_all(1, &request);
}

/* The root may return before the others arrive, so this is no case for xti_begin_collective. */
int xti_broadcast(MPI_Comm wire, void *data, int count, MPI_Datatype datatype, int root) {
  MPI_Request request;
  const int status = xti_mpi(MPI_Ibcast(data, count, datatype, root, wire, &request));
  return status ? status : xti_wait_all(1, &request);
}

int xti_sendrecv(const struct xti_comm *comm, int tag, int to, const void *sent, int sent_bytes,
                 int from, void *received, int capacity) {
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  int status = xti_mpi(MPI_Isend(sent, sent_bytes, MPI_BYTE, to, tag, comm->wire, &requests[0]));
  if (!status)
    status = xti_mpi(MPI_Irecv(received, capacity, MPI_BYTE, from, tag, comm->wire, &requests[1]));
  const int waited = xti_wait_all(2, requests);
  return status ? status : waited;
}
