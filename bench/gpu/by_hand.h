/* Kernels that pack and unpack as a model's own would: one thread a value, and one row of blocks a
 * level. They are macro arguments, so that they can become both text for NVRTC and C for the tests'
 * stand-in driver. */
#ifndef BENCH_GPU_BY_HAND_H
#define BENCH_GPU_BY_HAND_H

#define HAND_JOB                                                                                   \
  struct hand_job {                                                                                \
    double *array, *packed;                                                                        \
    const int *list;                                                                               \
    long level_stride;                                                                             \
    int count;                                                                                     \
  };
HAND_JOB

/* clang-format off */
#define HAND_KERNELS(KERNEL)                                                                       \
  KERNEL(pack_list,                                                                                \
    const int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);                                    \
    const long level = blockIdx.y;                                                                 \
    if (i < job.count)                                                                             \
      job.packed[level * job.count + i] = job.array[level * job.level_stride + job.list[i]];)      \
  KERNEL(unpack_list,                                                                              \
    const int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);                                    \
    const long level = blockIdx.y;                                                                 \
    if (i < job.count)                                                                             \
      job.array[level * job.level_stride + job.list[i]] = job.packed[level * job.count + i];)
/* clang-format on */

#endif
