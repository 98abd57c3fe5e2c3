#include "shm/spill.h"

#include "base/alloc.h"
#include "base/error.h"
#include "comm/wait.h"

bool xti_spill_send(struct xti_transfer *send) {
  const struct xti_link *link = send->link;
  struct xti_errand *errand = send->failed ? NULL : xti_alloc(send->size + XTI_LINE, 1);
  struct xti_view copy = {0};
  if (errand) {
    copy = xti_view_flat((char *)errand + XTI_LINE, 0);
    xti_view_copy(&copy, &send->view, 0, send->size, link->threads);
  } else {
    xti_transfer_fail(send);
    errand = xti_resize_vital(NULL, 1, sizeof *errand);
  }
  errand->request = MPI_REQUEST_NULL;
  if (xti_mpi(MPI_Isend(copy.flat, copy.flat ? (int)send->size : 0, MPI_BYTE, link->rank, link->tag,
                        link->comm->wire, &errand->request)))
    xti_transfer_fail(send);
  xti_wait_later(errand);
  send->done = send->size;
  link->channel->has_ended = true;
  atomic_store_explicit(&link->channel->control->end, link->channel->cells + 1,
                        memory_order_relaxed);
  return true;
}

void xti_spill_receive(struct xti_transfer *receive) {
  if (receive->request == MPI_REQUEST_NULL) {
    int count = xti_transfer_get_buffer(receive) ? (int)receive->size : 0;
    xti_transfer_post(receive, false, receive->buffer, count, MPI_BYTE);
  }
  if (receive->complete || !xti_transfer_test(receive, false)) return;
  struct xti_view buffer = xti_view_flat(receive->buffer, 0);
  xti_transfer_deliver(receive, &buffer, receive->size);
}
