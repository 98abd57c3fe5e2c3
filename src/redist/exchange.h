/* One exchange from its start to its end. Finished ones are reused, so a call allocates nothing.
 *
 * A failure in an exchange is kept in it, and reported by xti_exchange_conclude. So starting and
 * testing never have to wait for a peer, and a failure is not blamed on a later call that happened
 * to make progress for this one. */
#ifndef XTI_REDIST_EXCHANGE_H
#define XTI_REDIST_EXCHANGE_H

#include "base/alloc.h"
#include "comm/need.h"
#include "redist/redist.h"
#include "redist/request.h"

struct xti_exchange {
  struct Xt_request_ request;
  Xt_redist redist;

  /* Set by the caller before the start. */
  struct xti_schedule *schedule;
  char **bases; /* the source addresses, the destination ones, and the staging buffer's */
  Xt_op op;
  bool runs[2];  /* by xti_direction */
  bool overlaps; /* all reads must come before any write */
  bool ordered;  /* senders take turns, as their values may meet */
  /* Set by xti_offload_begin. With `gpu_stores` the destination is on a GPU, and the transports
   * only fill buffers. */
  struct xti_offload *offload;
  bool gpu_stores;

  bool refused;      /* its call failed at once, and it only answers its peers */
  bool is_receiving; /* it is in the redist's queue */
  int open_sends, receives_applied;
  int64_t step, num_steps;
  struct xti_buffer *staging;
  bool staging_failed;
  struct xti_failure *failure;
  double next_look; /* for peers that are gone, if it is tested and not waited for */

  int64_t bases_capacity;
  struct xti_exchange *next;
  struct xti_transfer transfers[]; /* the sends, then the receives, then the transports' state */
};

static inline int xti_num_transfers(const struct xti_exchange *exchange, int direction) {
  return exchange->runs[direction] ? exchange->schedule->count[direction] : 0;
}

static inline struct xti_transfer *xti_transfers_of(struct xti_exchange *exchange, int direction) {
  return exchange->transfers + (direction == XTI_OUT ? 0 : exchange->schedule->count[XTI_OUT]);
}

static inline char *const *xti_bases_of(const struct xti_exchange *exchange, int direction) {
  return exchange->bases + direction * exchange->schedule->num_arrays;
}

static inline const char *xti_side_name(int direction) {
  return direction == XTI_OUT ? "source" : "destination";
}

/* Moves the call's failure, if it has one, into the exchange. */
static inline void xti_keep_failure(struct xti_exchange *exchange) {
  if (!xti_status()) return;
  if (!exchange->failure) {
    exchange->failure = xti_resize_vital(NULL, 1, sizeof *exchange->failure);
    *exchange->failure = *xti_failure();
  }
  xti_forget_failure();
}

/* Has room for `num_arrays`, unless that fails and is recorded. */
struct xti_exchange *xti_exchange_take(Xt_redist redist, int num_arrays);

/* Unless `blocking`, which promises that xti_exchange_wait follows, it does all that the peers need
 * of this rank. */
void xti_exchange_start(struct xti_exchange *exchange, bool blocking);

void xti_exchange_wait(struct xti_exchange *exchange);

/* Does what it can without waiting, and returns whether the exchange is complete. */
bool xti_exchange_test(struct xti_exchange *exchange);

/* Records any failure of a complete exchange, and gives it back to its redist. */
void xti_exchange_conclude(struct xti_exchange *exchange);

/* In place of all those, for a call that was refused: tells the destinations, and drops what the
 * sources send, without waiting for either. So the next exchange finds the links in step. */
void xti_exchange_refuse(struct xti_exchange *exchange);

/* For a redist that has no live request. */
void xti_exchanges_free(Xt_redist redist);

#endif
