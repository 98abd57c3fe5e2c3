/* A one-way queue between two processes, in the sender's arena. It is a ring of cells that grows
 * when it is full, so a sender never needs its receiver in order to hand a message over.
 * tests/contract/channel.pml models it. */
#ifndef XTI_SHM_CHANNEL_H
#define XTI_SHM_CHANNEL_H

#include "plan/message.h"
#include "shm/arena.h"
#include "shm/blocks.h"
#include "shm/neighbour.h"

enum xti_cell_kind {
  XTI_CELL_DATA,   /* the next `length` bytes, in the cell or its block */
  XTI_CELL_PUSHED, /* the sender has written them to the receiver's arrays */
  XTI_CELL_OFFER,  /* the receiver is to read them from the sender's arrays */
  XTI_CELL_FAILED  /* the rest of the message will not come */
};

/* The sender fills a cell, then stores `number` with release order. */
struct xti_cell {
  _Atomic uint32_t number;      /* counts from 1 */
  uint16_t kind, column_levels; /* the low bits of the message's */
  xti_offset next, block;
  int32_t length;   /* of this cell's part of the message */
  int32_t overflow; /* bytes of overflow memory at `block`, whose pages the receiver frees */
  int64_t total;    /* the size of the message */
  char data[XTI_CUT];
};

enum xti_notice_flags {
  XTI_ATTENTIVE = 1,    /* the receiver stays until the message is complete */
  XTI_WRITABLE = 2,     /* the sender may write to its arrays */
  XTI_REACHES = 8,      /* it can read memory outside the sender's arena */
  XTI_IN_ARENA = 16,    /* all of the message lies in its owner's arena */
  XTI_WHOLE_LINES = 32, /* as in xti_message */
  XTI_NOTICE_FLAGS = 64
};

/* One side's word on a message: where it lies. Written before `state`, which has release order,
 * and not again until that message is complete. */
struct xti_notice {
  _Alignas(
      XTI_LINE) _Atomic uint64_t state; /* (the message's number + 1) * XTI_NOTICE_FLAGS + flags */
  int64_t size, mean_run, grain, other_work;
  xti_offset sketch, addresses;
  xti_offset probe; /* see distance.h */
};

struct xti_control {
  _Atomic uint64_t end; /* 0, or the number of the first cell that will never come; see spill.h */
  /* Written by the receiver, with release order. */
  _Atomic uint64_t consumed; /* cells that it has finished with */
  _Atomic uint64_t started;  /* messages that it has begun to receive */
  atomic_bool closed;
  xti_offset first_cell; /* set by the sender, once */
  struct xti_notice receiver, sender;
};

/* One side's private state. */
struct xti_channel {
  struct xti_control *control;
  char *base;            /* of the sender's arena */
  struct xti_cell *cell; /* the next to be written, or read */
  uint64_t cells;        /* written, or read, so far */
  uint64_t messages_started, messages_ended;

  /* The sender's: what it last saw of the receiver, and what it has to write into. */
  uint64_t seen_consumed, seen_started;
  int64_t num_cells;
  struct xti_borrower borrower;

  /* For copies between the two sides' arrays. */
  struct xti_neighbour *neighbour;
  uint64_t *own_addresses; /* in the arena, one for each segment */
  int64_t own_capacity;
  struct xti_message peer_message;
  uint64_t peer_serial;
  char **peer_bases;
  int64_t peer_capacity;

  int rank; /* of the other side */
  bool is_sender, has_ended;
  STAILQ_ENTRY(xti_channel) retired;
};

/* Both give NULL, and record nothing, if there is no room. */
struct xti_channel *xti_channel_create(int rank);
struct xti_channel *xti_channel_join(struct xti_neighbour *sender, int rank, xti_offset control);

/* Local. The sender's memory is reused once the receiver has closed too, if there ever was one. */
void xti_channel_close(struct xti_channel *channel, bool was_joined);

/* Gives back all shared memory that nothing uses, as xt_finalize does. No exchange may be running.
 */
void xti_channels_release_memory(void);

/* Looks at the receiver's progress, and shrinks a ring that has emptied. */
void xti_channel_refresh(struct xti_channel *channel);

/* Makes sure that the next cell can be published; false if the arena is full. */
bool xti_channel_grow(struct xti_channel *channel);
static inline bool xti_channel_make_room(struct xti_channel *channel) {
  return channel->cells - channel->seen_consumed + 2 <= (uint64_t)channel->num_cells ||
         xti_channel_grow(channel);
}

#endif
