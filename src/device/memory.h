/* Tells a GPU's memory from the host's. */
#ifndef XTI_DEVICE_MEMORY_H
#define XTI_DEVICE_MEMORY_H

#include "device/driver.h"

/* Gives false, and a location without a driver, for the host's memory. */
bool xti_locate(const void *address, struct xti_location *location);

/* Settles the `context` in which to work at a location, which may be the host's. */
static inline int xti_choose_context(struct xti_location *location) {
  const struct xti_driver *driver = location->driver;
  return driver && driver->choose_context ? driver->choose_context(location) : 0;
}

/* For locations whose contexts have been chosen. */
static inline bool xti_is_same_context(const struct xti_location *a, const struct xti_location *b) {
  return a->driver == b->driver && a->context == b->context &&
         (a->context || a->ordinal == b->ordinal);
}

/* Whether MPI can send and receive this driver's memory. */
bool xti_mpi_takes_gpu_memory(const struct xti_driver *driver);

/* For xt_initialize: starts to watch for drivers, until xt_finalize. */
void xti_watch_for_drivers(void);

#endif
