/* Loads NVIDIA's driver or its stand-in, and manages a test's memory on the device. */
#include "cuda_client.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cuda_functions cuda;
struct stand_in_controls *stand_in;

void find_function(void *library, const char *name, void *pointer) {
  void *address = dlsym(library, name);
  if (!address) {
    fprintf(stderr, "%s\n", dlerror());
    abort();
  }
  memcpy(pointer, &address, sizeof address);
}

void check_cuda(unsigned status, const char *call) {
  if (status == CUDA_SUCCESS) return;
  fprintf(stderr, "%s failed with error %u\n", call, status);
  abort();
}

const char *gpu_load(void) {
  if (cuda.cuInit) return NULL;
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL);
  if (!driver) return "NVIDIA's driver, libcuda.so.1, cannot be loaded";
#define FIND(name, ...) find_function(driver, #name, &cuda.name);
  DRIVER_FUNCTIONS(FIND)
  stand_in = dlsym(driver, "stand_in_controls");
  return NULL;
}

const char *gpu_start(void) {
  static CUcontext context;
  const char *failure = gpu_load();
  if (failure || context) return failure;
  CUdevice device;
  if (cuda.cuInit(0) || cuda.cuDeviceGet(&device, 0)) return "NVIDIA's driver finds no GPU";
  CUDA(cuDevicePrimaryCtxRetain(&context, device));
  CUDA(cuCtxPushCurrent_v2(context));
  return NULL;
}

const char *gpu_start_real(void) {
  const char *failure = gpu_start();
  return !failure && stand_in ? "the driver is the tests' stand-in, and has no GPU" : failure;
}

const char *gpu_description(void) {
  static char text[160];
  char name[100];
  CUdevice device;
  int version;
  CUDA(cuCtxGetDevice(&device));
  CUDA(cuDeviceGetName(name, sizeof name, device));
  CUDA(cuDriverGetVersion(&version));
  snprintf(text, sizeof text, "%s (CUDA %d.%d)", name, version / 1000, version / 10 % 100);
  return text;
}

void *gpu_new(enum gpu_memory kind, const void *values, size_t bytes) {
  const size_t room = bytes ? bytes : 1;
  CUdeviceptr address = 0;
  void *memory = NULL;
  switch (kind) {
  case DEVICE_MEMORY: CUDA(cuMemAlloc_v2(&address, room)); break;
  case POOLED_MEMORY: CUDA(cuMemAllocAsync(&address, room, NULL)); break;
  case MANAGED_MEMORY: CUDA(cuMemAllocManaged(&address, room, CU_MEM_ATTACH_GLOBAL)); break;
  case PINNED_MEMORY:
    CUDA(cuMemHostAlloc(&memory, room, 0));
    return values ? memcpy(memory, values, bytes) : memory;
  }
  memory = (void *)(uintptr_t)address;
  gpu_write(memory, values, values ? bytes : 0);
  return memory;
}

void gpu_write(void *to, const void *from, size_t bytes) {
  if (bytes) CUDA(cuMemcpyHtoDAsync_v2((uintptr_t)to, from, bytes, NULL));
  CUDA(cuStreamSynchronize(NULL));
}

void gpu_read(void *to, const void *from, size_t bytes) {
  if (bytes) CUDA(cuMemcpyDtoHAsync_v2(to, (uintptr_t)from, bytes, NULL));
  CUDA(cuStreamSynchronize(NULL));
}

void gpu_free(void *memory) {
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  CUDA(cuPointerGetAttributes(1, &attribute, (void *[]){&type}, (uintptr_t)memory));
  if (type == CU_MEMORYTYPE_HOST)
    CUDA(cuMemFreeHost(memory));
  else
    CUDA(cuMemFree_v2((uintptr_t)memory));
}
