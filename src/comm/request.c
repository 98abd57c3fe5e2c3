#include "comm/request.h"

#include "base/error.h"
#include "base/lock.h"

enum { MAX_INCOMPLETE = 2 };

_Atomic int64_t xti_num_deferred;

static struct xti_deferred *first, **end = &first;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

int xti_test(MPI_Request *request, int *done, MPI_Status *status, bool worth_it) {
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
  /* These versions raise a request's error on MPI_COMM_WORLD. Setting its handler aside takes a
   * third of a small exchange, and is safe only while no other thread is in MPI. */
  if ((worth_it || xti_handler_is_set()) && !xti_thread_multiple) {
    MPI_Errhandler users;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &users);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const int result = MPI_Test(request, done, status);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, users);
    MPI_Errhandler_free(&users);
    return result;
  }
#endif
  (void)worth_it;
  return MPI_Test(request, done, status);
}

static bool is_complete(struct xti_deferred *deferred, MPI_Status *status) {
  int done = 0;
  return xti_test(&deferred->request, &done, status, false) != MPI_SUCCESS || done;
}

static void enqueue(struct xti_deferred *deferred) {
  deferred->next = NULL;
  *end = deferred;
  end = &deferred->next;
  xti_num_deferred++;
}

static struct xti_deferred *dequeue(void) {
  struct xti_deferred *deferred = first;
  first = deferred->next;
  if (!first) end = &first;
  xti_num_deferred--;
  return deferred;
}

void xti_defer(struct xti_deferred *deferred) {
  if (!deferred->owner && is_complete(deferred, MPI_STATUS_IGNORE)) {
    deferred->destroy(deferred);
    return;
  }
  xti_lock(&queue_lock);
  enqueue(deferred);
  xti_unlock(&queue_lock);
}

void xti_deferred_reap(void) {
  xti_lock(&queue_lock);
  for (int incomplete = 0; incomplete < MAX_INCOMPLETE && incomplete < xti_num_deferred;) {
    struct xti_deferred *deferred = dequeue();
    if (is_complete(deferred, MPI_STATUS_IGNORE)) {
      deferred->destroy(deferred);
    } else {
      enqueue(deferred);
      incomplete++;
    }
  }
  xti_unlock(&queue_lock);
}

int64_t xti_deferred_cancel(const void *owner) {
  int64_t unmatched = 0;
  xti_lock(&queue_lock);
  for (int64_t left = xti_num_deferred; left > 0; left--) {
    struct xti_deferred *deferred = dequeue();
    MPI_Status status;
    int cancelled = 0;
    if (deferred->owner == owner) {
      deferred->owner = NULL;
      MPI_Cancel(&deferred->request);
      if (is_complete(deferred, &status)) {
        MPI_Test_cancelled(&status, &cancelled);
        unmatched += cancelled;
        deferred->destroy(deferred);
        continue;
      }
    }
    enqueue(deferred);
  }
  xti_unlock(&queue_lock);
  return unmatched;
}
