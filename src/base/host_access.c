#include "base/host_access.h"

#include "base/error.h"

void *const xti_no_driver = NULL;
_Atomic(void *const volatile *) xti_driver_watch = &xti_no_driver;
int (*xti_host_access_check)(const void *array, const char *name);

int xt_check_host_array(const void *array, const char *name) {
  XTI_API;
  return xti_check_on_host(array, name ? name : "an array");
}
