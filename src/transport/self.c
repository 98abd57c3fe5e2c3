/* In a whole exchange, the receive copies straight from the source arrays, in steps while the other
 * messages are on their way. If the arrays overlap, or the send is a put, the message waits in a
 * queue of buffers instead. Where the user wants the datatype transport, MPI does the copying. */
#include "transport/self.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "transport/datatype.h"

static const struct xti_problem not_put = {XT_ERR_STATE, "waits for a message from itself, rank",
                                           ", that it has not put"};

struct queued {
  struct queued *next;
  struct xti_buffer *buffer; /* NULL reports a failure */
  int64_t size;
  int arrangement;
};

/* The state of the sending link is the last queued message, which is followed by the first. */
static void enqueue(struct xti_link *link, struct queued *message) {
  struct queued *last = link->state;
  message->next = last ? last->next : message;
  if (last) last->next = message;
  link->state = message;
}

static struct queued *dequeue(struct xti_link *link) {
  struct queued *last = link->state;
  if (!last) return NULL;
  struct queued *first = last->next;
  last->next = first->next;
  if (first == last) link->state = NULL;
  return first;
}

static void discard(struct queued *message) {
  xti_buffer_return(message->buffer);
  free(message);
}

static bool through_mpi(const struct xti_link *link) {
  return link->wanted == XT_TRANSPORT_DATATYPE;
}

static bool open_link(struct xti_link *link, int64_t size, struct xti_link_address *own) {
  (void)size;
  (void)own;
  return link->connection->rank == xti_link_comm(link)->rank;
}

static void close_link(struct xti_link *link, bool peer_connected) {
  (void)peer_connected;
  while (link->state) discard(dequeue(link));
}

static int kind_of(const struct xti_link *link, const struct xti_message *message) {
  (void)message;
  return link->wanted == XT_TRANSPORT_AUTO ? XT_TRANSPORT_SHARED : link->wanted;
}

/* A transfer's state is the other end of its message, if they are in one exchange. */
static struct xti_transfer **partner_of(const struct xti_transfer *transfer) {
  return transfer->state;
}

/* Sending. */

static struct xti_buffer *pack(struct xti_transfer *send) {
  struct xti_buffer *buffer = xti_buffer_take(send->size);
  if (!buffer) return NULL;
  const struct xti_view packed = xti_view_flat(buffer->data, 0);
  if (!through_mpi(send->link)) {
    xti_view_copy(&packed, &send->view, 0, send->size, send->link->threads);
  } else if (xti_datatype_copy(send->link, &packed, &send->view, send->size)) {
    xti_buffer_return(buffer);
    return NULL;
  }
  return buffer;
}

static void start_send(struct xti_transfer *send) {
  struct xti_transfer *receive = send->own_receive;
  if (receive && receive->number == send->number && receive->size == send->size && !send->failed) {
    *partner_of(receive) = send;
    return;
  }
  struct queued *message = xti_resize_vital(NULL, 1, sizeof *message);
  *message = (struct queued){.buffer = send->failed ? NULL : pack(send),
                             .size = send->size,
                             .arrangement = send->view.message->arrangement};
  if (!message->buffer) xti_transfer_fail(send, NULL);
  enqueue(send->link, message);
  send->done = send->size;
  send->complete = true;
}

/* The receive does the copy, and completes both. */
static bool advance_send(struct xti_transfer *send, int64_t limit) {
  (void)send;
  (void)limit;
  return false;
}

/* Receiving. */

static void start_receive(struct xti_transfer *receive) { *partner_of(receive) = NULL; }

static void deliver(struct xti_transfer *receive, const struct xti_view *from, int64_t end) {
  if (through_mpi(receive->link) && !receive->op && !receive->failed) {
    if (xti_datatype_copy(receive->link, &receive->view, from, receive->size))
      xti_transfer_fail(receive, NULL);
    receive->done = receive->size;
  } else {
    xti_transfer_deliver(receive, from, end);
  }
  receive->complete = receive->done == receive->size;
}

static bool copy_from_send(struct xti_transfer *receive, struct xti_transfer *send, int64_t limit) {
  const int64_t grain = xti_max(send->view.message->grain, receive->view.message->grain);
  if (limit < receive->size) limit -= limit % grain;
  if (limit <= receive->done) return false;
  deliver(receive, &send->view, limit);
  send->done = receive->done;
  send->complete = receive->complete;
  return true;
}

static void copy_from_queue(struct xti_transfer *receive, const struct queued *message) {
  if (!message->buffer) {
    xti_transfer_fail(receive, &xti_peer_failed);
  } else if (message->size != receive->size ||
             message->arrangement != receive->view.message->arrangement) {
    xti_transfer_fail(receive, &xti_size_differs);
  } else {
    const struct xti_view packed = xti_view_flat(message->buffer->data, 0);
    deliver(receive, &packed, receive->size);
  }
}

static bool advance_receive(struct xti_transfer *receive, int64_t limit) {
  if (*partner_of(receive)) return copy_from_send(receive, *partner_of(receive), limit);
  struct queued *message = dequeue(receive->link->opposite);
  if (!message && !receive->is_blocking) return false;
  if (message) {
    copy_from_queue(receive, message);
    discard(message);
  } else {
    /* Nothing can put while this rank waits. The call does not count as a receive. */
    xti_transfer_fail(receive, &not_put);
    receive->link->connection->started[XTI_IN]--;
  }
  receive->complete = true;
  return true;
}

static bool cancel(struct xti_transfer *transfer) {
  return transfer->link->direction == XTI_IN && !*partner_of(transfer);
}

const struct xti_transport xti_self_transport = {.transfer_size = sizeof(struct xti_transfer *),
                                                 .open = open_link,
                                                 .close = close_link,
                                                 .kind = kind_of,
                                                 .start = {start_send, start_receive},
                                                 .advance = {advance_send, advance_receive},
                                                 .cancel = cancel};
