/* Testing MPI requests, and deferring those that nobody waits for. */
#ifndef XTI_COMM_REQUEST_H
#define XTI_COMM_REQUEST_H

#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* MPI_Test for a request on a twin, which returns errors such as a truncated message. MPICH 4.0
 * does that only at a price, which is paid if the user has set a handler or `worth_it` is true. */
int xti_test(MPI_Request *request, int *done, MPI_Status *status, bool worth_it);

/* The first member of a block that holds whatever its request reads or writes. */
struct xti_deferred {
  MPI_Request request;
  void (*destroy)(void *deferred); /* frees the block */
  const void *owner;               /* of a receive that may have to be cancelled, else NULL */
  struct xti_deferred *next;
};

/* Takes the block over, and destroys it once its request is complete. */
void xti_defer(struct xti_deferred *deferred);

/* Destroys the deferred requests that are complete. It stops after a few that are not, so its cost
 * follows what it frees. */
void xti_deferred_reap(void);

extern _Atomic int64_t xti_num_deferred;

/* Cancels an owner's receives, and returns how many of them had not matched a message. */
int64_t xti_deferred_cancel(const void *owner);

#endif
