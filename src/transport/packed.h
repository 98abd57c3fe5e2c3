/* The packed transport: our kernels around plain MPI messages. */
#ifndef XTI_TRANSPORT_PACKED_H
#define XTI_TRANSPORT_PACKED_H

#include "transport/transport.h"

extern const struct xti_transport xti_packed_transport;

/* These start the MPI message of a transfer whose state is set up as mpi_message.h says. */
void xti_packed_post_send(struct xti_transfer *send);
void xti_packed_post_receive(struct xti_transfer *receive);

#endif
