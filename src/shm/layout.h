/* Telling a neighbour where a message lies in this process's arrays, and learning the same of it.
 * A direct copy needs both. */
#ifndef XTI_SHM_LAYOUT_H
#define XTI_SHM_LAYOUT_H

#include "shm/neighbour.h"
#include "shm/protocol.h"

/* What one end of a channel keeps for this. The functions make it on first need. */
struct xti_layouts;

void xti_layouts_delete(struct xti_layouts *layouts); /* accepts NULL */

/* Whether the message lies wholly in this process's arena. */
bool xti_view_is_in_arena(const struct xti_view *view);

/* Sets the descriptor's `layout` and `addresses` for the rank `reader`. Gives XTI_HAS_LAYOUT, with
 * XTI_IN_ARENA if that holds. Gives 0, and records nothing, if the message is too irregular or
 * memory is short. */
unsigned xti_layout_describe(struct xti_layouts **layouts, const struct xti_view *view, int reader,
                             struct xti_descriptor *descriptor);

/* The message that the neighbour has described: at addresses of this process if it lies in the
 * neighbour's arena, else at the neighbour's own. False after a recorded failure. */
bool xti_layout_read(struct xti_layouts **layouts, struct xti_neighbour *neighbour,
                     const struct xti_descriptor *descriptor, bool in_arena, struct xti_view *view);

#endif
