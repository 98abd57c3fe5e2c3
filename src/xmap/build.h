/* Assembles the messages of a new map. These functions only record a failure, so that a rank
 * that has failed still takes part in the collective steps; xti_xmap_finish then tells all
 * ranks. */
#ifndef XTI_XMAP_BUILD_H
#define XTI_XMAP_BUILD_H

#include "xmap/messages.h"

static inline enum xti_direction xti_opposite(enum xti_direction direction) {
  return direction == XTI_OUT ? XTI_IN : XTI_OUT;
}

/* Appends to a list that only this function has filled. Consumes `positions`. An empty pattern is
 * dropped, but NULL, the result of a failure, is kept, so that the peer can be told. */
void xti_xmap_add_message(struct xti_xmap_messages *map, enum xti_direction direction, int rank,
                          struct xti_pattern *positions);

/* Joins the messages for one rank into one, which takes the place of the first. */
void xti_xmap_join_messages(struct xti_xmap_messages *map, enum xti_direction direction);

/* Replaces the positions of each message with what `change` makes of them, which it consumes.
 * Messages that become empty are dropped. Nothing happens after a failure. */
typedef struct xti_pattern *xti_positions_transform(struct xti_xmap_message message,
                                                    const void *data);
void xti_xmap_transform(struct xti_xmap_messages *map, enum xti_direction direction,
                        xti_positions_transform *change, const void *data);

/* Collective: the map, or NULL on all ranks if any has recorded a failure. Empties `map`. */
Xt_xmap xti_xmap_finish(struct xti_xmap_messages *map);

/* Gives `positions`, or NULL if one is negative or they do not fit an int. `what` follows the words
 * "has a position" in the error. */
struct xti_pattern *xti_checked_positions(struct xti_pattern *positions, const char *what);

/* The positions, in an array that the caller frees; NULL after a failure. */
int *xti_positions_array(const struct xti_pattern *positions);

/* Consumes `positions`, and gives its entries number `places[0]`, `places[1]`, and so on. */
struct xti_pattern *xti_positions_pick(struct xti_pattern *positions, int64_t count,
                                       const int *places);

#endif
