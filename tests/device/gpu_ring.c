#include "gpu_ring.h"

void require_gpu(void) {
  const char *failure = gpu_start();
  if (failure) ck_abort_msg("%s", failure);
}

struct gpu_ring gpu_ring_new(int count, enum gpu_memory kind) {
  require_gpu();
  struct gpu_ring ring = {ring_new(count, true), (size_t)count * sizeof(double)};
  ring.src = gpu_new(kind, ring.host.src, ring.bytes);
  ring.dst = gpu_new(kind, ring.host.dst, ring.bytes);
  return ring;
}

void gpu_ring_free(struct gpu_ring *ring) {
  ring_free(&ring->host);
  gpu_free(ring->src);
  gpu_free(ring->dst);
}

void gpu_ring_fill(const struct gpu_ring *ring, double *src, int step) {
  ring_fill(&ring->host, ring->host.src, step);
  gpu_write(src, ring->host.src, ring->bytes);
}

void gpu_ring_check(const struct gpu_ring *ring, const double *dst, int step) {
  gpu_read(ring->host.dst, dst, ring->bytes);
  ring_check(&ring->host, ring->host.dst, step);
}

void gpu_ring_round(const struct gpu_ring *ring) {
  const int step = 1000 + test_random(1000000);
  gpu_ring_fill(ring, ring->src, step);
  ck_assert_int_eq(xt_redist_s_exchange1(ring->host.redist, ring->src, ring->dst), 0);
  gpu_ring_check(ring, ring->dst, step);
}

void restart_library(void) {
  xt_finalize();
  xt_initialize(test_comm);
}
