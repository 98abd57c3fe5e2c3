/* One rank's part of a remap: its rows, and the points that it swaps with its peers. */
#ifndef XTI_REMAP_ROWS_H
#define XTI_REMAP_ROWS_H

#include "plan/product.h"
#include "remap/links.h"
#include "xmap/messages.h"

struct xti_remap {
  struct xti_shared_matrix matrix;
  MPI_Datatype datatypes[2]; /* by xti_direction */
  uint64_t id;               /* the same on all ranks */

  /* By ascending rank. An outgoing message lists elements of the source array. The incoming ones
   * are runs of the matrix's points, and follow one another. */
  int num_messages[2];
  struct xti_xmap_message *messages[2];

  /* The global indices, by which the transposed matrix orders its sums. */
  Xt_int *point_indices, *row_indices;
};

/* The links of one destination, which other rows may have too. */
struct xti_row {
  int first, count;
  int target; /* the element of the destination array */
};

/* An empty remap with one reference, or NULL. */
struct xti_remap *xti_remap_alloc(Xt_redist (*reverse)(Xt_redist redist));

/* Appends a message to a list for which the caller has made room. Consumes `positions`. */
static inline void xti_remap_add_message(struct xti_remap *remap, enum xti_direction direction,
                                         int rank, struct xti_pattern *positions) {
  remap->messages[direction][remap->num_messages[direction]++] =
      (struct xti_xmap_message){rank, positions};
}

/* Fills the tables of a matrix whose numbers of points, inputs and outputs are set. A link has a
 * weight for each output and input, inputs fastest, and then its norm if the table is wider than
 * that. `points` has each link's source. The ordinal of a row is its place in `rows`; one with a
 * count of 0 is fixed at the value of its first link. */
int xti_remap_set_rows(struct xti_remap *remap, const struct xti_links *links, const int *points,
                       const struct xti_row *rows, int count);

#endif
