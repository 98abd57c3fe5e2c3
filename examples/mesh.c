/* A ring of cells with two halo rings, which it fills in four ways. It checks every value.
 *
 *     mpiexec -n 3 examples/mesh
 */
#include <crosstide.h>

enum { OWNED = 6, DEPTH = 2, MAX_HALO = 2 * DEPTH, MAX_CELLS = OWNED + MAX_HALO, UNSET = -1 };

static Xt_mesh ring_of_cells(int rank, int size, Xt_int cells[OWNED]) {
  const Xt_int total = (Xt_int)size * OWNED;
  Xt_int neighbours[OWNED][2];
  int counts[OWNED];
  for (int i = 0; i < OWNED; i++) {
    cells[i] = (Xt_int)rank * OWNED + i;
    counts[i] = 2;
    neighbours[i][0] = (cells[i] + total - 1) % total;
    neighbours[i][1] = (cells[i] + 1) % total;
  }
  return xt_mesh_new(OWNED, cells, counts, neighbours[0], DEPTH, MPI_DOUBLE, MPI_COMM_WORLD);
}

/* Counts the halo cells that do not hold their id, or UNSET if `filled` is 0; then unsets all. */
static int check_and_unset(double *field, const Xt_int *cells, int end, const int *filled) {
  int wrong = 0;
  for (int i = OWNED; i < end; i++) {
    wrong += field[i] != (!filled || filled[i] ? (double)cells[i] : UNSET);
    field[i] = UNSET;
  }
  return wrong;
}

static void exchange_in_halves(Xt_redist halo, double *field) {
  Xt_request sent;
  xt_redist_put(halo, 1, (const void *[]){field}, &sent);
  /* Any work that leaves the owned cells unchanged can go here. */
  xt_redist_get(halo, 1, (void *[]){field}, NULL);
  xt_request_wait(&sent);
}

static void exchange_wet_cells(Xt_mesh mesh, const int *is_wet, double *field) {
  Xt_xmap all = xt_mesh_xmap_new(mesh, DEPTH);
  Xt_xmap wet = xt_xmap_restrict(all, is_wet, NULL);
  Xt_redist halo = xt_redist_p2p_new(wet, MPI_DOUBLE);
  xt_redist_s_exchange1(halo, field, field);
  xt_redist_delete(halo);
  xt_xmap_delete(wet);
  xt_xmap_delete(all);
}

int main(int argc, char **argv) {
  Xt_context context = xt_context_start(&argc, &argv);
  Xt_int cells[MAX_CELLS];
  Xt_mesh mesh = ring_of_cells(xt_context_rank(context), xt_context_size(context), cells);

  const int num_cells = OWNED + xt_mesh_get_halo_size(mesh, DEPTH);
  double *field = xt_field_alloc((size_t)num_cells * sizeof *field);
  xt_mesh_get_halo_cells(mesh, DEPTH, cells + OWNED);

  int is_wet[MAX_CELLS], in_first_ring[MAX_CELLS];
  for (int i = 0; i < num_cells; i++) {
    field[i] = i < OWNED ? (double)cells[i] : UNSET;
    is_wet[i] = cells[i] % 3 != 0;
    in_first_ring[i] = i < OWNED + xt_mesh_get_halo_size(mesh, 1);
  }

  xt_mesh_exchange(mesh, 1, field);
  int wrong = check_and_unset(field, cells, num_cells, in_first_ring);
  xt_mesh_exchange(mesh, DEPTH, field);
  wrong += check_and_unset(field, cells, num_cells, NULL);
  exchange_in_halves(xt_mesh_get_redist(mesh, DEPTH), field);
  wrong += check_and_unset(field, cells, num_cells, NULL);
  exchange_wet_cells(mesh, is_wet, field);
  wrong += check_and_unset(field, cells, num_cells, is_wet);

  xt_global_sum(context, &wrong, &wrong, 1);
  xt_print_master(context, "%d halo values are wrong\n", wrong);
  xt_field_free(field);
  xt_mesh_delete(mesh);
  xt_context_finish(context);
  return wrong != 0;
}
