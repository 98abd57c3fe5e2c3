/* All waiting for other ranks goes through this file. It keeps MPI progressing, and yields the core
 * after a short spin. A wait that lasts also looks for the reasons why it might never end: a peer
 * that is gone (need.h), or ranks that wait for each other (deadlock.h). */
#ifndef XTI_COMM_WAIT_H
#define XTI_COMM_WAIT_H

#include "comm/deadlock.h"

/* Set `needs` and call xti_wait_restart. The rest is large, and is filled in only if needed. */
struct xti_wait {
  const struct xti_needs *needs;
  unsigned spins;
  bool has_printed;
  double start, next_service, next_check;
  struct xti_deadlock_search search;
};

/* Call before the first poll, and after any progress. */
static inline void xti_wait_restart(struct xti_wait *wait) { wait->spins = 0; }

/* Call after each fruitless poll. Returns true, with the failure recorded, if the caller must give
 * up each need for which xti_wait_is_lost holds. Where it cannot, the job ends instead. */
bool xti_wait_idle(struct xti_wait *wait);

/* `wait` is NULL after xti_look_for_lost_needs. */
bool xti_wait_is_lost(const struct xti_wait *wait, const struct xti_need *need);

/* For a call that must not wait: lets MPI progress, and now and then acts as xti_wait_idle, except
 * that it looks for no circles. `*next_look` starts at 0, and is kept between calls. */
bool xti_look_for_lost_needs(const struct xti_needs *needs, double *next_look);

/* Declares that the current public call cannot return until every rank of `wire` has made this same
 * declaration, so that a hang in its waits can be diagnosed. All ranks make them in one order. */
void xti_begin_collective(MPI_Comm wire);

/* MPI_Mprobe, or without `claimed` MPI_Probe, on a communicator that has the ranks of `comm`'s
 * wire. It fails if a named source can never send. */
int xti_probe(const struct xti_comm *comm, MPI_Comm on, int source, int tag, MPI_Message *claimed,
              MPI_Status *status);

/* MPI_Wait for a receive on a wire, which fails likewise. The message must be so short that it
 * arrives at once: one that is on its way cannot be told from one that was never sent. */
int xti_wait_for_short_message(MPI_Comm wire, int source, MPI_Request *receive);

/* MPI_Waitall without statuses. */
int xti_wait_all(int count, MPI_Request *requests);

/* MPI_Wait for a collective operation on a user's communicator that has no twin yet. */
int xti_wait_for_first_use(MPI_Comm user, MPI_Request *request);

#endif
