/* For make check-slow: a huge message, which takes 5 GB, and a soak. */
#include <stdlib.h>
#include <string.h>

#include "ring.h"

/* A line of /proc/self/status. Resident memory includes shared memory and MPI's own. */
static int64_t kilobytes(const char *key) {
  char line[200];
  int64_t value = -1;
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status))
    if (strncmp(line, key, strlen(key)) == 0) value = strtoll(line + strlen(key), NULL, 10);
  fclose(status);
  ck_assert_int_gt(value, 0);
  return value;
}

/* From rank 0 to rank 1: first in one run, then in rows with gaps. */
START_TEST(over_two_gib_without_a_second_copy) {
  enum { ROW = 1 << 17, ROWS = 2100, SLACK_KB = 200000 };
  const int64_t count = (int64_t)(ROW + 1) * ROWS;
  const bool sends = test_rank == 0;
  double *array = new_doubles(count);
  for (int gap = 0; gap < 2; gap++) {
    struct Xt_redist_msg message = {.rank = sends};
    MPI_Type_vector(ROWS, ROW, ROW + gap, MPI_DOUBLE, &message.datatype);
    Xt_redist redist =
        xt_redist_single_array_base_new(sends, !sends, &message, &message, test_comm);
    MPI_Type_free(&message.datatype);
    for (int64_t i = 0; i < count; i++) array[i] = sends ? (double)(i + gap) : -1;
    xt_redist_s_exchange1(redist, array, array);
    int64_t wrong = 0;
    for (int64_t i = 0; i < count && !sends; i++) {
      bool mapped = gap ? i % (ROW + 1) < ROW : i < (int64_t)ROW * ROWS;
      wrong += array[i] != (mapped ? (double)(i + gap) : -1);
    }
    ck_assert_int_eq(wrong, 0);
    xt_redist_delete(redist);
  }
  int64_t extra = kilobytes("VmHWM:") - count / 128;
  printf("rank %d: %" PRId64 " kB beyond its array at the peak\n", test_rank, extra);
  ck_assert_int_lt(extra, SLACK_KB);
  free(array);
}
END_TEST

/* Above 1 GiB a message travels in another way, which must not keep the ends from meeting. */
START_TEST(levels_that_put_one_end_above_one_gib_are_refused) {
  enum { COUNT = 1 << 17, MANY_LEVELS = 1025 };
  const bool sends = test_rank == 0;
  struct Xt_redist_msg message = {.rank = sends};
  MPI_Type_contiguous(COUNT, MPI_DOUBLE, &message.datatype);
  Xt_redist redist = xt_redist_single_array_base_new(sends, !sends, &message, &message, test_comm);
  MPI_Type_free(&message.datatype);
  double *array = new_doubles((int64_t)COUNT * MANY_LEVELS);
  test_catch_errors();
  for (int large_end = 0; large_end < 2; large_end++) {
    const struct Xt_exchange call = {.num_arrays = 1,
                                     .src_data = (const void *[]){array},
                                     .dst_data = (void *[]){array},
                                     .num_levels = test_rank == large_end ? MANY_LEVELS : 2,
                                     .level_order = XT_LEVELS_FASTEST};
    ck_assert_int_eq(xt_redist_exchange(redist, &call, NULL), sends ? 0 : XT_ERR_MISMATCH);
    ck_assert_int_eq(test_take_errors(), !sends);

    array[COUNT - 1] = sends ? large_end + 1 : 0;
    ck_assert_int_eq(xt_redist_s_exchange1(redist, array, array), 0);
    ck_assert(array[COUNT - 1] == large_end + 1);
  }
  free(array);
  xt_redist_delete(redist);
}
END_TEST

/* MPI's pools may grow in a few steps; a leak grows in every tenth of the run. */
static void watch_memory(const char *what, int done, int total) {
  static int64_t first, last, rises;
  if (done % (total / 10) != 0) return;
  int64_t now = kilobytes("VmRSS:");
  if (done == total / 10) {
    first = last = now;
    rises = 0;
  }
  rises += now > last + 32;
  last = now;
  if (done < total) return;
  printf("%s, rank %d: grew by %" PRId64 " kB, in %" PRId64 " of the last 9 tenths\n", what,
         test_rank, now - first, rises);
  ck_assert_int_le(rises, 3);
}

START_TEST(a_million_exchanges) {
  enum { STEPS = 1000000 };
  struct ring rings[] = {ring_new(SMALL, true), ring_new(300, false), ring_new(LARGE / 8, true)};
  int64_t wrong = 0;
  for (int step = 0; step < STEPS; step++) {
    const struct ring *ring = &rings[step % 50 ? step % 2 : 2];
    Xt_request request = XT_REQUEST_NULL;

    ring_fill(ring, ring->src, step);
    struct Xt_exchange call = {1, (const void *[]){ring->src}, (void *[]){ring->dst}};
    xt_redist_exchange(ring->redist, &call, (step + test_rank) % 3 ? &request : NULL);
    xt_request_wait(&request);
    wrong += ring_count_wrong(ring, ring->dst, step);
    watch_memory("a million exchanges", step + 1, STEPS);
  }
  ck_assert_int_eq(wrong, 0);

  for (int i = 0; i < 3; i++) ring_free(&rings[i]);
}
END_TEST

START_TEST(a_hundred_thousand_lives) {
  enum { LIVES = 100000 };
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000
  /* This MPI keeps up to 64 bytes for each derived datatype that was ever used. */
  const char *forced = getenv("CROSSTIDE_TRANSPORT");
  if (forced && strcmp(forced, "datatype") == 0) return;
#endif

  for (int life = 0; life < LIVES; life++) {

    struct ring ring = ring_new(1 + life % 700, life % 2);
    Xt_redist collection = xt_redist_collection_new(&ring.redist, 1, -1, test_comm);
    ring_round(&ring, collection);
    xt_redist_delete(collection);
    ring_free(&ring);
    watch_memory("100,000 lives", life + 1, LIVES);
  }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(a_million_exchanges, a_hundred_thousand_lives,
                                            over_two_gib_without_a_second_copy,
                                            levels_that_put_one_end_above_one_gib_are_refused),
                                      SIZES(2), .each_transport = true});
}
