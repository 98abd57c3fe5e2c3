/* Putting the messages of a new map together. Failures are only recorded, and surface at the end.
 */
#ifndef XTI_XMAP_DRAFT_H
#define XTI_XMAP_DRAFT_H

#include "xmap/messages.h"

static inline enum xti_direction xti_opposite(enum xti_direction direction) {
  return direction == XTI_OUT ? XTI_IN : XTI_OUT;
}

/* Appends to a list that only this function has filled. Consumes `positions`. An empty pattern is
 * dropped, but NULL is kept, so that the peer stays known. */
void xti_draft_add(struct xti_xmap_messages *draft, enum xti_direction direction, int rank,
                   struct xti_pattern *positions);

/* Joins the messages for one rank into one, which takes the place of the first. */
void xti_draft_join(struct xti_xmap_messages *draft, enum xti_direction direction);

/* Replaces the positions of each message with what `change` makes of them, which it consumes.
 * Messages that become empty are dropped. Nothing happens after a failure. */
typedef struct xti_pattern *xti_change(struct xti_xmap_message message, const void *data);
void xti_draft_change(struct xti_xmap_messages *draft, enum xti_direction direction,
                      xti_change *change, const void *data);

/* Collective: the map, or NULL on all ranks if any has recorded a failure. Empties the draft. */
Xt_xmap xti_draft_finish(struct xti_xmap_messages *draft);

/* Gives `positions`, or NULL if one is negative or they do not fit an int. `what` follows the words
 * "has a position" in the error. */
struct xti_pattern *xti_checked_positions(struct xti_pattern *positions, const char *what);

/* The positions, in an array that the caller frees; NULL after a failure. */
int *xti_positions_array(const struct xti_pattern *positions);

/* Consumes `positions` and gives those at each of `count` places in their order. */
struct xti_pattern *xti_positions_pick(struct xti_pattern *positions, int64_t count,
                                       const int *places);

#endif
