/* The boxes of a halo, on their way from the receiver, who chooses them, into both ends' messages.
 */
#ifndef XTI_ARRAY_PIECES_H
#define XTI_ARRAY_PIECES_H

#include "array/layout.h"
#include "comm/sparse.h"

/* Where a box starts in one array, and along which of that array's dimensions, and in which
 * direction, each dimension of the destination runs. */
struct xti_corner {
  int rank, field;
  int block;              /* this rank's number for a destination; the owner's id for a source */
  int local[XT_MAX_DIMS]; /* by the array's own dimensions */
  signed char axes[XT_MAX_DIMS], signs[XT_MAX_DIMS];
};

/* A box of this rank that takes one other box, the sum of two or, with no term, the fill value. */
struct xti_piece {
  struct xti_corner target;
  int extents[XT_MAX_DIMS]; /* extra dimensions included */
  int num_terms;
  struct xti_corner sources[2];
  double factors[2];
};

/* Start from {fields, &builder}. */
struct xti_pieces {
  const struct Xt_halo_field *fields;
  struct xti_builder *builder;
  struct xti_sparse_list requests;
  uint64_t num_sums;
};

/* Adds the points that the field's mask leaves of the piece to what this rank receives. */
void xti_pieces_add(struct xti_pieces *pieces, const struct xti_piece *piece);

/* Collective, also after a failure: tells the owners, who add to what they send. Frees the rest. */
void xti_pieces_request(struct xti_pieces *pieces);

#endif
