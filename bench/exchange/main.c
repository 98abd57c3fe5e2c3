/* Times exchanges of many shapes beside the peers, and checks every value of every exchange. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../timing.h"
#include "job.h"

static const char usage[] =
    "usage: exchanges [OPTION...] [TEXT...]\n"
    "  TEXT             only the jobs whose names contain one of these\n"
    "  --shapes COUNT   generated jobs, in place of the fixed ones\n"
    "  --seed NUMBER    of the generator (1)\n"
    "  --bytes MIN MAX  the range of a generated grid's size (100 8e6)\n"
    "  --seconds TIME   of sampling, for each job and library (0.09, or 0.003 if generated)\n"
    "  --requests       Crosstide starts each exchange, and then waits for it\n"
    "  --apart          MPICH takes each rank for a node\n"
    "  --hand-only      leaves out YAXT and PETSc\n";

struct options {
  int shapes, seed;
  double bytes[2], seconds;
  bool hand_only;
  char **texts; /* ended by NULL */
};

/* Ours come first, and those that --hand-only leaves out come last. */
static const struct mover *const movers[] = {&crosstide_mover,  &field_mover, &gather_mover,
                                             &hand_mover,       &petsc_mover, &yaxt_mover,
                                             &yaxt_packed_mover};
enum { OURS, FIELDS, GATHER, HAND, PETSC, YAXT, NUM_MOVERS = sizeof movers / sizeof *movers };

/* A job is short if its best peer takes less than this. */
static const double SHORT_SECONDS = 5e-6;

enum {
  PEER_TO_OURS,
  SHORT_JOBS,
  LONG_JOBS,
  PEER_TO_FIELDS,
  HAND_TO_OURS,
  YAXT_TO_OURS,
  OURS_TO_FIELDS,
  SET_UP,
  NUM_RATIOS
};
static const char *const ratio_names[] = {
    "best peer / ours",        "  where that takes under 5 us",
    "  where it takes longer", "best peer / fields",
    "by hand / ours",          "YAXT's default / ours",
    "ours / fields",           "set-up, best library / ours"};

struct summary {
  int count;
  double log_sum, worst;
};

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
  require(entry->step == 0 || entry->mover == &gather_mover || visit(entry, DST) == 0,
          entry->mover->name);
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

/* glibc sorts freed blocks in later calls of malloc, 10,000 at a time. After a library has freed
 * a million, the next to be timed would pay half a millisecond for each of its allocations. */
static void settle_heap(void) {
  for (size_t i = 0; i < 200; i++) {
    void *volatile block = malloc(3000 + 16 * i);
    free(block);
  }
}

/* Gives the seconds from the index arrays to the end of the first exchange, or infinity if the
 * mover is not installed. */
static double set_up(struct entry *entry) {
  const struct mover *mover = entry->mover;
  if (!mover->create) return INFINITY;
  job_allocate(entry->job, mover->wants_fields, entry->arrays);
  compute(entry);
  settle_heap();
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  entry->state = mover->create(entry->job);
  if (!entry->state) {
    job_free(entry->job, mover->wants_fields, entry->arrays);
    return INFINITY;
  }
  move(entry);
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

/* The median of three, since the host may interrupt any one. The entry keeps the last. */
static double time_set_up(struct entry *entry) {
  double seconds[3];
  for (int i = 0; i < 3; i++) {
    if (entry->state) finish(entry);
    entry->step = 0;
    seconds[i] = set_up(entry);
  }
  return fmax(fmin(seconds[0], seconds[1]), fmin(fmax(seconds[0], seconds[1]), seconds[2]));
}

static double least(const double *seconds, int first) {
  double best = INFINITY;
  for (int m = first; m < NUM_MOVERS; m++) best = fmin(best, seconds[m]);
  return best;
}

static void record(struct summary *summary, double ratio) {
  if (isinf(ratio)) return;
  summary->worst = summary->count++ ? fmin(summary->worst, ratio) : ratio;
  summary->log_sum += log(ratio);
}

/* Prints the job's row, and adds its ratios to the summaries. */
static void run(const struct job *job, const struct options *options, struct summary *summaries) {
  struct entry entries[NUM_MOVERS];
  struct contender contenders[NUM_MOVERS];
  double set_ups[NUM_MOVERS], seconds[NUM_MOVERS];
  int count = 0;
  for (int m = 0; m < NUM_MOVERS; m++) {
    entries[m] = (struct entry){.job = job, .mover = movers[m]};
    set_ups[m] = options->hand_only && m > HAND ? INFINITY : time_set_up(&entries[m]);
    if (entries[m].state)
      contenders[count++] = (struct contender){movers[m]->name, move, compute, &entries[m], 0};
  }
  const double hop_before = hop_seconds();
  time_contenders(contenders, count, 1, options->seconds);
  const double hop_after = hop_seconds();
  for (int m = 0, c = 0; m < NUM_MOVERS; m++) {
    seconds[m] = entries[m].state ? contenders[c++].seconds : INFINITY;
    if (entries[m].state) finish(&entries[m]);
  }
  const double best = least(seconds, HAND);
  double ratios[NUM_RATIOS] = {
      [PEER_TO_OURS] = best / seconds[OURS],
      [SHORT_JOBS] = INFINITY,
      [LONG_JOBS] = INFINITY,
      [PEER_TO_FIELDS] = best / seconds[FIELDS],
      [HAND_TO_OURS] = seconds[HAND] / seconds[OURS],
      [YAXT_TO_OURS] = seconds[YAXT] / seconds[OURS],
      [OURS_TO_FIELDS] = seconds[OURS] / seconds[FIELDS],
      /* The hand-written code borrows our map, so its set-up does not count. */
      [SET_UP] = least(set_ups, PETSC) / set_ups[OURS]};
  ratios[best < SHORT_SECONDS ? SHORT_JOBS : LONG_JOBS] = ratios[PEER_TO_OURS];
  for (int i = 0; i < NUM_RATIOS; i++) record(&summaries[i], ratios[i]);
  if (job_rank != 0) return;
  for (int m = 0; m < NUM_MOVERS; m++)
    isinf(seconds[m]) ? printf("%10s", "-") : printf("%10.2f", seconds[m] * 1e6);
  printf("%10.2f%12.2f %6.1f %4.0f %4.0f  %s\n", ratios[PEER_TO_OURS], ratios[PEER_TO_FIELDS],
         ratios[SET_UP], hop_before * 1e9, hop_after * 1e9, job->name);
  fflush(stdout);
}

static bool is_wanted(const struct job *job, char **texts) {
  bool wanted = !*texts;
  for (; *texts; texts++) wanted |= strstr(job->name, *texts) != NULL;
  return wanted;
}

static void run_all(const struct options *options, struct summary *summaries) {
  for (int number = 0; number < options->shapes; number++) {
    struct job job;
    char name[MAX_NAME];
    generate_job(&job, name, options->seed, number, options->bytes);
    if (is_wanted(&job, options->texts)) run(&job, options, summaries);
    job_forget(&job);
  }
  for (struct job *job = jobs; !options->shapes && job->name; job++) {
    if (is_wanted(job, options->texts) && job_describe(job)) run(job, options, summaries);
    job_forget(job);
  }
}

static _Noreturn void refuse(void) {
  fputs(usage, stderr);
  exit(2);
}

static double read_number(const char *text, double least_allowed) {
  char *end = NULL;
  const double number = text ? strtod(text, &end) : 0;
  if (!text || end == text || *end || !(number >= least_allowed && number <= 1e9)) refuse();
  return number;
}

static struct options read_options(char **argument) {
  struct options options = {.seed = 1, .bytes = {100, 8e6}};
  for (; *argument && **argument == '-'; argument++) {
    if (!strcmp(*argument, "--shapes")) {
      options.shapes = (int)read_number(*++argument, 1);
    } else if (!strcmp(*argument, "--seed")) {
      options.seed = (int)read_number(*++argument, 0);
    } else if (!strcmp(*argument, "--bytes")) {
      options.bytes[0] = read_number(*++argument, 1);
      options.bytes[1] = read_number(*++argument, options.bytes[0]);
    } else if (!strcmp(*argument, "--seconds")) {
      options.seconds = read_number(*++argument, 1e-4);
    } else if (!strcmp(*argument, "--requests")) {
      job_uses_requests = true;
    } else if (!strcmp(*argument, "--apart")) {
      setenv("MPIR_CVAR_NOLOCAL", "1", 1);
    } else if (!strcmp(*argument, "--hand-only")) {
      options.hand_only = true;
    } else {
      refuse();
    }
  }
  if (options.seconds == 0) options.seconds = options.shapes ? 0.003 : 0.09;
  options.texts = argument;
  return options;
}

int main(int argc, char **argv) {
  const struct options options = read_options(argv + 1);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &job_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job_ranks);
  xt_initialize(MPI_COMM_WORLD);

  if (job_rank == 0) {
    for (int m = 0; m < NUM_MOVERS; m++) printf("%10s", movers[m]->name);
    printf("%10s%12s%7s%10s  (microseconds)\n", "peer/ours", "peer/fields", "set-up", "hop, ns");
  }
  struct summary summaries[NUM_RATIOS] = {{0}};
  run_all(&options, summaries);
  for (int i = 0; job_rank == 0 && i < NUM_RATIOS; i++)
    if (summaries[i].count)
      printf("%s: geometric mean %.2f, worst %.2f, of %d\n", ratio_names[i],
             exp(summaries[i].log_sum / summaries[i].count), summaries[i].worst,
             summaries[i].count);
  finalize_petsc();
  finalize_xt_libraries();
  MPI_Finalize();
  return 0;
}
