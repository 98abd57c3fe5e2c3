/* The caller's earlier work on a GPU, which an exchange must not overtake. */
#ifndef XTI_DEVICE_STREAM_H
#define XTI_DEVICE_STREAM_H

#include "device/driver.h"

/* Waits for the stream that this thread has named, or else for all work at the location, unless
 * that is the host's. */
int xti_wait_for_earlier_work(const struct xti_location *location);

#endif
