#include "comm/wait.h"

#include <sched.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/lifecycle.h"

/* About 10 microseconds: longer than most waits between two running cores. */
enum { SPINS = 400 };

static void relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

void xti_poll(const struct xti_comm *comm) {
  int found;
  MPI_Iprobe(MPI_ANY_SOURCE, XTI_TAG_NEVER_SENT, comm->wire, &found, MPI_STATUS_IGNORE);
}

void xti_idle(const struct xti_comm *comm, unsigned *polls) {
  if (*polls < SPINS) {
    ++*polls;
    relax();
    return;
  }
  xti_poll(comm);
  sched_yield();
}

int xti_test(MPI_Request *request, int *done, MPI_Status *status) {
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
  /* These versions raise a request's error on MPI_COMM_WORLD. Setting its handler aside takes a
   * third of a small exchange, and is safe only while no other thread is in MPI. Where the job is
   * to end anyway, or that cannot be known, it ends with MPI's own message. */
  int level = MPI_THREAD_MULTIPLE;
  if (xti_handler_is_set()) MPI_Query_thread(&level);
  if (level < MPI_THREAD_MULTIPLE) {
    MPI_Errhandler users;
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &users);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int result = MPI_Test(request, done, status);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, users);
    MPI_Errhandler_free(&users);
    return result;
  }
#endif
  return MPI_Test(request, done, status);
}

void xti_begin_collective(MPI_Comm wire) { (void)wire; }

int xti_probe(const struct xti_comm *comm, int source, int tag, MPI_Status *status) {
  return xti_mpi(MPI_Probe(source, tag, comm->wire, status));
}

int xti_wait_all(int count, MPI_Request *requests) {
  int status = 0;
  for (int i = 0; i < count; i++) {
    int done = 0, result = MPI_SUCCESS;
    for (int polls = 0; result == MPI_SUCCESS && !done; polls += polls < SPINS) {
      if (polls == SPINS) sched_yield();
      result = xti_test(&requests[i], &done, MPI_STATUS_IGNORE);
    }
    if (!status) status = xti_mpi(result);
  }
  return status;
}

static struct xti_errand *oldest, **end = &oldest;
static pthread_mutex_t errands_lock = PTHREAD_MUTEX_INITIALIZER;

bool xti_errand_is_done(struct xti_errand *errand) {
  int done = 0;
  return MPI_Test(&errand->request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done;
}

static void drop_oldest(void) {
  struct xti_errand *errand = oldest;
  if (!(oldest = errand->next)) end = &oldest;
  free(errand);
}

static void complete_errands(void) {
  for (; oldest; drop_oldest()) xti_wait_all(1, &oldest->request);
}

void xti_wait_later(struct xti_errand *errand) {
  static struct xti_finalizer finalizer = {.run = complete_errands};
  xti_at_finalize(&finalizer);
  pthread_mutex_lock(&errands_lock);
  errand->next = NULL, *end = errand, end = &errand->next;
  while (oldest && xti_errand_is_done(oldest)) drop_oldest();
  pthread_mutex_unlock(&errands_lock);
}
