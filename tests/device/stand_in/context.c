/* The stand-in's devices and contexts, the checks on entry to a call, and the check for leaks. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "state.h"

enum { MAX_NESTING = 8 };

struct stand_in_controls stand_in_controls;

static const char *const kind_names[] = {"allocation", "stream", "module"};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialized;
static struct CUctx_st contexts[STAND_IN_DEVICES] = {{.device = 0}, {.device = 1}};
static struct object *objects;
static _Thread_local CUcontext stack[MAX_NESTING];
static _Thread_local int depth;

void misuse(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("stand-in driver: ", stderr);
  vfprintf(stderr, format, arguments);
  fputs("\n", stderr);
  va_end(arguments);
  abort();
}

void *zeroed(size_t bytes) {
  void *memory = calloc(1, bytes);
  if (!memory) misuse("the host is out of memory");
  return memory;
}

CUcontext current_context(void) { return depth ? stack[depth - 1] : NULL; }

CUresult stand_in_enter(const char *function, int conditions) {
  struct stand_in_controls *controls = &stand_in_controls;
  pthread_mutex_lock(&lock);
  controls->counts.calls++;
  if (conditions & NEEDS_INIT) {
    if (controls->is_shut_down) return CUDA_ERROR_DEINITIALIZED;
    if (!is_initialized) return CUDA_ERROR_NOT_INITIALIZED;
  }
  if ((conditions & NEEDS_CONTEXT) == NEEDS_CONTEXT) {
    if (!depth) return CUDA_ERROR_INVALID_CONTEXT;
    if (!current_context()->is_active) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  }
  if (conditions & MAY_FAIL && controls->fail_countdown > 0 && --controls->fail_countdown == 0) {
    controls->failed_function = function;
    if (strncmp(function, "nvrtc", 5) == 0) return NVRTC_ERROR_COMPILATION;
    return strstr(function, "Alloc") ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_LAUNCH_FAILED;
  }
  return CUDA_SUCCESS;
}

void stand_in_leave(const CUresult *status) {
  (void)status;
  pthread_mutex_unlock(&lock);
}

void object_add(struct object *object, enum object_kind kind, void (*release)(struct object *)) {
  *object = (struct object){objects, kind, current_context(), release};
  objects = object;
  stand_in_controls.live_objects++;
}

void object_destroy(struct object *object) {
  struct object **link = &objects;
  while (*link != object) link = &(*link)->next;
  *link = object->next;
  stand_in_controls.live_objects--;
  object->release(object);
}

void object_check(const void *handle, enum object_kind kind, const char *function) {
  const struct object *object = objects;
  while (object && object != handle) object = object->next;
  if (!object || object->kind != kind) misuse("%s got no live %s", function, kind_names[kind]);
  if (object->context != current_context())
    misuse("%s got a %s of another context", function, kind_names[kind]);
}

static void destroy_context(CUcontext context) {
  if (stand_in_controls.pending_work) misuse("a context is destroyed while work is pending");
  for (struct object *object = objects, *next; object; object = next) {
    next = object->next;
    if (object->context == context) object_destroy(object);
  }
  context->is_active = false;
}

/* The tests keep their own hold on device 0 to the end, so that nothing is freed for them. */
__attribute__((destructor)) static void check_for_leaks(void) {
  if (stand_in_controls.is_shut_down) return;
  if (objects) misuse("the process ends with a live %s", kind_names[objects->kind]);
  if (stand_in_controls.live_objects) misuse("the process ends with a live NVRTC program");
  if (contexts[0].retains > 1 || contexts[1].retains > 0)
    misuse("the process ends with a retained context");
}

static bool is_device(CUdevice device) { return device >= 0 && device < STAND_IN_DEVICES; }

CUresult cuInit(unsigned flags) {
  ENTER(0);
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  is_initialized = true;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
  *version = 13000;
  return CUDA_SUCCESS;
}

/* The real NVRTC asks for the driver's private functions, for its cache, and can do without. */
CUresult cuGetExportTable(const void **table, const void *id);
CUresult cuGetExportTable(const void **table, const void *id) {
  (void)id;
  *table = NULL;
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = error == CUDA_ERROR_OUT_OF_MEMORY   ? "out of memory"
          : error == CUDA_ERROR_LAUNCH_FAILED ? "unspecified launch failure"
                                              : NULL;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER(NEEDS_INIT | MAY_FAIL);
  if (!is_device(ordinal)) return CUDA_ERROR_INVALID_DEVICE;
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  ENTER(NEEDS_INIT);
  snprintf(name, (size_t)length, "stand-in %d, which is no GPU", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER(NEEDS_INIT | MAY_FAIL);
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 2; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = device == 0 ? 9 : 99; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 0; break;
  default: misuse("it lacks device attribute %u", attribute);
  }
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ENTER(NEEDS_INIT | MAY_FAIL);
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  *context = &contexts[device];
  contexts[device].retains++;
  contexts[device].is_active = true;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  ENTER(NEEDS_INIT);
  if (!is_device(device) || !contexts[device].retains) misuse("a context is released too often");
  if (--contexts[device].retains == 0) destroy_context(&contexts[device]);
  return CUDA_SUCCESS;
}

/* A reset does not release: those who retained the context still have to. */
CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  ENTER(NEEDS_INIT);
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  destroy_context(&contexts[device]);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  ENTER(NEEDS_INIT);
  *context = current_context();
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  ENTER(NEEDS_CONTEXT);
  *device = current_context()->device;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  ENTER(NEEDS_INIT);
  if (context != &contexts[0] && context != &contexts[1]) return CUDA_ERROR_INVALID_CONTEXT;
  if (depth == MAX_NESTING) misuse("contexts are pushed, and not popped");
  stack[depth++] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
  ENTER(NEEDS_INIT);
  if (!depth) return CUDA_ERROR_INVALID_CONTEXT;
  depth--;
  if (context) *context = stack[depth];
  return CUDA_SUCCESS;
}
