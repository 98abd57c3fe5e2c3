/* A channel is a one-way queue between two processes, and the shared transport's state for one
 * link. Its cells (protocol.h) form a ring in the sender's arena. The ring grows when it is full,
 * so a sender never needs its receiver in order to hand a message over. */
#ifndef XTI_SHM_CHANNEL_H
#define XTI_SHM_CHANNEL_H

#include "shm/arena.h"
#include "shm/blocks.h"
#include "shm/layout.h"
#include "shm/protocol.h"

/* One end's private state. */
struct xti_channel {
  struct xti_channel_header *header;
  char *base;            /* of the sender's arena */
  struct xti_cell *cell; /* the next to be written, or read */
  uint64_t cells;        /* written, or read, so far */
  uint64_t messages;     /* started so far */
  int64_t last_size;     /* of the latest of them */
  struct xti_neighbour *neighbour;
  int rank; /* of the other end, on the wire */
  bool is_sender;

  /* The sender's. Reading the header is a cache miss, so it keeps what it last saw there. */
  bool has_ended;
  uint64_t seen_consumed, seen_started;
  int64_t ring_size;
  struct xti_borrower borrower;
  STAILQ_ENTRY(xti_channel) retired;

  /* The receiver's. */
  uint64_t messages_received;

  struct xti_layouts *layouts; /* NULL until a message is described for a direct copy */
};

/* The sender creates a channel, and the receiver joins it. Both give NULL, and record nothing, if
 * there is no room. */
struct xti_channel *xti_channel_create(int rank);
struct xti_channel *xti_channel_join(struct xti_neighbour *sender, int rank, xti_offset header);

/* Local; accepts NULL. If a receiver may have joined, the sender's memory is reused only after that
 * has closed too. */
void xti_channel_close(struct xti_channel *channel, bool may_be_joined);

/* Gives back all that no channel uses, as xt_finalize does. No exchange may be running. */
void xti_channels_release_memory(void);

/* The rest is for the sender. */

/* Reads the receiver's counts, and shrinks a ring that has emptied. */
void xti_channel_refresh(struct xti_channel *channel);

/* The receiver will look at the cell after the one that is published, so that must be free too. */
static inline bool xti_channel_has_room(const struct xti_channel *channel) {
  return channel->cells - channel->seen_consumed + 2 <= (uint64_t)channel->ring_size;
}

/* Makes room to publish one more cell; false if the arena is full. */
bool xti_channel_grow(struct xti_channel *channel);

#endif
