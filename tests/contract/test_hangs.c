/* Waits that can never end become errors, and those that can are left alone. The library's clock
 * runs fast here.
 * RANKS: 4 4/2 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "comm/twin.h"
#include "ring.h"

enum { USUAL_SPEED = 10 };

static double speed = USUAL_SPEED;

/* MPICH 4.0 never frees the datatype of a receive that was cancelled. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
const char *__lsan_default_suppressions(void) { return "leak:libmpich\nleak:libucs\n"; }

/* One message to hold back, and when to let it go. */
static struct {
  int to, tag, count;
  MPI_Comm comm;
  double until;
  char bytes[4096];
} held = {.to = -1};

/* Rank 0 is told as soon as this rank has written to its captured standard error. */
static bool tells_of_output;

double MPI_Wtime(void) {
  static double real;
  static double fast;
  const double now = PMPI_Wtime();
  fast += real ? (now - real) * speed : 1;
  real = now;
  if (held.count && fast > held.until) {
    PMPI_Send(held.bytes, held.count, MPI_BYTE, held.to, held.tag, held.comm);
    held.count = 0;
    held.to = -1;
  }
  if (tells_of_output && lseek(STDERR_FILENO, 0, SEEK_CUR) > 0) {
    tells_of_output = false;
    PMPI_Send(NULL, 0, MPI_BYTE, 0, 0, test_comm);
  }
  return fast;
}

static int control_messages;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  control_messages += tag == XTI_TAG_CONTROL;
  if (rank != held.to || tag < XTI_TAG_CHECKED_HELLO || tag >= XTI_TAG_FIRST_FREE)
    return PMPI_Isend(data, count, type, rank, tag, comm, request);
  held.until = MPI_Wtime() + 6;
  memcpy(held.bytes, data, (size_t)count);
  held.count = count;
  held.tag = tag;
  held.comm = comm;
  *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}

/* Standard error goes to a file between these two. */
static FILE *captured;
static int saved_stderr;

static void capture_stderr(void) {
  captured = tmpfile();
  saved_stderr = dup(STDERR_FILENO);
  dup2(fileno(captured), STDERR_FILENO);
}

static const char *captured_text(void) {
  static char text[2000];
  dup2(saved_stderr, STDERR_FILENO);
  close(saved_stderr);
  rewind(captured);
  text[fread(text, 1, sizeof text - 1, captured)] = '\0';
  fclose(captured);
  return text;
}

static int get(const struct ring *ring, Xt_redist redist) {
  return xt_redist_get(redist, 1, (void *[]){ring->dst}, NULL);
}

static void put(const struct ring *ring, Xt_redist redist) {
  xt_redist_put(redist, 1, (const void *[]){ring->src}, NULL);
}

/* Rank 1 deletes the redist after one put, and sits in a barrier. */
START_TEST(a_peer_that_has_deleted_the_redist) {
  test_catch_errors();
  for (int kind = 0; kind < 4; kind++) {
    struct ring ring = ring_new(kind % 2 ? LARGE : SMALL, kind == 1);
    Xt_redist redist = xt_redist_copy(ring.redist);
    xt_redist_set_name(redist, "sst");
    ring_fill(&ring, ring.src, kind);
    put(&ring, redist);
    ck_assert_int_eq(get(&ring, redist), 0);
    ring_check(&ring, ring.dst, kind);
    if (test_rank == 2) {
      Xt_request request;
      int status = xt_redist_get(redist, 1, (void *[]){ring.dst}, kind < 2 ? NULL : &request);
      for (int done = kind < 2; !done;) status = xt_request_test(&request, &done);
      ck_assert_int_eq(status, XT_ERR_PEER);
      test_expect_error("rank 2 waits on redist \"sst\" for rank 1, which has deleted it");
      ck_assert_int_eq(get(&ring, redist), XT_ERR_PEER);
      test_expect_error("given up its link with rank 1");
    }
    if (test_rank == 1) xt_redist_delete(redist);
    MPI_Barrier(test_comm);
    if (test_rank != 1) xt_redist_delete(redist);
    ring_round(&ring, ring.redist);
    ring_free(&ring);
  }
}
END_TEST

/* The source overlaps the destination, so the send that is given up is from a copy. */
START_TEST(a_large_send_to_a_deleted_redist) {
  test_catch_errors();
  struct ring ring = ring_new(4 * LARGE, false);
  Xt_redist redist = xt_redist_copy(ring.redist);
  if (test_rank == 1) xt_redist_delete(redist);
  if (test_rank == 3) put(&ring, redist);
  if (test_rank == 3) put(&ring, redist);
  if (test_rank == 0) {
    int status = xt_redist_s_exchange1(redist, ring.src, ring.src);
    if (!status) status = xt_redist_s_exchange1(redist, ring.src, ring.src);
    ck_assert_int_eq(status, XT_ERR_PEER);
    test_expect_error("for rank 1, which has deleted it");
  }
  MPI_Barrier(test_comm);
  capture_stderr();
  if (test_rank != 1) xt_redist_delete(redist);
  ring_round(&ring, ring.redist);
  ring_free(&ring);
  captured_text();
}
END_TEST

START_TEST(a_peer_that_has_finalised) {
  test_catch_errors();
  struct ring ring = ring_new(SMALL, false);
  if (test_rank == 1) xt_finalize();
  if (test_rank == 2) {
    ck_assert_int_eq(get(&ring, ring.redist), XT_ERR_PEER);
    test_expect_error("for rank 1, which has finalised");
  }
  if (test_rank != 1) {
    Xt_redist made = xt_redist_p2p_new(ring.map, MPI_DOUBLE);
    ck_assert_ptr_null(made);
    test_expect_error("waits for rank 1, which has finalised without making the matching call");
  }
  MPI_Barrier(test_comm);
  ring_free(&ring);
  xt_finalize();
  xt_initialize(test_comm);
}
END_TEST

/* Each rank gets from the rank before it, on a redist and a communicator of its own. */
START_TEST(a_circle_of_exchanges) {
  test_catch_errors();
  for (int count = SMALL; count <= LARGE; count += LARGE - SMALL) {
    struct ring ring = ring_new(count, false);
    Xt_redist redists[4];
    for (int i = 0; i < 4; i++) {
      MPI_Comm comm;
      MPI_Comm_dup(test_comm, &comm);
      Xt_xmap map = ring_map(count, false, comm);
      redists[i] = xt_redist_p2p_new(map, MPI_DOUBLE);
      xt_redist_set_name(redists[i], (char[]){(char)('a' + i), '\0'});
      xt_xmap_delete(map);
      MPI_Comm_free(&comm);
    }
    ck_assert_int_eq(get(&ring, redists[test_rank]), XT_ERR_DEADLOCK);
    const char *message = test_expect_error("is in a circle of 4 ranks");
    for (int i = 0; i < 4; i++) {
      char entry[80];
      snprintf(entry, sizeof entry, "rank %d in xt_redist_get on redist \"%c\"", i, 'a' + i);
      ck_assert_msg(strstr(message, entry), "%s", message);
    }
    MPI_Barrier(test_comm);
    for (int i = 0; i < 4; i++) xt_redist_delete(redists[i]);
    ring_round(&ring, ring.redist);
    ring_free(&ring);
  }
}
END_TEST

/* Rank 2 waits for data from rank 1, which waits in a collective call for all ranks. That call goes
 * on once rank 2 has given up. The first round is on a communicator that is new to the library. */
START_TEST(a_circle_through_a_collective_call) {
  test_catch_errors();
  MPI_Comm comm;
  MPI_Comm_dup(test_comm, &comm);
  for (int round = 0; round < 2; round++) {
    struct ring ring = ring_new(SMALL, false);
    if (test_rank == 2) {
      ck_assert_int_eq(get(&ring, ring.redist), XT_ERR_DEADLOCK);
      test_expect_error("rank 1 in xt_xmap_dist_dir_new");
    }
    xt_xmap_delete(ring_map(SMALL, false, comm));
    ring_free(&ring);
  }
  MPI_Comm_free(&comm);
}
END_TEST

START_TEST(a_circle_through_a_constructor) {
  test_catch_errors();
  const int active = test_rank < 2;
  Xt_idxlist src = xt_idxvec_new(&(Xt_int){test_rank}, 1);
  Xt_idxlist dst = xt_idxvec_new(&(Xt_int){!test_rank}, active);
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, test_comm);
  Xt_redist first = xt_redist_p2p_new(map, MPI_INT);
  int sent = test_rank;
  int got = -1;
  if (test_rank == 0) ck_assert_ptr_null(xt_redist_p2p_new(map, MPI_INT));
  if (test_rank == 1)
    ck_assert_int_eq(xt_redist_get(first, 1, (void *[]){&got}, NULL), XT_ERR_DEADLOCK);
  if (active) test_expect_error("rank 0 in xt_redist_p2p_new");
  MPI_Barrier(test_comm);
  Xt_redist second = xt_redist_p2p_new(map, MPI_INT);
  ck_assert_int_eq(xt_redist_s_exchange1(second, &sent, &got), 0);
  ck_assert_int_eq(got, active ? !test_rank : -1);
  xt_redist_delete(first);
  xt_redist_delete(second);
  xt_xmap_delete(map);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
}
END_TEST

/* The others wait in a chain for rank 0, which is busy until each has said so. */
START_TEST(a_slow_peer_is_no_error) {
  struct ring ring = ring_new(LARGE, false);
  xt_redist_set_name(ring.redist, "runoff");
  capture_stderr();
  MPI_Barrier(test_comm);
  speed = 3000;
  tells_of_output = test_rank != 0;
  for (int other = 1; test_rank == 0 && other < test_size; other++)
    MPI_Recv(NULL, 0, MPI_BYTE, other, 0, test_comm, MPI_STATUS_IGNORE);
  if (test_rank == 0) put(&ring, ring.redist);
  get(&ring, ring.redist);
  if (test_rank != 0) put(&ring, ring.redist);
  speed = USUAL_SPEED;
  char expected[200];
  snprintf(expected, sizeof expected,
           "crosstide: rank %d has waited five minutes in xt_redist_get on redist \"runoff\" for "
           "rank %d, and goes on waiting\n",
           test_rank, rank_before());
  const char *text = captured_text();
  if (test_rank != 0) ck_assert_str_eq(text, expected);
  ring_free(&ring);
}
END_TEST

/* Rank 0 gets a value from each rank that `sources` names. */
static Xt_xmap map_to_first(const Xt_int *sources, int count, MPI_Comm comm) {
  Xt_idxlist src = xt_idxvec_new(&(Xt_int){test_rank}, 1);
  Xt_idxlist dst = xt_idxvec_new(sources, test_rank == 0 ? count : 0);
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, comm);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
  return map;
}

/* Rank 2 has done its part and finalised, while rank 0 still waits for rank 1. */
START_TEST(a_slow_peer_makes_no_other_seem_lost) {
  Xt_xmap map = map_to_first((Xt_int[]){1, 2}, 2, test_comm);
  xt_redist_delete(xt_redist_p2p_new(map, MPI_INT));
  if (test_rank == 1) usleep(400000);
  Xt_redist redist = xt_redist_p2p_new(map, MPI_INT);
  int got[2] = {0};
  ck_assert_int_eq(xt_redist_s_exchange1(redist, &test_rank, got), 0);
  ck_assert_int_eq(got[1], test_rank == 0 ? 2 : 0);
  xt_redist_delete(redist);
  xt_xmap_delete(map);
  xt_finalize();
  MPI_Barrier(test_comm);
  xt_initialize(test_comm);
}
END_TEST

/* Rank 2 takes two maps in the other order, and waits in an exchange for rank 0. */
START_TEST(a_slow_peer_makes_no_circle) {
  Xt_xmap maps[] = {map_to_first((Xt_int[]){1, 2}, 2, test_comm),
                    map_to_first((Xt_int[]){2}, 1, test_comm)};
  Xt_redist redists[2] = {NULL};
  int got[2][2] = {{0}};
  if (test_rank == 1) usleep(500000);
  for (int n = 0; n < 2; n++) {
    const int i = test_rank == 2 ? 1 - n : n;
    redists[i] = xt_redist_p2p_new(maps[i], MPI_INT);
    if (test_rank == 2) xt_redist_s_exchange1(redists[i], &test_rank, NULL);
  }
  for (int i = 1; i >= 0; i--) {
    if (test_rank != 2) xt_redist_s_exchange1(redists[i], &test_rank, got[i]);
    if (test_rank == 0) ck_assert_int_eq(got[i][0], 1 + i);
    xt_redist_delete(redists[i]);
    xt_xmap_delete(maps[i]);
  }
}
END_TEST

/* An answer could arrive after the prober had freed its twin, in a context that MPI has reused. */
START_TEST(an_old_probe_gets_no_answer) {
  MPI_Comm comm;
  MPI_Comm_dup(test_comm, &comm);
  Xt_xmap map = map_to_first((Xt_int[]){1}, 1, comm);
  Xt_redist redist = xt_redist_p2p_new(map, MPI_INT);
  int got;
  xt_xmap_delete(map);
  MPI_Comm_free(&comm);
  if (test_rank == 1) usleep(300000);
  xt_redist_s_exchange1(redist, &test_rank, &got);
  MPI_Barrier(test_comm);
  control_messages = 0;
  xt_redist_delete(redist);
  ck_assert_int_eq(control_messages, (test_rank < 2) + test_size - 1);
}
END_TEST

START_TEST(messages_that_nobody_gets_are_reported) {
  struct ring ring = ring_new(LARGE, false);
  Xt_redist redist = xt_redist_copy(ring.redist);
  xt_redist_set_name(redist, "flux");
  for (int i = 0; i < 3; i++) put(&ring, redist);
  get(&ring, redist);
  capture_stderr();
  xt_redist_delete(redist);
  redist = xt_redist_copy(ring.redist);
  ring_round(&ring, redist);
  xt_redist_delete(redist);
  xt_redist_delete(xt_redist_copy(ring.redist));
  char expected[200];
  snprintf(expected, sizeof expected,
           "crosstide: rank %d never received 2 messages that rank %d sent on redist \"flux\"\n",
           test_rank, rank_before());
  ck_assert_str_eq(captured_text(), expected);
  ring_free(&ring);
}
END_TEST

/* Rank 0 names rank 1 in vain. Ranks 2 and 3 name each other, but one hello comes too late. */
START_TEST(a_rank_that_is_given_up_is_told) {
  test_catch_errors();
  struct Xt_redist_msg message = {test_rank ^ 1, MPI_INT};
  const int count = test_rank != 1;
  xt_redist_delete(xt_redist_single_array_base_new(0, 0, NULL, NULL, test_comm));
  if (test_rank == 2) held.to = 3;
  Xt_redist made = xt_redist_single_array_base_new(count, count, &message, &message, test_comm);
  ck_assert_int_eq(!made, count);
  if (count) test_expect_error(test_rank == 2 ? "for rank 3, which has given it up" : "expects 0");
  while (held.count) MPI_Wtime();
  xt_redist_delete(made);
  MPI_Barrier(test_comm);
  struct ring ring = ring_new(SMALL, false);
  ring_round(&ring, ring.redist);
  ring_free(&ring);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(a_peer_that_has_deleted_the_redist, a_large_send_to_a_deleted_redist,
                               a_peer_that_has_finalised, a_circle_of_exchanges,
                               a_circle_through_a_collective_call, a_circle_through_a_constructor,
                               a_slow_peer_is_no_error, a_slow_peer_makes_no_other_seem_lost,
                               a_slow_peer_makes_no_circle, an_old_probe_gets_no_answer,
                               messages_that_nobody_gets_are_reported,
                               a_rank_that_is_given_up_is_told),
                         .each_transport = true});
}
