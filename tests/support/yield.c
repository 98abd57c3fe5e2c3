/* Preloaded into tests: MPICH spins while it waits, which starves ranks that share a core. */
#include <dlfcn.h>
#include <sched.h>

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
  if (events == 0) sched_yield();
  return events;
}
