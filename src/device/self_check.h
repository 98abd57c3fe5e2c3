/* The kernels are compiled where they run, by a compiler that nobody has tried with them. So before
 * their first use in a context they do a small case, which must give the host's bits. */
#ifndef XTI_DEVICE_SELF_CHECK_H
#define XTI_DEVICE_SELF_CHECK_H

#include "device/context.h"

/* Once it has passed, it returns at once. */
int xti_check_kernels(struct xti_gpu *gpu);

#endif
