/* A halo on a model's own mesh, as in MPAS: cells and edges have their own ids and owners, and the
 * levels of a point lie side by side. The mesh here is a closed chain. icon_halo.f90 does the like
 * in Fortran.
 *
 *     mpiexec -n 4 examples/own_mesh
 */
#include <crosstide.h>

enum { OWNED = 4, CELLS = OWNED + 4, EDGES = OWNED + 1, LEVELS = 3 };

/* Stands in for the model's physics, which computes only what the rank owns. */
static void fill(double field[][LEVELS], int count, const Xt_int *ids, const int *layers) {
  for (int i = 0; i < count; i++)
    for (int k = 0; k < LEVELS; k++) field[i][k] = layers[i] ? -1 : (double)(LEVELS * ids[i] + k);
}

static int count_wrong(double field[][LEVELS], int count, const Xt_int *ids) {
  int wrong = 0;
  for (int i = 0; i < count; i++)
    for (int k = 0; k < LEVELS; k++) wrong += field[i][k] != (double)(LEVELS * ids[i] + k);
  return wrong;
}

int main(int argc, char **argv) {
  int rank;
  int num_ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  xt_initialize(MPI_COMM_WORLD);

  /* What the model knows already: the global id and the halo layer at each local index. */
  Xt_int cell_ids[CELLS] = {0, 1, 2, 3, 4, -1, 5, -2};
  const int cell_layers[CELLS] = {0, 0, 0, 0, 1, 1, 2, 2};
  Xt_int edge_ids[EDGES] = {4, 3, 2, 1, 0};
  const int edge_layers[EDGES] = {1, 0, 0, 0, 0};
  const int total = OWNED * num_ranks;
  const int first = OWNED * rank;
  for (int i = 0; i < CELLS; i++) cell_ids[i] = (first + cell_ids[i] + total) % total;
  for (int i = 0; i < EDGES; i++) edge_ids[i] = (first + edge_ids[i]) % total;

  Xt_mesh cells = xt_mesh_layers_new(CELLS, cell_ids, cell_layers, MPI_DOUBLE, MPI_COMM_WORLD);
  Xt_mesh edges = xt_mesh_layers_new(EDGES, edge_ids, edge_layers, MPI_DOUBLE, MPI_COMM_WORLD);
  const struct Xt_mesh_field fields[] = {
      {cells, MPI_DOUBLE, .num_levels = LEVELS, .level_order = XT_LEVELS_FASTEST},
      {edges, MPI_DOUBLE, .num_levels = LEVELS, .level_order = XT_LEVELS_FASTEST}};
  Xt_redist halo = xt_mesh_halo_new(2, fields, NULL);

  double theta[CELLS][LEVELS];
  double wind[EDGES][LEVELS];
  fill(theta, CELLS, cell_ids, cell_layers);
  fill(wind, EDGES, edge_ids, edge_layers);
  xt_redist_s_exchange(halo, 2, (const void *[]){theta, wind}, (void *[]){theta, wind});

  int wrong = count_wrong(theta, CELLS, cell_ids) + count_wrong(wind, EDGES, edge_ids);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("cells and edges have %d wrong values\n", wrong);

  xt_redist_delete(halo);
  xt_mesh_delete(cells);
  xt_mesh_delete(edges);
  xt_finalize();
  MPI_Finalize();
  return wrong != 0;
}
