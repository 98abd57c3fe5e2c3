/* Exchanges on a GPU whose places meet or repeat, or whose peer has left. */
#include <stdlib.h>
#include <string.h>

#include "gpu_ring.h"

enum { COUNT = 700, BYTES = COUNT * sizeof(int64_t) };

static void fill_with_bytes(void *array, size_t bytes, int seed) {
  for (size_t i = 0; i < bytes; i++)
    ((unsigned char *)array)[i] = (unsigned char)(i * i / 3 + (size_t)seed);
}

/* Which values meet depends on the distance between the two arrays, which changes from call to
 * call. At a distance of 4 bytes the elements overlap in part. The host is the oracle. */
START_TEST(destinations_that_overlap) {
  static const size_t distances[] = {0, 8, 8, 4, BYTES, 40, 0};
  require_gpu();
  Xt_xmap map = ring_map(COUNT, true, test_comm);
  Xt_redist redist = xt_redist_p2p_new(map, MPI_INT64_T);
  char *src = malloc(2 * BYTES);
  char *expected = malloc(2 * BYTES);
  char *found = malloc(2 * BYTES);
  fill_with_bytes(src, 2 * BYTES, test_rank);
  fill_with_bytes(expected, 2 * BYTES, 7);
  char *dst = gpu_new(DEVICE_MEMORY, expected, 2 * BYTES);
  for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
      char *first = on_gpu ? dst : expected;
      const struct Xt_exchange call = {2, (const void *[]){src, src + BYTES},
                                       (void *[]){first, first + distances[i]}, .num_fields = 2,
                                       .op = XT_SUM};
      xt_redist_exchange(redist, &call, NULL);
    }
    gpu_read(found, dst, 2 * BYTES);
    ck_assert_mem_eq(found, expected, 2 * BYTES);
  }
  gpu_free(dst);
  free(found);
  free(expected);
  free(src);
  xt_redist_delete(redist);
  xt_xmap_delete(map);
}
END_TEST

/* Between nodes, each value then crosses once. */
START_TEST(values_that_repeat) {
  enum { REPEATS = 40 };
  require_gpu();
  Xt_int *indices = malloc(REPEATS * COUNT * sizeof *indices);
  for (int i = 0; i < REPEATS * COUNT; i++) indices[i] = rank_before() * COUNT + i * 11 % COUNT;
  Xt_idxlist held = xt_idxstripes_new(&(struct Xt_stripe){test_rank * COUNT, 1, COUNT}, 1);
  Xt_idxlist wanted = xt_idxvec_new(indices, REPEATS * COUNT);
  Xt_xmap map = xt_xmap_dist_dir_new(held, wanted, test_comm);
  Xt_redist redist = xt_redist_p2p_new(map, MPI_INT64_T);
  Xt_int *values = calloc(REPEATS, BYTES);
  Xt_int *dst = gpu_new(DEVICE_MEMORY, values, REPEATS * BYTES);
  xt_idxlist_get_indices(held, values);
  Xt_int *src = gpu_new(DEVICE_MEMORY, values, BYTES);
  xt_redist_s_exchange1(redist, src, dst);
  gpu_read(values, dst, REPEATS * BYTES);
  ck_assert_mem_eq(values, indices, REPEATS * BYTES);
  if (stand_in && test_size > 1 && xt_config_get_transport(NULL) == XT_TRANSPORT_PACKED) {
    stand_in->counts = (struct driver_counts){0};
    xt_redist_s_exchange1(redist, src, dst);
    ck_assert_int_eq(stand_in->counts.downloaded_bytes, BYTES);
  }
  gpu_free(src);
  gpu_free(dst);
  free(values);
  free(indices);
  xt_redist_delete(redist);
  xt_xmap_delete(map);
  xt_idxlist_delete(wanted);
  xt_idxlist_delete(held);
}
END_TEST

/* No value may reach a destination whose exchange has failed. */
START_TEST(a_peer_that_has_left) {
  if (test_size == 1) return;
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  gpu_ring_round(&ring);
  gpu_ring_fill(&ring, ring.dst, 5);
  test_catch_errors();
  if (test_rank == 0) {
    ck_assert_int_ne(xt_redist_s_exchange1(ring.host.redist, ring.src, ring.dst), 0);
    test_expect_error("deleted");
    gpu_read(ring.host.dst, ring.dst, ring.bytes);
    ring_fill(&ring.host, ring.host.src, 5);
    ck_assert_mem_eq(ring.host.dst, ring.host.src, ring.bytes);
  }
  gpu_ring_free(&ring);
  ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  gpu_ring_round(&ring);
  gpu_ring_free(&ring);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(destinations_that_overlap, values_that_repeat, a_peer_that_has_left),
                         SIZES(1, 2), .each_transport = true});
}
