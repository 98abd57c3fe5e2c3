#include "comm/collective.h"

#include "base/error.h"
#include "comm/wait.h"

/* On few ranks, setting up an MPI_Iallreduce takes longer than the messages of a short one. */
enum { FEW_RANKS = 64, SHORT_BYTES = 1024 };

static int swap(MPI_Comm wire, int tag, const int to[2], const void *sent, int sent_bytes, int from,
                void *received, int capacity) {
  MPI_Request requests[3];
  int count = 0, status = 0;
  for (int i = 0; i < 2 && !status; i++) {
    if (to[i] == MPI_PROC_NULL) continue;
    status = xti_mpi(MPI_Isend(sent, sent_bytes, MPI_BYTE, to[i], tag, wire, &requests[count]));
    count += !status;
  }
  if (!status)
    status = xti_mpi(MPI_Irecv(received, capacity, MPI_BYTE, from, tag, wire, &requests[count]));
  const int waited = xti_wait_all(count + !status, requests);
  return status ? status : waited;
}

int xti_sendrecv(const struct xti_comm *comm, int tag, int to, const void *sent, int sent_bytes,
                 int from, void *received, int capacity) {
  return swap(comm->wire, tag, (const int[]){to, MPI_PROC_NULL}, sent, sent_bytes, from, received,
              capacity);
}

int xti_swap_halves(const struct xti_comm *comm, int tag, const struct xti_rank_level *level,
                    const void *sent, int sent_bytes, void *received, int capacity) {
  return swap(comm->wire, tag, level->destinations, sent, sent_bytes, level->source, received,
              capacity);
}

int xti_allreduce(MPI_Comm wire, void *values, int count, MPI_Datatype datatype, MPI_Op op) {
  int rank, size, item_bytes, status = 0;
  MPI_Comm_rank(wire, &rank);
  MPI_Comm_size(wire, &size);
  MPI_Type_size(datatype, &item_bytes);
  xti_begin_collective(wire);
  if (size > FEW_RANKS || count > SHORT_BYTES / item_bytes) {
    MPI_Request request;
    status = xti_mpi(MPI_Iallreduce(MPI_IN_PLACE, values, count, datatype, op, wire, &request));
    return status ? status : xti_wait_all(1, &request);
  }
  struct xti_rank_tree tree;
  xti_rank_tree_init(&tree, rank, size, 0);
  for (int i = 0; i < tree.num_levels && !status; i++) {
    int64_t other[SHORT_BYTES / sizeof(int64_t)];
    status = swap(wire, XTI_TAG_REDUCE, tree.levels[i].destinations, values, count * item_bytes,
                  tree.levels[i].source, other, sizeof other);
    if (!status) status = xti_mpi(MPI_Reduce_local(other, values, count, datatype, op));
  }
  return status;
}

/* The root may return before the others arrive, so this is no case for xti_begin_collective. */
int xti_broadcast(MPI_Comm wire, void *data, int count, MPI_Datatype datatype, int root) {
  MPI_Request request;
  const int status = xti_mpi(MPI_Ibcast(data, count, datatype, root, wire, &request));
  return status ? status : xti_wait_all(1, &request);
}

int xti_receive(MPI_Comm wire, void *data, int count, MPI_Datatype datatype, int source, int tag) {
  MPI_Request request;
  MPI_Count item_bytes;
  MPI_Type_size_x(datatype, &item_bytes);
  const bool is_short = item_bytes * count <= SHORT_BYTES;
  int status =
      is_short ? 0 : xti_probe(xti_twin_of(wire), wire, source, tag, NULL, MPI_STATUS_IGNORE);
  if (!status) status = xti_mpi(MPI_Irecv(data, count, datatype, source, tag, wire, &request));
  if (status) return status;
  return is_short ? xti_wait_for_short_message(wire, source, &request) : xti_wait_all(1, &request);
}
