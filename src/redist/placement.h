/* Decides for each side of an exchange whether a GPU or the host serves it. */
#ifndef XTI_REDIST_PLACEMENT_H
#define XTI_REDIST_PLACEMENT_H

#include "device/driver.h"
#include "redist/exchange.h"

/* Sets a location for each xti_direction, which has no driver where the host serves. Refuses what
 * neither can serve, and then waits for the earlier work on the arrays' GPUs. */
int xti_place_sides(const struct xti_exchange *exchange, struct xti_location locations[2]);

#endif
