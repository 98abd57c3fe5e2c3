/* NVIDIA's driver. The library never initialises it, and leaves each thread's current context as it
 * found it. It works in the context that owns the arrays, on a stream of its own that does not wait
 * for the default stream. So the model's kernels can run while an exchange is unpacked. */
#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/lock.h"
#include "device/cuda_api.h"
#include "device/driver.h"
#include "device/nvrtc.h"
#include "device/task.h"

enum { MAX_DEVICES = 64 };

static struct { XTI_CUDA_FUNCTIONS(XTI_FUNCTION_POINTER) } cuda;
static const char *missing_function;

/* The primary contexts that the library has retained, by the driver's number for their GPU. */
static void *primary_contexts[MAX_DEVICES];
static pthread_mutex_t primary_lock = PTHREAD_MUTEX_INITIALIZER;

static int check(int result, const char *function) {
  if (!result) return 0;
  const char *text = NULL;
  cuda.cuGetErrorString(result, &text);
  const int status = result == XTI_CUDA_ERROR_OUT_OF_MEMORY ? XT_ERR_MEMORY : XT_ERR_SYSTEM;
  xti_record(status, "got error %d (%s) from %s of its GPU's driver", result,
             text ? text : "unknown", function);
  return status;
}

#define CALL(function, ...) check(cuda.function(__VA_ARGS__), #function)

static bool load(void *library) {
#define FIND(name, parameters)                                                                     \
  if (!xti_find_function(library, #name, &cuda.name)) missing_function = #name;
  XTI_CUDA_FUNCTIONS(FIND)
  return cuda.cuPointerGetAttributes;
}

/* This one query needs no current context, and succeeds for memory that the driver does not know.
 * It fails before cuInit, and once the driver has shut down. */
static bool locate(const void *address, struct xti_location *location) {
  unsigned type = 0;
  unsigned is_managed = 0;
  unsigned long long allocation = 0;
  *location = (struct xti_location){&xti_cuda_driver, 0, false, NULL, 0};
  int names[] = {XTI_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, XTI_CU_POINTER_ATTRIBUTE_IS_MANAGED,
                 XTI_CU_POINTER_ATTRIBUTE_BUFFER_ID, XTI_CU_POINTER_ATTRIBUTE_CONTEXT,
                 XTI_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void *values[] = {&type, &is_managed, &allocation, &location->context, &location->ordinal};
  if (cuda.cuPointerGetAttributes(sizeof names / sizeof *names, names, values, (uintptr_t)address))
    return false;
  location->is_managed = is_managed;
  location->allocation = allocation;
  return type == XTI_CU_MEMORYTYPE_DEVICE || is_managed;
}

/* Contexts. */

/* The driver may have shut down, which it says by an error. */
static void release_primary_contexts(void) {
  for (int device = 0; device < MAX_DEVICES; device++) {
    if (primary_contexts[device]) cuda.cuDevicePrimaryCtxRelease_v2(device);
    primary_contexts[device] = NULL;
  }
}

/* Each call retains it anew, which revives a context that the model has reset. */
static int retain_primary_context(int device, void **context) {
  static struct xti_finalizer finalizer = {.run = release_primary_contexts};
  if (device < 0 || device >= MAX_DEVICES)
    return xti_fail(XT_ERR_RANGE, "passed an array on GPU %d, and the limit is %d", device,
                    MAX_DEVICES - 1);
  if (CALL(cuDevicePrimaryCtxRetain, context, device)) return xti_status();
  xti_lock(&primary_lock);
  if (primary_contexts[device]) cuda.cuDevicePrimaryCtxRelease_v2(device);
  primary_contexts[device] = *context;
  xti_unlock(&primary_lock);
  xti_at_finalize(&finalizer);
  return 0;
}

/* Managed memory moves to any GPU, so the thread's own is the one at work on it. Memory from a pool
 * or from cuMemMap has a GPU but no context. */
static int choose_context(struct xti_location *location) {
  if (missing_function)
    return xti_fail(XT_ERR_SYSTEM,
                    "passed an array in GPU memory, but its driver is too old to have %s",
                    missing_function);
  if (location->context && !location->is_managed) return 0;
  void *current = NULL;
  if (CALL(cuCtxGetCurrent, &current)) return xti_status();
  if (location->is_managed && current) location->context = current;
  if (location->context) return 0;
  int device;
  int current_device = -1;
  if (CALL(cuDeviceGet, &device, location->ordinal) ||
      (current && CALL(cuCtxGetDevice, &current_device)))
    return xti_status();
  if (current_device != device) return retain_primary_context(device, &location->context);
  location->context = current;
  return 0;
}

static int enter(void *context) { return CALL(cuCtxPushCurrent_v2, context); }

static void leave(void) {
  void *context;
  cuda.cuCtxPopCurrent_v2(&context);
}

/* The two default streams mean those of the current context. */
static int wait_for_work(const struct xti_location *location, void *const *stream) {
  int status = enter(location->context);
  if (status) return status;
  status = stream ? CALL(cuStreamSynchronize, *stream)
                  : check(cuda.cuCtxSynchronize(), "cuCtxSynchronize");
  leave();
  return status;
}

/* Kernels. */

static int find_target(struct xti_nvrtc_target *target) {
  int version;
  int device;
  int major;
  int minor;
  if (CALL(cuDriverGetVersion, &version) || CALL(cuCtxGetDevice, &device) ||
      CALL(cuDeviceGetAttribute, &major, XTI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
           device) ||
      CALL(cuDeviceGetAttribute, &minor, XTI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
    return XT_ERR_SYSTEM;
  *target = (struct xti_nvrtc_target){version / 1000, 10 * major + minor};
  return 0;
}

/* A no is kept too, since looking for a library that is missing takes system calls. */
static atomic_bool has_looked_for_compiler, compiler_is_loaded;

static bool has_compiler(void *context) {
  if (has_looked_for_compiler || enter(context)) return compiler_is_loaded;
  struct xti_nvrtc_target target;
  if (!find_target(&target)) {
    compiler_is_loaded = !xti_nvrtc_load(target);
    has_looked_for_compiler = true;
  }
  leave();
  return compiler_is_loaded;
}

static int load_module(struct xti_queue *queue) {
  struct xti_nvrtc_target target;
  char *image = find_target(&target) ? NULL : xti_nvrtc_compile(target);
  if (image) compiler_is_loaded = true;
  void *module;
  if (image && !CALL(cuModuleLoadData, &module, image)) queue->module = module;
  free(image);
  return xti_status();
}

static int open_queue(struct xti_queue *queue) {
  void *stream;
  if (load_module(queue) ||
      CALL(cuModuleGetFunction, &queue->kernels[0], queue->module, "xti_copy_kernel") ||
      CALL(cuModuleGetFunction, &queue->kernels[1], queue->module, "xti_compute_kernel") ||
      CALL(cuStreamCreate, &stream, XTI_CU_STREAM_NON_BLOCKING))
    return xti_status();
  queue->stream = stream;
  return 0;
}

static void close_queue(struct xti_queue *queue) {
  if (queue->stream) cuda.cuStreamDestroy_v2(queue->stream);
  if (queue->module) cuda.cuModuleUnload(queue->module);
}

/* With unified addressing, a kernel reads mapped host memory at the host's own address. */
static void *allocate(enum xti_memory_kind kind, int64_t size) {
  void *memory = NULL;
  xti_cuda_address address = 0;
  const int result =
      kind == XTI_DEVICE_MEMORY
          ? cuda.cuMemAlloc_v2(&address, (size_t)size)
          : cuda.cuMemHostAlloc(&memory, (size_t)size,
                                XTI_CU_MEMHOSTALLOC_PORTABLE | XTI_CU_MEMHOSTALLOC_DEVICEMAP);
  if (!result) return kind == XTI_DEVICE_MEMORY ? (void *)(uintptr_t)address : memory;
  if (result != XTI_CUDA_ERROR_OUT_OF_MEMORY)
    check(result, kind == XTI_DEVICE_MEMORY ? "cuMemAlloc" : "cuMemHostAlloc");
  return NULL;
}

static void release(enum xti_memory_kind kind, void *memory) {
  if (kind == XTI_DEVICE_MEMORY)
    cuda.cuMemFree_v2((uintptr_t)memory);
  else
    cuda.cuMemFreeHost(memory);
}

static int copy(const struct xti_queue *queue, enum xti_copy_direction direction, void *to,
                const void *from, int64_t size) {
  if (direction == XTI_TO_HOST)
    return CALL(cuMemcpyDtoHAsync_v2, to, (uintptr_t)from, (size_t)size, queue->stream);
  return CALL(cuMemcpyHtoDAsync_v2, (uintptr_t)to, from, (size_t)size, queue->stream);
}

static int launch_kernel(const struct xti_queue *queue, bool computes, int64_t blocks,
                         struct xti_launch *launch) {
  if (blocks > INT_MAX)
    return xti_fail(XT_ERR_RANGE,
                    "needs %" PRId64 " blocks of threads, more than its GPU can launch", blocks);
  void *parameters[] = {launch};
  return CALL(cuLaunchKernel, queue->kernels[computes], (unsigned)blocks, 1, 1, XTI_THREADS, 1, 1,
              0, queue->stream, parameters, NULL);
}

static int finish(const struct xti_queue *queue) {
  return CALL(cuStreamSynchronize, queue->stream);
}

static const struct xti_kernel_driver kernels = {.has_compiler = has_compiler,
                                                 .enter = enter,
                                                 .leave = leave,
                                                 .open = open_queue,
                                                 .close = close_queue,
                                                 .allocate = allocate,
                                                 .release = release,
                                                 .copy = copy,
                                                 .launch = launch_kernel,
                                                 .finish = finish};

const struct xti_driver xti_cuda_driver = {.vendor = "NVIDIA",
                                           .file_name = "libcuda.so",
                                           .mpi_queries = {"MPIX_Query_cuda_support"},
                                           .load = load,
                                           .locate = locate,
                                           .choose_context = choose_context,
                                           .wait = wait_for_work,
                                           .kernels = &kernels};
