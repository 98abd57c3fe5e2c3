/* A redist is a schedule of messages, an endpoint on its communicator, and a link for each message.
 */
#ifndef XTI_REDIST_REDIST_H
#define XTI_REDIST_REDIST_H

#include "base/config.h"
#include "redist/schedule.h"
#include "transport/transport.h"

struct Xt_redist_ {
  int references; /* the user's, and one for each live request */
  struct xti_schedule *schedule;
  struct xti_link *links[2]; /* as the schedule's routes */
  int self[2];               /* which of them leads to this rank, or -1 */
  int first_send;            /* the number of routes that go to lower ranks than this one */
  struct xti_peers *late;    /* peers that have yet to make their side, or NULL; see hello.h */
  struct xti_usage *usage;   /* for the run report, or NULL */

  /* The exchanges that have yet to receive, oldest first, and a few finished ones for reuse. */
  struct xti_exchange *first_receiving, *last_receiving, *spare;
  int num_spare;
  int64_t largest_exchange; /* in bytes, if the buffer pool has been told of it */

  struct xti_comm *comm;
  struct xti_endpoint *endpoint;
  uint64_t map_id; /* of the map that it or its parent was made from, or 0 */
  struct Xt_config_ config;
  int cache_size;
  int unlike_peer; /* a rank that cuts its message into other segments, or -1 */
  struct xti_variant *variants;
  char *name;
};

/* For the run report: the clock and the heap when a constructor began. */
struct xti_setup_start {
  bool is_set;
  double time;
  int64_t heap;
};

/* How a redist comes about, besides its schedule. */
struct xti_redist_origin {
  bool unmatched, keeps_order, distinct; /* as in xti_builder */
  bool is_fresh;                         /* straight from a builder, so its order is still open */
  uint64_t map_id;
  const struct Xt_redist_ *parent; /* that it is a copy, repeat or reverse of, or NULL */
  int cache_size;                  /* -1 for the default */

  /* For errors and the run report, as in xti_builder. Without a kind it has its parent's. */
  const char *kind;
  uint64_t stage_of;
  struct xti_setup_start start;
};

/* Consumes the schedule and meets its peers; see xti_redist_build. */
Xt_redist xti_redist_new(struct xti_comm *comm, struct xti_schedule *schedule,
                         const struct Xt_config_ *config, struct xti_redist_origin origin);
void xti_redist_release(Xt_redist redist);

/* Refuses NULL, and calls while the library is not running. */
static inline int xti_redist_check(Xt_redist redist) {
  return xti_check_running() ? xti_status() : xti_check_pointer(redist, "redist");
}

#endif
