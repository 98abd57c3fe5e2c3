/* Timing for the benchmarks: the variants being compared (contenders) are timed in turns, so that a
 * change in the machine's load affects them all alike. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stddef.h>

struct contender {
  const char *name;
  void (*run)(void *data);     /* what is timed */
  void (*prepare)(void *data); /* before each sample, untimed; may be NULL */
  void *data;
  double seconds; /* the result: the median, over samples, of the slowest rank's time for one run */
};

/* Collective over MPI_COMM_WORLD. A sample is `batch` runs after a barrier; sampling takes about
 * `budget` seconds a contender. */
void time_contenders(struct contender *contenders, int count, int batch, double budget);

/* Collective: the time that a cache line takes between the first two ranks, or 0 if they share no
 * memory. It tells near cores from far ones, which a hypervisor may change at any moment. */
double hop_seconds(void);

_Noreturn void end_job(const char *what);

/* Ends the job unless `right` holds. */
static inline void require(int right, const char *what) {
  if (!right) end_job(what);
}

/* As calloc, but ends the job instead of failing. */
void *zeroed_array(size_t count, size_t size);

#endif
