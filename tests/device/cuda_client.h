/* NVIDIA's driver as a program uses it, for the tests and the benchmark. It loads the libcuda.so.1
 * that the dynamic linker finds, which is the real one or the stand-in. A failed call aborts. */
#ifndef TESTS_DEVICE_CUDA_CLIENT_H
#define TESTS_DEVICE_CUDA_CLIENT_H

#include <stdint.h>

#include "cuda_subset.h"
#include "stand_in/controls.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FUNCTION_POINTER(name, ...) __typeof__(name) *name;
extern struct cuda_functions { DRIVER_FUNCTIONS(FUNCTION_POINTER) } cuda;

/* NULL with a real driver. */
extern struct stand_in_controls *stand_in;

/* Stores the address of a library's function in the function pointer at `pointer`. */
void find_function(void *library, const char *name, void *pointer);

void check_cuda(unsigned status, const char *call);
#define CUDA(call) check_cuda(cuda.call, #call)

/* Loads the driver, without starting it. Returns why that failed, or NULL. */
const char *gpu_load(void);
/* Also starts it, and makes device 0 current on this thread. Further calls do nothing. */
const char *gpu_start(void);
/* The same, but the stand-in is a failure too. */
const char *gpu_start_real(void);

/* The name of the current device, and its driver's version. */
const char *gpu_description(void);

enum gpu_memory { DEVICE_MEMORY, POOLED_MEMORY, MANAGED_MEMORY, PINNED_MEMORY };

/* These work in the current context, and have finished when they return. They wait only for the
 * default stream. `values` may be NULL. */
void *gpu_new(enum gpu_memory kind, const void *values, size_t bytes);
void gpu_write(void *to, const void *from, size_t bytes);
void gpu_read(void *to, const void *from, size_t bytes);
void gpu_free(void *memory);

#endif
