/* What the library keeps in one context of a GPU: its kernels, its stream, and a pool of buffers.
 * It is made when the first array there arrives. */
#ifndef XTI_DEVICE_CONTEXT_H
#define XTI_DEVICE_CONTEXT_H

#include <pthread.h>
#include <stdatomic.h>

#include "device/driver.h"

struct xti_gpu_buffer {
  char *data;
  int64_t capacity;
  enum xti_memory_kind kind;
  struct xti_gpu_buffer *next; /* in the pool, or in its user's own list */
};

struct xti_gpu {
  const struct xti_kernel_driver *ops;
  struct xti_queue queue;
  atomic_bool has_passed_check; /* see self_check.h */
  atomic_bool is_retired;       /* by xt_finalize, or since the model has destroyed its context */

  /* The rest is private to context.c. */
  const struct xti_driver *driver;
  void *context;
  atomic_int references;
  char *marker; /* an allocation that vanishes with the context */
  uint64_t marker_number;
  struct xti_gpu_buffer *idle; /* the most recently used first */
  pthread_mutex_t pool_lock;
  struct xti_gpu *next;
};

/* A new reference, for a location whose context has been chosen, or NULL after a failure. */
struct xti_gpu *xti_gpu_at(const struct xti_location *location);
struct xti_gpu *xti_gpu_retain(struct xti_gpu *gpu);
void xti_gpu_release(struct xti_gpu *gpu); /* accepts NULL */

/* Makes its context the thread's current one, until `ops->leave`. Fails if that no longer exists.
 */
int xti_gpu_enter(const struct xti_gpu *gpu);

/* A buffer of at least `size` bytes, or NULL after a failure. The caller has entered. */
struct xti_gpu_buffer *xti_gpu_buffer_take(struct xti_gpu *gpu, enum xti_memory_kind kind,
                                           int64_t size);
/* Takes back a list of them, which may be empty. No queued work may use them. */
void xti_gpu_buffers_return(struct xti_gpu *gpu, struct xti_gpu_buffer *buffers);
/* The same for buffers that are unlikely to be needed again. */
void xti_gpu_buffers_free(const struct xti_gpu *gpu, struct xti_gpu_buffer *buffers);

/* For when a user of the pool is gone: stops keeping the last buffers beyond its bound. */
void xti_gpu_trim_pool(struct xti_gpu *gpu);

#endif
