#include "base/lifecycle.h"

#include <pthread.h>
#include <stddef.h>

bool xti_vectors_allowed, xti_report_wanted, xti_thread_multiple;

static struct xti_finalizer *finalizers;
static pthread_mutex_t finalizers_lock = PTHREAD_MUTEX_INITIALIZER;

void xti_at_finalize(struct xti_finalizer *finalizer) {
  pthread_mutex_lock(&finalizers_lock);
  if (!finalizer->pending) {
    finalizer->pending = true;
    finalizer->next = finalizers;
    finalizers = finalizer;
  }
  pthread_mutex_unlock(&finalizers_lock);
}

void xti_run_finalizers(void) {
  while (finalizers) {
    struct xti_finalizer *finalizer = finalizers;
    finalizers = finalizer->next;
    finalizer->pending = false;
    finalizer->run();
  }
}
