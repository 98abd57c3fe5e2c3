/* A polynomial hash of a sequence. It is the same however the sequence is cut into pieces, and a
 * repetition takes time logarithmic in its count. */
#ifndef XTI_REDIST_SEQUENCE_HASH_H
#define XTI_REDIST_SEQUENCE_HASH_H

#include "base/arith.h"

/* All zero is the empty sequence. */
struct xti_sequence_hash {
  uint64_t ordered;   /* depends on the order of the items */
  uint64_t unordered; /* does not */
  uint64_t power;     /* of the polynomial's base, less 1 */
};

static inline struct xti_sequence_hash xti_sequence_of(uint64_t item) {
  const uint64_t hash = xti_hash(0, item);
  return (struct xti_sequence_hash){hash, hash, UINT64_C(0x9e3779b97f4a7c13) - 1};
}

static inline struct xti_sequence_hash xti_sequence_join(struct xti_sequence_hash a,
                                                         struct xti_sequence_hash b) {
  return (struct xti_sequence_hash){a.ordered * (b.power + 1) + b.ordered,
                                    a.unordered + b.unordered, (a.power + 1) * (b.power + 1) - 1};
}

static inline struct xti_sequence_hash xti_sequence_repeat(struct xti_sequence_hash piece,
                                                           int64_t count) {
  struct xti_sequence_hash whole = {0};
  for (; count > 0; count /= 2) {
    if (count % 2) whole = xti_sequence_join(whole, piece);
    piece = xti_sequence_join(piece, piece);
  }
  return whole;
}

#endif
