/* Layouts for the fields, levels and strides that a call chooses, cached in the redist. */
#ifndef XTI_REDIST_VARIANT_H
#define XTI_REDIST_VARIANT_H

#include <crosstide/exchange.h>

#include "redist/redist.h"

/* The schedule for a call whose counts are known to be right; NULL after a failure. It stays the
 * redist's. */
struct xti_schedule *xti_variant_for(Xt_redist redist, const struct Xt_exchange *call,
                                     const bool runs[2]);

void xti_variants_free(struct xti_variant *variants);

#endif
