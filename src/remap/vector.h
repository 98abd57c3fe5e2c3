/* The weights of a remap of vectors. */
#ifndef XTI_REMAP_VECTOR_H
#define XTI_REMAP_VECTOR_H

#include "remap/rows.h"

/* The directions of a point's two components, as Cartesian unit vectors. */
struct xti_axes {
  double components[2][3];
};

/* Refuses a frame for `count` points that lacks an array, or has an angle that cannot be right. */
int xti_check_frame(const struct Xt_vector_frame *frame, int count, const char *name);

/* Collective: the axes of the map's incoming points, message after message, for the caller to free.
 * `frame` has the `count` sources of this rank. */
struct xti_axes *xti_fetch_axes(const struct xti_xmap_messages *map,
                                const struct Xt_vector_frame *frame, int count, int num_points);

/* Replaces links of one weight by links of four and a norm, as xti_remap_set_rows takes them. Each
 * row gets links of its own. A row's `target` is its position in `frame`. */
int xti_rotate_links(struct xti_links *links, int **points, struct xti_row *rows, int num_rows,
                     const struct xti_axes *point_axes, const struct Xt_vector_frame *frame);

#endif
