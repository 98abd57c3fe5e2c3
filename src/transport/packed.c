/* A message is packed whole into a buffer from the pool, sent, and unpacked from another.
 * Contiguous data travels as it lies. This is the default between nodes, since our kernels pack
 * several times faster than MPI's. Messages for which a second copy is the larger cost go as MPI
 * datatypes. */
#include "transport/packed.h"

#include "pattern/block.h"
#include "transport/datatype.h"

enum { MIN_UNPACKED_SIZE = 4 << 20, MIN_UNPACKED_RUN = 64 << 10 };

/* If the choice is ours, that includes a large message of a few long runs, which would otherwise be
 * packed whole before any of it is sent. */
static bool goes_as_datatype(const struct xti_link *link, const struct xti_message *message) {
  if (message->size < MIN_UNPACKED_SIZE) return false;
  return message->size > XTI_MAX_PACKED_SIZE ||
         (link->wanted == XT_TRANSPORT_AUTO && message->mean_run >= MIN_UNPACKED_RUN &&
          message->mean_run < message->size);
}

static bool open_link(struct xti_link *link, int64_t size, struct xti_link_address *own) {
  (void)link;
  (void)size;
  (void)own;
  return true;
}

static int kind_of(const struct xti_link *link, const struct xti_message *message) {
  return goes_as_datatype(link, message) ? XT_TRANSPORT_DATATYPE : XT_TRANSPORT_PACKED;
}

/* The address of the transfer's stretch of the stream, if that is one run in the arrays. */
static inline char *find_run(const struct xti_transfer *transfer) {
  const int64_t begin = xti_mpi_state(transfer)->begin;
  char *whole = xti_view_contiguous(&transfer->view);
  if (whole) return whole + begin;
  const int64_t length = xti_mpi_length(transfer);
  if (length == 0 || transfer->view.message->mean_run < length ||
      xti_view_converts(&transfer->view))
    return NULL;
  struct xti_span span;
  int64_t end = begin;
  xti_view_read_spans(&transfer->view, &end, transfer->size, &span, 1);
  return end == transfer->size ? xti_place(NULL, span.start) : NULL;
}

void xti_packed_post_send(struct xti_transfer *send) {
  const bool may_go_direct = !send->failed && !send->must_copy && !send->never_waits;
  char *data = may_go_direct ? find_run(send) : NULL;
  if (!data && !send->failed && (data = xti_mpi_take_buffer(send))) {
    const struct xti_view packed = xti_view_flat(data, xti_mpi_state(send)->begin);
    xti_view_copy(&packed, &send->view, packed.flat_start, send->size, send->link->threads);
  }
  xti_mpi_post(send, data, (int)xti_mpi_length(send), MPI_BYTE);
}

void xti_packed_post_receive(struct xti_transfer *receive) {
  char *data = receive->failed || receive->op ? NULL : find_run(receive);
  if (!data) data = xti_mpi_take_buffer(receive);
  xti_mpi_post(receive, data, data ? (int)xti_mpi_length(receive) : 0, MPI_BYTE);
}

static void start_send(struct xti_transfer *send) {
  xti_mpi_init(send);
  if (goes_as_datatype(send->link, send->view.message))
    xti_datatype_transport.start[XTI_OUT](send);
  else
    xti_packed_post_send(send);
}

static void start_receive(struct xti_transfer *receive) {
  xti_mpi_init(receive);
  if (goes_as_datatype(receive->link, receive->view.message))
    xti_datatype_transport.start[XTI_IN](receive);
  else
    xti_packed_post_receive(receive);
}

const struct xti_transport xti_packed_transport = {
    .transfer_size = sizeof(struct xti_mpi_transfer),
    .open = open_link,
    .kind = kind_of,
    .start = {start_send, start_receive},
    .advance = {xti_mpi_advance_send, xti_mpi_advance_receive},
    .cancel = xti_mpi_cancel};
