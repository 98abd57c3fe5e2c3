/* The transport of a rank's message to itself. */
#ifndef XTI_TRANSPORT_SELF_H
#define XTI_TRANSPORT_SELF_H

#include "transport/transport.h"

extern const struct xti_transport xti_self_transport;

#endif
