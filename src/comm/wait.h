/* Waiting that keeps MPI progressing, and yields the core after a short spin. */
#ifndef XTI_COMM_WAIT_H
#define XTI_COMM_WAIT_H

#include "comm/comm.h"

/* Call after each fruitless poll, with a count that starts at 0 and is reset by any progress. */
void xti_idle(const struct xti_comm *comm, unsigned *polls);

/* Lets MPI progress: a peer may be waiting for one of the user's own messages from this rank. */
void xti_poll(const struct xti_comm *comm);

/* MPI_Test for a request on a wire, which returns errors such as a truncated message. */
int xti_test(MPI_Request *request, int *done, MPI_Status *status);

/* Declares that the current public call cannot return until every rank of `wire` has made this same
 * declaration, so that a hang in its waits can be diagnosed. All ranks make them in one order. */
void xti_begin_collective(MPI_Comm wire);

/* MPI_Probe for a named source; `tag` is not MPI_ANY_TAG. Fails if the message can never come. */
int xti_probe(const struct xti_comm *comm, int source, int tag, MPI_Status *status);

/* MPI_Waitall without statuses. */
int xti_wait_all(int count, MPI_Request *requests);

/* Starts a block from the heap, which holds whatever its request reads or writes. */
struct xti_errand {
  MPI_Request request;
  struct xti_errand *next;
};

bool xti_errand_is_done(struct xti_errand *errand);

/* Completes and frees it later, by xt_finalize at the latest. */
void xti_wait_later(struct xti_errand *errand);

#endif
