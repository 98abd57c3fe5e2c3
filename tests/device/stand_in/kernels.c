/* Compiles the library's kernels and the benchmark's for the host. Only this file is built with the
 * checks of access.c. */
#include "device/kernels.c" /* NOLINT(bugprone-suspicious-include) */

#include "device/stand_in/kernels.h"

static void run_copy(const void *launch, struct thread_place place) {
  xti_copy_kernel(*(const struct xti_launch *)launch, place.block_x, place.thread);
}

static void run_compute(const void *launch, struct thread_place place) {
  xti_compute_kernel(*(const struct xti_launch *)launch, place.block_x, place.thread);
}

static struct { unsigned x, y; } blockIdx, blockDim, threadIdx;

#define HAND_KERNEL(name, ...)                                                                     \
  static void name(const void *parameter, struct thread_place place) {                             \
    const struct hand_job job = *(const struct hand_job *)parameter;                               \
    blockIdx.x = place.block_x;                                                                    \
    blockIdx.y = place.block_y;                                                                    \
    blockDim.x = place.block_size;                                                                 \
    threadIdx.x = place.thread;                                                                    \
    __VA_ARGS__                                                                                    \
  }
#include "../../../bench/gpu/by_hand.h"
HAND_KERNELS(HAND_KERNEL)

static void increment(const void *parameter, struct thread_place place) {
  const struct wrong_access *access = parameter;
  access->place[(int)place.thread * access->spacing]++;
}

#define HAND_ENTRY(name, ...) {#name, sizeof(struct hand_job), name},
const struct CUfunc_st stand_in_kernels[] = {
    {"xti_copy_kernel", sizeof(struct xti_launch), run_copy},
    {"xti_compute_kernel", sizeof(struct xti_launch), run_compute},
    {"increment", sizeof(struct wrong_access), increment},
    HAND_KERNELS(HAND_ENTRY){NULL, 0, NULL}};
