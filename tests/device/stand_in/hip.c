/* The stand-in for AMD's runtime: one device whose memory the host cannot touch, the pointer query,
 * and one copy that runs only when the device or its stream is waited for. It answers as ROCm 6,
 * and with TEST_ROCM_5=1 as that, whose query numbers the types otherwise and fails for the host.
 * An allocation or a query starts it, and with it HSA. */
#include "hip.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOM = 1 << 24, ALIGNMENT = 256 };
enum { SUCCESS, INVALID_VALUE, OUT_OF_MEMORY, INVALID_DEVICE = 101, HSA_NOT_INITIALIZED = 0x100B };
enum { ROCM_5_7 = 50700000, ROCM_6_2 = 60200000 };

static bool is_old;
static bool has_started;
static int last_error;

/* Device addresses lie in the first half, and their bytes in the second. */
static char *base;
static size_t used;
static struct {
  void *to;
  const void *from;
  size_t bytes;
  void *stream;
} pending;

__attribute__((constructor)) static void start(void) {
  is_old = getenv("TEST_ROCM_5");
  base = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED || mprotect(base + ROOM, ROOM, PROT_READ | PROT_WRITE)) abort();
}

void *stand_in_host_address(const void *address) {
  return (char *)address + ((uintptr_t)address - (uintptr_t)base < ROOM ? ROOM : 0);
}

int hipMalloc(void **address, size_t bytes) {
  has_started = true;
  if (bytes + ALIGNMENT > ROOM - used) return OUT_OF_MEMORY;
  *address = base + used;
  used += (bytes / ALIGNMENT + 1) * ALIGNMENT;
  return SUCCESS;
}

/* The second half can be touched, so it serves as managed memory. */
int hipMallocManaged(void **address, size_t bytes, unsigned flags) {
  (void)flags;
  const int status = hipMalloc(address, bytes);
  if (!status) *address = stand_in_host_address(*address);
  return status;
}

int hipPointerGetAttributes(struct hip_attributes *attributes, const void *address) {
  has_started = true;
  const uintptr_t offset = (uintptr_t)address - (uintptr_t)base;
  if (offset >= 2 * ROOM) {
    if (is_old) return last_error = INVALID_VALUE;
    *attributes = (struct hip_attributes){.type = 0, .device = -2};
    return SUCCESS;
  }
  const bool is_managed = offset >= ROOM;
  const int type = is_old ? !is_managed : 2 + is_managed;
  *attributes = (struct hip_attributes){
      .type = type, .device_pointer = (void *)address, .is_managed = is_managed};
  return SUCCESS;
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
  has_started = true;
  *version = is_old ? ROCM_5_7 : ROCM_6_2;
  return SUCCESS;
}

int hipGetDevice(int *device) {
  *device = 0;
  return SUCCESS;
}

int hipSetDevice(int device) { return device == 0 ? SUCCESS : INVALID_DEVICE; }

int hipGetLastError(void) {
  const int error = last_error;
  last_error = SUCCESS;
  return error;
}

/* Only name 0 is known, which is the major version. */
int hsa_system_get_info(int name, void *value) {
  if (!has_started) return HSA_NOT_INITIALIZED;
  if (name != 0) abort();
  *(uint16_t *)value = 1;
  return SUCCESS;
}
