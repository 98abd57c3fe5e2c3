/* The time to build a map between two decompositions and to run its redist, and the time for each
 * name of a large registry. */
#include <crosstide.h>
#include <stdlib.h>

#include "timing.h"

enum { NX = 1440, NY = 1080 };

struct job {
  Xt_decomp src, dst;
  Xt_redist redist;
  double *from, *to;
};

static int rank, size;

static void build(void *data) {
  const struct job *job = data;
  xt_xmap_delete(xt_xmap_decomp_new(job->src, job->dst));
}

static void exchange(void *data) {
  const struct job *job = data;
  xt_redist_s_exchange1(job->redist, job->from, job->to);
}

/* Each point holds its index. */
static double *new_field(Xt_decomp decomp) {
  Xt_idxlist list = xt_decomp_get_idxlist(decomp);
  const Xt_int *indices = xt_idxlist_get_indices_const(list);
  const int count = xt_idxlist_get_num_indices(list);
  double *field = zeroed_array((size_t)count, sizeof *field);
  for (int i = 0; i < count; i++) field[i] = (double)indices[i];
  xt_idxlist_delete(list);
  return field;
}

/* Between bands of rows and square blocks, which go to the ranks in turn or at random. */
static void measure_blocks(int width, int is_random, int to_blocks) {
  const Xt_int sizes[] = {NX, NY};
  static int owners[NX * NY];
  uint64_t state = 1;
  for (int b = 0; b < NX * NY; b++) {
    state = state * 6364136223846793005U + 1;
    owners[b] = (is_random ? (int)(state >> 40) : b) % size;
  }
  Xt_decomp blocks = xt_decomp_blocks_new(2, sizes, (int[]){width, width}, owners, MPI_COMM_WORLD);
  Xt_decomp rows = xt_decomp_new(2, sizes, "*,block", NULL, MPI_COMM_WORLD);
  struct job job = {to_blocks ? rows : blocks, .dst = to_blocks ? blocks : rows};
  job.from = new_field(job.src);
  double *expected = new_field(job.dst);
  const int64_t count = xt_decomp_get_num_points(job.dst);
  job.to = zeroed_array((size_t)count, sizeof *job.to);
  Xt_xmap xmap = xt_xmap_decomp_new(job.src, job.dst);
  job.redist = xt_redist_p2p_new(xmap, MPI_DOUBLE);

  /* The directory finds the same messages, but describes them in its own way. */
  struct job listed = job;
  Xt_idxlist held = xt_decomp_get_idxlist(job.src), wanted = xt_decomp_get_idxlist(job.dst);
  Xt_xmap from_lists = xt_xmap_dist_dir_new(held, wanted, MPI_COMM_WORLD);
  listed.redist = xt_redist_p2p_new(from_lists, MPI_DOUBLE);
  listed.to = zeroed_array((size_t)count, sizeof *listed.to);

  struct contender steps[] = {{"map", build, .data = &job},
                              {"exchange", exchange, .data = &job},
                              {"directory", exchange, .data = &listed}};
  time_contenders(steps, 1, 1, 0.1);
  time_contenders(steps + 1, 2, 1, 0.1);
  int64_t right = 0;
  while (right < count && job.to[right] == expected[right]) right++;
  require(right == count, "blocks");
  if (rank == 0)
    printf("%-4s blocks of %2d, %-9s map %8.1f us, exchange %6.1f us (%6.1f by lists)\n",
           to_blocks ? "to" : "from", width, is_random ? "at random" : "in turn",
           steps[0].seconds * 1e6, steps[1].seconds * 1e6, steps[2].seconds * 1e6);
  xt_redist_delete(listed.redist);
  xt_xmap_delete(from_lists);
  xt_idxlist_delete(held);
  xt_idxlist_delete(wanted);
  free(listed.to);
  xt_redist_delete(job.redist);
  xt_xmap_delete(xmap);
  xt_decomp_delete(blocks);
  xt_decomp_delete(rows);
  free(job.from);
  free(job.to);
  free(expected);
}

static void measure_registry(int num_names) {
  Xt_decomp decomp = xt_decomp_new(1, (Xt_int[]){NX}, "block", NULL, MPI_COMM_WORLD);
  Xt_registry registry = xt_registry_new(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < num_names; i++) {
    char name[32];
    snprintf(name, sizeof name, "grid %d", i);
    xt_registry_add(registry, name, decomp);
  }
  for (int i = 0; i < num_names; i++) xt_registry_drop(registry, xt_registry_get_name(registry, 0));
  if (rank == 0)
    printf("registry of %5d names: %6.1f us to add and drop one\n", num_names,
           (MPI_Wtime() - start) * 1e6 / num_names);
  xt_registry_delete(registry);
  xt_decomp_delete(decomp);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  xt_initialize(MPI_COMM_WORLD);
  /* The last width leaves narrower blocks at the edge. */
  const int widths[] = {4, 12, 40, 14};
  for (int i = 0; i < 4; i++)
    for (int variant = 0; variant < 4; variant++)
      measure_blocks(widths[i], variant / 2, variant % 2);
  measure_registry(3000);
  measure_registry(30000);
  xt_finalize();
  return MPI_Finalize();
}
