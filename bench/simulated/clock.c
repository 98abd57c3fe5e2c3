/* Decides how much simulated time a rank's computing takes.
 *
 * All ranks share one real core, and SimGrid changes rank at every MPI call. So whatever a rank
 * does next finds cold caches, and one rank in a thousand is always hit by an interrupt. For set-up
 * that is accepted, and SimGrid counts all CPU time. In an exchange it would drown the result.
 * There only copies take time: the least CPU time that the same copy has taken on this rank. */
#include <math.h>
#include <simgrid/host.h>
#include <stdbool.h>

#include "simulated.h"

enum { TABLE_SIZE = 1 << 14 };

/* The speeds of a node in run.sh. */
enum { REAL_SPEED, BOUNDLESS_SPEED };

static enum counted counted = ALL_TIME;
static double copying;

static struct record {
  uint64_t key;
  double seconds;
} least[TABLE_SIZE];

void count_time(enum counted what) {
  counted = what;
  sg_host_set_pstate(sg_host_self(), what == ALL_TIME ? REAL_SPEED : BOUNDLESS_SPEED);
}

double take_copying_time(void) {
  const double seconds = copying;
  copying = 0;
  return seconds;
}

void forget_copies(void) {
  for (int i = 0; i < TABLE_SIZE; i++)
    if (least[i].key) least[i].key = 0;
}

/* The parentheses keep SimGrid's macro, and so its clock, out. */
static double cpu_seconds(void) {
  struct timespec now;
  (clock_gettime)(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double clock_overhead(void) {
  static double overhead = INFINITY;
  const double start = cpu_seconds();
  overhead = fmin(overhead, cpu_seconds() - start);
  return overhead;
}

void spend(double seconds) {
  if (counted != ALL_TIME) sleep_for(seconds);
}

void run_copy(void (*copy)(const void *), const void *data, uint64_t key) {
  if (counted != COLD_COPIES) copy(data);
  if (counted == ALL_TIME) return;
  const double overhead = clock_overhead();
  const double start = cpu_seconds();
  copy(data);
  const double seconds = fmax(0, cpu_seconds() - start - overhead);

  key = mix(key, 0) | 1;
  int slot = (int)((key >> 32) % TABLE_SIZE);
  for (int tries = 0; least[slot].key && least[slot].key != key; tries++) {
    require(tries < TABLE_SIZE, "too many different copies");
    slot = (slot + 1) % TABLE_SIZE;
  }
  least[slot] =
      (struct record){key, least[slot].key ? fmin(least[slot].seconds, seconds) : seconds};
  copying += least[slot].seconds;
  spend(least[slot].seconds);
}

/* The linker sends the library's calls of xti_view_copy here. It does all packing and unpacking. */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
struct xti_view;
typedef void view_copy(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                       int64_t end, bool threads);
view_copy __real_xti_view_copy, __wrap_xti_view_copy;

struct view_range {
  const struct xti_view *to, *from;
  int64_t begin, end;
};

static void copy_range(const void *data) {
  const struct view_range *range = data;
  __real_xti_view_copy(range->to, range->from, range->begin, range->end, false);
}

void __wrap_xti_view_copy(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                          int64_t end, bool threads) {
  (void)threads;
  const uint64_t views = mix((uintptr_t)to, (uintptr_t)from);
  run_copy(copy_range, &(struct view_range){to, from, begin, end},
           mix(views, mix((uint64_t)begin, (uint64_t)end)));
  if (begin > 0) note_chunk_copied();
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
