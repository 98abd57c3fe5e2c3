#include "comm/wait.h"

#include <sched.h>

#include "base/error.h"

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

int xti_wait_all(int count, MPI_Request *requests) {
  int status = 0;
  for (int i = 0; i < count; i++) {
    int done = 0, result = MPI_SUCCESS;
    for (int polls = 0; result == MPI_SUCCESS && !done; polls += polls < SPINS) {
      if (polls == SPINS) sched_yield();
      result = MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
    }
    if (!status) status = xti_mpi(result);
  }
  return status;
}
