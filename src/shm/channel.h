/* A one-way queue between two processes, in the sender's arena. It is a ring of cells that grows
 * when it is full, so a sender never needs its receiver in order to hand a message over.
 * tests/contract/channel.pml models it. */
#ifndef XTI_SHM_CHANNEL_H
#define XTI_SHM_CHANNEL_H

#include "plan/message.h"
#include "shm/arena.h"

enum xti_cell_kind {
  XTI_CELL_DATA,   /* the next `length` bytes, in the cell or its block */
  XTI_CELL_PUSHED, /* the sender has written them to the receiver's arrays */
  XTI_CELL_OFFER,  /* the receiver is to read them from the sender's arrays */
  XTI_CELL_FAILED  /* the rest of the message will not come */
};

/* Places in an arena are counted in cache lines. */
typedef uint32_t xti_place;
enum { XTI_LINE = 64 };

/* The sender fills a cell, then stores `number` with release order. */
struct xti_cell {
  _Atomic uint32_t number;      /* counts from 1 */
  uint16_t kind, column_levels; /* the low bits of the message's */
  xti_place next, block;
  int64_t length, total; /* of this cell and of its message */
  char data[];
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
  _Atomic uint64_t state; /* (the message's number + 1) * XTI_NOTICE_FLAGS + flags */
  int64_t size, mean_run, grain, other_work;
  xti_place sketch, addresses;
  /* Changes with each message, in a line of its own that no prefetcher brings along. */
  _Alignas(2 * XTI_LINE) uint64_t echo;
};

struct xti_control {
  _Atomic uint64_t end; /* 0, or the number of the first cell that will never come; see spill.h */
  /* Written by the receiver, with release order. */
  _Atomic uint64_t consumed; /* cells that it has finished with */
  _Atomic uint64_t started;  /* messages that it has begun to receive */
  atomic_bool closed;
  xti_place first_cell; /* set by the sender, once */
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
  struct xti_cell *oldest; /* not yet seen consumed */
  int64_t num_cells, cell_size, block_size;
  xti_place *spare_blocks;
  int64_t num_spare_blocks, num_blocks, spare_capacity;

  /* For copies between the two sides' arrays. */
  struct xti_neighbour *neighbour;
  uint64_t *own_addresses; /* in the arena, one for each segment */
  int64_t own_capacity;
  struct xti_message peer_message;
  uint64_t peer_serial;
  char **peer_bases;
  int64_t peer_capacity;

  bool is_sender, has_ended;
  struct xti_channel *next_retired;
};

static inline void *xti_at(char *base, xti_place place) { return base + (size_t)place * XTI_LINE; }

static inline xti_place xti_place_of(const void *memory) {
  return (xti_place)(((const char *)memory - xti_arena_base) / XTI_LINE);
}

static inline void xti_prefetch_to_write(const char *memory, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i += XTI_LINE)
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(memory[i])); /* compilers would ask only to read it */
#else
    __builtin_prefetch(memory + i, 1);
#endif
}

/* Both give NULL, and record nothing, if there is no room. */
struct xti_channel *xti_channel_create(int64_t usual_size, int64_t block_size);
struct xti_channel *xti_channel_join(struct xti_neighbour *sender, xti_place control);

/* Local. The sender's memory is reused once the receiver has closed too, if there ever was one. */
void xti_channel_close(struct xti_channel *channel, bool was_joined);

/* Looks at the receiver's progress, and takes back the blocks that it has emptied. */
void xti_channel_refresh(struct xti_channel *channel);

/* Makes sure that the next cell can be published; false if the arena is full. */
bool xti_channel_grow(struct xti_channel *channel);
static inline bool xti_channel_make_room(struct xti_channel *channel) {
  return channel->cells - channel->seen_consumed + 2 <= (uint64_t)channel->num_cells ||
         xti_channel_grow(channel);
}

/* A block for the next cell, or 0 if the arena is full. */
xti_place xti_channel_take_block(struct xti_channel *channel);

#endif
