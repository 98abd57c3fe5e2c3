/* What the two ends of a channel share, all of it in the sender's arena. shared.c explains how they
 * use it, and tests/contract/channel.pml models that. For the files of this folder. */
#ifndef XTI_SHM_PROTOCOL_H
#define XTI_SHM_PROTOCOL_H

#include "plan/message.h"
#include "shm/mapping.h"

/* Each cell accounts for the next `length` bytes of a message, and says how they travel. */
enum xti_cell_kind {
  XTI_CELL_PACKED,  /* they lie in the cell, or in its block of the pool */
  XTI_CELL_PING,    /* they lie in a ping-pong block in the sender's arena */
  XTI_CELL_PONG,    /* they lie in one in the receiver's arena */
  XTI_CELL_WRITTEN, /* the sender has written them to the receiver's arrays */
  XTI_CELL_TO_READ, /* the receiver is to read them from the sender's arrays */
  XTI_CELL_BY_MPI,  /* the whole message comes as an MPI message; this is its last cell */
  XTI_CELL_FAILED   /* the sender has failed; this is the message's last cell */
};

/* Two cache lines, the second only for data. The sender fills it, then stores `number` with release
 * order. */
struct xti_cell {
  _Atomic uint32_t number; /* among the cells sent on the channel, from 1 */
  uint16_t kind;
  uint16_t arrangement; /* the low bits of the message's, which both ends must share */
  xti_offset next;      /* in the ring */
  xti_offset block;     /* or 0 */
  int32_t length;
  int32_t overflow; /* bytes of overflow memory at `block`, whose pages the receiver frees */
  int64_t total;    /* the size of the message */
  char data[XTI_CUT + XTI_LINE];
};

/* Whether a message of this size lies in its cell, and reaches the second line. */
static inline bool xti_fills_second_line(int64_t size) {
  return size > XTI_CUT && size <= XTI_CUT + XTI_LINE;
}

static inline bool xti_is_pingpong(const struct xti_cell *cell) {
  return cell->kind == XTI_CELL_PING || cell->kind == XTI_CELL_PONG;
}

/* A smaller message has arrived before a descriptor could be read, so it gets none. */
enum { XTI_MIN_DESCRIBED = 8 * 1024 };

enum xti_descriptor_flags {
  XTI_HAS_LAYOUT = 1, /* `layout` and `addresses` are set, and the peer may use the arrays */
  XTI_IN_ARENA = 2,   /* the arrays lie in their owner's arena */
  /* The rest are for a receive. */
  XTI_BLOCKING = 4,        /* the receiver stays in the library until it has the message */
  XTI_KERNEL_MAY_READ = 8, /* it can read the sender's arrays with process_vm_readv */
  XTI_WHOLE_LINES = 16,    /* as in xti_message */
  XTI_CLAIMED = 32,        /* set by the sender: the receive can no longer be cancelled */
  XTI_FLAGS_END = 64
};

/* What one end says of its side of one message. The other members are written before `state`, which
 * has release order, and not again until that message is complete. */
struct xti_descriptor {
  _Atomic uint64_t state; /* the message's number and the flags, or 0 */
  int64_t size;
  int64_t mean_run, grain; /* as in xti_message */
  int64_t other_work;      /* as in xti_transfer */
  /* These point into the arena of the end that is described; see layout.h and distance.h. */
  xti_offset layout, addresses;
  _Atomic xti_offset probe; /* or 0; it may also be read once the message is complete */
};

struct xti_channel_header {
  /* Written by the receiver, with release order. */
  _Atomic uint64_t consumed; /* cells that it has finished with */
  _Atomic uint64_t started;  /* messages that it has started to receive */
  atomic_bool closed;

  /* Written once by the sender. */
  xti_offset first_cell;
  _Atomic uint64_t end; /* 0, or the number of the first cell that will never come */

  _Alignas(XTI_LINE) struct xti_descriptor send;    /* for the latest XTI_CELL_TO_READ */
  _Alignas(XTI_LINE) struct xti_descriptor receive; /* for the oldest unfinished receive */
};

/* Messages are numbered from 0 on each channel. */
static inline uint64_t xti_descriptor_state(uint64_t number, unsigned flags) {
  return (number + 1) * XTI_FLAGS_END + flags;
}

static inline bool xti_state_describes(uint64_t state, uint64_t number) {
  return state / XTI_FLAGS_END == number + 1;
}

#endif
