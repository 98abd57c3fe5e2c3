#include "comm/census.h"

#include "base/alloc.h"
#include "base/error.h"
#include "comm/wait.h"

struct xti_census {
  struct xti_errand errand;
  uint64_t balance, total;
};

struct xti_census *xti_census_start(const struct xti_comm *comm, uint64_t balance) {
  struct xti_census *census = xti_resize_vital(NULL, 1, sizeof *census);
  *census = (struct xti_census){.errand.request = MPI_REQUEST_NULL, .balance = balance};
  xti_mpi(MPI_Iallreduce(&census->balance, &census->total, 1, MPI_UINT64_T, MPI_BXOR, comm->wire,
                         &census->errand.request));
  return census;
}

bool xti_census_is_uneven(struct xti_census *census) {
  return xti_errand_is_done(&census->errand) && census->total != 0;
}

void xti_census_leave(struct xti_census *census) { xti_wait_later(&census->errand); }
