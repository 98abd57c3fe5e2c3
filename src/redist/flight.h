/* One exchange from its start to its end. Flights are reused, so a call allocates nothing. */
#ifndef XTI_REDIST_FLIGHT_H
#define XTI_REDIST_FLIGHT_H

#include "redist/redist.h"
#include "redist/request.h"

struct xti_flight {
  struct Xt_request_ request;
  Xt_redist redist;

  /* Set by the caller before the start. */
  struct xti_schedule *schedule;
  char **bases; /* the source addresses, the destination ones, then `staging` */
  Xt_op op;
  bool runs[2];  /* by xti_direction */
  bool overlaps; /* all reads must come before any write */
  bool ordered;  /* senders take turns, as their values may meet */

  bool abandoned; /* it failed at once, and only answers its peers */
  bool active;    /* in the redist's queue */
  int open_sends, receives_applied;
  int64_t step, num_steps;
  int64_t bases_capacity;
  char *staging; /* as in plan/weigh.h */
  int64_t staging_size;
  bool staging_failed; /* a staged message has not arrived */
  struct xti_flight *next;
  struct xti_transfer transfers[]; /* the sends, then the receives */
};

/* Has room for `num_arrays`, unless that fails and is recorded. */
struct xti_flight *xti_flight_take(Xt_redist redist, int num_arrays);

/* Gives the status. A blocking one, or one that fails, is over when this returns. */
int xti_flight_start(struct xti_flight *flight, Xt_request *request);

/* After a refused call: tells the destinations, and drops what the sources send, without waiting
 * for either. So nobody hangs, and the next exchange finds the links in step. */
void xti_flight_abandon(struct xti_flight *flight);

/* If abandoned flights are still open, takes over the user's reference until xt_finalize. */
bool xti_flights_keep_abandoned(Xt_redist redist);

void xti_flights_free(Xt_redist redist);

#endif
