/* What errors and the run report call a redist. Without a name from the user, it is known by its
 * kind and by its number among the redists that this process has made on the same ranks. */
#ifndef XTI_COMM_LABEL_H
#define XTI_COMM_LABEL_H

#include "comm/endpoint.h"

/* Gives a new endpoint the next number. The stages of one tree, which have the same `stage_of`
 * other than 0, share a number. Afterwards the `span` of the endpoint's twin is set. */
void xti_endpoint_number(struct xti_endpoint *endpoint, uint64_t stage_of);

/* Such as `redist "sst"`, `halo 7` or `halo 7 (ranks 0..15)`. */
void xti_endpoint_label(const struct xti_endpoint *endpoint, char label[XTI_LABEL_SIZE]);

int xti_rank_span_compare(const struct xti_rank_span *a, const struct xti_rank_span *b);

#endif
