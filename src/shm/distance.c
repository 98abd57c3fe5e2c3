#include "shm/distance.h"

#include <time.h>

#include "shm/arena.h"

/* A line from a shared cache takes 20 to 60 ns, and one from another chiplet 90 or more. */
enum { FAR_NANOSECONDS = 80 };

/* Reading the clock waits for the loads before it. */
static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

xti_offset xti_distance_write_probe(const struct xti_neighbour *neighbour) {
  static _Atomic uint64_t counts[XTI_NUM_PROBES]; /* reading a probe back could miss the cache */
  struct xti_arena_header *header = (void *)xti_arena_base;
  const int index = neighbour->number % XTI_NUM_PROBES;
  const uint64_t count = atomic_load_explicit(&counts[index], memory_order_relaxed) + 1;
  atomic_store_explicit(&counts[index], count, memory_order_relaxed);
  atomic_store_explicit(&header->probes[index].value, count, memory_order_relaxed);
  return xti_offset_of(&header->probes[index]);
}

void xti_distance_measure(struct xti_neighbour *neighbour, xti_offset probe) {
  const _Atomic uint64_t *word = xti_at(neighbour->base, probe);
  now();
  const int64_t before = now();
  /* The index is always 0, but it keeps the load from starting early. */
  const uint64_t value = atomic_load_explicit(&word[(uint64_t)before >> 63], memory_order_relaxed);
  const int64_t after = now();
  const int64_t latency = (after - before) - (now() - after);

  /* A value that was read before came from this core's own cache. */
  if (value == atomic_load_explicit(&neighbour->last_probe, memory_order_relaxed)) return;
  atomic_store_explicit(&neighbour->last_probe, value, memory_order_relaxed);

  /* A counter with bounds, so that one stray reading changes nothing. */
  int distance = atomic_load_explicit(&neighbour->distance, memory_order_relaxed);
  distance += latency > FAR_NANOSECONDS ? 1 : -1;
  if (distance >= 0 && distance <= XTI_DISTANCE_MAX)
    atomic_store_explicit(&neighbour->distance, distance, memory_order_relaxed);
}
