/* An atmosphere sends its heat flux to an ocean on another grid, and no heat is lost on the way.
 * The output is the same on any number of ranks.
 *
 *     mpiexec -n 4 examples/remap            bilinear weights between two grids of its own
 *     mpiexec -n 4 examples/remap map.nc     the weights, grids and areas of a file
 */
#include <crosstide.h>
#include <math.h>
#include <stdlib.h>
#ifdef HAVE_NETCDF
#include <netcdf.h>
#endif

enum { AIR_NX = 96, AIR_NY = 48, SEA_NX = 250, SEA_NY = 140 };

/* One rank's points of a component: `count` in a row, from index `first`. */
struct component {
  Xt_int size, first;
  int count;
  Xt_idxlist points;
  double *areas, *flux;
};

static struct component component_new(Xt_int size) {
  int rank;
  int num_ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  struct component own = {.size = size, .first = size * rank / num_ranks};
  own.count = (int)(size * (rank + 1) / num_ranks - own.first);
  own.points = xt_idxstripes_new(&(struct Xt_stripe){own.first, 1, own.count}, 1);
  own.areas = calloc(2 * (size_t)own.count + 1, sizeof(double));
  if (!own.areas) abort();
  own.flux = own.areas + own.count;
  return own;
}

/* Of a grid of longitudes and latitudes, as fractions of the globe. */
static void compute_areas(const struct component *own, int nx, int ny) {
  for (int i = 0; i < own->count; i++) {
    const int row = (int)((own->first + i) / nx);
    own->areas[i] = (cos(M_PI * row / ny) - cos(M_PI * (row + 1) / ny)) / (2 * nx);
  }
}

/* Each rank computes the links to its own ocean points, though any rank could. */
static Xt_weights compute_weights(const struct component *sea) {
  const int num_links = 4 * sea->count;
  Xt_int *sources = calloc(2 * (size_t)num_links + 1, sizeof *sources);
  double *values = calloc((size_t)num_links + 1, sizeof *values);
  if (!sources || !values) abort();
  Xt_int *destinations = sources + num_links;
  for (int link = 0; link < num_links; link++) {
    const int point = (int)sea->first + link / 4;
    const int row = point / SEA_NX;
    const double x = (point % SEA_NX + 0.5) * AIR_NX / SEA_NX - 0.5 + AIR_NX;
    const double y = (row + 0.5) * (AIR_NY - 1) / SEA_NY;
    const int i = (int)x + link % 2;
    const int j = (int)y + link / 2 % 2;
    sources[link] = j * AIR_NX + i % AIR_NX;
    destinations[link] = point;
    values[link] = (1 - fabs(x - i)) * (1 - fabs(y - j));
  }
  Xt_weights weights = xt_weights_new(num_links, sources, destinations, values);
  free(values);
  free(sources);
  return weights;
}

#ifdef HAVE_NETCDF
static int read_own(int file, const char *name, const struct component *own, double *values) {
  int id;
  return nc_inq_varid(file, name, &id) ||
         nc_get_vara_double(file, id, &(size_t){(size_t)own->first}, &(size_t){(size_t)own->count},
                            values);
}

/* A model knows its areas. Here they are the parts of the cells that the file maps, or equal
 * shares of the globe if it has none. */
static void read_areas(const char *path, const char *const names[4], const struct component *own) {
  int file;
  if (nc_open(path, NC_NOWRITE, &file)) abort();
  for (int i = 0; i < 4; i += 2)
    if (!read_own(file, names[i], own, own->areas) && !read_own(file, names[i + 1], own, own->flux))
      break;
  nc_close(file);
  for (int i = 0; i < own->count; i++) own->areas[i] *= own->flux[i] / (4 * M_PI);
  double total;
  xt_sum_exact(own->areas, (size_t)own->count, &total, MPI_COMM_WORLD);
  for (int i = 0; total == 0 && i < own->count; i++) own->areas[i] = 1 / (double)own->size;
}

static Xt_weights read_grids(const char *path, struct component *air, struct component *sea) {
  Xt_weights weights = xt_weights_read(path, 0, MPI_COMM_WORLD);
  struct Xt_links links;
  xt_weights_get_links(weights, &links);
  *air = component_new(links.src_grid_size);
  *sea = component_new(links.dst_grid_size);
  read_areas(path, (const char *[]){"area_a", "frac_a", "src_grid_area", "src_grid_frac"}, air);
  read_areas(path, (const char *[]){"area_b", "frac_b", "dst_grid_area", "dst_grid_frac"}, sea);
  return weights;
}
#else
static Xt_weights read_grids(const char *path, struct component *air, struct component *sea) {
  (void)air;
  (void)sea;
  fprintf(stderr, "cannot read %s: Crosstide was built without netCDF\n", path);
  exit(EXIT_FAILURE);
}
#endif

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  struct component air;
  struct component sea;
  Xt_weights weights;
  if (argc > 1) {
    weights = read_grids(argv[1], &air, &sea);
  } else {
    air = component_new((Xt_int)AIR_NX * AIR_NY);
    sea = component_new((Xt_int)SEA_NX * SEA_NY);
    compute_areas(&air, AIR_NX, AIR_NY);
    compute_areas(&sea, SEA_NX, SEA_NY);
    weights = compute_weights(&sea);
  }
  for (int i = 0; i < air.count; i++)
    air.flux[i] = 100 + 200 * sin(M_PI * (double)(air.first + i) / (double)air.size);

  Xt_redist remap = xt_remap_new(weights, air.points, sea.points, MPI_DOUBLE, MPI_COMM_WORLD);
  xt_weights_delete(weights);

  double before[2];
  xt_redist_s_exchange1(remap, air.flux, sea.flux);
  xt_remap_conserve(remap, XT_CONSERVE_SCALE, air.count, air.flux, air.areas, sea.count, sea.flux,
                    sea.areas, before);

  double after[2];
  xt_remap_conserve(remap, XT_CONSERVE_NONE, air.count, air.flux, air.areas, sea.count, sea.flux,
                    sea.areas, after);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    printf("heat flux, in W a square metre of the globe\nsent      %.12g\nremapped  %.12g\n"
           "conserved %.12g\n",
           before[0], before[1], after[1]);

  xt_redist_delete(remap);
  xt_idxlist_delete(air.points);
  xt_idxlist_delete(sea.points);
  free(air.areas);
  free(sea.areas);
  xt_finalize();
  MPI_Finalize();
  return !(fabs(after[1] / before[0] - 1) < 1e-12);
}
