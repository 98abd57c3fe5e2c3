/* Output to servers on an intercommunicator. The model has doubles in bordered blocks, and none on
 * land. The servers get whole rows of floats, with a missing value on land.
 * output_servers_fortran.f90 is the same in Fortran.
 *
 *     mpiexec -n 4 examples/output_servers
 */
#include <crosstide.h>
#include <stdlib.h>

enum { NX = 40, NY = 25, LEVELS = 3, BLOCK = 8, NUM_BLOCKS = 5 * 4 };
static const Xt_int sizes[] = {NX, NY};
static const float missing = -9e33F;

static int is_sea(Xt_int x, Xt_int y) { return x < 8 || x >= 24 || y < 8 || y >= 16; }

static double temperature(Xt_int x, Xt_int y, Xt_int level) {
  return (double)(x + NX * (y + NY * level)) / 8;
}

static Xt_decomp blocks_without_land(MPI_Comm component) {
  int num_ranks;
  MPI_Comm_size(component, &num_ranks);
  int mask[NX * NY];
  for (int i = 0; i < NX * NY; i++) mask[i] = is_sea(i % NX, i / NX);

  const int block_size[] = {BLOCK, BLOCK};
  int owners[NUM_BLOCKS];
  xt_decomp_deal_blocks(2, sizes, block_size, mask, num_ranks, owners);
  return xt_decomp_blocks_new(2, sizes, block_size, owners, component);
}

static Xt_layout model_layout(Xt_decomp grid) {
  const struct Xt_layout_spec blocks = {.ndims = 4,
                                        .dims = {0, 1, XT_DIM_EXTRA, XT_DIM_BLOCKS},
                                        .extents = {0, 0, LEVELS, 0},
                                        .lower = {1, 1},
                                        .upper = {1, 1}};
  return xt_layout_array_new(grid, MPI_DOUBLE, &blocks, NULL);
}

static Xt_layout server_layout(Xt_decomp grid) {
  const struct Xt_layout_spec rows = {
      .ndims = 3, .dims = {0, 1, XT_DIM_EXTRA}, .extents = {0, 0, LEVELS}};
  return xt_layout_array_new(grid, MPI_FLOAT, &rows, NULL);
}

static void run_model(Xt_decomp grid, Xt_redist output) {
  static double field[NUM_BLOCKS][LEVELS][BLOCK + 2][BLOCK + 2];
  for (int block = 0; block < xt_decomp_get_num_blocks(grid); block++) {
    Xt_int start[2];
    int n[2];
    xt_decomp_get_local_extents(grid, block, start, n);
    for (int k = 0; k < LEVELS; k++)
      for (int j = 0; j < n[1]; j++)
        for (int i = 0; i < n[0]; i++)
          field[block][k][j + 1][i + 1] = temperature(start[0] + i, start[1] + j, k);
  }
  xt_redist_put(output, 1, (const void *[]){field}, NULL);
}

/* Returns the number of wrong values. */
static int serve(Xt_decomp grid, Xt_redist output) {
  static float rows[LEVELS * NY * NX];
  xt_redist_get(output, 1, (void *[]){rows}, NULL);

  /* A real server would write `rows` to a file here. */
  Xt_int start[2];
  int n[2];
  xt_decomp_get_local_extents(grid, 0, start, n);
  const float *next = rows;
  int wrong = 0;
  for (int k = 0; k < LEVELS; k++)
    for (Xt_int y = start[1]; y < start[1] + n[1]; y++)
      for (int x = 0; x < NX; x++)
        wrong += *next++ != (is_sea(x, y) ? (float)temperature(x, y, k) : missing);
  return wrong;
}

int main(int argc, char **argv) {
  int rank;
  int num_ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  if (num_ranks < 2) {
    fputs("output_servers needs two ranks or more\n", stderr);
    MPI_Finalize();
    return 2;
  }
  xt_initialize(MPI_COMM_WORLD);
  const int num_servers = 1 + num_ranks / 4;
  const int is_server = rank < num_servers;
  MPI_Comm component;
  MPI_Comm both;
  MPI_Comm_split(MPI_COMM_WORLD, is_server, rank, &component);
  MPI_Intercomm_create(component, 0, MPI_COMM_WORLD, is_server ? num_servers : 0, 0, &both);

  Xt_decomp grid = is_server ? xt_decomp_new(2, sizes, "*,balanced", NULL, component)
                             : blocks_without_land(component);
  Xt_layout layout = is_server ? server_layout(grid) : model_layout(grid);

  Xt_registry registry = xt_registry_new(both);
  xt_registry_add_layout(registry, is_server ? "file" : "model", layout);
  const struct Xt_coupling_spec on_land = {.fill = &missing};
  Xt_redist output = xt_registry_exchange_new(registry, "model", "file", &on_land);

  int wrong = 0;
  if (is_server)
    wrong = serve(grid, output);
  else
    run_model(grid, output);
  if (is_server) printf("server %d has %d wrong values\n", rank, wrong);

  xt_redist_delete(output);
  xt_registry_delete(registry);
  xt_layout_delete(layout);
  xt_decomp_delete(grid);
  xt_finalize();
  MPI_Comm_free(&both);
  MPI_Comm_free(&component);
  MPI_Finalize();
  return wrong != 0;
}
