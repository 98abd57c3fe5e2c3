/* The sending side of the shared transport: it turns a message into cells. Each advance hands over
 * the stream up to a limit, in chunks, by the way that choice.c picks. It holds a chunk back only
 * if both sides are blocking and the receiver is several chunks behind. */
#include "shm/sender.h"

#include "base/arith.h"
#include "shm/choice.h"
#include "shm/direct.h"
#include "shm/distance.h"

enum {
  MAX_POOLED_PUT = 64 << 20,
  LONG_RING = 64, /* cells; such a ring is shrunk as soon as its backlog is over */
  WINDOW = 4,     /* packed chunks ahead of a blocking receiver; more would leave the caches */
  SMALL_LEAD = 8  /* small messages by which an exchange may run ahead of its receiver */
};

static bool make_room(struct xti_channel *channel) {
  if (channel->ring_size > LONG_RING) xti_channel_refresh(channel);
  return !channel->has_ended && (xti_channel_has_room(channel) || xti_channel_grow(channel));
}

/* Hands over the current cell, for the stream from `begin` up to `done`. */
static void publish(struct xti_transfer *send, enum xti_cell_kind kind, int64_t begin) {
  struct xti_channel *channel = xti_channel_of(send);
  struct xti_cell *cell = channel->cell;
  cell->kind = (uint16_t)kind;
  cell->arrangement = (uint16_t)send->view.message->arrangement;
  cell->length = (int32_t)(send->done - begin);
  cell->total = send->size;
  channel->cell = xti_at(channel->base, cell->next);
  atomic_store_explicit(&cell->number, (uint32_t)++channel->cells, memory_order_release);
}

/* By MPI. */

/* If not even a cell is to be had, the ring ends for good, and all later messages go by MPI too. */
static void announce_mpi_message(struct xti_transfer *send) {
  struct xti_channel *channel = xti_channel_of(send);
  if (make_room(channel)) {
    publish(send, XTI_CELL_BY_MPI, send->done);
    return;
  }
  channel->has_ended = true;
  atomic_store_explicit(&channel->header->end, channel->cells + 1, memory_order_release);
}

/* The fallback for a full arena. The sender cannot wait for room, since the receiver may be out of
 * the library. So it gives MPI a copy of the whole message, and does not wait for that either. The
 * receiver skips the part that it already has. */
static void send_copy_by_mpi(struct xti_transfer *send) {
  char *data = send->failed ? NULL : xti_mpi_take_buffer(send);
  if (data) {
    const struct xti_view copy = xti_view_flat(data, 0);
    xti_view_copy(&copy, &send->view, 0, send->size, send->link->threads);
  }
  send->never_waits = true;
  xti_mpi_post(send, data, (int)send->size, MPI_BYTE);
  send->complete = false; /* the receiver may still have a part to read from the arrays */
  announce_mpi_message(send);
}

/* The three ways. */

/* Puts may be a backlog, after which little should stay, so the pool grows only so far for them. */
static int64_t pool_bytes_wanted(const struct xti_transfer *send) {
  const int64_t bytes = send->size + send->other_work;
  return send->never_waits ? xti_min(bytes, MAX_POOLED_PUT) : bytes;
}

static void pack_to(struct xti_transfer *send, char *data, int64_t end, bool past_cache) {
  struct xti_view chunk = xti_view_flat(data, send->done);
  chunk.past_cache = past_cache;
  xti_view_copy(&chunk, &send->view, send->done, end, send->link->threads);
  send->done = end;
}

/* The peer writes to these blocks too, and memcheck would go on seeing what was packed here. */
static bool pack_to_pingpong(struct xti_transfer *send, int64_t end, int64_t grain) {
  const struct xti_channel *channel = xti_channel_of(send);
  const int64_t begin = send->done;
  struct xti_pingpong block;
  if (end - begin > XTI_PINGPONG_SIZE || !xti_direct_writes_allowed() ||
      !xti_pingpong_take(&channel->neighbour->pingpongs, &block))
    return false;
  /* The lines beyond those that were read here are still in the receiver's cache. */
  const int64_t uncached = end - begin - block.cached;
  const bool past_cache = uncached > XTI_MIN_DESCRIBED / 2 && xti_receiver_is_far(send);
  if (past_cache && block.cached >= XTI_MIN_DESCRIBED)
    pack_to(send, block.data, xti_chunk_end(send, begin + block.cached, grain), false);
  if (!past_cache && uncached <= XTI_SMALL_BLOCK)
    xti_prefetch_to_write(block.data + block.cached, uncached);
  pack_to(send, block.data + (send->done - begin), end, past_cache);
  xti_pingpong_order_threads();
  const char *base = block.is_own ? channel->base : channel->neighbour->base;
  channel->cell->block = (xti_offset)((block.data - base) / XTI_LINE);
  publish(send, block.is_own ? XTI_CELL_PING : XTI_CELL_PONG, begin);
  return true;
}

static void pack(struct xti_transfer *send, int64_t limit, int64_t grain) {
  struct xti_channel *channel = xti_channel_of(send);
  struct xti_cell *cell = channel->cell;
  xti_prefetch_to_write((const char *)cell,
                        xti_fills_second_line(send->size) ? sizeof *cell : XTI_LINE);
  const int64_t begin = send->done;
  struct xti_loan loan = {.data = cell->data, .size = sizeof cell->data};
  if (limit - begin > loan.size) {
    const int64_t wanted = xti_min(limit - begin, xti_chunk_size(send->link->threads));
    if (pack_to_pingpong(send, xti_chunk_end(send, begin + wanted, grain), grain)) return;
    loan = xti_blocks_borrow(&channel->borrower, wanted, pool_bytes_wanted(send));
  }
  if (!loan.data) {
    send_copy_by_mpi(send);
    return;
  }
  pack_to(send, loan.data, xti_chunk_end(send, xti_min(limit, begin + loan.size), grain),
          loan.block && xti_receiver_is_far(send));
  cell->block = loan.block ? xti_offset_of(loan.data) : 0;
  cell->overflow = loan.is_overflow ? (int32_t)loan.size : 0;
  publish(send, XTI_CELL_PACKED, begin);
  if (loan.block)
    xti_blocks_record(&channel->borrower, &loan, channel->cells, channel->seen_consumed);
}

/* A direct copy relies on the receive, so the receiver must not cancel it any more. False if it has
 * done so already. */
static bool claim_receive(const struct xti_transfer *send, unsigned flags) {
  if (flags & XTI_CLAIMED) return true;
  _Atomic uint64_t *state = &xti_channel_of(send)->header->receive.state;
  return xti_state_describes(atomic_fetch_or(state, XTI_CLAIMED), xti_shared_state(send)->number);
}

static bool write_directly(struct xti_transfer *send, unsigned flags, int64_t limit,
                           int64_t grain) {
  if (!xti_choose_direct_write(send, flags) || !claim_receive(send, flags)) return false;
  const int64_t begin = send->done;
  if (!(flags & XTI_IN_ARENA)) limit = xti_max(limit, begin + XTI_MIN_KERNEL_CHUNK);
  const struct xti_descriptor *target = &xti_channel_of(send)->header->receive;
  if (!xti_direct_copy(send, target, flags & XTI_IN_ARENA, xti_chunk_end(send, limit, grain)))
    return false;
  publish(send, XTI_CELL_WRITTEN, begin);
  return true;
}

/* Asks at most once for each message. The descriptor is free, since a receiver that has described
 * this message has finished all earlier ones. */
static bool ask_for_direct_read(struct xti_transfer *send, unsigned flags, int64_t grain) {
  struct xti_shared_transfer *state = xti_shared_state(send);
  if (state->has_considered_read || !(flags & XTI_BLOCKING)) return false;
  state->has_considered_read = true;
  const int64_t share = xti_choose_direct_read(send, flags);
  if (share == 0) return false;
  struct xti_channel *channel = xti_channel_of(send);
  struct xti_descriptor *source = &channel->header->send;
  const unsigned own_flags =
      xti_layout_describe(&channel->layouts, &send->view, channel->rank, source);
  if (!own_flags || !claim_receive(send, flags)) return false;
  xti_descriptor_publish(source, send, own_flags);
  const int64_t begin = send->done;
  send->done = xti_chunk_end(send, begin + share, grain);
  publish(send, XTI_CELL_TO_READ, begin);
  state->last_cell = channel->cells;
  return true;
}

/* The distance. */

/* The receiver must have started this message. */
static void measure_distance(const struct xti_transfer *send) {
  const struct xti_channel *channel = xti_channel_of(send);
  const xti_offset probe =
      atomic_load_explicit(&channel->header->receive.probe, memory_order_relaxed);
  if (probe) xti_distance_measure(channel->neighbour, probe);
  xti_shared_state(send)->wants_distance = false;
}

/* A rank that always starts a little before its receiver has packed a short message before there is
 * a descriptor. Without this it would never learn that the receiver is far. */
static void measure_distance_late(const struct xti_transfer *send) {
  struct xti_channel *channel = xti_channel_of(send);
  const uint64_t number = xti_shared_state(send)->number;
  if (channel->seen_started <= number) xti_channel_refresh(channel);
  if (channel->seen_started > number) measure_distance(send);
}

/* One chunk. */

/* The flags of the receiver's descriptor, or 0 if it has none for this message. Raises `grain` to
 * the receiver's. */
static unsigned read_descriptor(struct xti_transfer *send, int64_t *grain) {
  struct xti_shared_transfer *state = xti_shared_state(send);
  if (!state->may_go_directly) return 0;
  const struct xti_channel *channel = xti_channel_of(send);
  const struct xti_descriptor *receive = &channel->header->receive;
  const uint64_t word = atomic_load_explicit(&receive->state, memory_order_acquire);
  if (!xti_state_describes(word, state->number) || receive->size != send->size) return 0;
  *grain = xti_max(*grain, receive->grain);
  if (state->wants_distance) measure_distance(send);
  return word % XTI_FLAGS_END;
}

/* A receiver that is busy with a direct read takes no cells meanwhile, so then there is no window.
 */
static bool is_window_full(const struct xti_transfer *send, unsigned flags) {
  struct xti_channel *channel = xti_channel_of(send);
  if (!send->is_blocking || !(flags & XTI_BLOCKING) || xti_shared_state(send)->last_cell)
    return false;
  if (channel->cells - channel->seen_consumed >= WINDOW) xti_channel_refresh(channel);
  return channel->cells - channel->seen_consumed >= WINDOW;
}

/* Returns false if it is better to send nothing yet. */
static bool send_chunk(struct xti_transfer *send, int64_t limit) {
  if (!make_room(xti_channel_of(send))) {
    send_copy_by_mpi(send);
    return true;
  }
  if (send->failed) {
    send->done = send->size;
    publish(send, XTI_CELL_FAILED, send->done);
    return true;
  }
  int64_t grain = send->view.message->grain;
  const unsigned flags = read_descriptor(send, &grain);
  if (flags && ask_for_direct_read(send, flags, grain)) return true;
  if (limit < send->size && limit - send->done < xti_max(XTI_MIN_CHUNK, grain)) return false;
  if (flags && (write_directly(send, flags, limit, grain) || send->failed)) return true;
  if (is_window_full(send, flags)) return false;
  pack(send, limit, grain);
  return true;
}

/* The slots. */

void xti_shared_start_send(struct xti_transfer *send) {
  if (xti_refuse_in_child(send)) return;
  xti_shared_transfer_init(send);
  if (send->size < XTI_MIN_DESCRIBED) {
    xti_shared_advance_send(send, send->size); /* it has no descriptor to wait for */
  } else if (xti_is_huge(send->size)) {
    xti_datatype_transport.start[XTI_OUT](send);
    announce_mpi_message(send);
  }
}

static bool is_being_read(const struct xti_transfer *send) {
  return xti_channel_of(send)->seen_consumed < xti_shared_state(send)->last_cell;
}

/* Unlike a put, an exchange waits until the receiver has started this message or, for a small one,
 * is not far behind. That keeps a fast rank from piling up buffers. */
static bool may_complete(const struct xti_transfer *send) {
  const uint64_t lead = send->size <= XTI_MIN_CHUNK ? SMALL_LEAD : 1;
  return !is_being_read(send) && (send->never_waits || xti_channel_of(send)->seen_started + lead >
                                                           xti_shared_state(send)->number);
}

bool xti_shared_advance_send(struct xti_transfer *send, int64_t limit) {
  if (xti_refuse_in_child(send)) return true;
  if (xti_is_huge(send->size)) return xti_datatype_transport.advance[XTI_OUT](send, limit);
  bool moved = false;
  while (send->done < send->size && send_chunk(send, limit)) moved = true;
  if (send->done < send->size) return moved;
  if (!may_complete(send)) xti_channel_refresh(xti_channel_of(send));
  send->complete = may_complete(send);
  if (send->complete && xti_shared_state(send)->wants_distance) measure_distance_late(send);
  return moved || send->complete;
}

bool xti_shared_cancel_send(struct xti_transfer *send) {
  if (xti_is_huge(send->size)) return xti_datatype_transport.cancel(send);
  xti_channel_refresh(xti_channel_of(send));
  if (is_being_read(send)) return false;
  if (send->done < send->size) {
    send->failed = true;
    send_chunk(send, send->size);
  }
  send->complete = true;
  return true;
}
