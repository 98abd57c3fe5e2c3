#include "comm/control.h"

#include <stdlib.h>
#include <string.h>

#include "comm/request.h"

struct copy {
  struct xti_deferred deferred;
  _Alignas(8) char bytes[];
};

/* A failed allocation is not recorded, since deleting an object must not fail. */
static struct copy *new_copy(size_t bytes) {
  struct copy *copy = malloc(sizeof *copy + bytes);
  if (copy) copy->deferred = (struct xti_deferred){.request = MPI_REQUEST_NULL, .destroy = free};
  return copy;
}

void xti_control_send(const struct xti_comm *comm, int rank,
                      const struct xti_control_message *message) {
  _Static_assert(sizeof message->closing >= sizeof message->departing &&
                     sizeof message->closing >= sizeof message->arranging,
                 "the short kinds must fit");
  const size_t size = message->kind >= XTI_CONTROL_PROBE
                          ? sizeof *message
                          : offsetof(struct xti_control_message, closing) + sizeof message->closing;
  struct copy *copy = new_copy(size);
  if (!copy) {
    /* MPI sends so small a message at once in practice, though it does not promise to. */
    MPI_Send(message, (int)size, MPI_BYTE, rank, XTI_TAG_CONTROL, comm->wire);
    return;
  }
  memcpy(copy->bytes, message, size);
  MPI_Isend(copy->bytes, (int)size, MPI_BYTE, rank, XTI_TAG_CONTROL, comm->wire,
            &copy->deferred.request);
  xti_defer(&copy->deferred);
}

int xti_control_receive(const struct xti_comm *comm, struct xti_control_message *message) {
  MPI_Status status;
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, XTI_TAG_CONTROL, comm->wire, &found, &status);
  if (!found) return -1;
  const int result = MPI_Recv(message, sizeof *message, MPI_BYTE, status.MPI_SOURCE,
                              XTI_TAG_CONTROL, comm->wire, MPI_STATUS_IGNORE);
  return result == MPI_SUCCESS ? status.MPI_SOURCE : -1;
}

bool xti_discard_message(const struct xti_comm *comm, int rank, int tag) {
  MPI_Status status;
  int found = 0;
  int bytes = MPI_UNDEFINED;
  MPI_Iprobe(rank, tag, comm->wire, &found, &status);
  if (found) MPI_Get_count(&status, MPI_BYTE, &bytes);
  struct copy *copy = bytes == MPI_UNDEFINED ? NULL : new_copy((size_t)bytes);
  if (!copy) return false;
  MPI_Irecv(copy->bytes, bytes, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, comm->wire,
            &copy->deferred.request);
  xti_defer(&copy->deferred);
  return true;
}
