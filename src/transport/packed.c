/* Our kernels around plain MPI messages. Contiguous data travels as it lies. */
#include "base/error.h"
#include "transport/transport.h"

static void start_on_buffer(struct xti_transfer *transfer, bool sending) {
  const struct xti_link *link = transfer->link;
  MPI_Request *persistent = &transfer->persistent;
  int count = (int)transfer->size, result = MPI_SUCCESS;
  if (*persistent == MPI_REQUEST_NULL)
    result = sending ? MPI_Send_init(transfer->buffer, count, MPI_BYTE, link->rank, link->tag,
                                     link->comm->wire, persistent)
                     : MPI_Recv_init(transfer->buffer, count, MPI_BYTE, link->rank, link->tag,
                                     link->comm->wire, persistent);
  if (xti_mpi(result) || xti_mpi(MPI_Start(persistent))) {
    xti_transfer_fail(transfer);
    transfer->complete = true;
  } else {
    transfer->request = *persistent;
  }
}

static void start_send(struct xti_transfer *send) {
  char *data = send->failed || send->must_copy ? NULL : xti_view_contiguous(&send->view);
  send->done = send->size;
  if (data) {
    xti_transfer_post(send, true, data, (int)send->size, MPI_BYTE);
  } else if (!send->failed && xti_transfer_get_buffer(send)) {
    struct xti_view buffer = xti_view_flat(send->buffer, 0);
    xti_view_copy(&buffer, &send->view, 0, send->size, send->link->threads);
    start_on_buffer(send, true);
  } else {
    xti_transfer_post(send, true, NULL, 0, MPI_BYTE);
  }
}

static char *direct_target(const struct xti_transfer *receive) {
  return receive->failed || receive->op ? NULL : xti_view_contiguous(&receive->view);
}

static void start_receive(struct xti_transfer *receive) {
  char *data = direct_target(receive);
  if (data)
    xti_transfer_post(receive, false, data, (int)receive->size, MPI_BYTE);
  else if (!xti_transfer_get_buffer(receive))
    xti_transfer_post(receive, false, NULL, 0, MPI_BYTE);
  else if (xti_link_may_overrun(receive->link))
    xti_transfer_post(receive, false, receive->buffer, (int)receive->size, MPI_BYTE);
  else
    start_on_buffer(receive, false);
}

static bool advance_receive(struct xti_transfer *receive, int64_t limit) {
  (void)limit;
  if (!xti_transfer_test(receive, false)) return false;
  struct xti_view buffer = xti_view_flat(receive->buffer, 0);
  if (!direct_target(receive)) xti_transfer_deliver(receive, &buffer, receive->size);
  return true;
}

const struct xti_transport xti_packed_transport = {start_send, start_receive,
                                                   xti_transfer_test_send, advance_receive};
