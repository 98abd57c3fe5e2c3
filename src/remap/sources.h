/* Finds the ranks that hold the sources of a rank's links. */
#ifndef XTI_REMAP_SOURCES_H
#define XTI_REMAP_SOURCES_H

#include "remap/rows.h"

/* Collective. Fills a map that has only its `comm`, and the remap's number of points and their
 * indices. The points are the map's incoming ones, message after message. Gives each link's point,
 * or -1 if it has no source or nobody holds that, for the caller to free. A failure may be known to
 * only some ranks, and `remap` may be NULL after one. */
int *xti_find_link_sources(struct xti_xmap_messages *map, Xt_idxlist src_idxlist,
                           const struct xti_links *links, struct xti_remap *remap);

#endif
