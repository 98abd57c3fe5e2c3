/* Sends only the distinct values of a message, through the packed or the pipelined transport. The
 * receiver takes them into a buffer, and copies or combines each from there as often as it is
 * wanted. That costs it scattered reads, so it is used only between nodes, and where
 * redist/repeats.c finds that enough is saved. */
#include "transport/distinct.h"

#include "transport/packed.h"
#include "transport/pipelined.h"

struct state {
  struct xti_transfer inner; /* of the distinct values */
  struct xti_buffer *buffer; /* of a receive */
  union {
    struct xti_mpi_transfer packed;
    struct xti_pipeline pipelined;
  } inner_state;
};

static const struct xti_transport *inner_transport(const struct xti_link *link) {
  return link->num_chunks ? &xti_pipelined_transport : &xti_packed_transport;
}

static struct xti_transfer *make_inner(const struct xti_transfer *transfer) {
  struct state *state = transfer->state;
  state->buffer = NULL;
  state->inner = *transfer;
  state->inner.state = &state->inner_state;
  state->inner.size = xti_distinct_size(transfer->distinct, transfer->link->direction);
  state->inner.op = NULL;
  return &state->inner;
}

static void follow_inner(struct xti_transfer *transfer) {
  struct state *state = transfer->state;
  const struct xti_transfer *inner = &state->inner;
  if (inner->failed) xti_transfer_fail(transfer, inner->problem);
  if (transfer->link->direction == XTI_OUT && inner->done == inner->size)
    transfer->done = transfer->size;
  transfer->complete = inner->complete;
  if (inner->complete) xti_buffer_return(state->buffer);
}

static void start_send(struct xti_transfer *send) {
  struct xti_transfer *inner = make_inner(send);
  inner->view.message = send->distinct;
  send->distinct->arrangement = send->view.message->arrangement;
  inner_transport(send->link)->start[XTI_OUT](inner);
  follow_inner(send);
}

static void start_receive(struct xti_transfer *receive) {
  struct state *state = receive->state;
  struct xti_transfer *inner = make_inner(receive);
  if (!inner->failed) state->buffer = xti_buffer_take(inner->size);
  if (state->buffer)
    inner->view.flat = state->buffer->data;
  else
    xti_transfer_fail(inner, NULL);
  inner_transport(receive->link)->start[XTI_IN](inner);
  follow_inner(receive);
}

static bool advance(struct xti_transfer *transfer, int64_t limit) {
  struct state *state = transfer->state;
  struct xti_transfer *inner = &state->inner;
  const enum xti_direction direction = transfer->link->direction;
  inner->is_blocking = transfer->is_blocking;
  const bool moved = inner_transport(transfer->link)->advance[direction](inner, limit);
  if (inner->complete && !inner->failed && direction == XTI_IN) {
    const struct xti_view values = {.message = transfer->distinct, .bases = &state->buffer->data};
    xti_transfer_deliver(transfer, &values, transfer->size);
  }
  follow_inner(transfer);
  return moved;
}

/* The inner receive is into memory that it does not own, so it has stopped when this returns. */
static bool cancel(struct xti_transfer *transfer) {
  struct state *state = transfer->state;
  inner_transport(transfer->link)->cancel(&state->inner);
  xti_buffer_return(state->buffer);
  return true;
}

static int kind_of(const struct xti_link *link, const struct xti_message *message) {
  return inner_transport(link)->kind(link, message);
}

const struct xti_transport xti_distinct_transport = {.transfer_size = sizeof(struct state),
                                                     .kind = kind_of,
                                                     .start = {start_send, start_receive},
                                                     .advance = {advance, advance},
                                                     .cancel = cancel};
