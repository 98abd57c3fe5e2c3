#include "comm/census.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/lifecycle.h"
#include "comm/wait.h"

struct xti_census {
  MPI_Request request;
  uint64_t balance, total;
  struct xti_census *next;
};

static struct xti_census *oldest, **end = &oldest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_complete(struct xti_census *census) {
  int done = 0;
  return MPI_Test(&census->request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done;
}

static void drop_oldest(void) {
  struct xti_census *census = oldest;
  if (!(oldest = census->next)) end = &oldest;
  free(census);
}

static void complete_all(void) {
  for (; oldest; drop_oldest()) xti_wait_all(1, &oldest->request);
}

struct xti_census *xti_census_start(const struct xti_comm *comm, uint64_t balance) {
  struct xti_census *census = xti_resize_vital(NULL, 1, sizeof *census);
  *census = (struct xti_census){.request = MPI_REQUEST_NULL, .balance = balance};
  xti_mpi(MPI_Iallreduce(&census->balance, &census->total, 1, MPI_UINT64_T, MPI_BXOR, comm->wire,
                         &census->request));
  return census;
}

bool xti_census_is_uneven(struct xti_census *census) {
  return is_complete(census) && census->total != 0;
}

void xti_census_leave(struct xti_census *census) {
  static struct xti_finalizer finalizer = {.run = complete_all};
  xti_at_finalize(&finalizer);
  pthread_mutex_lock(&lock);
  *end = census, end = &census->next;
  while (oldest && is_complete(oldest)) drop_oldest();
  pthread_mutex_unlock(&lock);
}
