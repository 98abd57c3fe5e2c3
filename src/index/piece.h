/* A row of a list, seen in ascending order of its indices. */
#ifndef XTI_INDEX_PIECE_H
#define XTI_INDEX_PIECE_H

#include "index/list.h"

struct xti_piece {
  Xt_int low, high;
  uint64_t step;           /* 0 only where one index is repeated */
  int position, direction; /* where `low` is, and 1 or -1 towards the next index */
};

static inline struct xti_piece xti_piece_of(struct Xt_stripe row, int position) {
  int steps = row.nstrides - 1;
  Xt_int last = xti_stripe_index(row, steps);
  if (row.stride >= 0)
    return (struct xti_piece){row.start, last, (uint64_t)row.stride, position, 1};
  return (struct xti_piece){last, row.start, xti_magnitude(row.stride), position + steps, -1};
}

static inline bool xti_piece_spans(const struct xti_piece *piece, Xt_int index) {
  return index >= piece->low && index <= piece->high;
}

/* These two need a step above 0. The position is that of an index which the piece spans, or -1. */
static inline int xti_piece_position(const struct xti_piece *piece, Xt_int index) {
  uint64_t steps = xti_distance(piece->low, index);
  if (piece->step > 1) {
    if (steps % piece->step) return -1;
    steps /= piece->step;
  }
  return piece->position + piece->direction * (int)steps;
}

static inline int xti_piece_count(const struct xti_piece *piece) {
  uint64_t span = xti_distance(piece->low, piece->high);
  return (int)(piece->step > 1 ? span / piece->step : span) + 1;
}

/* Drops the indices up to `limit`, leaving the position behind. False if none would remain. */
bool xti_piece_skip(struct xti_piece *piece, Xt_int limit);

/* The indices that two pieces share, without positions. False if there are none. */
bool xti_piece_overlap(const struct xti_piece *a, const struct xti_piece *b,
                       struct xti_piece *common);

#endif
