/* Finding ranks that wait for each other in a circle, by the edge chasing of Chandy, Misra and
 * Haas.
 *
 * A rank that has waited for a second sends a probe to each rank that it needs. That rank drops the
 * probe if it has already done what is needed, or if it is not waiting itself. Otherwise it passes
 * the probe on to the ranks that it needs. A probe that comes back to the same wait proves that no
 * rank on its path can go on. It must come back twice, since MPI may hold up a send for a moment
 * that does not need its receiver.
 *
 * Probes are sent at growing intervals, and a rank passes on a bounded number, so a thousand ranks
 * that wait for one slow rank cost little. All of these functions need xti_twins_lock. */
#ifndef XTI_COMM_DEADLOCK_H
#define XTI_COMM_DEADLOCK_H

#include "comm/need.h"

enum { XTI_PROBES_KEPT = 64 };

/* The search on behalf of one wait. */
struct xti_deadlock_search {
  const struct xti_needs *needs;
  uint64_t id;
  int round, last_return; /* of its own probes */
  double next_round;
  bool has_warned;
  bool found; /* the failure has been recorded */

  /* The probes that it has passed on lately, and where each came from. */
  int64_t num_passed;
  int num_this_second;
  double second_ends;
  uint64_t best_this_second;
  struct xti_passed_probe {
    uint64_t origin;
    int round, rank;
    const struct xti_comm *comm;
  } passed[XTI_PROBES_KEPT];
};

void xti_deadlock_start(struct xti_deadlock_search *search, const struct xti_needs *needs,
                        double now);

/* Sends this wait's probes when they are due. */
void xti_deadlock_advance(struct xti_deadlock_search *search, double now);

/* Acts on XTI_CONTROL_PROBE or XTI_CONTROL_CIRCLE. `search` is NULL unless this thread waits. */
void xti_deadlock_handle(struct xti_deadlock_search *search, const struct xti_comm *comm, int rank,
                         struct xti_control_message *message);

#endif
