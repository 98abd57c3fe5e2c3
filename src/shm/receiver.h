/* The shared transport's slots for receiving. For the files of this folder. */
#ifndef XTI_SHM_RECEIVER_H
#define XTI_SHM_RECEIVER_H

#include "transport/transport.h"

void xti_shared_start_receive(struct xti_transfer *receive);
bool xti_shared_advance_receive(struct xti_transfer *receive, int64_t limit);
bool xti_shared_cancel_receive(struct xti_transfer *receive);

#endif
