/* Times output from a model's doubles to a server's floats, on two ranks: converted on the way,
 * converted by the model into a buffer of its own, and sent as doubles.
 *
 *     mpiexec -n 2 bench/output */
#include <crosstide.h>
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

enum { NX = 360, NY = 180, LEVELS = 40, NUM_VALUES = NX * NY * LEVELS };
enum way { CONVERTED, BY_HAND, AS_DOUBLES, NUM_WAYS };

/* The model has a border of 1, and may have its levels fastest. */
static void copy_interior(float *restrict to, const double *restrict from, int has_columns) {
  for (int y = 0; has_columns && y < NY; y++)
    for (int k = 0; k < LEVELS; k++)
      for (int x = 0; x < NX; x++)
        to[(k * NY + y) * NX + x] = (float)from[((y + 1) * (NX + 2) + x + 1) * LEVELS + k];
  for (int k = 0; !has_columns && k < LEVELS; k++)
    for (int y = 0; y < NY; y++)
      for (int x = 0; x < NX; x++)
        to[(k * NY + y) * NX + x] = (float)from[(k * (NY + 2) + y + 1) * (NX + 2) + x + 1];
}

static Xt_redist couple(enum way way, int is_model, int has_columns) {
  struct Xt_layout_spec spec = {3, {0, 1, XT_DIM_EXTRA}, .extents = {0, 0, LEVELS}};
  const int is_own_array = is_model && way != BY_HAND;
  if (is_own_array && has_columns)
    spec = (struct Xt_layout_spec){3, {XT_DIM_EXTRA, 0, 1}, .extents = {LEVELS}};
  for (int d = 0; d < 2; d++) spec.lower[d] = spec.upper[d] = is_own_array;
  Xt_decomp grid = xt_decomp_new(2, (Xt_int[]){NX, NY}, "*,block", NULL, MPI_COMM_SELF);
  MPI_Datatype type = is_own_array || way == AS_DOUBLES ? MPI_DOUBLE : MPI_FLOAT;
  Xt_layout layout = xt_layout_array_new(grid, type, &spec, NULL);
  Xt_registry registry = xt_registry_new(MPI_COMM_WORLD);
  xt_registry_add_layout(registry, is_model ? "model" : "file", layout);
  Xt_redist redist = xt_registry_exchange_new(registry, "model", "file", NULL);
  xt_registry_delete(registry);
  xt_layout_delete(layout);
  xt_decomp_delete(grid);
  return redist;
}

struct job {
  enum way way;
  int is_model, has_columns;
  Xt_redist redist;
  double *field;
  float *buffer;
};

static void run(void *data) {
  const struct job *job = data;
  if (job->is_model && job->way == BY_HAND)
    copy_interior(job->buffer, job->field, job->has_columns);
  xt_redist_s_exchange1(job->redist, job->way == BY_HAND ? (void *)job->buffer : job->field,
                        job->way == AS_DOUBLES ? (void *)job->field : job->buffer);
}

/* The server has the model's values too, so it knows what must arrive. */
static void check(struct job *job) {
  run(job);
  if (job->is_model) return;
  float *expected = zeroed_array(NUM_VALUES, sizeof *expected);
  copy_interior(expected, job->field, job->has_columns);
  for (int i = 0; i < NUM_VALUES; i++) require(job->buffer[i] == expected[i], "the conversion");
  free(expected);
}

static void compare(int is_model, int has_columns) {
  enum { SIZE = (NX + 2) * (NY + 2) * LEVELS };
  double *field = zeroed_array(SIZE, sizeof *field);
  float *buffer = zeroed_array(NUM_VALUES, sizeof *buffer);
  for (int i = 0; i < SIZE; i++) field[i] = i / 3.0;
  struct job jobs[NUM_WAYS];
  struct contender contenders[NUM_WAYS];
  for (enum way way = CONVERTED; way < NUM_WAYS; way++) {
    jobs[way] =
        (struct job){way, is_model, has_columns, couple(way, is_model, has_columns), field, buffer};
    contenders[way] = (struct contender){.run = run, .data = &jobs[way]};
  }
  check(&jobs[CONVERTED]);
  time_contenders(contenders, NUM_WAYS, 3, 0.15);
  const double hop = hop_seconds();
  if (is_model)
    printf("levels %s: converted %.2f ms, by hand %.2f ms, as doubles %.2f ms"
           " (a cache line takes %.0f ns)\n",
           has_columns ? "fastest" : "slowest", 1e3 * contenders[CONVERTED].seconds,
           1e3 * contenders[BY_HAND].seconds, 1e3 * contenders[AS_DOUBLES].seconds, 1e9 * hop);
  for (enum way way = CONVERTED; way < NUM_WAYS; way++) xt_redist_delete(jobs[way].redist);
  free(field);
  free(buffer);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  int rank;
  int size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  require(size == 2, "a run on two ranks");
  for (int has_columns = 0; has_columns < 2; has_columns++) compare(rank == 0, has_columns);
  xt_finalize();
  return MPI_Finalize();
}
