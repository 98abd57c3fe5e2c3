/* The part of NVIDIA's driver and NVRTC interfaces that the tests call or stand in for. It is
 * written apart from the library's declarations. With WITH_TOOLKIT the types and constants are the
 * toolkit's own, so the compiler checks each prototype and value here against those. */
#ifndef TESTS_DEVICE_CUDA_SUBSET_H
#define TESTS_DEVICE_CUDA_SUBSET_H

#include <stddef.h>

#define CUDA_CONSTANTS(X)                                                                          \
  X(CUDA_SUCCESS, 0)                                                                               \
  X(CUDA_ERROR_INVALID_VALUE, 1)                                                                   \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                   \
  X(CUDA_ERROR_NOT_INITIALIZED, 3)                                                                 \
  X(CUDA_ERROR_DEINITIALIZED, 4)                                                                   \
  X(CUDA_ERROR_INVALID_DEVICE, 101)                                                                \
  X(CUDA_ERROR_INVALID_IMAGE, 200)                                                                 \
  X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                               \
  X(CUDA_ERROR_NOT_FOUND, 500)                                                                     \
  X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                          \
  X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                                 \
  X(CU_POINTER_ATTRIBUTE_CONTEXT, 1)                                                               \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                           \
  X(CU_POINTER_ATTRIBUTE_BUFFER_ID, 7)                                                             \
  X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                                            \
  X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                        \
  X(CU_MEMORYTYPE_HOST, 1)                                                                         \
  X(CU_MEMORYTYPE_DEVICE, 2)                                                                       \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                  \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                              \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                              \
  X(CU_STREAM_NON_BLOCKING, 1)                                                                     \
  X(CU_MEM_ATTACH_GLOBAL, 1)                                                                       \
  X(NVRTC_SUCCESS, 0)                                                                              \
  X(NVRTC_ERROR_INVALID_OPTION, 5)                                                                 \
  X(NVRTC_ERROR_COMPILATION, 6)

#ifdef WITH_TOOLKIT
#include <cuda.h>
#include <nvrtc.h>
#define CHECK_CONSTANT(name, value) _Static_assert((name) == (value), #name);
CUDA_CONSTANTS(CHECK_CONSTANT)
#else
#define DEFINE_CONSTANT(name, value) name = (value),
enum { CUDA_CONSTANTS(DEFINE_CONSTANT) };
typedef unsigned CUresult, CUpointer_attribute, CUdevice_attribute, nvrtcResult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct nvrtc_program *nvrtcProgram;
#endif

/* clang-format off */
#define DRIVER_FUNCTIONS(X)                                                                        \
  X(cuInit, unsigned flags)                                                                        \
  X(cuDriverGetVersion, int *version)                                                              \
  X(cuGetErrorString, CUresult error, const char **text)                                           \
  X(cuDeviceGet, CUdevice *device, int ordinal)                                                    \
  X(cuDeviceGetName, char *name, int length, CUdevice device)                                      \
  X(cuDeviceGetAttribute, int *value, CUdevice_attribute attribute, CUdevice device)               \
  X(cuDevicePrimaryCtxRetain, CUcontext *context, CUdevice device)                                 \
  X(cuDevicePrimaryCtxRelease_v2, CUdevice device)                                                 \
  X(cuDevicePrimaryCtxReset_v2, CUdevice device)                                                   \
  X(cuCtxGetCurrent, CUcontext *context)                                                           \
  X(cuCtxGetDevice, CUdevice *device)                                                              \
  X(cuCtxPushCurrent_v2, CUcontext context)                                                        \
  X(cuCtxPopCurrent_v2, CUcontext *context)                                                        \
  X(cuCtxSynchronize, void)                                                                        \
  X(cuMemAlloc_v2, CUdeviceptr *address, size_t bytes)                                             \
  X(cuMemAllocAsync, CUdeviceptr *address, size_t bytes, CUstream stream)                          \
  X(cuMemAllocManaged, CUdeviceptr *address, size_t bytes, unsigned flags)                         \
  X(cuMemFree_v2, CUdeviceptr address)                                                             \
  X(cuMemHostAlloc, void **address, size_t bytes, unsigned flags)                                  \
  X(cuMemFreeHost, void *address)                                                                  \
  X(cuPointerGetAttributes, unsigned count, CUpointer_attribute *attributes, void **values,        \
    CUdeviceptr address)                                                                           \
  X(cuStreamCreate, CUstream *stream, unsigned flags)                                              \
  X(cuStreamDestroy_v2, CUstream stream)                                                           \
  X(cuStreamSynchronize, CUstream stream)                                                          \
  X(cuMemcpyHtoDAsync_v2, CUdeviceptr to, const void *from, size_t bytes, CUstream stream)         \
  X(cuMemcpyDtoHAsync_v2, void *to, CUdeviceptr from, size_t bytes, CUstream stream)               \
  X(cuMemcpyDtoDAsync_v2, CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)         \
  X(cuModuleLoadData, CUmodule *module, const void *image)                                         \
  X(cuModuleUnload, CUmodule module)                                                               \
  X(cuModuleGetFunction, CUfunction *function, CUmodule module, const char *name)                  \
  X(cuLaunchKernel, CUfunction function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,  \
    unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,             \
    CUstream stream, void **parameters, void **extra)

#define NVRTC_FUNCTIONS(X)                                                                         \
  X(nvrtcCreateProgram, nvrtcProgram *program, const char *source, const char *name,               \
    int num_headers, const char *const *headers, const char *const *header_names)                  \
  X(nvrtcDestroyProgram, nvrtcProgram *program)                                                    \
  X(nvrtcCompileProgram, nvrtcProgram program, int num_options, const char *const *options)        \
  X(nvrtcGetCUBINSize, nvrtcProgram program, size_t *size)                                         \
  X(nvrtcGetCUBIN, nvrtcProgram program, char *image)                                              \
  X(nvrtcGetPTXSize, nvrtcProgram program, size_t *size)                                           \
  X(nvrtcGetPTX, nvrtcProgram program, char *image)                                                \
  X(nvrtcGetProgramLogSize, nvrtcProgram program, size_t *size)                                    \
  X(nvrtcGetProgramLog, nvrtcProgram program, char *log)
/* clang-format on */

#define DECLARE_DRIVER_FUNCTION(name, ...) CUresult name(__VA_ARGS__);
#define DECLARE_NVRTC_FUNCTION(name, ...) nvrtcResult name(__VA_ARGS__);
DRIVER_FUNCTIONS(DECLARE_DRIVER_FUNCTION)
NVRTC_FUNCTIONS(DECLARE_NVRTC_FUNCTION)

#endif
