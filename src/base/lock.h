/* Mutexes that cost nothing unless MPI lets several threads call at once. */
#ifndef XTI_BASE_LOCK_H
#define XTI_BASE_LOCK_H

#include <pthread.h>

#include "base/lifecycle.h"

static inline void xti_lock(pthread_mutex_t *mutex) {
  if (xti_thread_multiple) pthread_mutex_lock(mutex);
}

static inline void xti_unlock(pthread_mutex_t *mutex) {
  if (xti_thread_multiple) pthread_mutex_unlock(mutex);
}

#endif
