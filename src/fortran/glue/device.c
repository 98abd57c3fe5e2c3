/* The C side of api/device.api. */
#include "fortran/glue/call.h"

void f_xt_device_set_stream(intptr_t stream) { xt_device_set_stream((void *)stream); }
