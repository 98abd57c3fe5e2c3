/* How ranks leave a twin, which they do one by one and without waiting.
 *
 * A rank that has left keeps the twin until a barrier shows that all have. So it can still tell a
 * rank that waits for it that it is gone, and no late message is left in a context that MPI gives
 * to another communicator. The barrier is a dissemination barrier of control messages, with at most
 * 7 in each of its log8(ranks) rounds. MPI_Ibarrier would not do: on a rank that has skipped a
 * collective call, it would be matched with that call.
 *
 * All of these need xti_twins_lock. */
#ifndef XTI_COMM_DEPARTURE_H
#define XTI_COMM_DEPARTURE_H

#include "comm/control.h"

/* What is known of a rank that has finalised or left. */
struct xti_departure {
  struct xti_memo memo;
  struct xti_departing word;
  double heard_at;
};

/* Tells a few ranks that this one has called xt_finalize. */
void xti_announce_finalize(const struct xti_comm *comm);

/* Tells a rank that waits for this one, if this one has finalised or left. Returns whether so. */
bool xti_tell_if_departed(const struct xti_comm *comm, int rank);

/* Call the first after sending a probe. No twin should end while the second holds. */
void xti_expect_answer(void);
bool xti_answer_may_come(void);

void xti_leave(struct xti_comm *comm);

/* Takes the barrier as far as it can go, or to its end without waiting if `forced`. Returns whether
 * it is over. */
bool xti_advance_barrier(struct xti_comm *comm, bool forced);

/* Acts on XTI_CONTROL_DEPARTED. */
void xti_departures_handle(struct xti_comm *comm, int rank, const struct xti_departing *word);

/* Whether that rank is still away: one that has finalised is back once this rank has done so too.
 */
static inline bool xti_is_away(const struct xti_comm *comm, const struct xti_departure *departure) {
  return departure->word.has_left || departure->word.finalizations > comm->finalizations;
}

#endif
