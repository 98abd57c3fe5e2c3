/* How the arrays of one call overlap. */
#ifndef XTI_REDIST_ALIAS_H
#define XTI_REDIST_ALIAS_H

#include "pattern/occupancy.h"
#include "redist/schedule.h"

/* Gives the bits XTI_READ_MEETS_WRITE and XTI_WRITES_MEET, or -1 after a failure. The second is set
 * if two destination arrays share a byte, and may be if the schedule `collides` within one. `bases`
 * has the source addresses, then the destination ones; a half that does not run is left out. */
int xti_alias_check(struct xti_schedule *schedule, char *const *bases, const bool runs[2]);

void xti_alias_cache_free(struct xti_alias_cache *cache);

#endif
