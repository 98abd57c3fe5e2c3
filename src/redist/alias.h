/* How the arrays of one call overlap. */
#ifndef XTI_REDIST_ALIAS_H
#define XTI_REDIST_ALIAS_H

#include "redist/schedule.h"

enum {
  XTI_READ_MEETS_WRITE = 1, /* some byte is both read and stored to */
  XTI_WRITES_MEET = 2       /* two destination arrays share a byte */
};

/* Gives those bits, or -1 after a failure. `bases` has the source addresses, then the destination
 * ones; a half that does not run is left out. The answer for the latest addresses is kept. */
int xti_alias_check(struct xti_schedule *schedule, char *const *bases, const bool runs[2]);

void xti_alias_cache_free(struct xti_alias_cache *cache);

#endif
