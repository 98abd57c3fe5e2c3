/* What the two ends of a message must agree on. They swap this when a redist is made. */
#ifndef XTI_REDIST_SIGNATURE_H
#define XTI_REDIST_SIGNATURE_H

#include "redist/schedule.h"

/* Plain data. All zero stands for no message. */
struct xti_signature {
  int64_t size;
  uint64_t order, block_sizes;      /* as in xti_route */
  struct xti_sequence_hash members; /* as in xti_route */
  uint64_t segments;                /* a hash of where they end */
  uint64_t types;                   /* a hash of the sequence of its numbers' kinds and sizes */
  unsigned kinds;                   /* which kinds occur */
  int scalar_size;                  /* 0 if mixed, or bytes */
};

void xti_signature_make(const struct xti_route *route, struct xti_signature *signature);

/* Fails if they disagree, with the same outcome on both ends. `direction` is this rank's. */
int xti_signature_compare(const struct xti_signature *own, const struct xti_signature *peer,
                          enum xti_direction direction, int peer_rank);

#endif
