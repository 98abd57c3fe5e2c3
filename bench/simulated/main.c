/* Times jobs on a simulated cluster, and checks every value. run.sh describes the cluster. The
 * arguments name the jobs; with none it runs them all. */
#include <crosstide.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulated.h"

enum { OURS, ISEND, ALLTOALLV, NUM_METHODS };
enum { CACHE_BYTES = 2 << 20 };

struct result {
  double set_up, exchange, copying; /* seconds of the slowest rank */
};

static double greatest(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

static double latest(void) { return greatest(MPI_Wtime()); }

/* Ranks leave a barrier at different times, but they all read one simulated clock. */
static double start_together(void) {
  const double start = latest() + 1e-3;
  sleep_for(start - MPI_Wtime());
  return start;
}

static double value_of(int index, int level, int round) {
  return (index * 128.0 + level) * 16 + round + 1;
}

static void fill(const struct job *job, double *src, int round) {
  for (int k = 0; k < job->levels; k++, src += job->src.level_size)
    for (int i = 0; i < job->src.count; i++)
      src[job->src.offsets[i]] = value_of(job->src.indices[i], k, round);
}

static void check(const struct job *job, const double *dst, int round) {
  for (int k = 0; k < job->levels; k++, dst += job->dst.level_size)
    for (int i = 0; i < job->dst.count; i++)
      require(dst[job->dst.offsets[i]] == value_of(job->dst.indices[i], k, round), "a value");
}

/* A real core would keep arrays this small in its caches. */
static enum counted copies_of(const struct job *job) {
  const size_t points = (size_t)job->src.level_size + (job->in_place ? 0 : job->dst.level_size);
  return points * (size_t)job->levels * sizeof(double) <= CACHE_BYTES ? WARM_COPIES : COLD_COPIES;
}

/* Gives the slowest rank's time for one exchange, or for a set-up and its first exchange. */
static double time_once(const struct job *job, const struct method *method, double *src,
                        double *dst, int sets_up) {
  static int round;
  round = (round + 1) % 16;
  fill(job, src, round);
  MPI_Barrier(MPI_COMM_WORLD);
  count_time(sets_up ? ALL_TIME : copies_of(job));
  const double start = start_together();
  if (sets_up) method->set_up(job);
  method->exchange(src, dst);
  const double seconds = latest() - start;
  count_time(COLD_COPIES);
  check(job, dst, round);
  return seconds;
}

/* Whatever else the host does can only add to a time, so the least is kept. */
static struct result measure(const struct job *job, const struct method *method, double *src,
                             double *dst) {
  struct result least = {INFINITY, INFINITY, INFINITY};
  const int is_slow = job->ranks > 256; /* to simulate */
  for (int i = 0; i < (is_slow ? 1 : 2); i++) {
    if (i > 0) method->tear_down();
    least.set_up = fmin(least.set_up, time_once(job, method, src, dst, 1));
  }
  forget_copies();
  for (int i = 0; i < (is_slow ? 3 : 5); i++) {
    least.exchange = fmin(least.exchange, time_once(job, method, src, dst, 0));
    least.copying = fmin(least.copying, greatest(take_copying_time()));
  }
  method->tear_down();
  return least;
}

static void print_row(const char *name, int ranks, const struct result *results) {
  const double by_hand = fmin(results[ISEND].exchange, results[ALLTOALLV].exchange);
  printf("%-14s %5d", name, ranks);
  for (int m = 0; m < NUM_METHODS; m++) printf(" %10.1f", 1e6 * results[m].exchange);
  printf(" %6.2f", by_hand / results[OURS].exchange);
  for (int m = OURS; m <= ISEND; m++) printf(" %10.1f", 1e6 * results[m].copying);
  printf(" %10.2f %10.2f\n", 1e3 * results[OURS].set_up,
         1e3 * fmin(results[ISEND].set_up, results[ALLTOALLV].set_up));
  fflush(stdout);
}

/* Its pages are touched, so that the first method does not pay for that. */
static double *new_array(const struct job *job, const struct side *side) {
  const size_t count = (size_t)side->level_size * (size_t)job->levels + 1;
  double *array = zeroed_array(count, sizeof *array);
  for (size_t i = 0; i < count; i++) array[i] = -1;
  return array;
}

static void run(const struct job_kind *kind, struct job job) {
  const struct method *methods[NUM_METHODS] = {&by_crosstide, &by_isend, &by_alltoallv};
  struct result results[NUM_METHODS];
  kind->describe(&job);
  double *src = new_array(&job, &job.src);
  double *dst = job.in_place ? src : new_array(&job, &job.dst);
  for (int m = 0; m < NUM_METHODS; m++) results[m] = measure(&job, methods[m], src, dst);
  if (job.rank == 0) print_row(kind->name, job.ranks, results);
  if (dst != src) free(dst);
  free(src);
  free(job.src.indices);
  free(job.src.offsets);
  free(job.dst.indices);
  free(job.dst.offsets);
}

/* A communicator's first use costs more, once, and belongs to no job. */
static void meet_communicator(void) {
  Xt_idxlist none = xt_idxempty_new();
  xt_xmap_delete(xt_xmap_dist_dir_new(none, none, MPI_COMM_WORLD));
  xt_idxlist_delete(none);
}

int main(int argc, char **argv) {
  struct job job = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
  job.across = 4;
  while (job.across * job.across < job.ranks) job.across *= 2;
  require(job.across * job.across == job.ranks && job.ranks <= 1024,
          "the number of ranks, which must be 16, 64, 256 or 1024");
  xt_initialize(MPI_COMM_WORLD);
  meet_communicator();
  for (const struct job_kind *kind = job_kinds; kind->name; kind++) {
    int is_wanted = argc == 1;
    for (int i = 1; i < argc; i++) is_wanted |= strcmp(argv[i], kind->name) == 0;
    if (is_wanted) run(kind, job);
  }
  xt_finalize();
  simulated_finalize();
  return 0;
}
