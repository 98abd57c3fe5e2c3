/* An exchange in which no rank knows beforehand who sends to it. A rank sends a logarithmic number
 * of messages, and one more for each large parcel. */
#ifndef XTI_COMM_SPARSE_H
#define XTI_COMM_SPARSE_H

#include "comm/comm.h"

/* Tags of the map builders. */
enum { XTI_TAG_HOP = XTI_TAG_XMAP, XTI_TAG_READY, XTI_TAG_REST, XTI_TAG_DIRECT, XTI_TAG_SURVEY };

struct xti_parcel {
  int rank; /* on the wire: the addressee of one that is posted, the sender of one that has come */
  int label;
  int64_t bytes;
  const void *data; /* aligned to 8 bytes, if it was at the sender */
};

/* Start from {0}. */
struct xti_mail {
  struct xti_parcel *parcels;
  int64_t count, capacity;
  void **blocks; /* memory that is freed with the mail */
  int64_t num_blocks, block_capacity;
};

/* Adds a parcel without copying its data. A failure is only recorded. */
void xti_mail_post(struct xti_mail *mail, int rank, int label, const void *data, int64_t bytes);
/* Hands `block`, which may be NULL, to the mail. Gives it back, or NULL after a failure. */
void *xti_mail_keep(struct xti_mail *mail, void *block);
void xti_mail_clear(struct xti_mail *mail);

/* Collective. Fills `in` by ascending sender and then in the order of posting. A rank's parcels to
 * itself still point at what it posted. Like xti_agree, it fails on all ranks if any has recorded a
 * failure, before or during the exchange. Always follow with xti_mail_clear. */
int xti_sparse_exchange(const struct xti_comm *comm, const struct xti_mail *out,
                        struct xti_mail *in);

/* Sends and receives at once. Either rank may be MPI_PROC_NULL. */
int xti_swap(const struct xti_comm *comm, int tag, int to, const void *sent, int sent_bytes,
             int from, void *received, int capacity);

#endif
