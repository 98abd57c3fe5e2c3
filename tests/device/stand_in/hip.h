/* The part of AMD's runtime interface that has a stand-in. */
#ifndef TESTS_DEVICE_STAND_IN_HIP_H
#define TESTS_DEVICE_STAND_IN_HIP_H

#include <stddef.h>

enum { HIP_MEMCPY_DEFAULT = 4 };

struct hip_attributes {
  int type, device;
  void *device_pointer, *host_pointer;
  int is_managed;
  unsigned flags;
};

int hipRuntimeGetVersion(int *version);
int hipGetLastError(void);
int hipGetDevice(int *device);
int hipSetDevice(int device);
int hipMalloc(void **address, size_t bytes);
int hipMallocManaged(void **address, size_t bytes, unsigned flags);
int hipPointerGetAttributes(struct hip_attributes *attributes, const void *address);
int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *stream);
int hipStreamSynchronize(void *stream);
int hipDeviceSynchronize(void);
int hsa_system_get_info(int name, void *value);

/* For the stand-in for a GPU-aware MPI. */
void *stand_in_host_address(const void *address);

#endif
