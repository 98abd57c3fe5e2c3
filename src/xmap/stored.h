/* The library's own kind of map and of iterator: a pattern of positions for each peer. */
#ifndef XTI_XMAP_STORED_H
#define XTI_XMAP_STORED_H

#include <crosstide/xmap_vtable.h>

#include "xmap/build.h"

/* The messages of one of the library's maps; NULL for a user's. */
const struct xti_xmap_messages *xti_stored_messages(Xt_xmap xmap);

/* An iterator that shares the patterns of `list` and may outlive it; NULL if `count` is 0. */
Xt_xmap_iter xti_stored_iterator(int count, const struct xti_xmap_message *list);

/* Refuses NULL, and a map whose vtable lacks a required function. */
int xti_check_xmap(Xt_xmap xmap);

/* Adds one direction of a user's map to `map`, with ranks below `num_peers`. */
int xti_read_user_messages(Xt_xmap xmap, enum xti_direction direction, int num_peers,
                           struct xti_xmap_messages *map);

#endif
