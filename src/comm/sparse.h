/* An exchange in which no rank knows beforehand who sends to it. A rank sends a logarithmic number
 * of MPI messages, and one more for each of its large ones. */
#ifndef XTI_COMM_SPARSE_H
#define XTI_COMM_SPARSE_H

#include "comm/collective.h"

/* Tags of the map builders. */
enum { XTI_TAG_HOP = XTI_TAG_XMAP, XTI_TAG_READY, XTI_TAG_REST, XTI_TAG_DIRECT, XTI_TAG_SAMPLES };

struct xti_sparse_message {
  int rank;  /* on the wire: the destination of one to send, the source of one received */
  int label; /* for the caller's use */
  int64_t bytes;
  const void *data; /* aligned to 8 bytes, if it was at the sender */
};

/* Start from {0}. */
struct xti_sparse_list {
  struct xti_sparse_message *messages;
  int64_t count, capacity;
  void **blocks; /* memory that is freed with the list */
  int64_t num_blocks, block_capacity;
};

/* Adds a message without copying its data. A failure is only recorded. */
void xti_sparse_add(struct xti_sparse_list *list, int rank, int label, const void *data,
                    int64_t bytes);
/* Makes the list own `block`, which may be NULL. Gives it back, or NULL after a failure. */
void *xti_sparse_adopt(struct xti_sparse_list *list, void *block);
void xti_sparse_clear(struct xti_sparse_list *list);

/* Collective. Fills `in` by ascending source, and then in the order of `out`. A rank's messages to
 * itself still point at what it added. Like xti_agree, it fails on all ranks if any has recorded a
 * failure, before or during the exchange. Always follow with xti_sparse_clear. */
int xti_sparse_exchange(const struct xti_comm *comm, const struct xti_sparse_list *out,
                        struct xti_sparse_list *in);

/* The same without the reduction, if all messages are small, for a caller that ends with xti_agree.
 * It gives whether `in` is complete. If not, some rank has recorded a failure, but perhaps not this
 * one, and other ranks may get another answer. */
bool xti_sparse_try_exchange(const struct xti_comm *comm, const struct xti_sparse_list *out,
                             struct xti_sparse_list *in);

#endif
