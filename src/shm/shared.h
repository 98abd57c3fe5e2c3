/* The transport between ranks of one node, through shared memory. */
#ifndef XTI_SHM_SHARED_H
#define XTI_SHM_SHARED_H

#include "transport/transport.h"

extern const struct xti_transport xti_shared_transport;

#endif
