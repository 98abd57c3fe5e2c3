/* Whether the host may use an array that the user has passed, which may lie in a GPU's memory.
 *
 * Every layer asks this, through xti_check_array. The answer comes from device/memory.c, which sets
 * the two variables here. In a process that has loaded no GPU's driver, asking costs two loads. */
#ifndef XTI_BASE_HOST_ACCESS_H
#define XTI_BASE_HOST_ACCESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Points to a pointer that is NULL for as long as no driver can have been loaded. */
extern _Atomic(void *const volatile *) xti_driver_watch;
extern int (*xti_host_access_check)(const void *array, const char *name);

/* The value of the watch while the library is not running. */
extern void *const xti_no_driver;

static inline bool xti_may_have_gpu(void) {
  void *const volatile *watched = atomic_load_explicit(&xti_driver_watch, memory_order_acquire);
  return __builtin_expect(*watched != NULL, 0);
}

/* Refuses a GPU's own memory. For managed memory, it waits for the GPU's earlier work. Accepts
 * NULL. */
static inline int xti_check_on_host(const void *array, const char *name) {
  return xti_may_have_gpu() && array ? xti_host_access_check(array, name) : 0;
}

#endif
