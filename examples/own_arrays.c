/* An ocean model that keeps its own subdomains and arrays, on a tripolar C grid. It fills halos,
 * gathers, scatters and sums, and checks every value. own_arrays_fortran.f90 is the same in
 * Fortran.
 *
 *     mpiexec -n 4 examples/own_arrays
 */
#include <crosstide.h>
#include <stdlib.h>

enum { NX = 36, NY = 24, NZ = 3, POINTS = NX * NY * NZ, BORDER = 2, UNSET = -999 };
enum { MAX_NX = NX + 2 * BORDER, MAX_NY = NY + 2 * BORDER };

/* The arrays have room for the largest subdomain, so most ranks have padding. */
typedef double Field[NZ][MAX_NY][MAX_NX];
static Field t, u, v;

/* This rank owns n[0] by n[1] points, from the global point `start`. */
static Xt_int start[2];
static int n[2];

/* Stands in for the model's own decomposition. */
static void choose_subdomain(int rank, int num_ranks) {
  const int sizes[] = {NX, NY};
  int parts[2] = {0, 0};
  MPI_Dims_create(num_ranks, 2, parts);
  const int part[] = {rank % parts[0], rank / parts[0]};
  for (int d = 0; d < 2; d++) {
    start[d] = sizes[d] * part[d] / parts[d];
    n[d] = sizes[d] * (part[d] + 1) / parts[d] - (int)start[d];
  }
}

/* Numbers the points of the grid from 1. x is periodic. */
static double point_number(Xt_int x, Xt_int y, Xt_int z) {
  return (double)(1 + (x + NX) % NX + NX * (y + NY * z));
}

static void set_interior(Field field) {
  for (int k = 0; k < NZ; k++)
    for (int j = -BORDER; j < n[1] + BORDER; j++)
      for (int i = -BORDER; i < n[0] + BORDER; i++) {
        const int is_owned = i >= 0 && i < n[0] && j >= 0 && j < n[1];
        field[k][BORDER + j][BORDER + i] =
            is_owned ? point_number(start[0] + i, start[1] + j, k) : UNSET;
      }
}

/* Counts the wrong values of a field with the staggers sx and sy, ghosts included. */
static int count_wrong(Field field, int sx, int sy, int sign, double south) {
  int wrong = 0;
  for (int k = 0; k < NZ; k++)
    for (int j = -BORDER; j < n[1] + BORDER; j++)
      for (int i = -BORDER; i < n[0] + BORDER; i++) {
        const Xt_int x = (start[0] + i + NX) % NX;
        const Xt_int y = start[1] + j;
        const int is_east_on_seam = y == NY - 1 && sy == 1 && x >= NX / 2;
        double expected = y < 0 ? south : point_number(x, y, k);
        if (y >= NY || is_east_on_seam)
          expected = sign * point_number(NX - 1 - sx - x, 2 * NY - 1 - sy - y, k);
        wrong += field[k][BORDER + j][BORDER + i] != expected;
      }
  return wrong;
}

static int fill_one_halo(Xt_layout layout) {
  Xt_redist halo =
      xt_halo_new(layout, &(struct Xt_halo_spec){.periodic = {1, 0}, .fold = XT_FOLD_F_PIVOT});
  set_interior(t);
  xt_redist_s_exchange1(halo, t, t);
  xt_redist_delete(halo);
  return count_wrong(t, 0, 0, 1, UNSET);
}

static int fill_three_halos(Xt_layout layout) {
  const double zero = 0;
  set_interior(t);
  set_interior(u);
  set_interior(v);

  const struct Xt_halo_field fields[] = {
      {.layout = layout},
      {.layout = layout, .stagger = {1, 0}, .is_vector = 1, .fill = &zero},
      {.layout = layout, .stagger = {0, 1}, .is_vector = 1, .fill = &zero}};
  const struct Xt_halo_spec spec = {
      .periodic = {1, 0}, .fold = XT_FOLD_F_PIVOT, .seam = XT_SEAM_COPY};
  Xt_redist halo = xt_halo_fields_new(3, fields, &spec);
  xt_redist_s_exchange(halo, 3, (const void *[]){t, u, v}, (void *[]){t, u, v});

  xt_redist_delete(halo);
  return count_wrong(t, 0, 0, 1, UNSET) + count_wrong(u, 1, 0, -1, zero) +
         count_wrong(v, 0, 1, -1, zero);
}

static int gather_and_scatter(Xt_layout layout, int rank) {
  int wrong = 0;
  double *whole = rank == 0 ? malloc(POINTS * sizeof *whole) : NULL;
  Xt_redist gather = xt_gather_new(layout, 0, 0); /* root 0, without borders */
  xt_redist_s_exchange1(gather, t, whole);
  for (int i = 0; whole && i < POINTS; i++) wrong += whole[i] != i + 1;

  Xt_redist scatter = xt_scatter_new(layout, 0, 0);
  xt_redist_s_exchange1(scatter, whole, v);
  for (int k = 0; k < NZ; k++)
    for (int j = BORDER; j < BORDER + n[1]; j++)
      for (int i = BORDER; i < BORDER + n[0]; i++) wrong += v[k][j][i] != t[k][j][i];

  double total;
  xt_layout_sum_exact(layout, t, NULL, 0, &total); /* no mask */
  wrong += 2 * total != POINTS * (POINTS + 1);

  xt_redist_delete(gather);
  xt_redist_delete(scatter);
  free(whole);
  return wrong;
}

int main(int argc, char **argv) {
  int rank;
  int num_ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  xt_initialize(MPI_COMM_WORLD);
  choose_subdomain(rank, num_ranks);

  /* One box, of n[0] by n[1] points from the global point `start`. */
  Xt_decomp grid = xt_decomp_boxes_new(2, (Xt_int[]){NX, NY}, 1, start, n, MPI_COMM_WORLD);

  /* For double t[NZ][MAX_NY][MAX_NX]. */
  const struct Xt_layout_spec array = {.ndims = 3,
                                       .dims = {0, 1, XT_DIM_EXTRA},
                                       .extents = {MAX_NX, MAX_NY, NZ},
                                       .lower = {BORDER, BORDER},
                                       .upper = {BORDER, BORDER}};
  Xt_layout layout = xt_layout_array_new(grid, MPI_DOUBLE, &array, NULL);

  int wrong = fill_one_halo(layout);
  wrong += fill_three_halos(layout);
  wrong += gather_and_scatter(layout, rank);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d wrong values\n", wrong);

  xt_layout_delete(layout);
  xt_decomp_delete(grid);
  xt_finalize();
  MPI_Finalize();
  return wrong != 0;
}
