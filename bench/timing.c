/* Times several variants of a job in turns, and measures the latency between two cores. */
#include "timing.h"

#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { TURNS = 3, MIN_PER_TURN = 3, MAX_PER_TURN = 500 };

void end_job(const char *what) {
  fprintf(stderr, "wrong: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
  abort();
}

void *zeroed_array(size_t count, size_t size) {
  void *array = calloc(count, size);
  require(array != NULL, "out of memory");
  return array;
}

static int by_value(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double slowest_since(double start) {
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

static double sample(const struct contender *contender, int batch) {
  if (contender->prepare) contender->prepare(contender->data);
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (int i = 0; i < batch; i++) contender->run(contender->data);
  return slowest_since(start) / batch;
}

void time_contenders(struct contender *contenders, int count, int batch, double budget) {
  struct record {
    int count;
    double samples[TURNS * MAX_PER_TURN];
  } *records = zeroed_array((size_t)count, sizeof *records);
  for (int turn = 0; turn < TURNS; turn++)
    for (int c = 0; c < count; c++) {
      double began = MPI_Wtime();
      sample(&contenders[c], batch); /* warms the caches */
      for (int n = 0;
           n < MIN_PER_TURN || (n < MAX_PER_TURN && slowest_since(began) < budget / TURNS); n++)
        records[c].samples[records[c].count++] = sample(&contenders[c], batch);
    }
  for (int c = 0; c < count; c++) {
    qsort(records[c].samples, (size_t)records[c].count, sizeof(double), by_value);
    contenders[c].seconds = records[c].samples[records[c].count / 2];
  }
  free(records);
}

double hop_seconds(void) {
  enum { HOPS = 2000 };
  MPI_Comm node;
  MPI_Win window;
  atomic_int *ball;
  int rank, size, unit;
  MPI_Aint bytes;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank);
  MPI_Comm_size(node, &size);
  MPI_Win_allocate_shared(sizeof *ball, 1, MPI_INFO_NULL, node, &ball, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &ball);
  if (rank == 0) *ball = 0;
  MPI_Barrier(node);
  double start = MPI_Wtime();
  for (int hop = rank; size > 1 && rank < 2 && hop < HOPS; hop += 2)
    for (int seen = -1; seen != hop;)
      if ((seen = *ball) == hop) *ball = hop + 1;
  double seconds = size > 1 ? (MPI_Wtime() - start) / HOPS : 0;
  MPI_Win_free(&window);
  MPI_Comm_free(&node);
  return seconds;
}
