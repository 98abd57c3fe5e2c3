/* The datatype transport's services to the others. */
#ifndef XTI_TRANSPORT_DATATYPE_H
#define XTI_TRANSPORT_DATATYPE_H

#include "transport/transport.h"

/* Has MPI copy a whole message of `size` bytes within this rank. */
int xti_datatype_copy(const struct xti_link *link, const struct xti_view *to,
                      const struct xti_view *from, int64_t size);

#endif
