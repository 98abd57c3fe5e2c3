/* Remaps of seeded random shapes, beside what a modeller would write: a redist that fetches the
 * sources, and a loop over rows. Then the time and memory of set-up as the links grow.
 * With -DWITH_ESMF, also the same shapes beside ESMF. */
#include <crosstide.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "timing.h"

enum { NUM_JOBS = 12 };

static int rank, num_ranks;

/* Each destination takes a patch of `reach` by `reach` sources, or one less either way. Sources go
 * to the ranks in turn, by half rows, and destinations in blocks. */
struct job {
  int src_nx, dst_nx, reach, levels, order;
  int num_src, num_dst, num_links, num_fetched;
  Xt_int *sources, *destinations;
  int *starts, *columns;
  double *weights, *src, *fetched, *dst;
  Xt_idxlist has, wants;
  Xt_redist remap, with_fraction, fetch;
};

static int draw(uint64_t *state, int bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (int)((*state >> 33) % (uint64_t)bound);
}

static void make_links(struct job *job) {
  const int nx = job->src_nx;
  const int64_t total = (int64_t)job->dst_nx * job->dst_nx;
  const int first = (int)(total * rank / num_ranks);
  job->num_dst = (int)(total * (rank + 1) / num_ranks) - first;
  job->wants = xt_idxstripes_new(&(struct Xt_stripe){first, 1, job->num_dst}, 1);
  struct Xt_stripe *halves = zeroed_array(2 * (size_t)nx, sizeof *halves);
  int count = 0;
  for (Xt_int half = rank; half < 2 * (Xt_int)nx; half += num_ranks)
    halves[count++] = (struct Xt_stripe){half * (nx / 2), 1, nx / 2};
  job->has = xt_idxstripes_new(halves, count);
  job->num_src = count * (nx / 2);
  free(halves);

  const size_t room = (size_t)job->num_dst * (size_t)job->reach * (size_t)job->reach;
  job->sources = zeroed_array(2 * room, sizeof(Xt_int));
  job->destinations = job->sources + room;
  job->weights = zeroed_array(room, sizeof(double));
  job->starts = zeroed_array((size_t)job->num_dst + 1, sizeof(int));
  for (int row = 0; row < job->num_dst; row++) {
    uint64_t state = (uint64_t)(first + row) * 0x9e3779b97f4a7c15U;
    const Xt_int x = (Xt_int)((first + row) % job->dst_nx) * (nx - job->reach) / job->dst_nx;
    const Xt_int y = (Xt_int)((first + row) / job->dst_nx) * (nx - job->reach) / job->dst_nx;
    const int width = job->reach - draw(&state, 2);
    const int height = job->reach - draw(&state, 2);
    for (int k = 0; k < width * height; k++, job->num_links++) {
      job->sources[job->num_links] = (y + k / width) * nx + x + k % width;
      job->destinations[job->num_links] = first + row;
      job->weights[job->num_links] = 1 / (1.0 + draw(&state, 1000));
    }
    job->starts[row + 1] = job->num_links;
  }
}

static void make_remap(void *data) {
  struct job *job = data;
  xt_redist_delete(job->remap);
  Xt_weights weights =
      xt_weights_new(job->num_links, job->sources, job->destinations, job->weights);
  job->remap = xt_remap_new(weights, job->has, job->wants, MPI_DOUBLE, MPI_COMM_WORLD);
  xt_weights_delete(weights);
}

static void make_with_fraction(struct job *job) {
  Xt_weights weights =
      xt_weights_new(job->num_links, job->sources, job->destinations, job->weights);
  job->with_fraction =
      xt_remap_custom_new(weights, job->has, job->wants, MPI_DOUBLE, MPI_DOUBLE,
                          &(struct Xt_remap_spec){.has_fraction = 1}, MPI_COMM_WORLD, NULL);
  xt_weights_delete(weights);
}

static void make_fetch(struct job *job) {
  const int total = job->src_nx * job->src_nx;
  int *slots = zeroed_array((size_t)total, sizeof *slots);
  Xt_int *needed = zeroed_array((size_t)total, sizeof *needed);
  for (int i = 0; i < job->num_links; i++) slots[job->sources[i]] = 1;
  for (int point = 0; point < total; point++)
    if (slots[point]) {
      slots[point] = job->num_fetched;
      needed[job->num_fetched++] = point;
    }
  job->columns = zeroed_array((size_t)job->num_links, sizeof(int));
  for (int i = 0; i < job->num_links; i++) job->columns[i] = slots[job->sources[i]];
  Xt_idxlist list = xt_idxvec_new(needed, job->num_fetched);
  Xt_xmap map = xt_xmap_dist_dir_new(job->has, list, MPI_COMM_WORLD);
  job->fetch = xt_redist_p2p_new(map, MPI_DOUBLE);
  xt_xmap_delete(map);
  xt_idxlist_delete(list);
  free(needed);
  free(slots);
}

static void exchange(const struct job *job, Xt_redist redist, void *dst, int64_t count) {
  xt_redist_exchange(redist,
                     &(struct Xt_exchange){.num_arrays = xt_redist_get_num_arrays(redist),
                                           .src_data = (const void *[]){job->src, job->src},
                                           .dst_data = (void *[]){dst, NULL},
                                           .num_levels = job->levels,
                                           .level_order = job->order,
                                           .src_level_stride = 8 * (int64_t)job->num_src,
                                           .dst_level_stride = 8 * count},
                     NULL);
}

static void by_remap(void *data) {
  const struct job *job = data;
  exchange(job, job->remap, job->dst, job->num_dst);
}

/* The source serves as its own fraction. */
static void by_fraction(void *data) {
  const struct job *job = data;
  exchange(job, job->with_fraction, job->dst, job->num_dst);
}

static void by_loop(void *data) {
  const struct job job = *(const struct job *)data;
  const int64_t levels = job.levels;
  exchange(&job, job.fetch, job.fetched, job.num_fetched);
  for (int64_t k = 0; job.order == XT_LEVELS_SLOWEST && k < levels; k++)
    for (int row = 0; row < job.num_dst; row++) {
      double sum = 0;
      for (int i = job.starts[row]; i < job.starts[row + 1]; i++)
        sum += job.weights[i] * job.fetched[k * job.num_fetched + job.columns[i]];
      job.dst[k * job.num_dst + row] = sum;
    }
  for (int row = 0; job.order == XT_LEVELS_FASTEST && row < job.num_dst; row++) {
    double *restrict sums = job.dst + row * levels;
    memset(sums, 0, (size_t)levels * sizeof *sums);
    for (int i = job.starts[row]; i < job.starts[row + 1]; i++)
      for (int64_t k = 0; k < levels; k++)
        sums[k] += job.weights[i] * job.fetched[job.columns[i] * levels + k];
  }
}

static void write_source(void *data) {
  const struct job *job = data;
  for (int i = 0; i < job->num_src * job->levels; i++) job->src[i] = i % 1000 + rank;
}

static void free_job(struct job *job) {
  xt_redist_delete(job->remap);
  xt_redist_delete(job->with_fraction);
  xt_redist_delete(job->fetch);
  xt_idxlist_delete(job->has);
  xt_idxlist_delete(job->wants);
  free(job->sources);
  free(job->starts);
  free(job->columns);
  free(job->weights);
  free(job->src);
}

/* Leaves the results of the plain loop behind those of the remap, which must have the same bits. */
static void start_job(struct job *job) {
  make_links(job);
  make_remap(job);
  make_fetch(job);
  const size_t levels = (size_t)job->levels;
  const size_t results = (size_t)job->num_dst * levels;
  job->src = zeroed_array((size_t)(job->num_src + job->num_fetched) * levels + 2 * results, 8);
  job->fetched = job->src + (size_t)job->num_src * levels;
  job->dst = job->fetched + (size_t)job->num_fetched * levels;
  write_source(job);
  by_loop(job);
  memcpy(job->dst + results, job->dst, results * sizeof(double));
  memset(job->dst, 0, results * sizeof(double));
  by_remap(job);
  require(memcmp(job->dst + results, job->dst, results * sizeof(double)) == 0, "the same bits");
}

static struct job draw_job(uint64_t *state) {
  struct job job = {.src_nx = 2 * (30 + draw(state, 170))};
  job.dst_nx = 50 + draw(state, 300);
  job.reach = 2 + job.src_nx / job.dst_nx + draw(state, 2);
  job.levels = draw(state, 4) ? 2 + draw(state, 1 << (1 + draw(state, 5))) : 1;
  job.order = job.levels > 1 && draw(state, 2);
  return job;
}

static void print_shape(const struct job *job) {
  printf("%7d %7d %5d %6d %-7s", job->src_nx * job->src_nx, job->dst_nx * job->dst_nx, job->reach,
         job->levels, job->order ? "fastest" : "slowest");
}

/* Gives how many times as fast the remap is. */
static double time_job(struct job job) {
  start_job(&job);
  make_with_fraction(&job);
  struct contender ways[] = {{"remap", by_remap, write_source, &job, 0},
                             {"loop", by_loop, write_source, &job, 0},
                             {"fraction", by_fraction, write_source, &job, 0}};
  time_contenders(ways, 3, 1, 0.05);
  if (rank == 0) {
    print_shape(&job);
    printf(" %10.1f %10.1f %6.2f %14.1f\n", 1e6 * ways[0].seconds, 1e6 * ways[1].seconds,
           ways[1].seconds / ways[0].seconds, 1e6 * ways[2].seconds);
  }
  free_job(&job);
  return ways[1].seconds / ways[0].seconds;
}

static void time_jobs(void) {
  if (rank == 0)
    printf("sources targets reach levels order    remap, us   loop, us  ratio   fraction, us\n");
  uint64_t state = 1;
  double logs = 0;
  for (int i = 0; i < NUM_JOBS; i++) logs += log(time_job(draw_job(&state)));
  if (rank == 0) printf("geometric mean %.2f\n", exp(logs / NUM_JOBS));
}

static double peak_megabytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss / 1024;
}

/* The sizes ascend, so that each sets a new peak. */
static void time_set_up(void) {
  if (rank == 0) printf("    links  set-up, ms  growth of a rank's peak memory, MB\n");
  const double start = peak_megabytes();
  static const int sizes[] = {100, 316, 1000};
  for (int i = 0; i < 3; i++) {
    struct job job = {.src_nx = sizes[i], .dst_nx = sizes[i], .reach = 3};
    make_links(&job);
    struct contender set_up = {"set-up", make_remap, NULL, &job, 0};
    time_contenders(&set_up, 1, 1, 0.2);
    double megabytes = peak_megabytes() - start;
    MPI_Allreduce(MPI_IN_PLACE, &megabytes, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &job.num_links, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%9d %11.1f %8.1f\n", job.num_links, 1e3 * set_up.seconds, megabytes);
    free_job(&job);
  }
}

#ifdef WITH_ESMF
/* In esmf_calls.f90. */
void esmf_start(void);
void esmf_bind(int num_src, const Xt_int *src_points, double *src, int num_dst,
               const Xt_int *dst_points, double *dst, int levels, int levels_fastest);
void esmf_store(int num_links, const Xt_int *sources, const Xt_int *destinations,
                const double *weights, int is_reproducible);
void esmf_apply(void);
void esmf_release(void);
void esmf_finish(void);

static void by_esmf(void *data) {
  (void)data;
  esmf_apply();
}

static double synchronised_clock(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime();
}

/* Adds the logarithms of how many times as fast the exchange and the set-up are. */
static void time_beside_esmf(struct job job, int is_reproducible, double logs[2]) {
  start_job(&job);
  const double start = synchronised_clock();
  make_remap(&job);
  by_remap(&job);
  const double middle = synchronised_clock();
  esmf_bind(job.num_src, xt_idxlist_get_indices_const(job.has), job.src, job.num_dst,
            xt_idxlist_get_indices_const(job.wants), job.dst, job.levels, job.order);
  esmf_store(job.num_links, job.sources, job.destinations, job.weights, is_reproducible);
  esmf_apply();
  const double set_ups[] = {middle - start, synchronised_clock() - middle};

  const size_t results = (size_t)job.num_dst * (size_t)job.levels;
  write_source(&job); /* ESMF uses the arrays while it tunes itself */
  memset(job.dst, 0, results * sizeof(double));
  esmf_apply();
  for (size_t i = 0; i < results; i++) {
    const double expected = job.dst[results + i];
    require(fabs(job.dst[i] - expected) <= (is_reproducible ? 0 : 1e-12 * expected), "ESMF's sums");
  }

  struct contender ways[] = {{"remap", by_remap, write_source, &job, 0},
                             {"ESMF", by_esmf, write_source, &job, 0}};
  time_contenders(ways, 2, 1, 0.05);
  const double ratios[] = {ways[1].seconds / ways[0].seconds, set_ups[1] / set_ups[0]};
  for (int i = 0; i < 2; i++) logs[i] += log(ratios[i]);
  if (rank == 0) {
    print_shape(&job);
    printf(" %10.1f %10.1f %6.2f %11.1f %9.1f %6.1f\n", 1e6 * ways[0].seconds,
           1e6 * ways[1].seconds, ratios[0], 1e3 * set_ups[0], 1e3 * set_ups[1], ratios[1]);
  }
  esmf_release();
  free_job(&job);
}

static void time_jobs_beside_esmf(int is_reproducible) {
  esmf_start();
  if (rank == 0)
    puts("sources targets reach levels order    remap, us   ESMF, us  ratio  set-up, ms  ESMF, ms  "
         "ratio");
  uint64_t state = 1;
  double logs[2] = {0, 0};
  for (int i = 0; i < NUM_JOBS; i++) time_beside_esmf(draw_job(&state), is_reproducible, logs);
  if (rank == 0)
    printf("geometric means %.2f and %.1f\n", exp(logs[0] / NUM_JOBS), exp(logs[1] / NUM_JOBS));
  esmf_finish();
}
#endif

/* An argument, "set-up" or "jobs", chooses one half. With ESMF it may be "reproducible" or "tuned".
 */
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  xt_initialize(MPI_COMM_WORLD);
  if (argc == 1 || strcmp(argv[1], "set-up") == 0) time_set_up();
  if (argc == 1 || strcmp(argv[1], "jobs") == 0) time_jobs();
#ifdef WITH_ESMF
  if (argc == 1 || strcmp(argv[1], "reproducible") == 0) time_jobs_beside_esmf(1);
  if (argc > 1 && strcmp(argv[1], "tuned") == 0) time_jobs_beside_esmf(0);
#endif
  xt_finalize();
  MPI_Finalize();
  return 0;
}
