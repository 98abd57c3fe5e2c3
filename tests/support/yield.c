/* Preloaded into tests, which run more ranks than cores: a rank that waits for long goes to sleep.
 * MPICH would spin, and yielding alone is ten times slower once other programs want the cores. */
#include <dlfcn.h>
#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { YIELDS = 12, LONGEST_NAP = 20, NAP_UNIT_NS = 10000, WORK_NS = 20000 };
static _Thread_local long rounds; /* of the current wait */

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int sched_yield(void) {
  static _Thread_local int64_t last_return;
  if (now() - last_return > WORK_NS) rounds = 0;
  if (rounds < YIELDS + LONGEST_NAP) rounds++;
  if (rounds <= YIELDS)
    syscall(SYS_sched_yield);
  else
    nanosleep(&(struct timespec){.tv_nsec = (rounds - YIELDS) * NAP_UNIT_NS}, NULL);
  last_return = now();
  return 0;
}

unsigned ucp_worker_progress(void *worker);

unsigned ucp_worker_progress(void *worker) {
  static unsigned (*_Atomic real)(void *);
  if (!real) {
    union {
      void *object;
      unsigned (*function)(void *);
    } found = {dlsym(RTLD_NEXT, "ucp_worker_progress")};
    real = found.function;
  }
  unsigned events = real(worker);
  if (events == 0)
    sched_yield();
  else
    rounds = 0;
  return events;
}
