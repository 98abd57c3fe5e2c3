#include "device/stream.h"

#include <crosstide/device.h>

static _Thread_local struct {
  bool is_named;
  void *handle;
} own_stream;

int xt_device_set_stream(void *stream) {
  own_stream.is_named = true;
  own_stream.handle = stream;
  return 0;
}

int xt_device_unset_stream(void) {
  own_stream.is_named = false;
  return 0;
}

int xti_wait_for_earlier_work(const struct xti_location *location) {
  if (!location->driver) return 0;
  return location->driver->wait(location, own_stream.is_named ? &own_stream.handle : NULL);
}
