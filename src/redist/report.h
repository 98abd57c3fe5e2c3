/* The run report that CROSSTIDE_REPORT asks for. */
#ifndef XTI_REDIST_REPORT_H
#define XTI_REDIST_REPORT_H

#include "redist/redist.h"

enum { XTI_REPORT_NAME = 40 };

/* Plain data, so that it can be sent. */
struct xti_usage {
  char name[XTI_REPORT_NAME];
  int64_t calls, bytes;
  unsigned transports; /* a bit for each value of Xt_transport */
  double seconds, waiting;
};

/* NULL if no report is wanted, or after a failure. */
struct xti_usage *xti_usage_new(void);

/* These accept NULL. */
void xti_usage_name(struct xti_usage *usage, const char *name);
void xti_usage_close(struct xti_usage *usage);

void xti_usage_call(Xt_redist redist, const struct xti_schedule *schedule, bool sends);

#endif
