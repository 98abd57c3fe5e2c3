#include "shm/distance.h"

#include <time.h>

/* A line from a shared cache takes 20 to 60 ns, and one from another chiplet 90 or more. */
enum { FAR_NANOSECONDS = 80 };

/* Reading the clock waits for the loads before it. */
static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

void xti_neighbour_sound(struct xti_neighbour *neighbour, const volatile uint64_t *fresh) {
  now();
  int64_t first = now();
  (void)fresh[(uint64_t)first >> 63]; /* always element 0, but the load cannot start early */
  int64_t second = now(), latency = (second - first) - (now() - second);
  /* A counter with bounds, so that one stray reading changes nothing. */
  int distance = atomic_load_explicit(&neighbour->distance, memory_order_relaxed);
  distance += latency > FAR_NANOSECONDS ? 1 : -1;
  if (distance >= 0 && distance <= XTI_DISTANCE_MAX)
    atomic_store_explicit(&neighbour->distance, distance, memory_order_relaxed);
}
