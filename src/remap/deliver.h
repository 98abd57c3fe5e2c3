/* Brings each link from the rank that gave it to the ranks that hold its destination. */
#ifndef XTI_REMAP_DELIVER_H
#define XTI_REMAP_DELIVER_H

#include "comm/twin.h"
#include "remap/links.h"

/* Collective over both groups. `given` and `wanted` ascend by destination, and so does the result,
 * which has each link once and is as wide as `given`. A failure may be known to only some ranks. */
void xti_links_deliver(const struct xti_comm *comm, const struct xti_links *given,
                       const Xt_int *wanted, int num_wanted, struct xti_links *delivered);

#endif
