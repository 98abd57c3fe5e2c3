#include "device/driver.h"

#include <dlfcn.h>
#include <string.h>

bool xti_find_function(void *library, const char *name, void *pointer_address) {
  void *function = dlsym(library, name);
  memcpy(pointer_address, &function, sizeof function);
  return function;
}
