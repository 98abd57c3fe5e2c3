/* The time and the peak memory that it takes to build a map from index arrays.
 * Usage: map_setup [JOB...] */
#include <crosstide.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "timing.h"

static int rank, size;

/* The index at place i of a source or a destination of n points a rank. */
typedef Xt_int formula(Xt_int i, Xt_int n, bool dst);

/* A permutation of 0 to `total` - 1. */
static Xt_int scramble(Xt_int value, Xt_int total, uint64_t key) {
  int bits = 64 - __builtin_clzll((uint64_t)total);
  uint64_t mask = (UINT64_C(1) << bits) - 1, x = (uint64_t)value;
  do
    for (int round = 0; round < 3; round++) {
      x = (x * 0x9e3779b97f4a7c15 + key) & mask;
      x ^= x >> bits / 2;
    }
  while (x >= (uint64_t)total);
  return (Xt_int)x;
}

static Xt_int shuffled(Xt_int i, Xt_int n, bool dst) {
  return scramble(rank * n + i, n * size, dst);
}

static Xt_int spread(Xt_int i, Xt_int n, bool dst) {
  return scramble(shuffled(i, n, dst), (INT64_C(1) << 40) - 1, 2);
}

static Xt_int mesh_halo(Xt_int i, Xt_int n, bool dst) {
  return scramble((rank + dst) % size * n + (dst ? scramble(i, n, 3) : i), n * size, 0);
}

/* Blocks 48 wide, side by side, each with the next one's first column as its halo. */
static Xt_int grid_halo(Xt_int i, Xt_int n, bool dst) {
  (void)n;
  return dst ? (i * size + (rank + 1) % size) * 48 : (i / 48 * size + rank) * 48 + i % 48;
}

static Xt_int to_cyclic(Xt_int i, Xt_int n, bool dst) {
  return dst ? i * size + rank : rank * n + i;
}
static Xt_int from_cyclic(Xt_int i, Xt_int n, bool dst) { return to_cyclic(i, n, !dst); }

static Xt_int to_tiles(Xt_int i, Xt_int n, bool dst) {
  Xt_int tile = i / 192 * size + rank;
  return dst ? (tile / 20 * 12 + i % 192 / 16) * 320 + tile % 20 * 16 + i % 16 : rank * n + i;
}

static Xt_int to_shuffled(Xt_int i, Xt_int n, bool dst) {
  return dst ? shuffled(i, n, dst) : rank * n + i;
}

static struct job {
  const char *name;
  formula *index;
  int counts[2];
  Xt_int *indices[2];
  Xt_idxlist lists[2];
} jobs[] = {{"grid_halo", grid_halo, .counts = {1920, 40}},
            {"mesh_halo", mesh_halo, .counts = {2560, 420}},
            {"block_to_tiles", to_tiles, .counts = {61440, 61440}},
            {"block_to_cyclic", to_cyclic, .counts = {500000, 500000}},
            {"cyclic_to_block", from_cyclic, .counts = {500000, 500000}},
            {"shuffled_40k", shuffled, .counts = {40960, 40960}},
            {"block_to_shuffled", to_shuffled, .counts = {1000000, 1000000}},
            {"shuffled_1m", shuffled, .counts = {1000000, 1000000}},
            {"spread_500k", spread, .counts = {500000, 500000}},
            {"spread_5m", spread, .counts = {5000000, 5000000}}};

static void build(void *data) {
  struct job *job = data;
  xt_xmap_delete(xt_xmap_dist_dir_new(job->lists[0], job->lists[1], MPI_COMM_WORLD));
}

static void check(const struct job *job, Xt_xmap xmap) {
  Xt_int *received = calloc((size_t)job->counts[1], sizeof *received);
  Xt_redist redist = xt_redist_p2p_new(xmap, Xt_int_dt);
  xt_redist_s_exchange1(redist, job->indices[0], received);
  require(received && !memcmp(received, job->indices[1], (size_t)job->counts[1] * sizeof *received),
          job->name);
  xt_redist_delete(redist);
  free(received);
}

static double peak_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss * 1024;
}

static void measure(struct job *job, bool show_memory) {
  for (int side = 0; side < 2; side++) {
    Xt_int *indices = job->indices[side] = malloc((size_t)job->counts[side] * sizeof *indices);
    for (int i = 0; indices && i < job->counts[side]; i++)
      indices[i] = job->index(i, job->counts[0], side);
    job->lists[side] = xt_idxvec_new(indices, job->counts[side]);
  }
  double before = peak_bytes(), points = job->counts[0] + job->counts[1];
  Xt_xmap xmap = xt_xmap_dist_dir_new(job->lists[0], job->lists[1], MPI_COMM_WORLD);
  double peak = peak_bytes() - before;
  struct contender contender = {job->name, build, .data = job};
  time_contenders(&contender, 1, 1, 0.3);
  check(job, xmap);
  if (rank == 0) {
    printf("%-18s %10.1f us %6.2f ns an index", job->name, contender.seconds * 1e6,
           contender.seconds * 1e9 / points);
    show_memory ? printf(", peak %.1f bytes an index\n", peak / points) : printf("\n");
  }
  xt_xmap_delete(xmap);
  for (int side = 0; side < 2; side++) {
    xt_idxlist_delete(job->lists[side]);
    free(job->indices[side]);
  }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  xt_initialize(MPI_COMM_WORLD);
  size_t count = sizeof jobs / sizeof *jobs;
  for (size_t j = 0; j < count; j++) {
    bool chosen = argc == 1;
    for (int i = 1; i < argc; i++) chosen |= !strcmp(argv[i], jobs[j].name);
    /* The system remembers only the highest peak, which is the last job's. */
    if (chosen) measure(&jobs[j], j == count - 1);
  }
  xt_finalize();
  return MPI_Finalize();
}
