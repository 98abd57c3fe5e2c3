/* A sender runs far ahead of its receivers. All values arrive, and the memory is given back once
 * they have caught up. In shared memory that takes no call by the sender. Over MPI it takes one,
 * since only the sender can learn that a send is complete. RANKS: 3 3/2 */
#include <stdlib.h>

#include "support/harness.h"
#include "usage.h"

enum { STEPS = 1000, LIMIT = 128 * MIB };

/* Rank 0 sends every other one of 2 * `count` doubles to each other rank. */
static Xt_redist new_fan_out(int count) {
  struct Xt_redist_msg messages[2] = {{.rank = test_rank == 0 ? 1 : 0}, {.rank = 2}};
  MPI_Type_vector(count, 1, test_rank == 0 ? 2 : 1, MPI_DOUBLE, &messages[0].datatype);
  messages[1].datatype = messages[0].datatype;
  Xt_redist redist = xt_redist_single_array_base_new(test_rank == 0 ? 2 : 0, test_rank != 0,
                                                     messages, messages, test_comm);
  MPI_Type_free(&messages[0].datatype);
  return redist;
}

static bool sends_by_mpi(Xt_redist redist) {
  struct Xt_msg_info message = {.transport = XT_TRANSPORT_SHARED};
  for (int i = 0; test_rank == 0 && i < 2 && message.transport == XT_TRANSPORT_SHARED; i++)
    xt_redist_get_send_msg(redist, i, &message);
  MPI_Bcast(&message.transport, 1, MPI_INT, 0, test_comm);
  return message.transport != XT_TRANSPORT_SHARED;
}

static void put_all(Xt_redist redist, double *data, int count, int steps) {
  for (int step = 0; step < steps; step++) {
    for (int64_t i = 0; i < count; i++) data[2 * i] = (double)step * count + (double)i;
    xt_redist_put(redist, 1, (const void *[]){data}, NULL);
  }
}

static void get_all(Xt_redist redist, double *data, int count, int steps) {
  int64_t wrong = 0;
  for (int step = 0; step < steps; step++) {
    xt_redist_get(redist, 1, (void *[]){data}, NULL);
    for (int i = 0; i < count; i++) wrong += data[i] != (double)step * count + i;
  }
  ck_assert_int_eq(wrong, 0);
}

static void check_backlog(int count, int shared_steps) {
  start_afresh();
  Xt_redist redist = new_fan_out(count);
  const bool by_mpi = sends_by_mpi(redist);
  const int steps = by_mpi ? STEPS : shared_steps;
  double *data = calloc(2 * (size_t)count, sizeof *data);
  ck_assert_ptr_nonnull(data);
  const int64_t before = resident_bytes();

  /* The receivers catch up one after the other. */
  for (int turn = 0; turn < test_size; turn++) {
    if (turn == test_rank) (turn == 0 ? put_all : get_all)(redist, data, count, steps);
    MPI_Barrier(test_comm);
  }
  const int64_t without_call = resident_bytes() - before;
  if (!by_mpi || test_rank != 0) ck_assert_int_le(without_call, LIMIT);
  ck_assert_int_le(arena_file_bytes(), LIMIT);

  /* This also uses again the memory that the receivers have freed. */
  (test_rank == 0 ? put_all : get_all)(redist, data, count, 20);
  MPI_Barrier(test_comm);
  const int64_t after_call = resident_bytes() - before;
  if (test_rank == 0)
    printf("%d steps of %d doubles: %.1f MiB stay, and %.1f after more puts\n", steps, count,
           (double)without_call / MIB, (double)after_call / MIB);
  ck_assert_int_le(after_call, LIMIT);
  ck_assert_int_le(readable_arena_bytes(), LIMIT);
  free(data);
  xt_redist_delete(redist);
}

START_TEST(a_backlog_of_large_messages_is_given_back) { check_backlog(20000, STEPS); }
END_TEST

/* Several of these share a page. It takes many to pass the limit, and MPI would keep a queue of
 * them all. */
START_TEST(a_backlog_of_small_messages_is_given_back) { check_backlog(250, 50 * STEPS); }
END_TEST

int main(int argc, char **argv) {
  if (!usage_is_measurable()) return SKIPPED;
  return test_main(argc, argv,
                   (struct test_plan){TESTS(a_backlog_of_large_messages_is_given_back,
                                            a_backlog_of_small_messages_is_given_back),
                                      .each_transport = true});
}
