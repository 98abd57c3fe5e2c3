/* The README's example: a periodic halo in a few lines. */
#include <crosstide.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  Xt_decomp grid =
      xt_decomp_new(3, (Xt_int[]){360, 180, 40}, "block,block,*", NULL, MPI_COMM_WORLD);
  Xt_layout layout = xt_layout_new(grid, MPI_DOUBLE, (int[]){2, 2, 0}); /* border widths */
  Xt_redist halo = xt_halo_new(layout, &(struct Xt_halo_spec){.periodic = {1, 0, 0}});

  int64_t size = xt_layout_get_size(layout);
  double *field = xt_field_alloc((size_t)size * sizeof *field); /* or malloc */
  for (int64_t i = 0; i < size; i++) field[i] = 1;
  xt_redist_s_exchange1(halo, field, field);

  /* An exchange fills the western border, whatever that held. */
  int64_t west = xt_layout_get_offset(layout, 0, (int[]){-1, 0, 0});
  field[west] = 0;
  xt_redist_s_exchange1(halo, field, field);
  int wrong = field[west] != 1;

  xt_field_free(field);
  xt_redist_delete(halo);
  xt_layout_delete(layout);
  xt_decomp_delete(grid);
  xt_finalize();
  MPI_Finalize();
  return wrong;
}
