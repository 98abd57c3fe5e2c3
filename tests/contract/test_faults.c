/* Each allocation, from the heap or from the arena, fails in turn on one rank: the result is a
 * clean error or a quiet fall-back, and nothing leaks. Then the arena runs full. RANKS: 3 */
#include <stdlib.h>

#include "base/alloc.h"
#include "comm/comm.h"
#include "faults.h"
#include "shm/channel.h"
#include "transport/pool.h"

static int64_t arena_in_use, arena_room = INT64_MAX;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__real_xti_arena_alloc(int64_t bytes, int reader);
void __real_xti_arena_free(void *memory, int64_t bytes);

void *__wrap_xti_arena_alloc(int64_t bytes, int reader) {
  if (bytes > arena_room - arena_in_use || test_fails_now()) return NULL;
  void *memory = __real_xti_arena_alloc(bytes, reader);
  if (memory) arena_in_use += bytes;
  return memory;
}

void __wrap_xti_arena_free(void *memory, int64_t bytes) {
  arena_in_use -= bytes;
  __real_xti_arena_free(memory, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Ends all that the library does late, and gives the heap blocks and arena bytes that it still
 * holds. */
static int64_t settle(void) {
  xt_finalize();
  xti_comms_end();
  xti_pool_clear();
  MPI_Barrier(test_comm);
  xti_channels_release_memory();
  xt_initialize(test_comm);
  return test_heap.blocks + arena_in_use;
}

static void sweep(const struct job *job, int victim) {
  job->run();
  const int64_t before = settle();
  int count = 0;
  for (int injected = true; injected; count += injected) {
    test_heap.until_failure = test_rank == victim ? count : -1;
    job->run();
    injected = test_heap.until_failure < 0;
    test_heap.until_failure = -1;
    MPI_Bcast(&injected, 1, MPI_INT, victim, test_comm);
    xti_refill_reserve();
  }
  int64_t leaked = settle() - before;
  ck_assert_msg(leaked == 0, "%s: %" PRId64 " blocks or bytes leaked", job->name, leaked);
  ck_assert_int_gt(count, 3);
  if (test_rank == 0) printf("%s: %d allocations failed on rank %d\n", job->name, count, victim);
}

START_TEST(each_allocation_may_fail) {
  const char *forced = getenv("CROSSTIDE_TRANSPORT"), *victim = getenv("TEST_VICTIM");
  test_catch_errors();
  xti_arena_open();
  for (const struct job *job = jobs; job->name; job++)
    if (!forced || (job->depends_on_transport && forced[0] != 's'))
      sweep(job, victim ? (int)strtol(victim, NULL, 10) : 1);
}
END_TEST

/* Rank 1 starts more than its arena holds, and stays away until the others have finished. */
START_TEST(a_full_arena_needs_no_second_call) {
  enum { REQUESTS = 12 };
  for (int kind = 0; kind < 6; kind++) {
    struct ring ring = ring_new(kind % 2 ? LARGE : SMALL, true);
    double *arrays[REQUESTS];
    Xt_request requests[REQUESTS];
    arena_room = arena_in_use + (const int[]){0, 1000, 100000}[kind / 2];
    if (test_rank != 1) MPI_Barrier(test_comm);
    for (int i = 0; i < REQUESTS; i++) {
      ring_fill(&ring, arrays[i] = new_doubles(ring.count), i);
      xt_redist_a_exchange1(ring.redist, arrays[i], arrays[i], &requests[i]);
      if (test_rank != 1) xt_request_wait(&requests[i]);
    }
    if (test_rank == 1) MPI_Barrier(test_comm);
    MPI_Barrier(test_comm);
    for (int i = 0; i < REQUESTS; i++) {
      xt_request_wait(&requests[i]);
      ring_check(&ring, arrays[i], i);
      free(arrays[i]);
    }
    ring_round(&ring, ring.redist);
    arena_room = INT64_MAX;
    ring_free(&ring);
  }
}
END_TEST

START_TEST(alternating_levels_reuse_their_buffers) {
  enum { LEVELS = 5 };
  struct ring ring = ring_new(LARGE / 8, true);
  double *src = new_doubles(LEVELS * ring.count);
  double *dst = new_doubles(LEVELS * ring.count);
  struct Xt_exchange call = {1, (const void *[]){src}, (void *[]){dst}};
  call.src_level_stride = call.dst_level_stride = 8 * ring.count;
  const int64_t before = INT32_MAX;
  for (int step = 0; step < 100; step++) {
    if (step == 4) test_heap.until_failure = before;
    call.num_levels = step % 2 ? LEVELS : 1;
    xt_redist_exchange(ring.redist, &call, NULL);
    MPI_Barrier(test_comm);
  }
  /* A few things are made on first need, which may come late. */
  ck_assert_int_le(before - test_heap.until_failure, 8);
  test_heap.until_failure = -1;
  free(src);
  free(dst);
  ring_free(&ring);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(each_allocation_may_fail, a_full_arena_needs_no_second_call,
                               alternating_levels_reuse_their_buffers),
                         .each_transport = true});
}
