/* The datatype transport: MPI derived types, so that only MPI touches the arrays. */
#ifndef XTI_TRANSPORT_DATATYPE_H
#define XTI_TRANSPORT_DATATYPE_H

#include "transport/mpi_message.h"

extern const struct xti_transport xti_datatype_transport;

/* The other transports hand it larger messages, since it needs no second copy of them. */
enum { XTI_MAX_PACKED_SIZE = 1 << 30 };

/* Has MPI copy a whole message of `size` bytes within this rank. */
int xti_datatype_copy(const struct xti_link *link, const struct xti_view *to,
                      const struct xti_view *from, int64_t size);

#endif
