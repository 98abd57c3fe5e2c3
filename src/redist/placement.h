/* Decides for each side of an exchange whether a GPU or the host serves it. */
#ifndef XTI_REDIST_PLACEMENT_H
#define XTI_REDIST_PLACEMENT_H

#include "device/driver.h"
#include "redist/exchange.h"

struct xti_side_placement {
  struct xti_location location; /* without a driver where the host serves */
  bool uses_kernels;            /* otherwise only MPI touches a GPU's arrays */
};

/* Sets one for each xti_direction. Refuses what nothing can serve, and then waits for the earlier
 * work on the arrays' GPUs. */
int xti_place_sides(const struct xti_exchange *exchange, struct xti_side_placement placements[2]);

#endif
