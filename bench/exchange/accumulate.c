/* Times the adjoint of each job on doubles, a sum into the source, beside PetscSFReduce. */
#include <math.h>
#include <stdlib.h>

#include "../timing.h"
#include "job.h"

static const double SECONDS_EACH = 0.09;

struct entry {
  const struct job *job;
  const struct mover *mover;
  const int *copies; /* of each id, in all destinations */
  void *state, *arrays[2][MAX_FIELDS];
  int step;
};

static int *count_copies(const struct job *job) {
  Xt_int last = 0;
  for (int i = 0; i < job->points[SRC].count; i++)
    if (job->points[SRC].ids[i] > last) last = job->points[SRC].ids[i];
  MPI_Allreduce(MPI_IN_PLACE, &last, 1, Xt_int_dt, MPI_MAX, MPI_COMM_WORLD);
  int *copies = zeroed_array((size_t)last + 1, sizeof *copies);
  for (int i = 0; i < job->points[DST].count; i++) copies[job->points[DST].ids[i]]++;
  MPI_Allreduce(MPI_IN_PLACE, copies, (int)last + 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return copies;
}

/* Checks the last sums, then gives each point, on both sides, a new value for its id. */
static void compute(void *data) {
  struct entry *entry = data;
  const struct job *job = entry->job;
  int64_t wrong = 0;
  for (int side = SRC; side <= DST; side++)
    for (int plane = 0; plane < job->fields * job->levels; plane++)
      for (int i = 0; i < job->points[side].count; i++) {
        Xt_int id = job->points[side].ids[i];
        double *value = (double *)entry->arrays[side][plane / job->levels] +
                        job_place(job, side, i, plane % job->levels);
        double old = (double)(id + plane + entry->step);
        wrong += side == SRC && *value != old * (1 + entry->copies[id]);
        *value = old + 1;
      }
  require(entry->step++ == 0 || wrong == 0, entry->mover->name);
}

static void add_back(void *data) {
  struct entry *entry = data;
  entry->mover->add_back(entry->state, entry->arrays[SRC], entry->arrays[DST]);
}

/* Gives PETSc's time over ours, or 0 without PETSc. */
static double run(const struct job *job) {
  const int count = petsc_mover.create ? 2 : 1;
  int *copies = count_copies(job);
  struct entry entries[2];
  struct contender contenders[2] = {{0}};
  for (int c = 0; c < count; c++) {
    const struct mover *mover = c == 0 ? &crosstide_mover : &petsc_mover;
    entries[c] =
        (struct entry){.job = job, .mover = mover, .copies = copies, .state = mover->create(job)};
    job_allocate(job, false, entries[c].arrays);
    contenders[c] = (struct contender){mover->name, add_back, compute, &entries[c], 0};
  }
  time_contenders(contenders, count, 1, SECONDS_EACH);
  for (struct entry *entry = entries; entry < entries + count; entry++) {
    compute(entry);
    entry->mover->destroy(entry->state);
    job_free(job, false, entry->arrays);
  }
  free(copies);
  double ratio = contenders[1].seconds / contenders[0].seconds;
  if (job_rank == 0) printf("%-22s%10.2f", job->name, contenders[0].seconds * 1e6);
  if (job_rank == 0)
    count > 1 ? printf("%10.2f%10.2f\n", contenders[1].seconds * 1e6, ratio)
              : printf("%10s\n", "-");
  return ratio;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &job_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job_ranks);
  xt_initialize(MPI_COMM_WORLD);
  if (job_rank == 0) printf("%-22s%10s%10s%10s\n", "microseconds", "ours", "PETSc", "ratio");
  double logs = 0;
  int count = 0;
  for (struct job *job = jobs; job->name; job++) {
    if (job->element_size == sizeof(double) && job->style == BLOCKING && job_describe(job)) {
      logs += log(run(job));
      count++;
    }
    job_forget(job);
  }
  if (job_rank == 0 && petsc_mover.create)
    printf("%-42s%10.2f\n", "geometric mean", exp(logs / count));
  finalize_petsc();
  xt_finalize();
  MPI_Finalize();
  return 0;
}
