/* The constructor that all public ones for remaps lower to. */
#ifndef XTI_REMAP_REMAP_H
#define XTI_REMAP_REMAP_H

#include "remap/lower.h"

/* The arrays of two are by xti_direction. */
struct xti_remap_request {
  Xt_weights weights;
  Xt_idxlist lists[2];
  MPI_Datatype datatypes[2];
  struct Xt_remap_spec spec;
  Xt_config config;
  /* The offsets count whole columns of its depth. If it is all zero, there is one copy at byte 0.
   */
  struct xti_placement placement;
  struct xti_array_form forms[2];
};

/* Collective. It gives NULL on all ranks if any has recorded a failure. */
Xt_redist xti_remap_make(const struct xti_remap_request *request, struct xti_comm *comm);

#endif
