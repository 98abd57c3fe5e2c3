/* An atmosphere on a cubed sphere sends a heat flux to a tripolar ocean, straight from one bordered
 * array to the other. The ocean then fills its halo, and checks every value.
 *
 *     mpiexec -n 7 examples/cube_to_ocean/cube_to_ocean [PICTURE.svg]
 *
 * The two models have half of the ranks each, or share a single one. cube_to_ocean_fortran.f90 is
 * the same in Fortran, without the picture.
 */
#include "grids.h"
#include "picture.h"
#include <math.h>
#include <stdlib.h>

static const double UNSET = -999;

static void *allocate(int64_t count, size_t size) {
  void *memory = calloc((size_t)count + 1, size);
  if (!memory) abort();
  return memory;
}

static double *field_new(Xt_layout layout) {
  double *field = allocate(xt_layout_get_size(layout), sizeof *field);
  for (int64_t i = 0; i < xt_layout_get_size(layout); i++) field[i] = UNSET;
  return field;
}

/* Stands in for the atmosphere's physics: W a square metre, in the cell with this index. */
static double heat_flux(Xt_int index) {
  const int cell = (int)index % (TILE_SIZE * TILE_SIZE);
  const int row = cell / TILE_SIZE;
  const struct place place =
      cube_place(cell % TILE_SIZE + 0.5, row + 0.5, (int)index / (TILE_SIZE * TILE_SIZE));
  return 100 * sin(3.9 * place.xyz[2] + 1.2 * sin(4 * place.xyz[0] + 2 * place.xyz[1]) + 1.1);
}

static struct component atmosphere_new(MPI_Comm comm) {
  struct component air;
  Xt_mosaic cube = xt_mosaic_cubed_sphere_new(TILE_SIZE);
  air.grid = xt_mosaic_decomp_new(cube, comm);
  air.layout = xt_layout_new(air.grid, MPI_DOUBLE, (int[]){2, 2, 0});
  xt_mosaic_delete(cube);

  air.flux = field_new(air.layout);
  for (int block = 0; block < xt_decomp_get_num_blocks(air.grid); block++) {
    Xt_int start[3];
    int n[3];
    xt_decomp_get_local_extents(air.grid, block, start, n);
    for (int j = 0; j < n[1]; j++)
      for (int i = 0; i < n[0]; i++)
        air.flux[xt_layout_get_offset(air.layout, block, (int[]){i, j, 0})] =
            heat_flux(start[0] + i + TILE_SIZE * (start[1] + j + TILE_SIZE * start[2]));
  }
  return air;
}

static struct component ocean_new(MPI_Comm comm) {
  struct component sea;
  sea.grid = xt_decomp_new(2, (Xt_int[]){SEA_NX, SEA_NY}, "balanced,balanced", NULL, comm);
  sea.layout = xt_layout_new(sea.grid, MPI_DOUBLE, (int[]){1, 1});
  sea.flux = field_new(sea.layout);
  return sea;
}

static struct place ocean_centre(Xt_int x, Xt_int y) {
  return ocean_place((double)x + 0.5, (double)y + 0.5);
}

/* Any rank may give any links. Here the ocean's cells are dealt to all ranks in turn. */
static Xt_weights compute_weights(int rank, int num_ranks) {
  const int64_t most = (int64_t)LINKS * SEA_NX * SEA_NY;
  Xt_int *sources = allocate(most, sizeof *sources);
  Xt_int *destinations = allocate(most, sizeof *destinations);
  double *values = allocate(most, sizeof *values);
  int num_links = 0;
  for (int cell = rank; cell < SEA_NX * SEA_NY; cell += num_ranks) {
    const struct place centre = ocean_centre(cell % SEA_NX, cell / SEA_NX);
    if (is_land(centre)) continue;
    find_links(centre, sources + num_links, values + num_links);
    for (int link = 0; link < LINKS; link++) destinations[num_links++] = cell;
  }
  Xt_weights weights = xt_weights_new(num_links, sources, destinations, values);
  free(values);
  free(destinations);
  free(sources);
  return weights;
}

static double expected_flux(struct place place) {
  if (is_land(place)) return UNSET;
  Xt_int sources[LINKS];
  double weights[LINKS];
  find_links(place, sources, weights);
  double sum = 0;
  for (int link = 0; link < LINKS; link++) sum += weights[link] * heat_flux(sources[link]);
  return sum;
}

/* Fills the ocean's halo, and counts the wrong values. Nothing lies south of the first row. */
static int check_ocean(const struct component *sea) {
  Xt_redist halo =
      xt_halo_new(sea->layout, &(struct Xt_halo_spec){.periodic = {1, 0}, .fold = XT_FOLD_F_PIVOT});
  xt_redist_s_exchange1(halo, sea->flux, sea->flux);
  xt_redist_delete(halo);

  Xt_int start[2];
  int n[2];
  xt_decomp_get_local_extents(sea->grid, 0, start, n);
  int wrong = 0;
  for (int j = start[1] == 0 ? 0 : -1; j <= n[1]; j++)
    for (int i = -1; i <= n[0]; i++) {
      const double got = sea->flux[xt_layout_get_offset(sea->layout, 0, (int[]){i, j})];
      wrong += !(fabs(got - expected_flux(ocean_centre(start[0] + i, start[1] + j))) < 1e-9);
    }
  return wrong;
}

static void component_delete(struct component *own, MPI_Comm *comm) {
  free(own->flux);
  xt_layout_delete(own->layout);
  xt_decomp_delete(own->grid);
  if (*comm != MPI_COMM_NULL) MPI_Comm_free(comm);
}

int main(int argc, char **argv) {
  int rank;
  int num_ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  xt_initialize(MPI_COMM_WORLD);

  const int has_air = rank < num_ranks / 2 || num_ranks == 1;
  const int has_sea = rank >= num_ranks / 2;
  MPI_Comm air_comm;
  MPI_Comm sea_comm;
  MPI_Comm_split(MPI_COMM_WORLD, has_air ? 0 : MPI_UNDEFINED, rank, &air_comm);
  MPI_Comm_split(MPI_COMM_WORLD, has_sea ? 0 : MPI_UNDEFINED, rank, &sea_comm);
  struct component air = has_air ? atmosphere_new(air_comm) : (struct component){0};
  struct component sea = has_sea ? ocean_new(sea_comm) : (struct component){0};
  Xt_weights weights = compute_weights(rank, num_ranks);

  /* On a rank that is no part of a model, that model's layout and array are NULL. */
  Xt_redist remap = xt_remap_layouts_new(weights, air.layout, sea.layout, NULL, MPI_COMM_WORLD);
  xt_weights_delete(weights);
  xt_redist_s_exchange1(remap, air.flux, sea.flux);

  int wrong = has_sea ? check_ocean(&sea) : 0;
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("the ocean has %d wrong values\n", wrong);
  const int failed = argc > 1 && write_picture(argv[1], &air, &sea);

  xt_redist_delete(remap);
  component_delete(&air, &air_comm);
  component_delete(&sea, &sea_comm);
  xt_finalize();
  MPI_Finalize();
  return wrong || failed;
}
