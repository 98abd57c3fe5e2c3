/* A rank's messages to itself that wait for their receives. */
#ifndef XTI_TRANSPORT_LOCAL_H
#define XTI_TRANSPORT_LOCAL_H

#include <stdint.h>

/* Starts zeroed, and is shared by the two links of a rank to itself. */
struct xti_parcels {
  uint64_t sends, receives; /* started so far */
  struct xti_parcel *first, *last;
  struct xti_parcel *spare;
};

void xti_parcels_clear(struct xti_parcels *parcels);

#endif
