/* A client that knows only YAXT's names: two ranks swap a value. */
#include <xt/xt_core.h>
#include <xt/xt_redist_p2p.h>
#include <yaxt.h>

int main(void) {
  int rank, arrived = -1;
  MPI_Init(NULL, NULL);
  xt_mpi_call(MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_COMM_WORLD);
  xt_initialize(MPI_COMM_WORLD);
  Xt_idxlist own = xt_idxvec_new(&(Xt_int){rank}, 1), other = xt_idxvec_new(&(Xt_int){1 - rank}, 1);
  Xt_xmap xmap = xt_xmap_all2all_new(own, other, MPI_COMM_WORLD);
  Xt_redist redist = xt_redist_p2p_new(xmap, MPI_INT);
  xt_redist_s_exchange1(redist, &rank, &arrived);
  xt_redist_delete(redist);
  xt_xmap_delete(xmap);
  xt_idxlist_delete(own);
  xt_idxlist_delete(other);
  xt_finalize();
  MPI_Finalize();
  return arrived != 1 - rank;
}
