#include "comm/departure.h"

#include <float.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"

enum { RADIX = 8 };

/* An answer to a probe must not reach a twin that its rank has freed meanwhile. So only a probe
 * that has just arrived is answered, and a rank keeps its twins for a while after sending one. */
static const double FRESH_SECONDS = 0.1;
static const double ANSWER_SECONDS = 0.5;
static double answers_due;

static int64_t distance_in(int round) {
  int64_t distance = 1;
  while (round-- > 0) distance *= RADIX;
  return distance;
}

/* How many ranks each one tells in a round, and hears from. It is 0 after the last round. */
static int num_partners(const struct xti_comm *comm, int round) {
  return (int)xti_min(RADIX - 1, (comm->size - 1) / distance_in(round));
}

static void tell(const struct xti_comm *comm, int rank, int barrier_round) {
  struct xti_control_message message = {.kind = XTI_CONTROL_DEPARTED};
  message.departing.reason = xti_running ? XTI_DELETED : XTI_FINALIZED;
  message.departing.barrier_round = barrier_round;
  message.departing.has_left = comm->has_left;
  message.departing.finalizations = comm->finalizations;
  message.departing.collectives = comm->collectives;
  xti_control_send(comm, rank, &message);
}

static void tell_partners(const struct xti_comm *comm, int round) {
  for (int i = 1; i <= num_partners(comm, round); i++)
    tell(comm, (int)((comm->rank + i * distance_in(round)) % comm->size),
         comm->has_left ? round : -1);
}

void xti_announce_finalize(const struct xti_comm *comm) {
  if (!comm->has_left) tell_partners(comm, 0);
}

bool xti_tell_if_departed(const struct xti_comm *comm, int rank) {
  if (xti_running && !comm->has_left) return false;
  if (!comm->has_left || MPI_Wtime() < comm->read_at + FRESH_SECONDS) tell(comm, rank, -1);
  return true;
}

void xti_expect_answer(void) { answers_due = MPI_Wtime() + ANSWER_SECONDS; }

bool xti_answer_may_come(void) { return answers_due > 0 && MPI_Wtime() < answers_due; }

void xti_leave(struct xti_comm *comm) {
  if (comm->has_left) return;
  comm->has_left = true;
  comm->read_at = -DBL_MAX;
  tell_partners(comm, 0);
}

bool xti_advance_barrier(struct xti_comm *comm, bool forced) {
  for (int partners; (partners = num_partners(comm, comm->barrier_round)) > 0;) {
    if (!forced && comm->barrier_arrivals[comm->barrier_round] < partners) return false;
    tell_partners(comm, ++comm->barrier_round);
  }
  return true;
}

void xti_departures_handle(struct xti_comm *comm, int rank, const struct xti_departing *word) {
  if (word->barrier_round >= 0) comm->barrier_arrivals[word->barrier_round]++;
  if (comm->has_left) return;
  struct xti_memo *memo = comm->departures;
  while (memo && memo->rank != rank) memo = memo->next;
  struct xti_departure *departure = (struct xti_departure *)memo;
  if (!departure) {
    departure = calloc(1, sizeof *departure);
    if (!departure) return;
    departure->memo = (struct xti_memo){.next = comm->departures, .rank = rank};
    comm->departures = &departure->memo;
  }
  if (!xti_is_away(comm, departure)) departure->heard_at = MPI_Wtime();
  departure->word = *word;
}
