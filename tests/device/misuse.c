/* Commits the mistake that its argument names, so that test_strictness.sh can see the stand-in
 * catch it. With "none" it does the same work rightly. */
#include <stdio.h>
#include <string.h>

#include "cuda_client.h"
#include "stand_in/kernels.h"

enum { THREADS = 4 };

int main(int argc, char **argv) {
  if (argc < 2 || gpu_start() || !stand_in) return 2;
#define IS(mistake) (strcmp(argv[1], mistake) == 0)
  int values[THREADS + 1] = {0};
  int *array = gpu_new(DEVICE_MEMORY, values, sizeof values);
  CUmodule module;
  CUfunction kernel;
  CUstream stream;
  CUDA(cuModuleLoadData(&module, "increment"));
  CUDA(cuModuleGetFunction(&kernel, module, "increment"));
  CUDA(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));

  struct wrong_access access = {array, 1};
  if (IS("overrun")) access.spacing = 2;
  if (IS("race")) access.spacing = 0;
  if (IS("misalignment")) access.place = (int *)((char *)array + 1);
  if (IS("pageable")) access.place = values;
  if (IS("context")) CUDA(cuCtxPopCurrent_v2(NULL));
  CUDA(cuLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, stream, (void *[]){&access}, NULL));
  if (IS("free")) gpu_free(array);
  if (!IS("haste")) CUDA(cuStreamSynchronize(stream));
  if (IS("touch")) return *(volatile int *)array;
  gpu_read(values, array, sizeof values);
  printf("the kernel has %s\n", values[THREADS - 1] == 1 ? "run" : "not run");

  CUDA(cuStreamDestroy_v2(stream));
  CUDA(cuModuleUnload(module));
  if (!IS("leak")) gpu_free(array);
  return 0;
}
