/* The context's collectives against the MPI calls that do the same, back to back on doubles. */
#include <crosstide.h>
#include <stdlib.h>

#include "timing.h"

enum call { BARRIER, SEND, BROADCAST, COLLECT, COLLECT_ALL, SUM, MAX, SHIFT, TRANSPOSE, VARYING };

static const char *const names[] = {"barrier",     "send, reply", "broadcast",  "collect",
                                    "collect_all", "global_sum",  "global_max", "shift",
                                    "transpose",   "varying"};
enum { LONGEST = 131072 };

static Xt_context context;
static int rank, size, count, *counts, *offsets;
static double *data, *result;
static enum call call;

static void ours(void *unused) {
  (void)unused;
  const int partner = rank ^ 1;
  switch (call) {
  case BARRIER: xt_context_barrier(context); break;
  case SEND:
    if (partner == size) break;
    if (rank < partner) xt_send(context, data, count, partner, 0);
    xt_recv(context, result, count, partner, 0, NULL);
    if (rank > partner) xt_send(context, data, count, partner, 0);
    break;
  case BROADCAST: xt_broadcast(context, result, count, 0); break;
  case COLLECT: xt_collect(context, data, count, result); break;
  case COLLECT_ALL: xt_collect_all(context, data, result); break;
  case SUM: xt_global_sum(context, data, result, count); break;
  case MAX: xt_global_max(context, data, result, count); break;
  case SHIFT: xt_shift(context, data, result, count, 1); break;
  case TRANSPOSE: xt_transpose_tiles(context, result, count); break;
  case VARYING: xt_transpose_varying(context, data, counts, offsets, result, counts, offsets);
  }
}

static void raw(void *unused) {
  (void)unused;
  const int partner = rank ^ 1;
  MPI_Comm comm = MPI_COMM_WORLD;
  MPI_Datatype type = MPI_DOUBLE;
  switch (call) {
  case BARRIER: MPI_Barrier(comm); break;
  case SEND:
    if (partner == size) break;
    if (rank < partner) MPI_Send(data, count, type, partner, 0, comm);
    MPI_Recv(result, count, type, partner, 0, comm, MPI_STATUS_IGNORE);
    if (rank > partner) MPI_Send(data, count, type, partner, 0, comm);
    break;
  case BROADCAST: MPI_Bcast(result, count, type, 0, comm); break;
  case COLLECT: MPI_Gather(data, count, type, result, count, type, 0, comm); break;
  case COLLECT_ALL: MPI_Allgather(data, 1, type, result, 1, type, comm); break;
  case SUM: MPI_Allreduce(data, result, count, type, MPI_SUM, comm); break;
  case MAX: MPI_Allreduce(data, result, count, type, MPI_MAX, comm); break;
  case SHIFT:
    MPI_Sendrecv(data, count, type, (rank + 1) % size, 0, result, count, type,
                 (rank + size - 1) % size, 0, comm, MPI_STATUS_IGNORE);
    break;
  case TRANSPOSE: MPI_Alltoall(MPI_IN_PLACE, 0, type, result, count, type, comm); break;
  case VARYING: MPI_Alltoallv(data, counts, offsets, type, result, counts, offsets, type, comm);
  }
}

static double checksum_after(void (*run)(void *)) {
  for (int i = 0; i < count * size; i++) {
    data[i] = 3 * i + rank;
    result[i] = -i - 7 * rank;
  }
  run(NULL);
  double sum = 0;
  for (int i = 0; i < count * size; i++) sum += result[i] * (i % 13 + 1);
  return sum;
}

/* Many short turns, since the time that a message takes between cores drifts. */
static void compare(void) {
  enum { TURNS = 9 };
  for (int i = 0; i < size; i++) {
    counts[i] = count;
    offsets[i] = i * count;
  }
  require(checksum_after(ours) == checksum_after(raw), names[call]);
  struct contender turns[TURNS][2];
  for (int t = 0; t < TURNS; t++) {
    turns[t][0] = (struct contender){.run = raw};
    turns[t][1] = (struct contender){.run = ours};
    time_contenders(turns[t], 2, count < 1000 ? 100 : 4, 0.01);
  }
  for (int t = 0; t < TURNS; t++) {
    const double ratio = turns[t][1].seconds / turns[t][0].seconds;
    int before = 0;
    for (int u = 0; u < TURNS; u++) {
      const double other = turns[u][1].seconds / turns[u][0].seconds;
      before += other < ratio || (other == ratio && u < t);
    }
    if (before == TURNS / 2) /* the median */
      xt_print_master(context, "%-12s %8d %10.0f %10.0f %+10.0f %9.2f\n", names[call], count,
                      1e9 * turns[t][0].seconds, 1e9 * turns[t][1].seconds,
                      1e9 * (turns[t][1].seconds - turns[t][0].seconds), ratio);
  }
}

int main(int argc, char **argv) {
  static const int lengths[] = {1, 128, 8192, LONGEST};
  context = xt_context_start(&argc, &argv);
  rank = xt_context_rank(context);
  size = xt_context_size(context);
  data = calloc((size_t)size * LONGEST, 2 * sizeof *data);
  counts = calloc((size_t)size, 2 * sizeof *counts);
  require(data && counts, "out of memory");
  result = data + (size_t)size * LONGEST;
  offsets = counts + size;
  xt_print_master(context, "%-12s %8s %10s %10s %10s %9s\n", "call", "doubles", "MPI/ns", "ours/ns",
                  "extra/ns", "ours/MPI");
  for (call = BARRIER; call <= VARYING; call++)
    for (int i = 0; i < (call == BARRIER || call == COLLECT_ALL ? 1 : 4); i++) {
      count = lengths[i];
      compare();
    }
  free(data);
  free(counts);
  return xt_context_finish(context);
}
