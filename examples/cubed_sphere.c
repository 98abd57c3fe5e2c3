/* Advects a tracer once round a cubed sphere, over its edges and past its corners.
 *
 *   cubed_sphere [--size CELLS] [--picture FILE.ppm]
 *
 * It prints a checksum that is the same on any number of ranks. The picture shows the tracer's path
 * on the unfolded cube.
 */
#include <crosstide.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TILES = 6, STEPS_PER_CELL = 24, SNAPSHOTS = 6 };
static const double PI = 3.14159265358979323846;

/* For each tile, the directions in space of its x, its y and its centre. */
static const int AXES[TILES][3][3] = {
    {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}},   {{-1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
    {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}}, {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}},
    {{0, 0, -1}, {1, 0, 0}, {0, -1, 0}}, {{0, 1, 0}, {1, 0, 0}, {0, 0, -1}}};

struct sphere {
  int size;
  Xt_decomp decomp;
  Xt_layout layout;
  Xt_redist tracer_halo, flux_halo;
  int64_t north; /* the step to the next row */
  /* At the cell's centre; then on its east face and its north face, which makes a C grid. */
  double *area, *tracer, *path, *u, *v, *flux_x, *flux_y;
};

struct cell {
  int64_t at;
  int tile;
  double x, y; /* its centre, in cells from the tile's south-west corner */
};

static double *allocate(int64_t count) {
  double *memory = calloc((size_t)count + 1, sizeof *memory);
  if (!memory) MPI_Abort(MPI_COMM_WORLD, 1);
  return memory;
}

static void for_each_cell(struct sphere *sphere, void (*visit)(struct sphere *, struct cell)) {
  for (int block = 0; block < xt_decomp_get_num_blocks(sphere->decomp); block++) {
    Xt_int starts[3];
    int extents[3];
    xt_decomp_get_local_extents(sphere->decomp, block, starts, extents);
    const int64_t first = xt_layout_get_offset(sphere->layout, block, (int[]){0, 0, 0});
    for (int j = 0; j < extents[1]; j++)
      for (int i = 0; i < extents[0]; i++)
        visit(sphere, (struct cell){first + i + j * sphere->north, (int)starts[2],
                                    (double)(starts[0] + i) + 0.5, (double)(starts[1] + j) + 0.5});
  }
}

/* Where a grid line lies on the cube's face, from -1 to 1. The lines are equal angles apart. */
static double on_face(const struct sphere *sphere, double cells) {
  return tan(PI / 2 * (cells / sphere->size - 0.5));
}

/* The scalar product of a vector with the position that is dx, dy cells from a cell's centre. */
static double along(const struct sphere *sphere, struct cell cell, double dx, double dy,
                    const double *vector) {
  const double x = on_face(sphere, cell.x + dx);
  const double y = on_face(sphere, cell.y + dy);
  const int(*axes)[3] = AXES[cell.tile];
  double sum = 0;
  for (int k = 0; k < 3; k++) sum += vector[k] * (x * axes[0][k] + y * axes[1][k] + axes[2][k]);
  return sum / sqrt(x * x + y * y + 1);
}

static void start_cell(struct sphere *sphere, struct cell cell) {
  /* The stream function of a rotation about this axis is the height along it. */
  const double turn = 2 * PI / (STEPS_PER_CELL * sphere->size) / sqrt(2);
  const double axis[] = {0, -turn, turn};
  const double north_east = along(sphere, cell, 0.5, 0.5, axis);
  sphere->u[cell.at] = north_east - along(sphere, cell, 0.5, -0.5, axis);
  sphere->v[cell.at] = along(sphere, cell, -0.5, 0.5, axis) - north_east;
  for (int corner = 0; corner < 4; corner++) {
    const double x = on_face(sphere, cell.x + (corner & 1 ? 0.5 : -0.5));
    const double y = on_face(sphere, cell.y + (corner & 2 ? 0.5 : -0.5));
    sphere->area[cell.at] += (corner % 3 ? -1 : 1) * atan(x * y / sqrt(x * x + y * y + 1));
  }
  sphere->tracer[cell.at] = exp(30 * (along(sphere, cell, 0, 0, (double[]){1, 0, 0}) - 1));
}

/* What passes from a cell to the one `step` further on: upwind, with van Leer's limited slope. */
static double flux(const double *tracer, int64_t step, double flow) {
  const double *upwind = flow > 0 ? tracer : tracer + step;
  const int64_t ahead = flow > 0 ? step : -step;
  const double before = upwind[0] - upwind[-ahead];
  const double after = upwind[ahead] - upwind[0];
  return flow * (upwind[0] + (before * after > 0 ? 0.8 * before * after / (before + after) : 0));
}

static void find_fluxes(struct sphere *sphere, struct cell cell) {
  sphere->flux_x[cell.at] = flux(sphere->tracer + cell.at, 1, sphere->u[cell.at]);
  sphere->flux_y[cell.at] = flux(sphere->tracer + cell.at, sphere->north, sphere->v[cell.at]);
}

static void advance(struct sphere *sphere, struct cell cell) {
  const double *x = sphere->flux_x + cell.at;
  const double *y = sphere->flux_y + cell.at;
  sphere->tracer[cell.at] += (x[-1] - x[0] + y[-sphere->north] - y[0]) / sphere->area[cell.at];
}

static void take_snapshot(struct sphere *sphere, struct cell cell) {
  sphere->path[cell.at] = fmax(sphere->path[cell.at], sphere->tracer[cell.at]);
}

static void start(struct sphere *sphere) {
  Xt_mosaic cube = xt_mosaic_cubed_sphere_new(sphere->size);
  Xt_decomp decomp = xt_mosaic_decomp_new(cube, MPI_COMM_WORLD);
  Xt_layout layout = xt_layout_new(decomp, MPI_DOUBLE, (int[]){2, 2, 0});
  const struct Xt_halo_field tracer = {.layout = layout};
  const struct Xt_halo_field fluxes[] = {{layout, .stagger = {1, 0}, .is_vector = 1},
                                         {layout, .stagger = {0, 1}, .is_vector = 1}};
  sphere->tracer_halo = xt_mosaic_halo_new(cube, 1, &tracer, NULL);
  sphere->flux_halo =
      xt_mosaic_halo_new(cube, 2, fluxes, &(struct Xt_mosaic_halo_spec){.depth = 1});
  xt_mosaic_delete(cube);

  int64_t strides[3];
  xt_layout_get_strides(layout, strides);
  sphere->north = strides[1];
  sphere->decomp = decomp;
  sphere->layout = layout;
  const int64_t size = xt_layout_get_size(layout);
  sphere->area = allocate(7 * size);
  sphere->tracer = sphere->area + size;
  sphere->path = sphere->tracer + size;
  sphere->u = sphere->path + size;
  sphere->v = sphere->u + size;
  sphere->flux_x = sphere->v + size;
  sphere->flux_y = sphere->flux_x + size;
  for_each_cell(sphere, start_cell);
}

static double total_mass(const struct sphere *sphere) {
  const int64_t size = xt_layout_get_size(sphere->layout);
  double *mass = allocate(size);
  double total;
  for (int64_t i = 0; i < size; i++) mass[i] = sphere->tracer[i] * sphere->area[i];
  xt_layout_sum_exact(sphere->layout, mass, NULL, 0, &total);
  free(mass);
  return total;
}

/* Each cell finds the fluxes through two of its faces, and the halo brings the other two. Returns
 * the share of the tracer that was gained or lost, which a wrong swap or sign would show. */
static double run(struct sphere *sphere) {
  const double before = total_mass(sphere);
  const int steps = STEPS_PER_CELL * sphere->size;
  void *fluxes[] = {sphere->flux_x, sphere->flux_y};
  for (int step = 0; step < steps; step++) {
    if (step % (steps / SNAPSHOTS) == 0) for_each_cell(sphere, take_snapshot);
    xt_redist_s_exchange1(sphere->tracer_halo, sphere->tracer, sphere->tracer);
    for_each_cell(sphere, find_fluxes);
    xt_redist_s_exchange(sphere->flux_halo, 2, (const void **)fluxes, fluxes);
    for_each_cell(sphere, advance);
  }
  return fabs(total_mass(sphere) / before - 1);
}

/* The tiles form a staircase, 4 wide and 3 high, in which none is turned. */
static int write_picture(const char *path, const double *values, int size) {
  FILE *file = fopen(path, "wb");
  if (!file) return 1;
  fprintf(file, "P6\n%d %d\n255\n", 4 * size, 3 * size);
  for (int y = 3 * size - 1; y >= 0; y--)
    for (int x = 0; x < 4 * size; x++) {
      const int tile = x / size + y / size;
      const int is_tile = x / size == (tile + 1) / 2;
      const double value = is_tile ? values[(tile * size + y % size) * size + x % size] : 0;
      const double shade = sqrt(fmin(fmax(value, 0), 1));
      const double colour[] = {10 + 245 * shade, 40 + 190 * shade, 90 + 30 * (tile % 2)};
      for (int c = 0; c < 3; c++) fputc(is_tile ? (int)colour[c] : 255, file);
    }
  return ferror(file) | fclose(file);
}

static int report(const struct sphere *sphere, int rank, const char *picture) {
  const int cells = TILES * sphere->size * sphere->size;
  double *whole = rank == 0 ? allocate(cells) : NULL;
  Xt_redist gather = xt_gather_new(sphere->layout, 0, 0);
  xt_redist_s_exchange1(gather, sphere->tracer, whole);
  uint64_t hash = UINT64_C(0xcbf29ce484222325);
  for (size_t i = 0; whole && i < (size_t)cells * sizeof *whole; i++)
    hash = (hash ^ ((const unsigned char *)whole)[i]) * UINT64_C(0x100000001b3);
  xt_redist_s_exchange1(gather, sphere->path, whole);
  xt_redist_delete(gather);
  if (!whole) return 0;
  printf("checksum %016" PRIx64 "\n", hash);
  const int failed = picture && write_picture(picture, whole, sphere->size);
  if (failed) perror(picture);
  free(whole);
  return failed;
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  long size = 32;
  const char *picture = NULL;
  char *rest = NULL;
  int next = 1;
  for (; next + 1 < argc; next += 2) {
    if (strcmp(argv[next], "--size") == 0)
      size = strtol(argv[next + 1], &rest, 10);
    else if (strcmp(argv[next], "--picture") == 0)
      picture = argv[next + 1];
    else
      break;
  }
  if (next < argc || (rest && *rest) || size < 2 || size > 10000) {
    if (rank == 0) fputs("usage: cubed_sphere [--size 2..10000] [--picture FILE.ppm]\n", stderr);
    MPI_Finalize();
    return 2;
  }

  xt_initialize(MPI_COMM_WORLD);
  struct sphere sphere = {.size = (int)size};
  start(&sphere);
  const double drift = run(&sphere);
  const int leaks = !(drift < 1e-12);
  if (leaks && rank == 0) fprintf(stderr, "the tracer's total changed by a share of %g\n", drift);
  const int failed = report(&sphere, rank, picture);

  free(sphere.area);
  xt_redist_delete(sphere.tracer_halo);
  xt_redist_delete(sphere.flux_halo);
  xt_layout_delete(sphere.layout);
  xt_decomp_delete(sphere.decomp);
  xt_finalize();
  MPI_Finalize();
  return failed || leaks;
}
