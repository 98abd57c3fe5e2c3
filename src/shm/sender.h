/* The shared transport's slots for sending. For the files of this folder. */
#ifndef XTI_SHM_SENDER_H
#define XTI_SHM_SENDER_H

#include "transport/transport.h"

void xti_shared_start_send(struct xti_transfer *send);
bool xti_shared_advance_send(struct xti_transfer *send, int64_t limit);
bool xti_shared_cancel_send(struct xti_transfer *send);

#endif
