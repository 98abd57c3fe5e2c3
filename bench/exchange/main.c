/* Times exchanges of many shapes beside the peers, and checks every value of every exchange.
 * Arguments choose the jobs whose names contain one of them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../timing.h"
#include "job.h"

static const double SECONDS_EACH = 0.09;

static const struct mover *const movers[] = {&crosstide_mover, &field_mover, &hand_mover,
                                             &petsc_mover,     &yaxt_mover,  &yaxt_packed_mover};
enum { NUM_MOVERS = sizeof movers / sizeof *movers };

struct entry {
  const struct job *job;
  const struct mover *mover;
  void *state, *arrays[2][MAX_FIELDS];
  uint32_t step;
};

/* Writes the source, or counts the wrong words of the destination. */
static int64_t visit(const struct entry *entry, int side) {
  const struct job *job = entry->job;
  const struct points *points = &job->points[side];
  const int words = job->element_size / 4;
  int64_t wrong = 0;
  for (int f = 0; f < job->fields; f++)
    for (int k = 0; k < job->levels; k++)
      for (int i = 0; i < points->count; i++) {
        uint32_t *element = (uint32_t *)entry->arrays[side][f] + job_place(job, side, i, k) * words;
        uint32_t value =
            (uint32_t)points->ids[i] * 2039 + (uint32_t)(k * MAX_FIELDS + f) + entry->step * 7;
        for (int w = 0; w < words; w++, value += 5) {
          if (side == SRC) element[w] = value % (1u << 30); /* never a NaN */
          wrong += element[w] != value % (1u << 30);
        }
      }
  return wrong;
}

/* As a model does between two exchanges: it reads what came, and computes anew. */
static void compute(void *data) {
  struct entry *entry = data;
  require(entry->step == 0 || visit(entry, DST) == 0, entry->mover->name);
  entry->step++;
  visit(entry, SRC);
}

static void move(void *data) {
  struct entry *entry = data;
  entry->mover->move(entry->state, entry->arrays[SRC], entry->arrays[DST]);
}

static void finish(struct entry *entry) {
  compute(entry);
  entry->mover->destroy(entry->state);
  job_free(entry->job, entry->mover->wants_fields, entry->arrays);
}

/* Prints the job's row, and gives the best peer's time over that of the first two movers. */
static void run(const struct job *job, double ratios[2]) {
  struct entry entries[NUM_MOVERS];
  struct contender contenders[NUM_MOVERS];
  int count = 0;
  for (int m = 0; m < NUM_MOVERS; m++) {
    struct entry *entry = &entries[count];
    *entry = (struct entry){.job = job, .mover = movers[m]};
    if (!movers[m]->create || !(entry->state = movers[m]->create(job))) continue;
    job_allocate(job, movers[m]->wants_fields, entry->arrays);
    contenders[count++] = (struct contender){movers[m]->name, move, compute, entry, 0};
  }
  double hop_before = hop_seconds();
  time_contenders(contenders, count, 1, SECONDS_EACH);
  double hop_after = hop_seconds();
  double best = INFINITY;
  if (job_rank == 0) printf("%-22s", job->name);
  for (int m = 0, c = 0; m < NUM_MOVERS; m++) {
    bool ran = c < count && entries[c].mover == movers[m];
    if (job_rank == 0) ran ? printf("%10.2f", contenders[c].seconds * 1e6) : printf("%10s", "-");
    if (ran && movers[m]->is_peer) best = fmin(best, contenders[c].seconds);
    if (ran) finish(&entries[c++]);
  }
  for (int i = 0; i < 2; i++) ratios[i] = best / contenders[i].seconds;
  if (job_rank == 0)
    printf("%10.2f%12.2f%5.0f%5.0f\n", ratios[0], ratios[1], hop_before * 1e9, hop_after * 1e9);
  fflush(stdout);
}

static bool is_wanted(const struct job *job, int argc, char **argv) {
  bool wanted = argc == 1;
  for (int i = 1; i < argc; i++) wanted |= strstr(job->name, argv[i]) != NULL;
  return wanted;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &job_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job_ranks);
  xt_initialize(MPI_COMM_WORLD);

  if (job_rank == 0) {
    printf("%-22s", "microseconds");
    for (int m = 0; m < NUM_MOVERS; m++) printf("%10s", movers[m]->name);
    printf("%10s%12s%10s\n", "peer/ours", "peer/fields", "hop, ns");
  }
  double logs[2] = {0, 0}, ratios[2];
  int count = 0;
  for (struct job *job = jobs; job->name; job++) {
    if (is_wanted(job, argc, argv) && job_describe(job)) {
      run(job, ratios);
      logs[0] += log(ratios[0]);
      logs[1] += log(ratios[1]);
      count++;
    }
    job_forget(job);
  }
  if (job_rank == 0 && count > 0)
    printf("%-*s%10.2f%12.2f\n", 22 + 10 * NUM_MOVERS, "geometric mean", exp(logs[0] / count),
           exp(logs[1] / count));
  finalize_xt_libraries();
  MPI_Finalize();
  return 0;
}
