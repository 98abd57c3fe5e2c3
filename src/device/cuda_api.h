/* The part of NVIDIA's driver and run-time compiler that the library uses, declared here so that
 * the build needs no toolkit. Handles are `void *`, enumerations `int`, and every function gives an
 * `int` that is 0 for success. */
#ifndef XTI_DEVICE_CUDA_API_H
#define XTI_DEVICE_CUDA_API_H

#include <stddef.h>

typedef unsigned long long xti_cuda_address; /* CUdeviceptr */

/* Each has NVIDIA's name after the prefix. */
enum {
  XTI_CUDA_ERROR_OUT_OF_MEMORY = 2,
  XTI_CU_POINTER_ATTRIBUTE_CONTEXT = 1,
  XTI_CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
  XTI_CU_POINTER_ATTRIBUTE_BUFFER_ID = 7,
  XTI_CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
  XTI_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
  XTI_CU_MEMORYTYPE_DEVICE = 2,
  XTI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  XTI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
  XTI_CU_STREAM_NON_BLOCKING = 1,
  XTI_CU_MEMHOSTALLOC_PORTABLE = 1,
  XTI_CU_MEMHOSTALLOC_DEVICEMAP = 2,
  XTI_NVRTC_ERROR_INVALID_OPTION = 5
};

/* F(symbol, parameters). A symbol without its _v2 is an older function, with 32-bit addresses. None
 * has the suffix _ptsz, so a stream of NULL is the legacy default stream. */
#define XTI_CUDA_FUNCTIONS(F)                                                                      \
  F(cuPointerGetAttributes, (unsigned count, int *names, void **values, xti_cuda_address address)) \
  F(cuGetErrorString, (int error, const char **text))                                              \
  F(cuDriverGetVersion, (int *version))                                                            \
  F(cuDeviceGet, (int *device, int ordinal))                                                       \
  F(cuDeviceGetAttribute, (int *value, int name, int device))                                      \
  F(cuDevicePrimaryCtxRetain, (void **context, int device))                                        \
  F(cuDevicePrimaryCtxRelease_v2, (int device))                                                    \
  F(cuCtxGetCurrent, (void **context))                                                             \
  F(cuCtxGetDevice, (int *device))                                                                 \
  F(cuCtxPushCurrent_v2, (void *context))                                                          \
  F(cuCtxPopCurrent_v2, (void **context))                                                          \
  F(cuCtxSynchronize, (void))                                                                      \
  F(cuModuleLoadData, (void **module, const void *image))                                          \
  F(cuModuleGetFunction, (void **function, void *module, const char *name))                        \
  F(cuModuleUnload, (void *module))                                                                \
  F(cuStreamCreate, (void **stream, unsigned flags))                                               \
  F(cuStreamDestroy_v2, (void *stream))                                                            \
  F(cuStreamSynchronize, (void *stream))                                                           \
  F(cuMemAlloc_v2, (xti_cuda_address * address, size_t size))                                      \
  F(cuMemFree_v2, (xti_cuda_address address))                                                      \
  F(cuMemHostAlloc, (void **memory, size_t size, unsigned flags))                                  \
  F(cuMemFreeHost, (void *memory))                                                                 \
  F(cuMemcpyHtoDAsync_v2, (xti_cuda_address to, const void *from, size_t size, void *stream))      \
  F(cuMemcpyDtoHAsync_v2, (void *to, xti_cuda_address from, size_t size, void *stream))            \
  F(cuLaunchKernel, (void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,      \
                     unsigned threads_x, unsigned threads_y, unsigned threads_z,                   \
                     unsigned shared_bytes, void *stream, void **parameters, void **extra))

#define XTI_NVRTC_FUNCTIONS(F)                                                                     \
  F(nvrtcCreateProgram, (void **program, const char *source, const char *name, int num_headers,    \
                         const char *const *headers, const char *const *header_names))             \
  F(nvrtcCompileProgram, (void *program, int num_options, const char *const *options))             \
  F(nvrtcGetCUBINSize, (void *program, size_t *size))                                              \
  F(nvrtcGetCUBIN, (void *program, char *cubin))                                                   \
  F(nvrtcGetPTXSize, (void *program, size_t *size))                                                \
  F(nvrtcGetPTX, (void *program, char *ptx))                                                       \
  F(nvrtcGetProgramLogSize, (void *program, size_t *size))                                         \
  F(nvrtcGetProgramLog, (void *program, char *log))                                                \
  F(nvrtcDestroyProgram, (void **program))

/* As F, this declares a pointer with the function's name. */
#define XTI_FUNCTION_POINTER(name, parameters) int(*name) parameters; /* NOLINT(*-parentheses) */

#endif
