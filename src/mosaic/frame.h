/* Rectangles in the plane of a tile, and the rotations and reflections that lead into another's.
 * Lengths are in half cells: a tile of n cells reaches from 0 to 2n, and point i with stagger s
 * lies at 2i + 1 + s. So centres, edges and corners all have whole coordinates. */
#ifndef XTI_MOSAIC_FRAME_H
#define XTI_MOSAIC_FRAME_H

#include "base/arith.h"

enum { XTI_X, XTI_Y, XTI_TILE }; /* the dimensions of a mosaic's decomposition */

/* It includes its outline, and may be just a line or a point. */
struct xti_rectangle {
  int64_t low[2], high[2];
};

/* Takes point p to point q of `tile`, where q[axes[d]] = signs[d] * p[d] + shifts[d]. */
struct xti_frame {
  int tile;
  int axes[2], signs[2];
  int64_t shifts[2];
};

/* A rectangle in the plane of one tile, and the frame that says where its values lie. */
struct xti_patch {
  struct xti_rectangle area;
  struct xti_frame frame;
};

/* Start from zero, and free `list`. */
struct xti_patches {
  struct xti_patch *list;
  int64_t count, capacity;
};

/* A failure is only recorded. */
void xti_patches_add(struct xti_patches *patches, struct xti_patch patch);

/* Clips `rectangle` to `bounds`, and says whether as much as a point is left. */
bool xti_rectangle_clip(struct xti_rectangle *rectangle, const struct xti_rectangle *bounds);
bool xti_rectangle_has_area(const struct xti_rectangle *rectangle);
bool xti_rectangles_equal(const struct xti_rectangle *a, const struct xti_rectangle *b);

struct xti_frame xti_frame_identity(int tile);
struct xti_frame xti_frame_compose(const struct xti_frame *first, const struct xti_frame *second);
/* Whether the two have the same axes and signs. */
bool xti_frames_parallel(const struct xti_frame *a, const struct xti_frame *b);
bool xti_frames_equal(const struct xti_frame *a, const struct xti_frame *b);

/* A rectangle's image in the frame's tile, and the way back. */
struct xti_rectangle xti_frame_apply(const struct xti_frame *frame, struct xti_rectangle rectangle);
struct xti_rectangle xti_frame_undo(const struct xti_frame *frame, struct xti_rectangle image);

#endif
