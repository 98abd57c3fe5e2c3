/* What the transports have in common. */
#include "base/alloc.h"
#include "base/error.h"
#include "comm/wait.h"
#include "transport/transport.h"

void xti_transfer_fail(struct xti_transfer *transfer) {
  transfer->failed = true;
  if (!transfer->status) transfer->status = xti_status();
}

void xti_transfer_free_buffer(struct xti_transfer *transfer) {
  if (transfer->persistent != MPI_REQUEST_NULL) MPI_Request_free(&transfer->persistent);
  free(transfer->allocation);
  transfer->buffer = transfer->allocation = NULL;
}

bool xti_transfer_get_buffer(struct xti_transfer *transfer) {
  if (transfer->buffer && transfer->buffer_size == transfer->size) return true;
  xti_transfer_free_buffer(transfer);
  /* Between buffers that are a few bytes out of step, "rep movsb" in MPI or the kernel crawls. */
  enum { ALIGNMENT = 64 };
  char *memory = transfer->allocation = xti_alloc(transfer->size + ALIGNMENT, 1);
  transfer->buffer = memory ? memory + (-(uintptr_t)memory % ALIGNMENT) : NULL;
  transfer->buffer_size = transfer->size;
  if (!transfer->buffer) xti_transfer_fail(transfer);
  return transfer->buffer != NULL;
}

void xti_transfer_deliver(struct xti_transfer *receive, const struct xti_view *from, int64_t end) {
  int64_t begin = receive->done;
  receive->done = end;
  if (receive->failed) return;
  if (!receive->op)
    xti_view_copy(&receive->view, from, begin, end, receive->link->threads);
  else if (xti_view_combine(receive->op, &receive->view, from, begin, end))
    xti_transfer_fail(receive);
}

void xti_transfer_cancel(struct xti_transfer *transfer) {
  if (transfer->request == MPI_REQUEST_NULL) return;
  if (transfer->done < transfer->size) MPI_Cancel(&transfer->request);
  MPI_Wait(&transfer->request, MPI_STATUS_IGNORE);
  transfer->request = MPI_REQUEST_NULL;
}

/* Two spare bytes apart make the type one that Open MPI has to unpack, and that stops at its end.
 */
static int receive_guarded(void *data, int count, MPI_Datatype datatype,
                           const struct xti_link *link, MPI_Request *request) {
  static char spare[3];
  const MPI_Aint distance = (intptr_t)spare - (intptr_t)data;
  MPI_Datatype guarded;
  int result =
      MPI_Type_create_struct(3, (int[]){count, 1, 1}, (MPI_Aint[]){0, distance, distance + 2},
                             (MPI_Datatype[]){datatype, MPI_BYTE, MPI_BYTE}, &guarded);
  if (result != MPI_SUCCESS) return result;
  if ((result = MPI_Type_commit(&guarded)) == MPI_SUCCESS)
    result = MPI_Irecv(data, 1, guarded, link->rank, link->tag, link->comm->wire, request);
  MPI_Type_free(&guarded);
  return result;
}

void xti_transfer_post(struct xti_transfer *transfer, bool sending, void *data, int count,
                       MPI_Datatype datatype) {
  const struct xti_link *link = transfer->link;
  MPI_Comm wire = link->comm->wire;
  MPI_Request *request = &transfer->request;
  int result = sending ? MPI_Isend(data, count, datatype, link->rank, link->tag, wire, request)
               : xti_link_may_overrun(link)
                   ? receive_guarded(data, count, datatype, link, request)
                   : MPI_Irecv(data, count, datatype, link->rank, link->tag, wire, request);
  if (xti_mpi(result)) {
    xti_transfer_fail(transfer);
    transfer->complete = true;
  }
}

static int status_of_receive(const struct xti_transfer *receive, const MPI_Status *status) {
  int count = 0;
  MPI_Get_count(status, MPI_BYTE, &count);
  MPI_Count bytes = count;
  if (count == MPI_UNDEFINED) MPI_Get_elements_x(status, MPI_BYTE, &bytes);
  if (bytes == receive->size) return 0;
  return bytes == 0 ? XT_ERR_PEER : XT_ERR_MISMATCH;
}

bool xti_transfer_test(struct xti_transfer *transfer, bool sending) {
  int done = 0, class = MPI_SUCCESS, status = 0;
  MPI_Status details;
  int result = xti_test(&transfer->request, &done, &details);
  if (result == MPI_SUCCESS && !done) return false;
  if (result != MPI_SUCCESS) {
    MPI_Error_class(result, &class);
    status = class == MPI_ERR_TRUNCATE ? XT_ERR_MISMATCH : XT_ERR_SYSTEM;
  } else if (!sending) {
    status = status_of_receive(transfer, &details);
  }
  if (status) xti_transfer_give_up(transfer, status);
  transfer->request = MPI_REQUEST_NULL;
  transfer->complete = true;
  return true;
}

bool xti_transfer_test_send(struct xti_transfer *send, int64_t limit) {
  (void)limit;
  return xti_transfer_test(send, true);
}

static void start_lost(struct xti_transfer *transfer) {
  transfer->done = transfer->size, transfer->status = XT_ERR_PEER;
  transfer->failed = transfer->complete = true;
}

const struct xti_transport xti_lost_transport = {.start_send = start_lost,
                                                 .start_receive = start_lost};
