/* The shared transport's state for one transfer, and what its sending and receiving sides both
 * need. For the files of this folder. */
#ifndef XTI_SHM_TRANSFER_H
#define XTI_SHM_TRANSFER_H

#include "shm/channel.h"
#include "transport/datatype.h"

struct xti_shared_transfer {
  struct xti_mpi_transfer mpi;
  uint64_t number; /* of the message on its channel */
  bool may_go_directly;
  bool wants_distance; /* until the probe has been written, or timed */

  /* A send's. */
  uint64_t last_cell;       /* that must be consumed before the arrays are free, or 0 */
  bool has_considered_read; /* by the receiver */

  /* A receive's. */
  int64_t cell_start; /* in the stream, of the cell that it is reading */
  bool is_described, is_described_as_blocking;
  bool comes_by_mpi; /* no more cells belong to it */
};

static inline struct xti_shared_transfer *xti_shared_state(const struct xti_transfer *transfer) {
  return transfer->state;
}

static inline struct xti_channel *xti_channel_of(const struct xti_transfer *transfer) {
  return transfer->link->state;
}

/* A short message for which about as much comes back finds a ping-pong block in its sender's cache.
 * Packing it then beats any direct copy, which would have to fetch each line. */
static inline bool xti_has_return_traffic(const struct xti_transfer *transfer) {
  const struct xti_link *opposite = transfer->link->opposite;
  if (transfer->size > XTI_PINGPONG_SIZE || !opposite ||
      opposite->transport != transfer->link->transport)
    return false;
  const struct xti_channel *back = opposite->state;
  return 2 * back->last_size >= transfer->size;
}

static inline void xti_shared_transfer_init(struct xti_transfer *transfer) {
  enum { LONG_MESSAGE = 64 * 1024, MEASURED_EVERY = 4 };
  struct xti_channel *channel = xti_channel_of(transfer);
  struct xti_shared_transfer *state = xti_shared_state(transfer);
  *state = (struct xti_shared_transfer){.number = channel->messages++};
  channel->last_size = transfer->size;
  xti_mpi_init(transfer);
  if (transfer->size < XTI_MIN_DESCRIBED) return;
  state->may_go_directly = !xti_has_return_traffic(transfer);
  /* A short message would notice the probe's cache miss. */
  state->wants_distance = transfer->size > LONG_MESSAGE || state->number % MEASURED_EVERY == 0;
}

/* Such a message is handed to the datatype transport, which never needs a second copy of it. */
static inline bool xti_is_huge(int64_t size) { return size > XTI_MAX_PACKED_SIZE; }

/* Where to end a chunk that starts at `done`: at most at `end`, and if possible at a multiple of
 * `grain`, which suits the copying kernels. */
static inline int64_t xti_chunk_end(const struct xti_transfer *transfer, int64_t end,
                                    int64_t grain) {
  if (end >= transfer->size) return transfer->size;
  const int64_t rounded = end - end % grain;
  return rounded > transfer->done ? rounded : end - end % XTI_CUT;
}

/* Completes a descriptor of the transfer, and shows it to the peer. */
static inline void xti_descriptor_publish(struct xti_descriptor *descriptor,
                                          const struct xti_transfer *transfer, unsigned flags) {
  descriptor->size = transfer->size;
  descriptor->mean_run = transfer->view.flat ? transfer->size : transfer->view.message->mean_run;
  descriptor->grain = transfer->view.message->grain;
  descriptor->other_work = transfer->other_work;
  const uint64_t state = xti_descriptor_state(xti_shared_state(transfer)->number, flags);
  atomic_store_explicit(&descriptor->state, state, memory_order_release);
}

/* A forked child must not touch its parent's channels. There this ends the transfer as failed. */
static inline bool xti_refuse_in_child(struct xti_transfer *transfer) {
  static const struct xti_problem forked = {
      XT_ERR_STATE, "is a forked child, which cannot use its parent's shared memory with rank", ""};
  if (!xti_arena_is_inherited) return false;
  xti_transfer_fail(transfer, &forked);
  transfer->done = transfer->size;
  transfer->complete = true;
  return true;
}

#endif
