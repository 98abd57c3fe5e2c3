/* The transport for messages that hold some values several times: each crosses once. Both ends of a
 * link must use it or neither, and each transfer must have `distinct`. */
#ifndef XTI_TRANSPORT_DISTINCT_H
#define XTI_TRANSPORT_DISTINCT_H

#include "transport/transport.h"

extern const struct xti_transport xti_distinct_transport;

#endif
