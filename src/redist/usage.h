/* What each redist has done, kept for the run report that CROSSTIDE_REPORT asks for. */
#ifndef XTI_REDIST_USAGE_H
#define XTI_REDIST_USAGE_H

#include "comm/endpoint.h"

/* Plain data, so that it can be sent. */
struct xti_usage {
  char name[XTI_NAME_SIZE];
  int64_t calls, bytes;
  unsigned transports; /* a bit for each value of Xt_transport */
  double seconds, waiting;
};

/* For the process's redist of that number. NULL if no report is wanted, or after a failure. */
struct xti_usage *xti_usage_new(uint64_t serial);

/* For when its redist is gone. It accepts NULL. */
void xti_usage_close(struct xti_usage *usage);

void xti_usage_add(struct xti_usage *sum, const struct xti_usage *usage);

/* Gives the records that have any calls, which the caller frees, and starts counting afresh. */
struct xti_usage *xti_usage_collect(int *count);

#endif
