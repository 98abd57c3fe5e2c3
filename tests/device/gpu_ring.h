/* The ring exchange of contract/ring.h, with its two arrays on the current GPU. */
#ifndef TESTS_DEVICE_GPU_RING_H
#define TESTS_DEVICE_GPU_RING_H

#include "contract/ring.h"
#include "cuda_client.h"

struct gpu_ring {
  struct ring host;
  size_t bytes;
  double *src, *dst;
};

/* Starts the driver, if need be. The values arrive in reverse order. */
struct gpu_ring gpu_ring_new(int count, enum gpu_memory kind);
void gpu_ring_free(struct gpu_ring *ring);

void gpu_ring_fill(const struct gpu_ring *ring, double *src, int step);
void gpu_ring_check(const struct gpu_ring *ring, const double *dst, int step);

/* One checked exchange of new values. */
void gpu_ring_round(const struct gpu_ring *ring);

/* Starts the driver, or fails the test. */
void require_gpu(void);

/* Has the library forget what it holds on the GPUs, and read its variables again. */
void restart_library(void);

#endif
