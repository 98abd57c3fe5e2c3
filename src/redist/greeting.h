/* The first round of a handshake: a hello to each peer, and one from each. */
#ifndef XTI_REDIST_GREETING_H
#define XTI_REDIST_GREETING_H

#include "base/error.h"
#include "redist/order.h"
#include "shm/channel.h"

struct xti_hello {
  uint64_t occasion; /* tells it from a hello that an earlier, failed constructor left behind */
  int tag, node, transport, failed;
  bool survives; /* a failure on its rank would not end the job */
  struct xti_arena_id arena;
  xti_offset channel; /* for the outgoing message, or 0 */
  struct xti_claim {
    int64_t size; /* -1: there is no message in this direction */
    uint64_t order, block_sizes, segments;
    int64_t scalar_size; /* 0 if mixed, or bytes */
    struct xti_outline outline;
  } claims[2];
};

struct xti_verdict {
  int maps_arena, joined_channel;
  struct xti_failure failure; /* only the status is sent if that is 0 */
};

struct xti_peer {
  int rank;     /* as the user counts it */
  int index[2]; /* of its route in each direction, or -1 */
  bool silent;  /* it has no message for this rank, and will never answer */
  bool lost;    /* it failed after its verdict, and has no redist */
  struct xti_hello said, heard;
  struct xti_verdict verdict_said, verdict_heard;
  int *permutations[2];
  MPI_Request requests[2];
};

/* Sends `said` and fills in `heard` or `silent`. With `unmatched` it takes a census, so that it
 * does not wait for good for a peer that does not know of this rank. */
void xti_greet(struct xti_comm *comm, struct xti_peer *peers, int count, bool unmatched);

#endif
