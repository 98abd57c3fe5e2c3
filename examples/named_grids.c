/* An ocean and a sea-ice model on different ranks find each other's grids by name.
 * named_grids_fortran.f90 is the same in Fortran.
 *
 *     mpiexec -n 4 examples/named_grids
 */
#include <crosstide.h>
#include <stdlib.h>

enum { LEVELS = 4 };

int main(int argc, char **argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2) {
    fputs("named_grids needs two ranks or more\n", stderr);
    MPI_Finalize();
    return 2;
  }
  xt_initialize(MPI_COMM_WORLD);
  const int is_ocean = rank < (size + 1) / 2;
  MPI_Comm component;
  MPI_Comm_split(MPI_COMM_WORLD, is_ocean, 0, &component);

  Xt_decomp grid = xt_decomp_new(2, (Xt_int[]){360, 180}, is_ocean ? "block,block" : "*,cyclic(6)",
                                 NULL, component);
  Xt_registry registry = xt_registry_new(MPI_COMM_WORLD);
  xt_registry_add(registry, is_ocean ? "ocean" : "ice", grid);

  const int64_t points = xt_decomp_get_num_points(grid);
  double *field = calloc((size_t)(points * LEVELS + 1), sizeof *field);
  if (!field) return MPI_Abort(MPI_COMM_WORLD, 1);
  Xt_idxlist list = xt_decomp_get_idxlist(grid);
  const Xt_int *indices = xt_idxlist_get_indices_const(list);
  int wrong = 0;
  for (int step = 1; step <= 3; step++) {
    for (int64_t i = 0; is_ocean && i < points * LEVELS; i++)
      field[i] = (double)(step * indices[i % points]);
    Xt_redist to_ice = xt_registry_get_redist(registry, "ocean", "ice", MPI_DOUBLE, LEVELS);
    xt_redist_s_exchange1(to_ice, is_ocean ? field : NULL, is_ocean ? NULL : field);
    for (int64_t i = 0; i < points * LEVELS; i++)
      wrong |= field[i] != (double)(step * indices[i % points]);
  }
  if (rank == 0) xt_registry_print(registry, stdout);

  free(field);
  xt_idxlist_delete(list);
  xt_registry_delete(registry);
  xt_decomp_delete(grid);
  MPI_Comm_free(&component);
  xt_finalize();
  MPI_Finalize();
  return wrong;
}
