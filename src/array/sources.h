/* Applies a halo's rules to this rank's blocks, to find the source of each point. */
#ifndef XTI_ARRAY_SOURCES_H
#define XTI_ARRAY_SOURCES_H

#include "array/pieces.h"
#include "array/rules.h"

/* Collective for a model's own boxes. A failure is only recorded. */
void xti_find_sources(const struct xti_halo *halo, struct xti_pieces *pieces);

#endif
