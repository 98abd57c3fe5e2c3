/* The pipelined transport: the packed one, with each message cut into chunks. Both ends of a link
 * must use it or neither. They open it with the same size, and so come to the same answer. */
#ifndef XTI_TRANSPORT_PIPELINED_H
#define XTI_TRANSPORT_PIPELINED_H

#include "transport/mpi_message.h"

enum { XTI_MAX_CHUNKS = 16 };

/* A chunk is a transfer of the packed transport, over a stretch of the same view. */
struct xti_chunk {
  struct xti_transfer transfer;
  struct xti_mpi_transfer mpi;
};

/* The state of a transfer. */
struct xti_pipeline {
  int posted, finished; /* chunks, counted from the first */
  struct xti_chunk chunks[XTI_MAX_CHUNKS];
};

extern const struct xti_transport xti_pipelined_transport;

#endif
