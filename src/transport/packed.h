/* The packed transport: our kernels around plain MPI messages. */
#ifndef XTI_TRANSPORT_PACKED_H
#define XTI_TRANSPORT_PACKED_H

#include "transport/transport.h"

extern const struct xti_transport xti_packed_transport;

#endif
