/* Ping-pong blocks: buffers that two neighbours take turns to fill.
 *
 * A core that has just read a buffer has its cache lines, so writing the next outgoing chunk there
 * costs no traffic. Writing to any other buffer must first take each line from its last reader.
 * Where data flows both ways, that can nearly halve the time of a packed message.
 *
 * The one rule: a block belongs to whichever of the two last received it, in whoever's arena it
 * lies. Where data flows one way, the few blocks end up with the receiver, and the sender uses the
 * pool (blocks.h). */
#ifndef XTI_SHM_PINGPONG_H
#define XTI_SHM_PINGPONG_H

#include <stdbool.h>
#include <stdint.h>

enum { XTI_PINGPONG_SIZE = 128 * 1024, XTI_PINGPONGS_MADE = 4 };

struct xti_pingpong {
  char *data;
  int32_t cached; /* the bytes that this process has last read there */
  bool is_own;    /* it lies in this process's arena */
};

/* What a process keeps for one neighbour. It starts zeroed. */
struct xti_pingpongs {
  int num_held, num_made;
  struct xti_pingpong held[2 * XTI_PINGPONGS_MADE]; /* a stack */
  char *made[XTI_PINGPONGS_MADE];                   /* in this process's arena */
};

/* Takes the block that was received last, or makes one. False if none is to be had. */
bool xti_pingpong_take(struct xti_pingpongs *blocks, struct xti_pingpong *block);

/* For a block that has been read, or that its receiver will never read. */
void xti_pingpong_keep(struct xti_pingpongs *blocks, char *data, int32_t cached, bool is_own);

/* Call after filling a block, and before reading one. The neighbour orders those two, but another
 * thread may do the second, and this shows the order to a thread sanitizer. */
void xti_pingpong_order_threads(void);

/* Gives up all that this process holds, and frees those of its own that nobody holds. */
void xti_pingpongs_release(struct xti_pingpongs *blocks);

#endif
