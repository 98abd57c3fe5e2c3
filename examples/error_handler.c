/* Carries on after a mistake: the last rank wants an index that no rank holds.
 * error_handler_fortran.f90 is the same in Fortran.
 *
 *     mpiexec -n 2 examples/error_handler
 */
#include <crosstide.h>

static void note_error(int status, const char *message, void *last_status) {
  *(int *)last_status = status;
  puts(message);
}

int main(int argc, char **argv) {
  int rank;
  int num_ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  xt_initialize(MPI_COMM_WORLD);
  Xt_idxlist has = xt_idxvec_new((Xt_int[]){rank}, 1);
  Xt_idxlist wants = xt_idxvec_new((Xt_int[]){0, rank == num_ranks - 1 ? 4711 : 0}, 2);

  int last_status = XT_SUCCESS;
  xt_set_error_handler(note_error, &last_status);
  Xt_xmap map = xt_xmap_dist_dir_new(has, wants, MPI_COMM_WORLD);
  const int is_missing = map == NULL && last_status == XT_ERR_NOT_FOUND;
  xt_set_error_handler(NULL, NULL); /* back to the default */

  xt_idxlist_delete(has);
  xt_idxlist_delete(wants);
  xt_finalize();
  MPI_Finalize();
  return !is_missing;
}
