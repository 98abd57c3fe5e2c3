#include "transport/mpi_message.h"

#include "comm/service.h"

enum {
  /* MPICH 4.0 reports a message that is too long in its own words, unless it is asked in a slower
   * way. That is worth it for a link's first messages, and for large ones. */
  FIRST_MESSAGES = 8,
  LARGE_MESSAGE = 32 * 1024
};

static const struct xti_problem mpi_failed = {XT_ERR_SYSTEM,
                                              "got an error from MPI in its message with rank", ""};

char *xti_mpi_take_buffer(struct xti_transfer *transfer) {
  struct xti_buffer *buffer = xti_buffer_take(xti_mpi_length(transfer));
  xti_mpi_state(transfer)->buffer = buffer;
  if (!buffer) xti_transfer_fail(transfer, NULL);
  return buffer ? buffer->data : NULL;
}

static void finish(struct xti_transfer *transfer) {
  xti_buffer_return(xti_mpi_state(transfer)->buffer);
  xti_mpi_init(transfer);
  transfer->complete = true;
}

/* Lets the request go on without the transfer. */
static void detach(struct xti_transfer *transfer, const void *owner) {
  struct xti_mpi_transfer *state = xti_mpi_state(transfer);
  if (state->buffer)
    xti_buffer_defer(state->buffer, state->request, owner);
  else
    MPI_Request_free(&state->request);
  state->buffer = NULL;
  finish(transfer);
}

/* Starting. */

bool xti_mpi_may_overrun(const struct xti_connection *connection) {
#ifdef OPEN_MPI
  return xti_comm_may_share(connection->endpoint->comm, connection->rank) && xti_handler_is_set();
#else
  (void)connection;
  return false;
#endif
}

/* Two spare bytes apart make the type one that Open MPI has to unpack, and that stops at its end.
 */
static int receive_guarded(void *data, int count, MPI_Datatype datatype,
                           const struct xti_connection *connection, MPI_Request *request) {
  static char spare[3];
  const struct xti_endpoint *endpoint = connection->endpoint;
  const MPI_Aint distance = (intptr_t)spare - (intptr_t)data;
  MPI_Datatype guarded;
  int result =
      MPI_Type_create_struct(3, (int[]){count, 1, 1}, (MPI_Aint[]){0, distance, distance + 2},
                             (MPI_Datatype[]){datatype, MPI_BYTE, MPI_BYTE}, &guarded);
  if (result != MPI_SUCCESS) return result;
  result = MPI_Type_commit(&guarded);
  if (result == MPI_SUCCESS)
    result =
        MPI_Irecv(data, 1, guarded, connection->rank, endpoint->tag, endpoint->comm->wire, request);
  MPI_Type_free(&guarded);
  return result;
}

static int post_receive(struct xti_transfer *receive, void *data, int count,
                        MPI_Datatype datatype) {
  const struct xti_connection *connection = receive->link->connection;
  const struct xti_endpoint *endpoint = connection->endpoint;
  MPI_Request *request = &xti_mpi_state(receive)->request;
  if (xti_mpi_may_overrun(connection))
    return receive_guarded(data, count, datatype, connection, request);
  return MPI_Irecv(data, count, datatype, connection->rank, endpoint->tag, endpoint->comm->wire,
                   request);
}

static int post_send(struct xti_transfer *send, void *data, int count, MPI_Datatype datatype) {
  struct xti_connection *connection = send->link->connection;
  const int arrangement = send->view.message->arrangement;
  if (arrangement) xti_connection_set_arrangement(connection, send->number, arrangement - 1);
  send->done = send->size;
  return MPI_Isend(data, send->failed ? 0 : count, datatype, connection->rank, connection->peer_tag,
                   connection->endpoint->comm->wire, &xti_mpi_state(send)->request);
}

void xti_mpi_post(struct xti_transfer *transfer, void *data, int count, MPI_Datatype datatype) {
  const enum xti_direction direction = transfer->link->direction;
  if (xti_mpi((direction == XTI_OUT ? post_send : post_receive)(transfer, data, count, datatype))) {
    xti_transfer_fail(transfer, NULL);
    finish(transfer);
    return;
  }
  transfer->link->connection->mpi_messages[direction]++;
  if (direction == XTI_OUT && (transfer->failed || transfer->never_waits)) detach(transfer, NULL);
}

/* Completing. */

/* Returns whether the request is complete. */
static bool test(struct xti_transfer *transfer, MPI_Status *status) {
  const bool in_our_words = transfer->link->direction == XTI_IN &&
                            (transfer->number < FIRST_MESSAGES || transfer->size >= LARGE_MESSAGE);
  int done = 0;
  const int result = xti_test(&xti_mpi_state(transfer)->request, &done, status, in_our_words);
  if (result == MPI_SUCCESS) return done;
  int class;
  MPI_Error_class(result, &class);
  xti_transfer_fail(transfer, class == MPI_ERR_TRUNCATE ? &xti_size_differs : &mpi_failed);
  return true;
}

bool xti_mpi_advance_send(struct xti_transfer *send, int64_t limit) {
  (void)limit;
  if (!test(send, MPI_STATUS_IGNORE)) return false;
  finish(send);
  return true;
}

static const struct xti_problem *check_received(const struct xti_transfer *receive,
                                                const MPI_Status *status) {
  int count = 0;
  MPI_Get_count(status, MPI_BYTE, &count);
  MPI_Count bytes = count;
  if (count == MPI_UNDEFINED) MPI_Get_elements_x(status, MPI_BYTE, &bytes);
  if (bytes != xti_mpi_length(receive)) return bytes == 0 ? &xti_peer_failed : &xti_size_differs;
  const int arrangement = receive->view.message->arrangement;
  if (!arrangement) return NULL;
  /* MPI matches one rank's messages in order, so any announcement has arrived before the data. */
  struct xti_connection *connection = receive->link->connection;
  xti_service(connection->endpoint->comm);
  const bool same = xti_connection_get_arrangement(connection, receive->number) == arrangement - 1;
  return same ? NULL : &xti_size_differs;
}

bool xti_mpi_advance_receive(struct xti_transfer *receive, int64_t limit) {
  (void)limit;
  MPI_Status status;
  if (!test(receive, &status)) return false;
  const struct xti_problem *problem = receive->failed ? NULL : check_received(receive, &status);
  if (problem) xti_transfer_fail(receive, problem);
  const struct xti_buffer *buffer = xti_mpi_state(receive)->buffer;
  if (buffer) {
    const struct xti_view packed = xti_view_flat(buffer->data, xti_mpi_state(receive)->begin);
    xti_transfer_deliver(receive, &packed, receive->size);
  }
  finish(receive);
  return true;
}

bool xti_mpi_cancel(struct xti_transfer *transfer) {
  struct xti_connection *connection = transfer->link->connection;
  struct xti_mpi_transfer *state = xti_mpi_state(transfer);
  if (transfer->link->direction == XTI_OUT) {
    /* MPI cannot be relied on to cancel a send. */
    if (xti_mpi_advance_send(transfer, 0)) return true;
    connection->has_abandoned_send |= !state->buffer;
    detach(transfer, NULL);
  } else if (state->buffer) {
    connection->has_deferred_receives = true;
    detach(transfer, connection);
  } else {
    MPI_Status status;
    int cancelled = 0;
    MPI_Cancel(&state->request);
    while (!test(transfer, &status)) continue;
    MPI_Test_cancelled(&status, &cancelled);
    connection->mpi_messages[XTI_IN] -= cancelled;
    finish(transfer);
  }
  return true;
}
