/* Tells a GPU's memory from the host's. Managed memory counts as a GPU's.
 *
 * Whatever reads or writes a user's array on the host must ask here first. In a process that has
 * loaded no GPU's driver, that costs two loads. */
#ifndef XTI_DEVICE_MEMORY_H
#define XTI_DEVICE_MEMORY_H

#include <stdatomic.h>

#include "device/driver.h"

/* Points to a pointer that is NULL for as long as no driver can have been loaded. */
extern _Atomic(void *const volatile *) xti_driver_watch;

static inline bool xti_may_have_gpu(void) {
  return __builtin_expect(*atomic_load_explicit(&xti_driver_watch, memory_order_acquire) != NULL,
                          0);
}

/* Gives false, and a location without a driver, for the host's memory. */
bool xti_locate(const void *address, struct xti_location *location);

/* Refuses an array that only the host could serve, if it is in a GPU's memory. Accepts NULL. */
int xti_refuse_gpu_memory(const void *array, const char *name);

static inline int xti_check_on_host(const void *array, const char *name) {
  return xti_may_have_gpu() ? xti_refuse_gpu_memory(array, name) : 0;
}

/* As xti_check_array, for an array that the host will read or write. */
int xti_check_host_array(const void *array, int64_t count, const char *name);

/* Whether MPI can send and receive this driver's memory. */
bool xti_mpi_takes_gpu_memory(const struct xti_driver *driver);

/* For xt_initialize. */
void xti_gpu_read_environment(void);

#endif
