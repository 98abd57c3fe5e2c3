/* Finds the kernel call for any range of a plan's stream, so that a message can move in chunks. It
 * takes a division for each loop around the call, and a binary search among the steps of a body. */
#ifndef XTI_PLAN_SEEK_H
#define XTI_PLAN_SEEK_H

#include "plan/plan.h"

/* The largest block that starts at `position`, which must lie in the stream. From the middle of a
 * row that is the rest of the row, and from the middle of a run the rest of the run. */
void xti_plan_seek(const struct xti_plan *plan, int64_t position, struct xti_block *block);

/* Shortens a block to at most `limit` bytes, which is positive, and gives how many it then has. */
int64_t xti_block_clip(struct xti_block *block, int64_t limit);

/* Both steps: the block at `position` with at most `limit` bytes. Gives how many. */
int64_t xti_plan_next(const struct xti_plan *plan, int64_t position, int64_t limit,
                      struct xti_block *block);

#endif
