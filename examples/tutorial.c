/* The program of docs/tutorial.md: an atmosphere hands two fields of three levels to an ocean.
 * tutorial_fortran.f90 is the same in Fortran.
 *
 *     mpiexec -n 4 examples/tutorial
 */
#include <crosstide.h>
#include <stdlib.h>

enum { NX = 8, NY = 6, POINTS = NX * NY, LEVELS = 3 };

/* Part `part` of `parts` has a band of whole rows. */
static Xt_idxlist atmosphere_points(int part, int parts) {
  const int first_row = NY * part / parts;
  const int num_rows = NY * (part + 1) / parts - first_row;
  const struct Xt_stripe band = {.start = first_row * NX, .stride = 1, .nstrides = num_rows * NX};
  return xt_idxstripes_new(&band, 1);
}

/* Points are dealt in turn, and every fifth is land. */
static Xt_idxlist ocean_points(int part, int parts) {
  Xt_int indices[POINTS];
  int count = 0;
  for (Xt_int index = part; index < POINTS; index += parts)
    if (index % 5 != 0) indices[count++] = index;
  return xt_idxvec_new(indices, count);
}

static double value(Xt_int index, int level, int field) {
  return (double)(index + 100 * level + 1000 * field);
}

/* Counts the values of the first `levels` levels that are not as sent. */
static int count_wrong(double data[][POINTS], Xt_idxlist points, int levels, int field) {
  Xt_int indices[POINTS];
  xt_idxlist_get_indices(points, indices);
  int wrong = 0;
  for (int level = 0; level < levels; level++)
    for (int i = 0; i < xt_idxlist_get_num_indices(points); i++)
      wrong += data[level][i] != value(indices[i], level, field);
  return wrong;
}

static void fill(double data[][POINTS], Xt_idxlist points, int field) {
  Xt_int indices[POINTS];
  xt_idxlist_get_indices(points, indices);
  for (int level = 0; level < LEVELS; level++)
    for (int i = 0; i < xt_idxlist_get_num_indices(points); i++)
      data[level][i] = value(indices[i], level, field);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  const int half = (size + 1) / 2;
  const int is_atmosphere = rank < half;
  Xt_idxlist has = is_atmosphere ? atmosphere_points(rank, half) : xt_idxempty_new();
  Xt_idxlist wants = is_atmosphere ? xt_idxempty_new() : ocean_points(rank - half, size - half);
  Xt_xmap map = xt_xmap_dist_dir_new(has, wants, MPI_COMM_WORLD);

  Xt_redist redist = xt_redist_p2p_new(map, MPI_DOUBLE);
  xt_xmap_delete(map);

  static double heat[LEVELS][POINTS], wind[LEVELS][POINTS];
  fill(heat, has, 0);
  fill(wind, has, 1);

  xt_redist_s_exchange1(redist, heat[0], heat[0]);
  int wrong = count_wrong(heat, wants, 1, 0);

  const struct Xt_exchange both = {.num_arrays = 2,
                                   .num_fields = 2,
                                   .src_data = (const void *[]){heat, wind},
                                   .dst_data = (void *[]){heat, wind},
                                   .num_levels = LEVELS,
                                   .src_level_stride = sizeof heat[0],
                                   .dst_level_stride = sizeof heat[0]};

  Xt_request request;
  xt_redist_exchange(redist, &both, &request);
  /* Any work that leaves heat and wind alone can go here. */
  xt_request_wait(&request);

  wrong += count_wrong(heat, wants, LEVELS, 0) + count_wrong(wind, wants, LEVELS, 1);
  printf("rank %d: received %d points, %d wrong values\n", rank, xt_idxlist_get_num_indices(wants),
         wrong);

  xt_redist_delete(redist);
  xt_idxlist_delete(has);
  xt_idxlist_delete(wants);
  xt_finalize();
  MPI_Finalize();
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
