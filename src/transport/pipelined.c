/* Sends a large message as several MPI messages, so that the network moves one chunk while the
 * sender packs the next and the receiver unpacks the last. The time is then the larger of copying
 * and sending, and not their sum. It is used between nodes, for messages of 512 KiB or more.
 *
 * The number of chunks is fixed when the link is made, whatever the levels and fields of a call.
 * So ends that disagree on a size, or one that has failed and knows none, still match message for
 * message, and find the mistake as the packed transport does.
 *
 * A blocking end keeps only a few chunks in flight, whose buffers it reuses while they are in the
 * cache. Any other posts them all before its call returns, as the rule of progress demands. */
#include "transport/pipelined.h"

#include "base/arith.h"
#include "transport/datatype.h"
#include "transport/packed.h"

enum {
  MIN_CHUNK = 256 * 1024, /* smaller ones lose more to MPI's handshakes than they gain */
  ALIGNMENT = 32 * 1024,  /* of the cuts; a multiple of XTI_CUT, and of most messages' grain */
  SENDS_IN_FLIGHT = 3,
  RECEIVES_IN_FLIGHT = 4
};

/* Otherwise the first chunk is the whole message, and the others are empty. */
static bool is_cut(const struct xti_transfer *transfer) {
  return transfer->size <= XTI_MAX_PACKED_SIZE &&
         transfer->size >= transfer->link->num_chunks * ALIGNMENT;
}

static int64_t start_of(const struct xti_transfer *transfer, int chunk) {
  if (chunk == 0) return 0;
  if (chunk == transfer->link->num_chunks || !is_cut(transfer)) return transfer->size;
  return transfer->size * chunk / transfer->link->num_chunks / ALIGNMENT * ALIGNMENT;
}

static bool has_unposted(const struct xti_transfer *transfer) {
  const struct xti_pipeline *pipeline = transfer->state;
  return pipeline->posted < transfer->link->num_chunks;
}

static void post_next(struct xti_transfer *transfer) {
  struct xti_pipeline *pipeline = transfer->state;
  struct xti_chunk *chunk = &pipeline->chunks[pipeline->posted];
  const enum xti_direction direction = transfer->link->direction;
  const int64_t begin = start_of(transfer, pipeline->posted++);
  chunk->mpi = (struct xti_mpi_transfer){MPI_REQUEST_NULL, NULL, begin};
  chunk->transfer = *transfer;
  chunk->transfer.state = &chunk->mpi;
  chunk->transfer.done = begin;
  chunk->transfer.size = start_of(transfer, pipeline->posted);
  if (begin == 0 && !is_cut(transfer))
    xti_packed_transport.start[direction](&chunk->transfer);
  else if (direction == XTI_OUT)
    xti_packed_post_send(&chunk->transfer);
  else
    xti_packed_post_receive(&chunk->transfer);
  if (chunk->transfer.failed) xti_transfer_fail(transfer, chunk->transfer.problem);
  /* Empty chunks count as part of the message, so `done` reaches `size` only with the last. */
  if (direction == XTI_OUT && (chunk->transfer.size < transfer->size || !has_unposted(transfer)))
    transfer->done = chunk->transfer.size;
}

/* Finishes the oldest chunk, if MPI has. A received one is delivered. */
static bool finish_next(struct xti_transfer *transfer) {
  struct xti_pipeline *pipeline = transfer->state;
  if (pipeline->finished == pipeline->posted) return false;
  struct xti_transfer *chunk = &pipeline->chunks[pipeline->finished].transfer;
  const enum xti_direction direction = transfer->link->direction;
  chunk->failed |= transfer->failed;
  if (!chunk->complete && !xti_packed_transport.advance[direction](chunk, chunk->size))
    return false;
  if (chunk->failed) xti_transfer_fail(transfer, chunk->problem);
  if (direction == XTI_IN) transfer->done = chunk->size;
  transfer->complete = ++pipeline->finished == transfer->link->num_chunks;
  return true;
}

static bool may_post(const struct xti_transfer *transfer, int in_flight) {
  const struct xti_pipeline *pipeline = transfer->state;
  const bool stays = transfer->is_blocking && !transfer->never_waits;
  return has_unposted(transfer) && (!stays || pipeline->posted - pipeline->finished < in_flight);
}

static void reset(struct xti_transfer *transfer) {
  struct xti_pipeline *pipeline = transfer->state;
  pipeline->posted = 0;
  pipeline->finished = 0;
}

static void start_send(struct xti_transfer *send) {
  reset(send);
  post_next(send);
}

static bool advance_send(struct xti_transfer *send, int64_t limit) {
  bool moved = false;
  while (finish_next(send)) moved = true;
  while (may_post(send, SENDS_IN_FLIGHT) && send->done <= limit) {
    post_next(send);
    while (finish_next(send)) continue;
    moved = true;
  }
  return moved;
}

static void start_receive(struct xti_transfer *receive) {
  reset(receive);
  while (may_post(receive, RECEIVES_IN_FLIGHT)) post_next(receive);
}

/* A blocking call returns after each chunk, so that its sends keep the network busy meanwhile. */
static bool advance_receive(struct xti_transfer *receive, int64_t limit) {
  (void)limit;
  if (!finish_next(receive)) return false;
  while (may_post(receive, RECEIVES_IN_FLIGHT)) post_next(receive);
  while (!receive->is_blocking && finish_next(receive)) continue;
  return true;
}

/* The peer may yet start its side, and then counts on all the chunks. */
static bool cancel(struct xti_transfer *transfer) {
  struct xti_pipeline *pipeline = transfer->state;
  struct xti_transfer given_up = *transfer;
  given_up.failed = true;
  while (has_unposted(transfer)) post_next(&given_up);
  for (; pipeline->finished < pipeline->posted; pipeline->finished++) {
    struct xti_transfer *chunk = &pipeline->chunks[pipeline->finished].transfer;
    if (!chunk->complete) xti_mpi_cancel(chunk);
  }
  return true;
}

static bool open_link(struct xti_link *link, int64_t size, struct xti_link_address *own) {
  (void)own;
  if (!link->both_pack || size < 2 * MIN_CHUNK || size > XTI_MAX_PACKED_SIZE) return false;
  link->num_chunks = (int)xti_min(size / MIN_CHUNK, XTI_MAX_CHUNKS);
  return true;
}

static int kind_of(const struct xti_link *link, const struct xti_message *message) {
  (void)link;
  return message->size > XTI_MAX_PACKED_SIZE ? XT_TRANSPORT_DATATYPE : XT_TRANSPORT_PACKED;
}

const struct xti_transport xti_pipelined_transport = {.transfer_size = sizeof(struct xti_pipeline),
                                                      .open = open_link,
                                                      .kind = kind_of,
                                                      .start = {start_send, start_receive},
                                                      .advance = {advance_send, advance_receive},
                                                      .cancel = cancel};
