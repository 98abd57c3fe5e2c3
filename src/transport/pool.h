/* The process's pool of message buffers. A model has hundreds of redists and runs a few at a time,
 * so a transfer borrows its buffer, and gives it back as soon as it is complete. */
#ifndef XTI_TRANSPORT_POOL_H
#define XTI_TRANSPORT_POOL_H

#include "comm/request.h"

struct xti_buffer {
  struct xti_deferred deferred; /* for one that is deferred with its request, or idle */
  char *data;                   /* aligned to a cache line */
  int64_t capacity;
  int size_class;
};

/* A buffer of at least `size` bytes, or NULL after a failure. */
struct xti_buffer *xti_buffer_take(int64_t size);
void xti_buffer_return(struct xti_buffer *buffer); /* accepts NULL */

/* Returns the buffer once the request is complete. `owner` is as in xti_deferred. */
void xti_buffer_defer(struct xti_buffer *buffer, MPI_Request request, const void *owner);

/* The pool keeps idle buffers up to a fixed bound, plus what the largest single exchange needs.
 * These tell it of such an exchange, and that its redist is gone. */
void xti_pool_expect(int64_t bytes);
void xti_pool_forget(int64_t bytes);

/* Frees all idle buffers. */
void xti_pool_clear(void);

/* The most bytes that buffers, busy and idle, have ever taken. */
int64_t xti_pool_peak(void);

enum { XTI_POOL_BOUND = 16 << 20 };

#endif
