/* The time that this process spends in making maps, for the run report. */
#ifndef XTI_BASE_MAP_CLOCK_H
#define XTI_BASE_MAP_CLOCK_H

#include <mpi.h>

#include "base/lifecycle.h"

void xti_map_clock_add(double seconds);

/* Gives the total, and starts counting afresh. */
double xti_map_clock_collect(void);

static inline void xti_map_clock_stop(const double *start) {
  if (xti_report_wanted) xti_map_clock_add(MPI_Wtime() - *start);
}

/* Counts the time from here to the end of the block. Such blocks must not call each other. */
#define XTI_TIME_MAP                                                                               \
  const double xti_map_start __attribute__((cleanup(xti_map_clock_stop), unused)) =                \
      xti_report_wanted ? MPI_Wtime() : 0

#endif
