#include "comm/service.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/lock.h"
#include "comm/departure.h"
#include "comm/request.h"

/* Each holds one of MPI's contexts, of which MPICH has 2,048. Only ranks that never enter the
 * library again can make so many pile up. */
enum { MAX_LEAVERS = 1024 };

static void read_messages(struct xti_comm *comm, struct xti_deadlock_search *search) {
  struct xti_control_message message;
  for (int rank; (rank = xti_control_receive(comm, &message)) >= 0;) {
    if (message.kind >= XTI_CONTROL_PROBE)
      xti_deadlock_handle(search, comm, rank, &message);
    else if (message.kind == XTI_CONTROL_DEPARTED)
      xti_departures_handle(comm, rank, &message.departing);
    else
      xti_endpoints_handle(comm, rank, &message);
  }
  if (comm->has_left) comm->read_at = MPI_Wtime();
}

/* Returns whether it has ended. */
static bool try_to_end(struct xti_comm *comm, bool forced) {
  if (!comm->has_left || !xti_advance_barrier(comm, forced)) return false;
  if (comm->num_endpoints > 0) xti_endpoints_forget_unanswered(comm);
  if (comm->num_endpoints > 0 || (!forced && xti_answer_may_come())) return false;
  for (const struct xti_memo *memo = comm->withdrawn_hellos; memo; memo = memo->next)
    xti_warn("never made its side of a redist in which rank %d has a message with it",
             xti_world_rank(comm, memo->rank));
  while (!comm->has_unmatched_sends && xti_discard_message(comm, MPI_ANY_SOURCE, MPI_ANY_TAG))
    continue;
  xti_twin_remove(comm);
  if (comm->references == 0) free(comm);
  return true;
}

void xti_service(struct xti_comm *comm) {
  xti_lock(&xti_twins_lock);
  if (!comm->has_ended) read_messages(comm, NULL);
  xti_unlock(&xti_twins_lock);
}

void xti_service_all(struct xti_deadlock_search *search) {
  for (struct xti_comm *comm = xti_twins, *next; comm; comm = next) {
    next = comm->next;
    read_messages(comm, search);
    try_to_end(comm, false);
  }
  xti_deferred_reap();
}

int xti_service_leavers(void) {
  int remaining = 0;
  xti_lock(&xti_twins_lock);
  for (struct xti_comm *comm = xti_twins, *next; comm; comm = next) {
    next = comm->next;
    if (!comm->has_left) continue;
    read_messages(comm, NULL);
    remaining += !try_to_end(comm, remaining >= MAX_LEAVERS);
  }
  xti_unlock(&xti_twins_lock);
  xti_deferred_reap();
  return remaining;
}
