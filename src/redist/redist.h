/* The redist itself: a schedule, and a link to each of its peers. */
#ifndef XTI_REDIST_REDIST_H
#define XTI_REDIST_REDIST_H

#include "redist/schedule.h"
#include "transport/local.h"
#include "transport/transport.h"

struct Xt_redist_ {
  int references; /* the user's, and one for each live request */
  struct xti_schedule *schedule;
  struct xti_link *links[2]; /* as the schedule's routes */
  int self[2];               /* which of them leads to this rank, or -1 */
  struct xti_flight *first_active, *last_active, *spare_flights;
  struct xti_usage *usage; /* for the run report, or NULL */

  struct xti_comm *comm;
  struct Xt_config_ config;
  int tag, cache_size;
  int unlike_peer; /* a rank that cuts its message into other segments, or -1 */
  struct xti_parcels parcels;
  struct xti_variant *variants;
  char *name;
  struct Xt_redist_ *next_deleted;
};

struct xti_meeting_terms {
  bool unmatched, keeps_order, distinct; /* as in xti_builder */
  bool is_fresh; /* straight from a builder, so that its order is still open */
  int cache_size;
};

/* Consumes the schedule and meets its peers; see xti_redist_build. */
Xt_redist xti_redist_new(struct xti_comm *comm, struct xti_schedule *schedule,
                         const struct Xt_config_ *config, struct xti_meeting_terms terms);
void xti_redist_release(Xt_redist redist);

/* Fills in the links. Any failure, here or on a peer, is recorded. */
void xti_handshake(Xt_redist redist, struct xti_meeting_terms terms);

/* Refuses NULL, and calls while the library is not running. */
int xti_redist_check(Xt_redist redist);

#endif
