/* The descriptor behind Xt_distribution. */
#ifndef XTI_DECOMP_DISTRIBUTION_H
#define XTI_DECOMP_DISTRIBUTION_H

#include <crosstide/distribution.h>

enum { XTI_NUM_DIST_KINDS = XT_DIST_CYCLIC_BOUND + 1 };

/* How one dimension is distributed. */
struct xti_dim_distribution {
  int kind;
  int chunk;      /* of XT_DIST_CYCLIC, otherwise 0 */
  int num_blocks; /* of XT_DIST_SIZES, otherwise 0 */
  const int *block_sizes;
};

struct Xt_distribution_ {
  int ndims, element_size;
  struct xti_dim_distribution dims[XT_MAX_DIMS];
  int *block_sizes; /* of all dimensions */
  char *encoding;
};

/* The word for each kind in an encoding. */
extern const char *const xti_dist_words[XTI_NUM_DIST_KINDS];

int xti_check_ndims(int ndims);

#endif
