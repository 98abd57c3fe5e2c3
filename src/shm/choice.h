/* Which way a sender takes for a chunk: packed, direct write or direct read. In each function
 * `flags` are those of the receiver's descriptor. For the files of this folder. */
#ifndef XTI_SHM_CHOICE_H
#define XTI_SHM_CHOICE_H

#include "shm/transfer.h"

enum {
  XTI_MIN_CHUNK = 16 * 1024,        /* less is not worth a cell, unless it ends the message */
  XTI_MIN_KERNEL_CHUNK = 256 * 1024 /* less is not worth a system call */
};

/* Whether a direct copy by the peer could ever pay for this side's arrays. */
bool xti_is_worth_describing(const struct xti_view *view);

/* Whether the sender should write the next chunk straight into the receiver's arrays. */
bool xti_choose_direct_write(const struct xti_transfer *send, unsigned flags);

/* How many of the remaining bytes the receiver should read from the sender's arrays, or 0. */
int64_t xti_choose_direct_read(const struct xti_transfer *send, unsigned flags);

/* Whether the sender should write past the caches, with non-temporal stores. */
bool xti_receiver_is_far(const struct xti_transfer *send);

#endif
