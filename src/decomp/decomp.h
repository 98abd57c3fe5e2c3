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
  int *block_numbers; /* of each cell on its owner; NULL unless blocks were dealt */
  int element_size;   /* 0 if open */
  int64_t num_points; /* on this rank */
  struct xti_arguments arguments;
};

/* The two halves of a constructor. The first is collective only where xti_comm_acquire is, and
 * gives NULL only if it fails on all ranks. Between them the draft is filled in, and a failure is
 * merely recorded. The second is collective, and frees the draft's contents if it fails. */
struct xti_comm *xti_decomp_begin(struct Xt_decomp_ *draft, MPI_Comm comm);
Xt_decomp xti_decomp_finish(struct Xt_decomp_ *draft);

/* Adds "360 x 180" to the arguments. */
void xti_decomp_describe_sizes(struct Xt_decomp_ *draft);

Xt_decomp xti_decomp_retain(Xt_decomp decomp);

static inline int xti_decomp_num_blocks(const struct Xt_decomp_ *decomp) {
  return decomp->block_numbers ? decomp->geometry.num_held : 1;
}

/* Sets the extents of one of this rank's blocks, and returns its number of points. */
int64_t xti_decomp_extents(const struct Xt_decomp_ *decomp, int block, int64_t *extents);

/* Each gives 0, or fails. */
int xti_check_structured(const struct Xt_decomp_ *decomp);
int xti_check_element_size(const struct Xt_decomp_ *decomp, int64_t extent);
/* That the two are of one global array, and on congruent communicators. */
int xti_check_compatible(const struct Xt_decomp_ *src, const struct Xt_decomp_ *dst);

#endif
