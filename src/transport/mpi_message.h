/* A transfer as one MPI message on its connection's tag. The message is the stream's bytes, so its
 * two ends may use different transports. An empty message reports that the sender has failed. */
#ifndef XTI_TRANSPORT_MPI_MESSAGE_H
#define XTI_TRANSPORT_MPI_MESSAGE_H

#include "transport/pool.h"
#include "transport/transport.h"

/* The first member of the state of any transfer that these functions are given. */
struct xti_mpi_transfer {
  MPI_Request request;
  struct xti_buffer *buffer; /* that MPI reads or writes in place of the arrays, or NULL */
  int64_t begin; /* the message is the stream from here up to the transfer's `size`; usually 0 */
};

static inline struct xti_mpi_transfer *xti_mpi_state(const struct xti_transfer *transfer) {
  return transfer->state;
}

static inline void xti_mpi_init(struct xti_transfer *transfer) {
  *xti_mpi_state(transfer) = (struct xti_mpi_transfer){MPI_REQUEST_NULL, NULL, 0};
}

static inline int64_t xti_mpi_length(const struct xti_transfer *transfer) {
  return transfer->size - xti_mpi_state(transfer)->begin;
}

/* Gives the transfer a buffer and returns its data. Without memory, it has failed from then on. */
char *xti_mpi_take_buffer(struct xti_transfer *transfer);

/* Within a node, Open MPI copies a message that is too long past the end of a contiguous buffer
 * before it reports that. This matters only if the job may go on afterwards. A receive is then
 * posted with a type that also has bytes on the host. */
bool xti_mpi_may_overrun(const struct xti_connection *connection);

/* Starts the MPI message. A failed send goes out empty, whatever the arguments. A send from the
 * buffer that never waits is complete at once. */
void xti_mpi_post(struct xti_transfer *transfer, void *data, int count, MPI_Datatype datatype);

/* These serve as a transport's slots. A receive into the buffer is delivered when it is complete.
 */
bool xti_mpi_advance_send(struct xti_transfer *send, int64_t limit);
bool xti_mpi_advance_receive(struct xti_transfer *receive, int64_t limit);
bool xti_mpi_cancel(struct xti_transfer *transfer);

#endif
