/* A structured decomposition: the product of its axes' parts forms cells, and each has an owner. */
#ifndef XTI_DECOMP_GEOMETRY_H
#define XTI_DECOMP_GEOMETRY_H

#include <crosstide/decomp.h>

#include "decomp/axis.h"

struct xti_geometry {
  int ndims, num_cells;
  struct xti_axis axes[XT_MAX_DIMS];
  int *owners;         /* of each cell, or XT_NO_RANK; NULL if cell c belongs to `first_rank + c` */
  int first_rank;      /* see `owners` */
  int num_copies;      /* if not 0, each of this many ranks holds the one cell */
  int num_held, *held; /* this rank's cells, ascending */
};

static inline int xti_geometry_owner(const struct xti_geometry *geometry, int cell) {
  return geometry->owners ? geometry->owners[cell] : geometry->first_rank + cell;
}

/* A cell's number from its part of each axis, x fastest, and back. */
int xti_geometry_cell(const struct xti_geometry *geometry, const int *parts);
void xti_geometry_parts(const struct xti_geometry *geometry, int cell, int *parts);
/* Returns the number of points. */
int64_t xti_geometry_extents(const struct xti_geometry *geometry, int cell, int64_t *extents);

/* Sets `held` and `num_held`. */
int xti_geometry_claim(struct xti_geometry *geometry, int rank);
void xti_geometry_free(struct xti_geometry *geometry);

/* Equal for geometries that give the same points to the same ranks in the same way. */
uint64_t xti_geometry_hash(const struct xti_geometry *geometry);

/* Refuses a global array whose coordinates or indices could overflow. */
int xti_check_sizes(int ndims, const Xt_int *sizes);

/* Replaces the zeros in `parts`, so that the product is `num_ranks` and the cuts are smallest. */
int xti_choose_process_grid(int ndims, const Xt_int *sizes, int num_ranks, int *parts);

#endif
