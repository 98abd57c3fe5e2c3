/* A model may destroy or reset a context, or shut the driver down, while the library still has
 * something in it. A new context can then have the old one's handle. So each use first checks that
 * a small allocation of ours still exists, and what has vanished with its context is never freed.
 *
 * Allocating and freeing are slow on a GPU, and freeing waits for all its streams. So the pool
 * keeps the buffers of the last exchange whatever their size, and older ones up to a bound. */
#include "device/context.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "base/lock.h"

/* An exchange has up to four buffers: two kinds on each side. */
enum { POOL_BOUND = 128 << 20, ALWAYS_KEPT = 4, MAX_IDLE = 256, GRANULE = 512 };

static struct xti_gpu *gpus;
static pthread_mutex_t gpus_lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t number_of_marker(const struct xti_gpu *gpu) {
  struct xti_location location;
  return gpu->driver->locate(gpu->marker, &location) ? location.allocation : 0;
}

/* While it is being opened it has no marker, and exists. */
static bool exists(const struct xti_gpu *gpu) {
  return !gpu->marker || number_of_marker(gpu) == gpu->marker_number;
}

int xti_gpu_enter(const struct xti_gpu *gpu) {
  if (exists(gpu)) return gpu->ops->enter(gpu->context);
  return xti_fail(XT_ERR_STATE, "has destroyed the context of a GPU on which an exchange was live");
}

/* Buffers. */

void xti_gpu_buffers_free(const struct xti_gpu *gpu, struct xti_gpu_buffer *buffers) {
  const bool has_entered = buffers && exists(gpu) && !gpu->ops->enter(gpu->context);
  for (struct xti_gpu_buffer *next; buffers; buffers = next) {
    next = buffers->next;
    if (has_entered) gpu->ops->release(buffers->kind, buffers->data);
    free(buffers);
  }
  if (has_entered) gpu->ops->leave();
}

/* The smallest that fits, unless it is over twice too large. */
static struct xti_gpu_buffer *take_idle(struct xti_gpu *gpu, enum xti_memory_kind kind,
                                        int64_t size) {
  xti_lock(&gpu->pool_lock);
  struct xti_gpu_buffer **best = NULL;
  for (struct xti_gpu_buffer **slot = &gpu->idle; *slot; slot = &(*slot)->next) {
    const int64_t capacity = (*slot)->capacity;
    if ((*slot)->kind == kind && capacity >= size && capacity / 2 <= size &&
        (!best || capacity < (*best)->capacity))
      best = slot;
  }
  struct xti_gpu_buffer *buffer = best ? *best : NULL;
  if (buffer) {
    *best = buffer->next;
    buffer->next = NULL;
  }
  xti_unlock(&gpu->pool_lock);
  return buffer;
}

static void empty_pool(struct xti_gpu *gpu) {
  xti_lock(&gpu->pool_lock);
  struct xti_gpu_buffer *idle = gpu->idle;
  gpu->idle = NULL;
  xti_unlock(&gpu->pool_lock);
  xti_gpu_buffers_free(gpu, idle);
}

static char *allocate(struct xti_gpu *gpu, enum xti_memory_kind kind, int64_t size) {
  char *data = gpu->ops->allocate(kind, size);
  if (data || xti_status()) return data;
  empty_pool(gpu);
  data = gpu->ops->allocate(kind, size);
  if (!data)
    xti_record(XT_ERR_MEMORY, "could not allocate %" PRId64 " bytes of %s", size,
               kind == XTI_DEVICE_MEMORY ? "GPU memory" : "pinned memory for its GPU");
  return data;
}

struct xti_gpu_buffer *xti_gpu_buffer_take(struct xti_gpu *gpu, enum xti_memory_kind kind,
                                           int64_t size) {
  size = xti_max(1, xti_ceil_div(size, GRANULE)) * GRANULE;
  struct xti_gpu_buffer *buffer = take_idle(gpu, kind, size);
  if (buffer || !(buffer = xti_alloc(1, sizeof *buffer))) return buffer;
  *buffer = (struct xti_gpu_buffer){allocate(gpu, kind, size), size, kind, NULL};
  if (buffer->data) return buffer;
  free(buffer);
  return NULL;
}

/* Cuts the pool off where it passes its bounds, and gives the rest. */
static struct xti_gpu_buffer *take_surplus(struct xti_gpu *gpu, int always_kept) {
  struct xti_gpu_buffer **slot = &gpu->idle;
  int64_t bytes = 0;
  for (int count = 0; *slot && count < MAX_IDLE; count++) {
    if (count >= always_kept) bytes += (*slot)->capacity;
    if (bytes > POOL_BOUND) break;
    slot = &(*slot)->next;
  }
  struct xti_gpu_buffer *surplus = *slot;
  *slot = NULL;
  return surplus;
}

void xti_gpu_buffers_return(struct xti_gpu *gpu, struct xti_gpu_buffer *buffers) {
  xti_lock(&gpu->pool_lock);
  for (struct xti_gpu_buffer *next; buffers; buffers = next) {
    next = buffers->next;
    buffers->next = gpu->idle;
    gpu->idle = buffers;
  }
  struct xti_gpu_buffer *surplus = take_surplus(gpu, ALWAYS_KEPT);
  xti_unlock(&gpu->pool_lock);
  xti_gpu_buffers_free(gpu, surplus);
}

void xti_gpu_trim_pool(struct xti_gpu *gpu) {
  xti_lock(&gpu->pool_lock);
  struct xti_gpu_buffer *surplus = take_surplus(gpu, 0);
  xti_unlock(&gpu->pool_lock);
  xti_gpu_buffers_free(gpu, surplus);
}

/* Contexts. */

struct xti_gpu *xti_gpu_retain(struct xti_gpu *gpu) {
  atomic_fetch_add(&gpu->references, 1);
  return gpu;
}

void xti_gpu_release(struct xti_gpu *gpu) {
  if (!gpu || atomic_fetch_sub(&gpu->references, 1) > 1) return;
  empty_pool(gpu);
  if (exists(gpu) && !gpu->ops->enter(gpu->context)) {
    gpu->ops->close(&gpu->queue);
    if (gpu->marker) gpu->ops->release(XTI_DEVICE_MEMORY, gpu->marker);
    gpu->ops->leave();
  }
  pthread_mutex_destroy(&gpu->pool_lock);
  free(gpu);
}

static void retire(struct xti_gpu **slot) {
  struct xti_gpu *gpu = *slot;
  *slot = gpu->next;
  gpu->is_retired = true;
  empty_pool(gpu);
  xti_gpu_release(gpu);
}

static void retire_all(void) {
  while (gpus) retire(&gpus);
}

/* A compiler may raise floating-point exceptions, on which a model may trap. */
static int open_queue(struct xti_gpu *gpu) {
  struct xti_fp_state modes;
  xti_fp_begin_quiet(&modes);
  const int status = gpu->ops->open(&gpu->queue);
  xti_fp_end_quiet(&modes);
  return status;
}

static struct xti_gpu *open_gpu(const struct xti_location *location) {
  const struct xti_kernel_driver *ops = location->driver->kernels;
  if (ops->enter(location->context)) return NULL;
  struct xti_gpu *gpu = xti_alloc(1, sizeof *gpu);
  if (gpu) {
    *gpu = (struct xti_gpu){
        .ops = ops, .driver = location->driver, .context = location->context, .references = 1};
    pthread_mutex_init(&gpu->pool_lock, NULL);
    if (!open_queue(gpu)) gpu->marker = allocate(gpu, XTI_DEVICE_MEMORY, 1);
    if (gpu->marker) gpu->marker_number = number_of_marker(gpu);
  }
  ops->leave();
  if (gpu && gpu->marker) return gpu;
  xti_gpu_release(gpu);
  return NULL;
}

struct xti_gpu *xti_gpu_at(const struct xti_location *location) {
  static struct xti_finalizer finalizer = {.run = retire_all};
  xti_lock(&gpus_lock);
  struct xti_gpu **slot = &gpus;
  while (*slot && (*slot)->context != location->context) slot = &(*slot)->next;
  struct xti_gpu *gpu = *slot;
  if (gpu && !exists(gpu)) {
    retire(slot);
    gpu = NULL;
  }
  if (!gpu && (gpu = open_gpu(location))) {
    gpu->next = gpus;
    gpus = gpu;
    xti_at_finalize(&finalizer);
  }
  if (gpu) xti_gpu_retain(gpu);
  xti_unlock(&gpus_lock);
  return gpu;
}
