/* Sizes are rounded up to one of four classes an octave, and each class is a stack, so that the
 * next transfer gets the buffer that is still in the cache. */
#include "transport/pool.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/lock.h"

enum { LINE = 64, MIN_SIZE = 256, NUM_CLASSES = 4 * 64 };

static struct xti_buffer *idle[NUM_CLASSES];
static int64_t idle_bytes, expected_bytes;
static _Atomic int64_t all_bytes, peak_bytes;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;

static int class_of(int64_t size, int64_t *capacity) {
  const uint64_t last = (uint64_t)xti_max(size, MIN_SIZE) - 1;
  const int shift = 61 - __builtin_clzll(last);
  *capacity = (int64_t)((last >> shift) + 1) << shift;
  return 4 * shift + (int)(last >> shift) % 4;
}

static struct xti_buffer *pop(int size_class) {
  struct xti_buffer *buffer = idle[size_class];
  if (!buffer) return NULL;
  idle[size_class] = (struct xti_buffer *)buffer->deferred.next;
  idle_bytes -= buffer->capacity;
  return buffer;
}

/* The C library would keep the pages of a block that has live ones above it. */
static void destroy(struct xti_buffer *buffer) {
#ifdef MADV_DONTNEED
  const int64_t page = sysconf(_SC_PAGESIZE);
  const int64_t lead = (int64_t)(-(uintptr_t)buffer->data % (uintptr_t)page);
  const int64_t length = (buffer->capacity - lead) / page * page;
  if (length > 0) madvise(buffer->data + lead, (size_t)length, MADV_DONTNEED);
#endif
  all_bytes -= buffer->capacity;
  free(buffer);
}

/* Frees the largest buffers first, but for one class. */
static void trim(int64_t bound, int kept_class) {
  for (int size_class = NUM_CLASSES - 1; size_class >= 0 && idle_bytes > bound; size_class--)
    while (size_class != kept_class && idle[size_class] && idle_bytes > bound)
      destroy(pop(size_class));
}

struct xti_buffer *xti_buffer_take(int64_t size) {
  int64_t capacity;
  const int size_class = class_of(size, &capacity);
  xti_lock(&pool_lock);
  struct xti_buffer *buffer = pop(size_class);
  xti_unlock(&pool_lock);
  if (buffer) return buffer;
  buffer = xti_alloc((int64_t)sizeof *buffer + LINE + capacity, 1);
  if (!buffer) return NULL;
  /* Between buffers that are a few bytes out of step, "rep movsb" in MPI or the kernel crawls. */
  char *const start = (char *)(buffer + 1);
  buffer->data = start + -(uintptr_t)start % LINE;
  buffer->capacity = capacity;
  buffer->size_class = size_class;
  all_bytes += capacity;
  peak_bytes = xti_max(peak_bytes, all_bytes);
  return buffer;
}

int64_t xti_pool_peak(void) { return peak_bytes; }

void xti_buffer_return(struct xti_buffer *buffer) {
  if (!buffer) return;
  xti_lock(&pool_lock);
  /* A class is up to a quarter larger than the size that was asked for. */
  const int64_t room = XTI_POOL_BOUND + expected_bytes + expected_bytes / 4 - buffer->capacity;
  if (idle_bytes > room && room >= 0) trim(room, buffer->size_class);
  const bool fits = idle_bytes <= room;
  if (fits) {
    buffer->deferred.next = (struct xti_deferred *)idle[buffer->size_class];
    idle[buffer->size_class] = buffer;
    idle_bytes += buffer->capacity;
  }
  xti_unlock(&pool_lock);
  if (!fits) destroy(buffer);
}

static void return_deferred(void *buffer) { xti_buffer_return(buffer); }

void xti_buffer_defer(struct xti_buffer *buffer, MPI_Request request, const void *owner) {
  buffer->deferred = (struct xti_deferred){request, return_deferred, owner, NULL};
  xti_defer(&buffer->deferred);
}

void xti_pool_expect(int64_t bytes) {
  xti_lock(&pool_lock);
  expected_bytes = xti_max(expected_bytes, xti_min(bytes, INT64_MAX / 4));
  xti_unlock(&pool_lock);
}

void xti_pool_forget(int64_t bytes) {
  xti_lock(&pool_lock);
  if (bytes >= expected_bytes) {
    expected_bytes = 0;
    trim(XTI_POOL_BOUND, -1);
  }
  xti_unlock(&pool_lock);
}

void xti_pool_clear(void) {
  xti_lock(&pool_lock);
  trim(0, -1);
  xti_unlock(&pool_lock);
}
