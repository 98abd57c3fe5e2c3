#include "redist/match_check.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "comm/request.h"

static const double DELIVERY_SECONDS = 2;

struct xti_match_check {
  struct xti_deferred deferred;
  uint64_t own, total;
  double deadline; /* 0 until the total is known */
};

struct xti_match_check *xti_match_check_start(const struct xti_endpoint *endpoint) {
  const struct xti_comm *comm = endpoint->comm;
  struct xti_match_check *check = xti_resize_vital(NULL, 1, sizeof *check);
  *check = (struct xti_match_check){.deferred = {.request = MPI_REQUEST_NULL, .destroy = free}};
  for (int i = 0; i < endpoint->count; i++) {
    const int peer = endpoint->connections[i].rank;
    if (peer != comm->rank)
      check->own ^= xti_hash(xti_hash(0, (uint64_t)xti_min(peer, comm->rank)),
                             (uint64_t)xti_max(peer, comm->rank));
  }
  xti_mpi(MPI_Iallreduce(&check->own, &check->total, 1, MPI_UINT64_T, MPI_BXOR, comm->wire,
                         &check->deferred.request));
  return check;
}

bool xti_match_check_has_failed(struct xti_match_check *check) {
  if (check->deadline == 0) {
    int done = 0;
    MPI_Test(&check->deferred.request, &done, MPI_STATUS_IGNORE);
    if (!done) return false;
    check->deadline = MPI_Wtime() + DELIVERY_SECONDS;
  }
  return check->total != 0 && MPI_Wtime() > check->deadline;
}

void xti_match_check_end(struct xti_match_check *check) {
  xti_defer(&check->deferred);
  xti_deferred_reap();
}
