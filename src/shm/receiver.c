/* The receiving side of the shared transport. It posts a descriptor for a message that may go
 * directly, and then does what each cell says: unpack a chunk, read one from the sender's arrays,
 * or just count one that the sender has written. It makes no choices. Looking for a cell costs one
 * load. */
#include "shm/receiver.h"

#include "base/arith.h"
#include "shm/choice.h"
#include "shm/direct.h"
#include "shm/distance.h"

enum { PREFETCHED_BYTES = 8192 }; /* of a packed chunk; the processor finds the rest itself */

static const struct xti_problem read_refused = {XT_ERR_SYSTEM, "could not read the memory of rank",
                                                ", as it could before"};

/* The descriptor. A channel has room for one, so only its oldest receive is described. */

/* An operator needs the values in this process, so then the sender may not write them. */
static unsigned describe_arrays(const struct xti_transfer *receive) {
  struct xti_channel *channel = xti_channel_of(receive);
  if (receive->op) return 0;
  unsigned flags = 0;
  if (xti_direct_writes_allowed() && xti_is_worth_describing(&receive->view))
    flags = xti_layout_describe(&channel->layouts, &receive->view, channel->rank,
                                &channel->header->receive);
  if (receive->view.message->whole_lines) flags |= XTI_WHOLE_LINES;
  if (channel->neighbour->allows_kernel_copy && !xti_view_converts(&receive->view))
    flags |= XTI_KERNEL_MAY_READ;
  return flags;
}

/* Posts it, or adds that the receiver is now blocking. */
static void update_descriptor(const struct xti_transfer *receive) {
  struct xti_shared_transfer *state = xti_shared_state(receive);
  const struct xti_channel *channel = xti_channel_of(receive);
  struct xti_descriptor *descriptor = &channel->header->receive;
  if (state->wants_distance) {
    atomic_store_explicit(&descriptor->probe, xti_distance_write_probe(channel->neighbour),
                          memory_order_relaxed);
    state->wants_distance = false;
  }
  if (!state->may_go_directly || xti_is_huge(receive->size) || receive->failed) return;
  if (!state->is_described) {
    const unsigned flags = describe_arrays(receive) | (receive->is_blocking ? XTI_BLOCKING : 0);
    xti_descriptor_publish(descriptor, receive, flags);
    state->is_described = true;
  } else if (receive->is_blocking && !state->is_described_as_blocking) {
    atomic_fetch_or(&descriptor->state, XTI_BLOCKING);
  }
  state->is_described_as_blocking |= receive->is_blocking;
}

/* False if the sender has claimed it first. */
static bool withdraw_descriptor(const struct xti_transfer *receive) {
  if (!xti_shared_state(receive)->is_described) return true;
  _Atomic uint64_t *word = &xti_channel_of(receive)->header->receive.state;
  uint64_t seen = atomic_load(word);
  return !(seen & XTI_CLAIMED) && atomic_compare_exchange_strong(word, &seen, 0);
}

/* By MPI. A huge message's receive is posted at its start, since its sender waits for that. */

static bool has_mpi_request(const struct xti_transfer *receive) {
  return xti_mpi_state(receive)->request != MPI_REQUEST_NULL;
}

/* Without a buffer the message is received into nothing. */
static void expect_mpi_message(struct xti_transfer *receive, bool sizes_agree) {
  xti_shared_state(receive)->comes_by_mpi = true;
  if (has_mpi_request(receive)) return;
  char *data = sizes_agree ? xti_mpi_take_buffer(receive) : NULL;
  xti_mpi_post(receive, data, data ? (int)receive->size : 0, MPI_BYTE);
}

/* The buffer is set aside so that the request is truly cancelled, and takes no later message. */
static void cancel_mpi_request(struct xti_transfer *receive) {
  struct xti_buffer *buffer = xti_mpi_state(receive)->buffer;
  xti_mpi_state(receive)->buffer = NULL;
  xti_mpi_cancel(receive);
  xti_buffer_return(buffer);
  receive->complete = false;
}

/* Cells. */

static void unpack(struct xti_transfer *receive, struct xti_cell *cell, int64_t end) {
  const struct xti_channel *channel = xti_channel_of(receive);
  const bool is_own = cell->kind == XTI_CELL_PONG;
  char *data =
      cell->block ? xti_at(is_own ? xti_arena_base : channel->base, cell->block) : cell->data;
  for (int64_t i = 0; i < xti_min(cell->length, PREFETCHED_BYTES); i += XTI_LINE)
    __builtin_prefetch(data + i);
  const struct xti_view chunk = xti_view_flat(data, xti_shared_state(receive)->cell_start);
  if (xti_is_pingpong(cell)) xti_pingpong_order_threads();
  xti_transfer_deliver(receive, &chunk, end);
  if (xti_is_pingpong(cell))
    xti_pingpong_keep(&channel->neighbour->pingpongs, data, cell->length, is_own);
  else if (cell->overflow)
    xti_neighbour_drop_pages(data, cell->overflow);
}

/* Reads up to about `limit`, and returns whether nothing is left to read before `end`. */
static bool read_directly(struct xti_transfer *receive, int64_t end, int64_t limit) {
  const struct xti_descriptor *source = &xti_channel_of(receive)->header->send;
  const bool in_arena = atomic_load_explicit(&source->state, memory_order_acquire) & XTI_IN_ARENA;
  if (limit < end) {
    if (limit <= receive->done) return false;
    const int64_t grain = xti_max(source->grain, receive->view.message->grain);
    const int64_t least = in_arena ? xti_max(grain, XTI_MIN_CHUNK) : XTI_MIN_KERNEL_CHUNK;
    limit = xti_chunk_end(receive, xti_max(limit, receive->done + least), grain);
  }
  if (!xti_direct_copy(receive, source, in_arena, xti_min(limit, end)))
    xti_transfer_fail(receive, &read_refused);
  return receive->failed || receive->done == end;
}

/* Returns whether it has finished with the cell. A failed receive still takes all the cells of its
 * message, so that the next one finds the channel in step. */
static bool receive_cell(struct xti_transfer *receive, struct xti_cell *cell, int64_t limit) {
  struct xti_shared_transfer *state = xti_shared_state(receive);
  if (cell->kind == XTI_CELL_FAILED) xti_transfer_fail(receive, &xti_peer_failed);
  if (cell->total != receive->size ||
      cell->arrangement != (uint16_t)receive->view.message->arrangement)
    xti_transfer_fail(receive, &xti_size_differs);
  if (cell->kind == XTI_CELL_BY_MPI) {
    expect_mpi_message(receive, cell->total == receive->size);
    return true;
  }
  if (has_mpi_request(receive)) cancel_mpi_request(receive);

  const int64_t end = state->cell_start + cell->length;
  if (cell->kind == XTI_CELL_PACKED || xti_is_pingpong(cell)) unpack(receive, cell, end);
  if (cell->kind == XTI_CELL_TO_READ && !receive->failed && !read_directly(receive, end, limit))
    return false;
  receive->done = end;
  state->cell_start = end;
  receive->complete = cell->kind == XTI_CELL_FAILED || end == cell->total;
  return true;
}

static void receive_cells(struct xti_transfer *receive, int64_t limit) {
  struct xti_channel *channel = xti_channel_of(receive);
  while (!receive->complete && !xti_shared_state(receive)->comes_by_mpi) {
    struct xti_cell *cell = channel->cell;
    const uint64_t expected = channel->cells + 1;
    /* The two cache misses then overlap. */
    if (xti_fills_second_line(receive->size)) __builtin_prefetch(cell->data + XTI_CUT);
    if (atomic_load_explicit(&cell->number, memory_order_acquire) != (uint32_t)expected) {
      if (atomic_load_explicit(&channel->header->end, memory_order_relaxed) == expected)
        expect_mpi_message(receive, true);
      return;
    }
    xti_neighbour_update(channel->neighbour);
    if (!receive_cell(receive, cell, limit)) return;
    channel->cell = xti_at(channel->base, cell->next);
    atomic_store_explicit(&channel->header->consumed, ++channel->cells, memory_order_release);
  }
}

/* The slots. Each updates the neighbour first, since xt_finalize may have closed its arena. */

void xti_shared_start_receive(struct xti_transfer *receive) {
  if (xti_refuse_in_child(receive)) return;
  struct xti_channel *channel = xti_channel_of(receive);
  xti_neighbour_update(channel->neighbour);
  xti_shared_transfer_init(receive);
  if (xti_is_huge(receive->size)) xti_datatype_transport.start[XTI_IN](receive);
  if (receive->size >= XTI_MIN_DESCRIBED &&
      xti_shared_state(receive)->number == channel->messages_received)
    update_descriptor(receive);
  atomic_store_explicit(&channel->header->started, channel->messages, memory_order_release);
}

bool xti_shared_advance_receive(struct xti_transfer *receive, int64_t limit) {
  if (xti_refuse_in_child(receive)) return true;
  struct xti_channel *channel = xti_channel_of(receive);
  const int64_t before = receive->done;
  xti_neighbour_update(channel->neighbour);
  if (receive->size >= XTI_MIN_DESCRIBED) update_descriptor(receive);
  receive_cells(receive, limit);
  if (!receive->complete && xti_shared_state(receive)->comes_by_mpi)
    xti_mpi_advance_receive(receive, limit);
  channel->messages_received += receive->complete;
  return receive->complete || receive->done > before;
}

bool xti_shared_cancel_receive(struct xti_transfer *receive) {
  xti_neighbour_update(xti_channel_of(receive)->neighbour);
  if (!withdraw_descriptor(receive)) return false;
  if (has_mpi_request(receive)) return xti_mpi_cancel(receive);
  receive->complete = true;
  return true;
}
