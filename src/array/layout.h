/* The object behind Xt_layout, and what the constructors of this folder share. */
#ifndef XTI_ARRAY_LAYOUT_H
#define XTI_ARRAY_LAYOUT_H

#include <crosstide/array.h>

#include "base/error.h"
#include "decomp/boxes.h"
#include "decomp/decomp.h"
#include "redist/builder.h"

struct Xt_layout_ {
  Xt_decomp decomp;
  struct Xt_config_ config;
  struct xti_pattern *item;   /* the element */
  struct xti_storage storage; /* with every length in `allocated` */
  /* The decomposition's, whose tables it shares, with a whole axis for each extra dimension. */
  struct xti_geometry geometry;
  int ndims;                  /* with the extra ones */
  int num_inner;              /* how many extra dimensions are faster than all others */
  int symmetric[XT_MAX_DIMS]; /* 1 where the lower border includes a shared edge */
  int num_blocks;             /* in use */
  bool is_declared;           /* the user has listed the array's dimensions, */
  bool has_block_dim;         /* and that of the blocks among them */
  int64_t strides[XT_MAX_DIMS], block_size, size; /* in elements */
  uint64_t hash;                                  /* of what all ranks have in common */
};

static inline int xti_check_layout(const struct Xt_layout_ *layout) {
  return xti_check_pointer(layout, "the layout");
}

/* Sets the extents of a block's interior, extra dimensions included. Says whether it has a point.
 */
bool xti_layout_extents(const struct Xt_layout_ *layout, int block, int64_t *extents);

/* Fails unless the two have equally many extra dimensions, of the same lengths. */
int xti_check_same_extras(const struct Xt_layout_ *a, const struct Xt_layout_ *b);

/* The bytes of the points at these positions of the decomposition's index list, which it consumes.
 * The first `num_inner` extra dimensions run faster than the points, and the others slower; both
 * ends of a message must choose alike. */
struct xti_pattern *xti_layout_place(const struct Xt_layout_ *layout, struct xti_pattern *positions,
                                     int num_inner);
/* The bytes of all points that this rank owns. */
struct xti_pattern *xti_layout_interior(const struct Xt_layout_ *layout);

/* Checks a mask's number of dimensions, and sets its strides, which are 0 in those that it lacks.
 * Returns the distance from one block to the next, or -1. */
int64_t xti_layout_mask_strides(const struct Xt_layout_ *layout, int mask_ndims, int64_t *strides);

/* The interior's rows along one dimension, block after block. Start from {layout, dim}. */
struct xti_rows {
  const struct Xt_layout_ *layout;
  int dim;
  const int *order; /* in which the other dimensions advance; NULL for x fastest */
  bool started;
  int block;
  int64_t at[XT_MAX_DIMS], extents[XT_MAX_DIMS];
};
bool xti_rows_next(struct xti_rows *rows);
/* Where a row starts, in an array with the layout's borders but these strides and block size. */
int64_t xti_rows_offset(const struct xti_rows *rows, const int64_t *strides, int64_t block_size);

/* What an array with this layout looks like, for refusing others. */
struct xti_array_form xti_layout_form(const struct Xt_layout_ *layout);
/* The same for the global array of a gather or a scatter. */
struct xti_array_form xti_global_form(const struct Xt_layout_ *layout, int with_borders);

/* The one predefined type that the element is made of, or MPI_DATATYPE_NULL. */
MPI_Datatype xti_layout_scalar(const struct Xt_layout_ *layout);

/* An empty builder for messages into the layout, which store to no point twice. */
struct xti_builder xti_layout_builder(const struct Xt_layout_ *layout);

/* Collective: checks the arguments and builds the redist. It gives NULL on all ranks if any has
 * recorded a failure. */
Xt_redist xti_layout_build(const struct Xt_layout_ *layout, struct xti_builder *builder,
                           const struct xti_arguments *arguments);
/* Its second half, for ranks that have agreed, and whose builders have all their peers. */
Xt_redist xti_layout_finish(const struct Xt_layout_ *layout, struct xti_builder *builder);
/* xti_layout_build from boxes, which it frees. */
Xt_redist xti_layout_redist(const struct Xt_layout_ *layout, struct xti_builder builder,
                            struct xti_boxes boxes[2], const struct xti_arguments *arguments);

/* The messages of a gather or a scatter, by xti_direction, and its arguments. `global_size`
 * receives the global array's number of elements. It is collective, and gives false, as
 * xti_boxes_between. */
bool xti_find_global_boxes(const struct Xt_layout_ *layout, bool is_gather, int root,
                           int with_borders, struct xti_boxes boxes[2],
                           struct xti_arguments *arguments, int64_t *global_size);

#endif
