/* Ranks of one node. The sender decides, stretch by stretch, how the bytes cross: packed into
 * chunks that the receiver unpacks meanwhile, or in one copy by either side. It relies on the
 * receiver only where that has promised to stay, so neither needs the other to call again. */
#include "base/arith.h"
#include "base/error.h"
#include "shm/direct.h"
#include "shm/spill.h"

enum {
  MIN_NOTICED = 8 * 1024,       /* smaller messages are through before a notice could be read */
  MIN_CHUNK = 16 * 1024,        /* less is not worth a cell, unless it ends the message */
  WINDOW = 4,                   /* cells ahead of an attentive receiver */
  KERNEL_STRETCH = 256 * 1024,  /* worth a system call */
  MIN_BY_KERNEL = 4 << 20,      /* a smaller message may as well be buffered whole */
  MIN_FAR_BY_KERNEL = 64 << 20, /* there it is slower than a buffer, and only saves memory */
  SMALL_LEAD = 8                /* small messages that a sender may be ahead of its receiver */
};

static uint64_t notice_state(uint64_t number, unsigned flags) {
  return (number + 1) * XTI_NOTICE_FLAGS + flags;
}

static void announce(const struct xti_transfer *transfer, struct xti_notice *notice,
                     unsigned flags) {
  const struct xti_message *message = transfer->view.message;
  notice->size = transfer->size, notice->other_work = transfer->other_work;
  notice->mean_run = transfer->view.flat ? transfer->size : message->mean_run;
  notice->grain = message->grain;
  atomic_store_explicit(&notice->state, notice_state(transfer->number, flags),
                        memory_order_release);
}

static bool is_announced(const struct xti_notice *notice, uint64_t number, unsigned *flags) {
  uint64_t state = atomic_load_explicit(&notice->state, memory_order_acquire);
  bool current = state / XTI_NOTICE_FLAGS == number + 1;
  *flags = current ? state % XTI_NOTICE_FLAGS : 0;
  return current;
}

static int64_t cut(const struct xti_transfer *transfer, int64_t end, int64_t grain) {
  if (end >= transfer->size) return transfer->size;
  return end - end % (end - end % grain > transfer->done ? grain : XTI_CUT);
}

/* Sending. */

static void start_send(struct xti_transfer *send) {
  send->number = send->link->channel->messages_started++;
  send->last_cell = 0, send->offer_weighed = send->sounded = false;
}

static void publish(struct xti_transfer *send, enum xti_cell_kind kind, int64_t length) {
  struct xti_channel *channel = send->link->channel;
  struct xti_cell *cell = channel->cell;
  cell->column_levels = (uint16_t)send->view.message->column_levels;
  cell->kind = (uint16_t)kind, cell->length = (int32_t)length, cell->total = send->size;
  channel->cell = xti_at(channel->base, cell->next);
  atomic_store_explicit(&cell->number, (uint32_t)++channel->cells, memory_order_release);
}

static bool is_far(const struct xti_transfer *send) {
  return send->size >= MIN_NOTICED && xti_neighbour_is_far(send->link->channel->neighbour);
}

static void pack(struct xti_transfer *send, int64_t limit, int64_t grain) {
  struct xti_channel *channel = send->link->channel;
  struct xti_cell *cell = channel->cell;
  int64_t begin = send->done, room = sizeof cell->data;
  struct xti_view chunk = xti_view_flat(cell->data, begin);
  struct xti_loan loan = {0};
  if (limit - begin > room) {
    loan = xti_blocks_borrow(&channel->borrower,
                             xti_min(limit - begin, xti_chunk_size(send->link->threads)));
    if (!loan.data) {
      xti_spill_send(send);
      return;
    }
    chunk.flat = loan.data;
    room = loan.size;
  }
  cell->block = loan.data ? xti_offset_of(loan.data) : 0;
  cell->overflow = loan.is_overflow ? (int32_t)loan.size : 0;
  chunk.past_cache = loan.data && is_far(send);
  send->done = cut(send, xti_min(limit, begin + room), grain);
  xti_view_copy(&chunk, &send->view, begin, send->done, send->link->threads);
  publish(send, XTI_CELL_DATA, send->done - begin);
  if (loan.data)
    xti_blocks_record(&channel->borrower, &loan, channel->cells, channel->seen_consumed);
}

/* While both sides stay, chunks that pass through the caches beat the kernel's copy, which pins
 * every page, unless two near cores with nothing else to do can each take half. If one side may
 * leave, a large message would have to be buffered whole. */
static bool wants_kernel(const struct xti_transfer *send, unsigned flags) {
  if (!send->may_wait || !(flags & XTI_ATTENTIVE))
    return send->size >= (is_far(send) ? MIN_FAR_BY_KERNEL : MIN_BY_KERNEL);
  int64_t other_work = send->other_work + send->link->channel->control->receiver.other_work;
  return send->size >= 2 * KERNEL_STRETCH && other_work < send->size / 4 && !is_far(send);
}

/* Between distant cores, writing chunks to memory is already the slowest step. One copy beats it
 * only if it has few ragged cache lines, or takes work from the busier side. */
static bool suits_distance(const struct xti_transfer *send, int64_t run, bool whole_lines,
                           int64_t relief) {
  return !is_far(send) || run >= MIN_CHUNK || whole_lines || relief > send->size / 2;
}

static int64_t extra_work(const struct xti_transfer *send) {
  return send->other_work - send->link->channel->control->receiver.other_work;
}

static bool can_push(const struct xti_transfer *send, unsigned flags) {
  const struct xti_channel *channel = send->link->channel;
  return flags & XTI_WRITABLE && !send->view.flat && xti_direct_may_write() &&
         suits_distance(send, channel->control->receiver.mean_run, flags & XTI_WHOLE_LINES,
                        -extra_work(send)) &&
         xti_direct_pays(send->view.message->is_listed, send->view.message->mean_run,
                         channel->control->receiver.mean_run, flags & XTI_IN_ARENA,
                         channel->neighbour->reachable && wants_kernel(send, flags));
}

/* How much of the rest the receiver should fetch, so that both sides finish together. */
static int64_t fair_share(const struct xti_transfer *send, unsigned flags) {
  int64_t rest = send->size - send->done;
  if (!can_push(send, flags)) return rest;

  int64_t lead = extra_work(send);
  /* Where both are about as busy, each fetches all of its own, which leaves it in its cache. */
  if (send->other_work >= rest / 2 && xti_abs(lead) < rest / 4) return rest;
  return xti_max(0, xti_min(rest, (rest + lead) / 2));
}

static bool offer(struct xti_transfer *send, unsigned flags, int64_t grain) {
  struct xti_channel *channel = send->link->channel;
  struct xti_control *control = channel->control;
  if (!(flags & XTI_ATTENTIVE) || send->must_copy || send->view.flat ||
      !suits_distance(send, send->view.message->mean_run, send->view.message->whole_lines,
                      extra_work(send)))
    return false;
  bool in_arena = xti_direct_in_arena(&send->view);
  if (((!in_arena || is_far(send)) && flags & XTI_IN_ARENA && can_push(send, flags)) ||
      !xti_direct_pays(send->view.message->is_listed, control->receiver.mean_run,
                       send->view.message->mean_run, in_arena,
                       flags & XTI_REACHES && wants_kernel(send, flags)))
    return false;
  /* An attentive receiver has finished with all earlier offers. */
  int64_t share = in_arena && !(flags & XTI_IN_ARENA) ? send->size : fair_share(send, flags);
  int where = share >= MIN_NOTICED ? xti_direct_describe(send, &control->sender) : -1;
  if (where < 0) return false;
  announce(send, &control->sender, (unsigned)where);
  int64_t begin = send->done;
  send->done = cut(send, begin + share, grain);
  publish(send, XTI_CELL_OFFER, send->done - begin);
  send->last_cell = channel->cells;
  return true;
}

static bool push(struct xti_transfer *send, unsigned flags, int64_t limit, int64_t grain) {
  const struct xti_notice *notice = &send->link->channel->control->receiver;
  int64_t begin = send->done;
  if (!(flags & XTI_IN_ARENA)) limit = xti_max(limit, begin + KERNEL_STRETCH);
  if (!xti_direct_copy(send, notice, flags & XTI_IN_ARENA, cut(send, limit, grain))) return false;
  publish(send, XTI_CELL_PUSHED, send->done - begin);
  return true;
}

static bool is_ahead(struct xti_channel *channel) {
  if (channel->cells - channel->seen_consumed < WINDOW) return false;
  xti_channel_refresh(channel);
  return channel->cells - channel->seen_consumed >= WINDOW;
}

/* Publishes one cell, if it can and should. */
static bool emit(struct xti_transfer *send, int64_t limit) {
  struct xti_channel *channel = send->link->channel;
  const struct xti_notice *notice = &channel->control->receiver;
  if (channel->has_ended || !xti_channel_make_room(channel)) return xti_spill_send(send);
  if (send->failed) {
    send->done = send->size;
    publish(send, XTI_CELL_FAILED, 0);
    return true;
  }
  unsigned flags = 0;
  int64_t grain = send->view.message->grain;
  if (send->size >= MIN_NOTICED && is_announced(notice, send->number, &flags)) {
    grain = xti_max(grain, notice->grain);
    if (notice->size != send->size) flags = 0;
    if (!send->sounded) xti_distance_measure(channel->neighbour, notice->probe);
    send->sounded = true;
    if (!send->offer_weighed && flags & XTI_ATTENTIVE) {
      send->offer_weighed = true;
      if (offer(send, flags, grain)) return true;
    }
  }
  if (limit < send->size && limit - send->done < xti_max(MIN_CHUNK, grain)) return false;
  if (can_push(send, flags) && (push(send, flags, limit, grain) || send->failed)) return true;
  if (send->may_wait && flags & XTI_ATTENTIVE && !send->last_cell && is_ahead(channel))
    return false;
  pack(send, limit, grain);
  return true;
}

/* A send waits for its offer, and lest buffers pile up, for a receiver that is far behind. */
static bool is_through(const struct xti_transfer *send) {
  const struct xti_channel *channel = send->link->channel;
  uint64_t lead = send->size <= MIN_CHUNK ? SMALL_LEAD : 1;
  return channel->seen_consumed >= send->last_cell && channel->seen_started + lead > send->number;
}

static bool advance_send(struct xti_transfer *send, int64_t limit) {
  struct xti_channel *channel = send->link->channel;
  bool moved = false;
  if (send->number == channel->messages_ended) {
    while (send->done < send->size && emit(send, limit)) moved = true;
    channel->messages_ended += send->done == send->size;
  }
  if (send->done < send->size) return moved;
  if (!is_through(send)) xti_channel_refresh(channel);
  send->complete = is_through(send);
  return moved || send->complete;
}

/* Receiving. */

static void post(struct xti_transfer *receive) {
  const struct xti_channel *channel = receive->link->channel;
  struct xti_notice *notice = &channel->control->receiver;
  unsigned flags;
  if (receive->size < MIN_NOTICED || receive->failed) return;
  unsigned attention = receive->may_wait ? XTI_ATTENTIVE : 0;
  if (is_announced(notice, receive->number, &flags)) {
    if (attention & ~flags)
      atomic_store_explicit(&notice->state, notice_state(receive->number, flags | attention),
                            memory_order_release);
    return;
  }
  flags = attention;
  if (!receive->op) {
    int where = xti_direct_may_write() ? xti_direct_describe(receive, notice) : -1;
    if (where >= 0) flags |= XTI_WRITABLE | (unsigned)where;
    if (receive->view.message->whole_lines) flags |= XTI_WHOLE_LINES;
    if (channel->neighbour->reachable) flags |= XTI_REACHES;
  }
  notice->probe = xti_distance_write_probe(channel->neighbour);
  announce(receive, notice, flags);
}

static void start_receive(struct xti_transfer *receive) {
  struct xti_channel *channel = receive->link->channel;
  xti_neighbour_update(channel->neighbour);
  receive->number = channel->messages_started++;
  receive->cell_start = 0;
  if (receive->number == channel->messages_ended) post(receive);
  atomic_store_explicit(&channel->control->started, channel->messages_started,
                        memory_order_release);
}

/* Returns whether the offer is used up. */
static bool pull(struct xti_transfer *receive, int64_t end, int64_t limit) {
  const struct xti_notice *notice = &receive->link->channel->control->sender;
  unsigned flags;
  is_announced(notice, receive->number, &flags);
  int64_t grain = xti_max(notice->grain, receive->view.message->grain);
  int64_t stretch = flags & XTI_IN_ARENA ? xti_max(grain, MIN_CHUNK) : KERNEL_STRETCH;
  if (limit < end) {
    if (limit <= receive->done) return false;
    limit = cut(receive, xti_max(limit, receive->done + stretch), grain);
  }
  if (!xti_direct_copy(receive, notice, flags & XTI_IN_ARENA, xti_min(limit, end)))
    xti_transfer_give_up(receive, XT_ERR_SYSTEM);
  return receive->failed || receive->done == end;
}

/* Returns whether the cell is used up. */
static bool absorb(struct xti_transfer *receive, const struct xti_cell *cell, int64_t limit) {
  int64_t end = receive->cell_start + cell->length;
  if (cell->kind == XTI_CELL_FAILED) xti_transfer_give_up(receive, XT_ERR_PEER);
  if (cell->total != receive->size ||
      cell->column_levels != (uint16_t)receive->view.message->column_levels)
    xti_transfer_give_up(receive, XT_ERR_MISMATCH);
  if (cell->kind == XTI_CELL_OFFER && !receive->failed && !pull(receive, end, limit)) return false;
  if (cell->kind == XTI_CELL_DATA) {
    char *base = receive->link->channel->base;
    struct xti_view chunk = xti_view_flat(
        cell->block ? xti_at(base, cell->block) : (char *)cell->data, receive->cell_start);
    for (int64_t i = 0; i < xti_min(cell->length + XTI_CUT, 2048); i += XTI_LINE)
      __builtin_prefetch(chunk.flat + i);
    xti_transfer_deliver(receive, &chunk, end);
    if (cell->overflow) xti_neighbour_drop_pages(chunk.flat, cell->overflow);
  }
  receive->done = receive->cell_start = end;
  receive->complete = cell->kind == XTI_CELL_FAILED || end == cell->total;
  return true;
}

static bool advance_receive(struct xti_transfer *receive, int64_t limit) {
  struct xti_channel *channel = receive->link->channel;
  int64_t before = receive->done;
  if (receive->number != channel->messages_ended) return false;
  xti_neighbour_update(channel->neighbour);
  post(receive);
  while (!receive->complete) {
    struct xti_cell *cell = channel->cell;
    uint32_t number = atomic_load_explicit(&cell->number, memory_order_acquire);
    if (number != (uint32_t)(channel->cells + 1)) break;
    xti_neighbour_update(channel->neighbour);
    if (!absorb(receive, cell, limit)) break;
    channel->cell = xti_at(channel->base, cell->next);
    atomic_store_explicit(&channel->control->consumed, ++channel->cells, memory_order_release);
  }
  if (!receive->complete && xti_spill_is_next(channel)) xti_spill_receive(receive);
  channel->messages_ended += receive->complete;
  return receive->complete || receive->done > before;
}

const struct xti_transport xti_shared_transport = {start_send, start_receive, advance_send,
                                                   advance_receive};
