/* A periodic halo in a few lines. halo_fortran.f90 is the same in Fortran.
 *
 *     mpiexec -n 4 examples/halo
 */
#include <crosstide.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  const Xt_int sizes[] = {360, 180, 40};
  Xt_decomp grid = xt_decomp_new(3, sizes, "balanced,balanced,*", NULL, MPI_COMM_WORLD);
  Xt_layout layout = xt_layout_new(grid, MPI_DOUBLE, (int[]){2, 2, 0}); /* border widths */
  Xt_redist halo = xt_halo_new(layout, &(struct Xt_halo_spec){.periodic = {1, 0, 0}});

  /* Local point (i, j, k) is global point (start[0] + i, start[1] + j, start[2] + k). */
  Xt_int start[3];
  int n[3];
  xt_decomp_get_local_extents(grid, 0, start, n);
  double *field = calloc((size_t)xt_layout_get_size(layout), sizeof *field);
  if (!field) return MPI_Abort(MPI_COMM_WORLD, 1);
  double *first_row = field + xt_layout_get_offset(layout, 0, (int[]){0, 0, 0});
  for (int i = 0; i < n[0]; i++) first_row[i] = (double)(start[0] + i);

  xt_redist_s_exchange1(halo, field, field);

  int wrong = 0;
  for (int i = -2; i < n[0] + 2; i++) wrong += first_row[i] != (double)((start[0] + i + 360) % 360);

  free(field);
  xt_redist_delete(halo);
  xt_layout_delete(layout);
  xt_decomp_delete(grid);
  xt_finalize();
  MPI_Finalize();
  return wrong != 0;
}
