/* The object behind Xt_decomp. */
#ifndef XTI_DECOMP_DECOMP_H
#define XTI_DECOMP_DECOMP_H

#include "base/config.h"
#include "comm/agree.h"
#include "comm/comm.h"
#include "decomp/geometry.h"

struct Xt_decomp_ {
  atomic_int references;
  struct xti_comm *comm;
  uint64_t id;     /* the same on all ranks */
  Xt_idxlist list; /* if it was made from one; the geometry then has nothing but `ndims` */
  struct xti_geometry geometry;
  int *block_numbers; /* by block id, its number on its owner; only from xt_decomp_blocks_new */
  bool has_tiles;     /* it is of a mosaic of several tiles */
  int element_size;   /* 0 if any is allowed */
  int64_t num_points; /* on this rank */
  struct xti_arguments arguments;
};

/* Every constructor calls these two, and fills in `pending` between them, where it only records a
 * failure. xti_decomp_begin is collective only where xti_comm_acquire is, and gives NULL on all
 * ranks or on none. xti_decomp_finish is collective, and frees the contents of `pending` if it
 * fails. */
struct xti_comm *xti_decomp_begin(struct Xt_decomp_ *pending, MPI_Comm comm);
Xt_decomp xti_decomp_finish(struct Xt_decomp_ *pending);
/* In place of that, if all ranks know of a failure already. It is local, and gives NULL. */
Xt_decomp xti_decomp_discard(struct Xt_decomp_ *pending);

/* Adds "360 x 180" to the arguments. */
void xti_decomp_describe_sizes(struct Xt_decomp_ *pending);

Xt_decomp xti_decomp_retain(Xt_decomp decomp);

/* Whether a rank may have any number of blocks, rather than one. */
static inline bool xti_decomp_has_blocks(const struct Xt_decomp_ *decomp) {
  return decomp->block_numbers || decomp->geometry.listed;
}

static inline int xti_decomp_num_blocks(const struct Xt_decomp_ *decomp) {
  return xti_decomp_has_blocks(decomp) ? decomp->geometry.num_held : 1;
}

/* Sets the extents of one of this rank's blocks, and returns its number of points. */
int64_t xti_decomp_extents(const struct Xt_decomp_ *decomp, int block, int64_t *extents);

/* Each gives 0, or fails. */
int xti_check_structured(const struct Xt_decomp_ *decomp);
int xti_check_positions_fit(const struct Xt_decomp_ *decomp);
int xti_check_element_size(const struct Xt_decomp_ *decomp, int64_t extent);
/* That the two are of one global array, and on congruent communicators. */
int xti_check_compatible(const struct Xt_decomp_ *src, const struct Xt_decomp_ *dst);

#endif
