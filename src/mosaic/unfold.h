/* Lays the tiles around one tile out in its plane, as one unfolds a paper cube. */
#ifndef XTI_MOSAIC_UNFOLD_H
#define XTI_MOSAIC_UNFOLD_H

#include "mosaic/mosaic.h"

/* Adds patches for the tile and all that lies within `depth` cells of it in x and in y: first the
 * tile itself, then what faces its edges, and last the corners, as the value of Xt_corners says.
 * Where patches overlap, the first counts. A failure is only recorded. */
void xti_mosaic_unfold(const struct Xt_mosaic_ *mosaic, int tile, const int *depth, int corners,
                       struct xti_patches *patches);

/* Sets `copies` to each place in the mosaic that is the same as `place`, which comes first. That is
 * a point, or a line inside one contact. Gives false if the tiles around it do not lie flat, as at
 * a cube's corner, where a vector comes back turned from a walk round the point. */
bool xti_mosaic_find_copies(const struct Xt_mosaic_ *mosaic, struct xti_patch place,
                            struct xti_patches *copies);

#endif
