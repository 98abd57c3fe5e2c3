/* Advects and diffuses a tracer in a three-dimensional ocean with land, on a tripolar grid.
 *
 *   tripolar_ocean [--size COLUMNS] [--picture FILE.ppm]
 *
 * It prints a checksum that is the same on any number of ranks. The picture shows the surface, and
 * above it the same turned by half a circle, which is what lies across the fold.
 */
#include <crosstide.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double PI = 3.14159265358979323846, DIFFUSIVITY = 0.01;

struct ocean {
  Xt_int sizes[3], starts[3];
  int extents[3];
  Xt_layout layout;
  int64_t first, north, down; /* where the interior starts, and the steps to neighbours */
  /* At the cell's centre; then on its north-east corner, east face and north face. */
  double *wet, *tracer, *next, *stream, *u, *v;
};

struct cell {
  int64_t at;
  double x, y, z; /* its north-east upper corner, as fractions of the grid */
};

static void *allocate(int64_t count) {
  void *memory = calloc((size_t)count + 1, sizeof(double));
  if (!memory) MPI_Abort(MPI_COMM_WORLD, 1);
  return memory;
}

static void for_each_cell(struct ocean *ocean, void (*visit)(struct ocean *, struct cell)) {
  for (int k = 0; k < ocean->extents[2]; k++)
    for (int j = 0; j < ocean->extents[1]; j++)
      for (int i = 0; i < ocean->extents[0]; i++)
        visit(ocean, (struct cell){ocean->first + i + j * ocean->north + k * ocean->down,
                                   (double)(ocean->starts[0] + i + 1) / (double)ocean->sizes[0],
                                   (double)(ocean->starts[1] + j + 1) / (double)ocean->sizes[1],
                                   (double)k / (double)ocean->sizes[2]});
}

static double distance(struct cell cell, double x, double y) {
  return hypot(1.5 * remainder(cell.x - x, 1), cell.y - y);
}

/* There is land in the south, round both poles of the grid, and on an island. It widens with
 * depth. */
static double from_coast(struct cell cell) {
  double poles = fmin(distance(cell, 0, 1), distance(cell, 0.5, 1)) - 0.1;
  double south = cell.y - 0.08 - 0.03 * sin(6 * PI * cell.x);
  return fmin(fmin(poles, south), distance(cell, 0.62, 0.45) - 0.09) - 0.04 * cell.z;
}

static void start_tracer(struct ocean *ocean, struct cell cell) {
  ocean->wet[cell.at] = from_coast(cell) > 0;
  ocean->tracer[cell.at] =
      ocean->wet[cell.at] * (1 - cell.z) * exp(-pow(distance(cell, 0.25, 0.72) / 0.16, 4));
}

/* The flow crosses the fold, and follows the coasts. */
static void start_stream(struct ocean *ocean, struct cell cell) {
  const double *wet = ocean->wet + cell.at;
  double taper = wet[0] * wet[1] * wet[ocean->north] * wet[ocean->north + 1] *
                 tanh(fmax(0, from_coast(cell)) / 0.12);
  ocean->stream[cell.at] = -0.03 * (double)ocean->sizes[1] * taper * cos(2 * PI * cell.x);
}

static void start_flow(struct ocean *ocean, struct cell cell) {
  const double *stream = ocean->stream + cell.at;
  ocean->u[cell.at] = stream[-ocean->north] - stream[0];
  ocean->v[cell.at] = stream[0] - stream[-1];
}

/* What passes from one cell to another in a step: upwind advection, and diffusion. */
static double flux(const struct ocean *ocean, int64_t from, int64_t to, double velocity) {
  const double *tracer = ocean->tracer;
  return velocity * tracer[velocity > 0 ? from : to] +
         DIFFUSIVITY * ocean->wet[from] * ocean->wet[to] * (tracer[from] - tracer[to]);
}

static void advance(struct ocean *ocean, struct cell cell) {
  const int64_t at = cell.at, north = ocean->north, down = ocean->down;
  ocean->next[at] = ocean->tracer[at] + flux(ocean, at - 1, at, ocean->u[at - 1]) -
                    flux(ocean, at, at + 1, ocean->u[at]) +
                    flux(ocean, at - north, at, ocean->v[at - north]) -
                    flux(ocean, at, at + north, ocean->v[at]) + flux(ocean, at - down, at, 0) -
                    flux(ocean, at, at + down, 0);
}

static void mark_land(struct ocean *ocean, struct cell cell) {
  if (ocean->wet[cell.at] == 0) ocean->tracer[cell.at] = -1;
}

static Xt_redist halo_new(Xt_layout layout, int sx, int sy, int is_vector) {
  const struct Xt_halo_spec spec = {.periodic = {1, 0, 0},
                                    .fold = XT_FOLD_F_PIVOT,
                                    .stagger = {sx, sy},
                                    .is_vector = is_vector,
                                    .seam = XT_SEAM_MEAN};
  return xt_halo_new(layout, &spec);
}

static void fill_halo_once(Xt_layout layout, double *field, int sx, int sy, int is_vector) {
  Xt_redist halo = halo_new(layout, sx, sy, is_vector);
  xt_redist_s_exchange1(halo, field, field);
  xt_redist_delete(halo);
}

static void start(struct ocean *ocean) {
  Xt_decomp grid = xt_decomp_new(3, ocean->sizes, "block,block,*", NULL, MPI_COMM_WORLD);
  Xt_layout layout = xt_layout_new(grid, MPI_DOUBLE, (int[]){1, 1, 1});
  int64_t strides[3], size = xt_layout_get_size(layout);
  xt_decomp_get_local_extents(grid, 0, ocean->starts, ocean->extents);
  xt_layout_get_strides(layout, strides);
  xt_decomp_delete(grid);
  ocean->layout = layout;
  ocean->north = strides[1];
  ocean->down = strides[2];
  ocean->first = xt_layout_get_offset(layout, 0, (int[]){0, 0, 0});
  ocean->wet = allocate(size);
  ocean->tracer = allocate(size);
  ocean->next = allocate(size);
  ocean->stream = allocate(size);
  ocean->u = allocate(size);
  ocean->v = allocate(size);

  for_each_cell(ocean, start_tracer);
  fill_halo_once(layout, ocean->wet, 0, 0, 0);
  for_each_cell(ocean, start_stream);
  fill_halo_once(layout, ocean->stream, 1, 1, 0);
  for_each_cell(ocean, start_flow);
  fill_halo_once(layout, ocean->u, 1, 0, 1);
  fill_halo_once(layout, ocean->v, 0, 1, 1);
}

/* Returns the share of the tracer that was gained or lost, which a wrong fold would show. */
static double run(struct ocean *ocean, Xt_int steps) {
  double before, after;
  Xt_redist halo = halo_new(ocean->layout, 0, 0, 0);
  xt_layout_sum_exact(ocean->layout, ocean->tracer, NULL, 0, &before);
  for (Xt_int step = 0; step < steps; step++) {
    xt_redist_s_exchange1(halo, ocean->tracer, ocean->tracer);
    for_each_cell(ocean, advance);
    double *old = ocean->tracer;
    ocean->tracer = ocean->next;
    ocean->next = old;
  }
  xt_layout_sum_exact(ocean->layout, ocean->tracer, NULL, 0, &after);
  xt_redist_delete(halo);
  return fabs(after / before - 1);
}

static uint64_t checksum(const double *values, int64_t count) {
  uint64_t hash = UINT64_C(0xcbf29ce484222325);
  for (const unsigned char *byte = (const void *)values;
       byte < (const unsigned char *)(values + count); byte++)
    hash = (hash ^ *byte) * UINT64_C(0x100000001b3);
  return hash;
}

static int write_picture(const char *path, const double *surface, Xt_int width, Xt_int height) {
  FILE *file = fopen(path, "wb");
  if (!file) return 1;
  fprintf(file, "P6\n%" XT_INT_FMT " %" XT_INT_FMT "\n255\n", width, 2 * height);
  for (Xt_int row = 0; row < 2 * height; row++)
    for (Xt_int x = 0; x < width; x++) {
      double value = row < height ? surface[row * width + width - 1 - x]
                                  : surface[(2 * height - 1 - row) * width + x];
      double shade = sqrt(fmin(fmax(value, 0), 1));
      const int sea[] = {(int)(10 + 245 * shade), (int)(40 + 190 * shade), (int)(100 + 20 * shade)};
      for (int c = 0; c < 3; c++) fputc(value == -1 ? 130 - 20 * c : sea[c], file);
    }
  return ferror(file) | fclose(file);
}

static int report(struct ocean *ocean, int rank, const char *picture) {
  const int64_t points = ocean->sizes[0] * ocean->sizes[1] * ocean->sizes[2];
  double *whole = rank == 0 ? allocate(points) : NULL;
  for_each_cell(ocean, mark_land);
  Xt_redist gather = xt_gather_new(ocean->layout, 0, 0);
  xt_redist_s_exchange1(gather, ocean->tracer, whole);
  xt_redist_delete(gather);
  if (!whole) return 0;
  printf("checksum %016" PRIx64 "\n", checksum(whole, points));
  const int failed = picture && write_picture(picture, whole, ocean->sizes[0], ocean->sizes[1]);
  if (failed) perror(picture);
  free(whole);
  return failed;
}

int main(int argc, char **argv) {
  int rank, next = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  long columns = 180;
  char *picture = NULL, *rest = NULL;
  for (; next + 1 < argc; next += 2) {
    if (strcmp(argv[next], "--size") == 0)
      columns = strtol(argv[next + 1], &rest, 10);
    else if (strcmp(argv[next], "--picture") == 0)
      picture = argv[next + 1];
    else
      break;
  }
  if (next < argc || (rest && *rest) || columns < 12 || columns > 100000) {
    if (rank == 0)
      fputs("usage: tripolar_ocean [--size 12..100000] [--picture FILE.ppm]\n", stderr);
    MPI_Finalize();
    return 2;
  }

  xt_initialize(MPI_COMM_WORLD);
  struct ocean ocean = {.sizes = {columns, 2 * columns / 3, 8}};
  start(&ocean);
  const double drift = run(&ocean, 3 * ocean.sizes[1]);
  const int leaks = !(drift < 1e-12);
  if (leaks && rank == 0) fprintf(stderr, "the tracer's total changed by a share of %g\n", drift);
  const int failed = report(&ocean, rank, picture);

  free(ocean.wet);
  free(ocean.tracer);
  free(ocean.next);
  free(ocean.stream);
  free(ocean.u);
  free(ocean.v);
  xt_layout_delete(ocean.layout);
  xt_finalize();
  MPI_Finalize();
  return failed || leaks;
}
