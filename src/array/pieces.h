/* The boxes of a halo, on their way from the receiver, who chooses them, into both ends' messages.
 */
#ifndef XTI_ARRAY_PIECES_H
#define XTI_ARRAY_PIECES_H

#include "array/layout.h"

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

/* Start from zero. */
struct xti_pieces {
  struct xti_piece *list;
  int64_t count, capacity;
};

/* A failure is only recorded. */
void xti_pieces_add(struct xti_pieces *pieces, const struct xti_piece *piece);

/* Collective, also after a failure. Adds what the masks leave of the pieces to the builder, here as
 * received and on their owners as sent, and frees them. It gives false if some rank has failed, and
 * then on all ranks. A later failure is only recorded, and the builder has all peers even so. */
bool xti_pieces_request(struct xti_pieces *pieces, const struct Xt_halo_field *fields,
                        struct xti_builder *builder);

#endif
