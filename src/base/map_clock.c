/* Sums the time in map constructors, over all threads. */
#include "base/map_clock.h"

#include <stdatomic.h>
#include <stdint.h>

static _Atomic int64_t nanoseconds;

void xti_map_clock_add(double seconds) { nanoseconds += (int64_t)(seconds * 1e9); }

double xti_map_clock_collect(void) { return (double)atomic_exchange(&nanoseconds, 0) / 1e9; }
