/* Gathers, against a flat tree of MPI subarray types, and what a hit in the registry costs. */
#include <crosstide.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

struct job {
  Xt_int sizes[3];
  int border;
  const char *distribution;
};

struct state {
  int rank, ranks;
  double *local, *global;
  Xt_redist redist;
  Xt_tree tree;
  MPI_Datatype interior, *blocks;
  MPI_Request *requests;
};

static void run_redist(void *data) {
  const struct state *state = data;
  xt_redist_s_exchange1(state->redist, state->local, state->global);
}

static void run_tree(void *data) {
  const struct state *state = data;
  xt_tree_run(state->tree, state->local, state->global);
}

static void run_subarrays(void *data) {
  const struct state *state = data;
  const int senders = state->rank == 0 ? state->ranks : 0;
  for (int r = 0; r < senders; r++)
    MPI_Irecv(state->global, 1, state->blocks[r], r, 0, MPI_COMM_WORLD, &state->requests[r]);
  MPI_Send(state->local, 1, state->interior, 0, 0, MPI_COMM_WORLD);
  for (int r = 0; r < senders; r++) MPI_Wait(&state->requests[r], MPI_STATUS_IGNORE);
}

static MPI_Datatype subarray(const int *sizes, const int *extents, const int *starts) {
  MPI_Datatype type;
  MPI_Type_create_subarray(3, sizes, extents, starts, MPI_ORDER_FORTRAN, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

static void set_up(struct state *state, const struct job *job, size_t points) {
  const int borders[] = {job->border, job->border, 0};
  const int sizes[] = {(int)job->sizes[0], (int)job->sizes[1], (int)job->sizes[2]};
  Xt_decomp grid = xt_decomp_new(3, job->sizes, job->distribution, NULL, MPI_COMM_WORLD);
  Xt_layout layout = xt_layout_new(grid, MPI_DOUBLE, borders);
  state->redist = xt_gather_new(layout, 0, 0);
  state->tree = xt_tree_gather_new(layout, 0, 0, XT_TREE_AUTO);
  state->local = zeroed_array((size_t)xt_layout_get_size(layout), sizeof(double));
  state->global = zeroed_array(points, sizeof(double));
  state->blocks = zeroed_array((size_t)state->ranks, sizeof(MPI_Datatype));
  state->requests = zeroed_array((size_t)state->ranks, sizeof(MPI_Request));

  Xt_int starts[3];
  int box[6], allocated[3]; /* the extents, then the starts */
  xt_decomp_get_local_extents(grid, 0, starts, box);
  xt_layout_get_allocated(layout, allocated);
  state->interior = subarray(allocated, box, borders);
  for (int k = 0; k < box[2]; k++)
    for (int j = 0; j < box[1]; j++) {
      double *row = state->local + xt_layout_get_offset(layout, 0, (int[]){0, j, k});
      for (int i = 0; i < box[0]; i++)
        row[i] = (double)(starts[0] + i + sizes[0] * (starts[1] + j + sizes[1] * (starts[2] + k)));
    }
  for (int r = 0; r < state->ranks; r++) {
    int theirs[] = {box[0], box[1], box[2], (int)starts[0], (int)starts[1], (int)starts[2]};
    MPI_Bcast(theirs, 6, MPI_INT, r, MPI_COMM_WORLD);
    state->blocks[r] = subarray(sizes, theirs, theirs + 3);
  }
  xt_layout_delete(layout);
  xt_decomp_delete(grid);
}

/* Returns how many times as fast the redist is as MPI. */
static double compare(struct state state, const struct job *job) {
  const size_t points = (size_t)(job->sizes[0] * job->sizes[1] * job->sizes[2]);
  set_up(&state, job, points);
  struct contender contenders[] = {{"redist", run_redist, .data = &state},
                                   {"tree", run_tree, .data = &state},
                                   {"subarrays", run_subarrays, .data = &state}};
  for (int c = 0; c < 3; c++) {
    memset(state.global, 0, points * sizeof(double));
    contenders[c].run(&state);
    for (size_t i = 0; state.rank == 0 && i < points; i++)
      require(state.global[i] == (double)i, contenders[c].name);
  }
  time_contenders(contenders, 3, 1, 0.15);
  const double speedup = contenders[2].seconds / contenders[0].seconds;
  if (state.rank == 0) {
    printf("%4" XT_INT_FMT " x %3" XT_INT_FMT " x %2" XT_INT_FMT " %s, border %d", job->sizes[0],
           job->sizes[1], job->sizes[2], job->distribution, job->border);
    for (int c = 0; c < 3; c++)
      printf("  %s %8.1f us", contenders[c].name, 1e6 * contenders[c].seconds);
    printf(" (%.2f)\n", speedup);
  }
  for (int r = 0; r < state.ranks; r++) MPI_Type_free(&state.blocks[r]);
  MPI_Type_free(&state.interior);
  xt_redist_delete(state.redist);
  xt_tree_delete(state.tree);
  free(state.local);
  free(state.global);
  free(state.blocks);
  free(state.requests);
  return speedup;
}

struct question {
  Xt_registry registry;
  MPI_Datatype datatype;
  Xt_redist answer;
};

static void ask(void *data) {
  struct question *question = data;
  Xt_redist answer =
      xt_registry_get_redist(question->registry, "ocean", "ice", question->datatype, 40);
  require(!question->answer || answer == question->answer, "a hit gave another redist");
  question->answer = answer;
}

static void time_registry(int rank) {
  Xt_registry registry = xt_registry_new(MPI_COMM_WORLD);
  for (int i = 0; i < 2; i++) {
    Xt_decomp grid =
        xt_decomp_new(2, (Xt_int[]){360, 180}, i ? "*,block" : "block,*", NULL, MPI_COMM_WORLD);
    xt_registry_add(registry, i ? "ice" : "ocean", grid);
    xt_decomp_delete(grid);
  }
  for (int levels = 1; levels <= 100; levels++)
    xt_registry_get_redist(registry, "ice", "ocean", MPI_DOUBLE, levels);
  struct question questions[] = {{registry, MPI_DOUBLE, NULL}, {registry, MPI_DATATYPE_NULL, NULL}};
  MPI_Type_contiguous(3, MPI_FLOAT, &questions[1].datatype);
  struct contender hits[] = {{"double", ask, .data = &questions[0]},
                             {"three floats", ask, .data = &questions[1]}};
  time_contenders(hits, 2, 1000, 0.05);
  for (int i = 0; rank == 0 && i < 2; i++)
    printf("registry hit among 102 redists, %s: %.0f ns\n", hits[i].name, 1e9 * hits[i].seconds);
  MPI_Type_free(&questions[1].datatype);
  xt_registry_delete(registry);
}

int main(int argc, char **argv) {
  static const struct job jobs[] = {
      {{64, 32, 1}, 1, "block,*,*"},    {{100, 116, 1}, 2, "*,block,*"},
      {{128, 64, 20}, 2, "block,*,*"},  {{320, 384, 5}, 0, "*,block,*"},
      {{360, 180, 40}, 2, "block,*,*"}, {{720, 360, 50}, 3, "*,block,*"}};
  const int num_jobs = sizeof jobs / sizeof *jobs;
  struct state state = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &state.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &state.ranks);
  xt_initialize(MPI_COMM_WORLD);
  double mean = 1;
  for (int j = 0; j < num_jobs; j++) mean *= pow(compare(state, &jobs[j]), 1.0 / num_jobs);
  if (state.rank == 0) printf("geometric mean against subarrays: %.2f\n", mean);
  time_registry(state.rank);
  xt_finalize();
  MPI_Finalize();
  return 0;
}
