/* What the layers below runtime/ need to know of xt_initialize and xt_finalize. */
#ifndef XTI_BASE_LIFECYCLE_H
#define XTI_BASE_LIFECYCLE_H

#include <stdbool.h>

/* Statically allocated by its module, with `run` set. */
struct xti_finalizer {
  void (*run)(void);
  struct xti_finalizer *next;
  bool pending;
};

/* Has the next xt_finalize run it once, latest first. Cheap to call again. */
void xti_at_finalize(struct xti_finalizer *finalizer);

void xti_run_finalizers(void);

/* Whether MPI lets several threads call at once. */
extern bool xti_thread_multiple;
/* Whether kernels may use vector instructions beyond the baseline: CROSSTIDE_VECTOR=0 forbids. */
extern bool xti_vectors_allowed;
/* Whether CROSSTIDE_REPORT asks for the run report. */
extern bool xti_report_wanted;

#endif
