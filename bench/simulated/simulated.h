/* The jobs of the simulated cluster, and the ways of doing them. */
#ifndef BENCH_SIMULATED_SIMULATED_H
#define BENCH_SIMULATED_SIMULATED_H

#include <mpi.h>
#include <stdint.h>
#include <time.h>

#include "../timing.h"

/* One level of a rank's array of doubles: the global index and the offset of each point. */
struct side {
  int count, level_size;
  int *indices, *offsets;
};

struct job {
  int rank, ranks;
  int across; /* the square root of `ranks` */
  int levels;
  int in_place; /* source and destination are one array */
  struct side src, dst;
  /* The rank that holds an index, and its offset there. Only hand-written code is told this. */
  int (*locate)(const struct job *job, int index, int *offset);
};

struct job_kind {
  const char *name;
  void (*describe)(struct job *job); /* given the first three members */
};

extern const struct job_kind job_kinds[]; /* ends with a NULL name */

/* Each keeps the state of one job at a time. */
struct method {
  void (*set_up)(const struct job *job);
  void (*exchange)(const double *src, double *dst);
  void (*tear_down)(void);
};

extern const struct method by_crosstide, by_isend, by_alltoallv;

/* In place of MPI_Alltoallv on MPI_COMM_WORLD, and of MPI_Finalize. */
void simulated_alltoallv(const void *from, const int *from_counts, const int *from_starts, void *to,
                         const int *to_counts, const int *to_starts, MPI_Datatype datatype);
void simulated_finalize(void);

/* Tells the stand-in for MPI_Test that requests may have completed. */
void note_chunk_copied(void);

/* What takes simulated time, besides MPI (clock.c). A warm copy is timed on its second run. */
enum counted { ALL_TIME, COLD_COPIES, WARM_COPIES };
void count_time(enum counted what);

/* Runs a copy, which may be repeated. `key` is the same whenever the copy is. */
void run_copy(void (*copy)(const void *), const void *data, uint64_t key);
void forget_copies(void);

/* The time of this rank's copies since the last call. */
double take_copying_time(void);

/* Takes that much simulated time, unless all time counts anyway. */
void spend(double seconds);

static inline uint64_t mix(uint64_t a, uint64_t b) {
  a *= UINT64_C(0x9e3779b97f4a7c15);
  return ((a ^ a >> 32) + b) * UINT64_C(0xbf58476d1ce4e5b9);
}

/* In simulated time. */
static inline void sleep_for(double seconds) {
  const time_t whole = (time_t)seconds;
  const struct timespec span = {whole, (long)(1e9 * (seconds - (double)whole))};
  nanosleep(&span, NULL);
}

#endif
