/* A mosaic of two tiles, in which the northern edge of one meets the western edge of the other.
 * two_tiles_fortran.f90 is the same in Fortran.
 *
 *     mpiexec -n 3 examples/two_tiles
 */
#include <crosstide.h>
#include <stdlib.h>

enum { N = 6 };

/* Numbers the cells from 1. A ghost across the contact has the number of the cell that it faces. */
static double cell_number(Xt_int x, Xt_int y, Xt_int tile) {
  if (tile == 0 && y == N) return (double)(1 + N * (N - 1 - x + N));
  if (tile == 1 && x == -1) return (double)(1 + N - 1 - y + N * (Xt_int)(N - 1));
  return (double)(1 + x + N * (y + N * tile));
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);

  const struct Xt_contact turn = {
      .tiles = {0, 1}, .edges = {XT_EDGE_NORTH, XT_EDGE_WEST}, .reversed = 1};
  Xt_mosaic mosaic = xt_mosaic_new(2, (int[]){N, N, N, N}, 1, &turn);

  Xt_decomp decomp = xt_mosaic_decomp_new(mosaic, MPI_COMM_WORLD);
  Xt_layout layout = xt_layout_new(decomp, MPI_DOUBLE, (int[]){1, 1, 0});
  Xt_redist halo = xt_mosaic_halo_new(mosaic, 1, &(struct Xt_halo_field){.layout = layout}, NULL);
  double *field = calloc((size_t)xt_layout_get_size(layout) + 1, sizeof *field);
  if (!field) return MPI_Abort(MPI_COMM_WORLD, 1);
  Xt_int start[3];
  int n[3];
  for (int block = 0; block < xt_decomp_get_num_blocks(decomp); block++) {
    xt_decomp_get_local_extents(decomp, block, start, n);
    for (int j = 0; j < n[1]; j++)
      for (int i = 0; i < n[0]; i++)
        field[xt_layout_get_offset(layout, block, (int[]){i, j, 0})] =
            cell_number(start[0] + i, start[1] + j, start[2]);
  }

  xt_redist_s_exchange1(halo, field, field);

  /* Checks the northern ghosts on tile 0, and the western ones on tile 1. */
  int wrong = 0;
  for (int block = 0; block < xt_decomp_get_num_blocks(decomp); block++) {
    xt_decomp_get_local_extents(decomp, block, start, n);
    for (int k = 0; k < n[start[2]]; k++) {
      const int ghost[] = {start[2] == 0 ? k : -1, start[2] == 0 ? n[1] : k, 0};
      wrong += field[xt_layout_get_offset(layout, block, ghost)] !=
               cell_number(start[0] + ghost[0], start[1] + ghost[1], start[2]);
    }
  }

  free(field);
  xt_redist_delete(halo);
  xt_layout_delete(layout);
  xt_decomp_delete(decomp);
  xt_mosaic_delete(mosaic);
  xt_finalize();
  MPI_Finalize();
  return wrong != 0;
}
