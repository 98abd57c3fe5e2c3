/* The stand-in for AMD's runtime, as of ROCm 6: one device whose memory the host cannot touch, the
 * pointer query, and one copy that runs only when the device or its stream is waited for. */
#include "hip.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOM = 1 << 24, ALIGNMENT = 256 };
enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, INVALID_DEVICE = 101 };
enum { UNREGISTERED = 0, DEVICE = 2, ROCM_6_2 = 60200000 };

/* Device addresses lie in the first half, and their bytes in the second. */
static char *base;
static size_t used;
static struct {
  void *to;
  const void *from;
  size_t bytes;
  void *stream;
} pending;

__attribute__((constructor)) static void reserve(void) {
  base = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED || mprotect(base + ROOM, ROOM, PROT_READ | PROT_WRITE)) abort();
}

void *stand_in_host_address(const void *address) {
  return (char *)address + ((uintptr_t)address - (uintptr_t)base < ROOM ? ROOM : 0);
}

int hipMalloc(void **address, size_t bytes) {
  if (bytes + ALIGNMENT > ROOM - used) return OUT_OF_MEMORY;
  *address = base + used;
  used += (bytes / ALIGNMENT + 1) * ALIGNMENT;
  return SUCCESS;
}

int hipPointerGetAttributes(struct hip_attributes *attributes, const void *address) {
  *attributes = (struct hip_attributes){.type = UNREGISTERED, .device = -2};
  if ((uintptr_t)address - (uintptr_t)base < used)
    *attributes = (struct hip_attributes){.type = DEVICE, .device_pointer = (void *)address};
  return address ? SUCCESS : INVALID_VALUE;
}

int hipDeviceSynchronize(void) {
  if (pending.bytes)
    memcpy(stand_in_host_address(pending.to), stand_in_host_address(pending.from), pending.bytes);
  pending.bytes = 0;
  return SUCCESS;
}

int hipStreamSynchronize(void *stream) {
  return stream == pending.stream ? hipDeviceSynchronize() : SUCCESS;
}

int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *stream) {
  (void)kind;
  hipDeviceSynchronize();
  pending.to = to;
  pending.from = from;
  pending.bytes = bytes;
  pending.stream = stream;
  return SUCCESS;
}

int hipRuntimeGetVersion(int *version) {
  *version = ROCM_6_2;
  return SUCCESS;
}

int hipGetDevice(int *device) {
  *device = 0;
  return SUCCESS;
}

int hipSetDevice(int device) { return device == 0 ? SUCCESS : INVALID_DEVICE; }

int hipGetLastError(void) { return SUCCESS; }
