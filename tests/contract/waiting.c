/* Who waits, and who makes progress. Each test hangs if the promise is broken. */
#include <unistd.h>

#include "topics.h"

START_TEST(starting_ending_and_deleting_are_local) {
  struct ring ring = ring_new(LARGE, false);
  ring_round(&ring, ring.redist);
  begin_turn();
  ring_free(&ring);
  xt_finalize();
  ck_assert(xt_initialized() && xt_finalized());
  xt_initialize(test_comm);
  ck_assert(!xt_finalized());
  xt_idxlist_delete(xt_idxvec_new((Xt_int[]){4, 2}, 2));
  xt_field_free(xt_field_alloc(100));
  end_turn();
  ring = ring_new(SMALL, true);
  ring_round(&ring, ring.redist);
  ring_free(&ring);
}
END_TEST

/* Ranks 0 and 1 swap a value, and the others start only when those two have finished. */
START_TEST(constructors_wait_only_for_peers) {
  const int active = test_rank < 2;
  Xt_idxlist src = xt_idxvec_new(&(Xt_int){test_rank}, 1);
  Xt_idxlist dst = xt_idxvec_new(&(Xt_int){!test_rank}, active);
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, test_comm);
  struct Xt_redist_msg message = {!test_rank, MPI_INT};
  if (!active) MPI_Barrier(test_comm);
  Xt_redist first = xt_redist_p2p_new(map, MPI_INT);
  Xt_redist all[] = {
      first,
      xt_redist_copy(first),
      xt_redist_reverse(first),
      xt_redist_repeat_new(first, 4, 4, 1, (int[]){0}),
      xt_redist_collection_new(&first, 1, -1, test_comm),
      xt_redist_collection_static_new(&first, 1, (MPI_Aint[]){0}, (MPI_Aint[]){0}, test_comm),
      xt_redist_single_array_base_new(active, active, &message, &message, test_comm)};
  for (int i = 0; i < (int)(sizeof all / sizeof *all); i++) {
    int sent = 10 * i + test_rank, got = -1;
    xt_redist_s_exchange1(all[i], &sent, &got);
    ck_assert_int_eq(got, active ? 10 * i + !test_rank : -1);
    xt_redist_delete(all[i]);
  }
  if (active) MPI_Barrier(test_comm);
  xt_xmap_delete(map);
  xt_idxlist_delete(src), xt_idxlist_delete(dst);
}
END_TEST

START_TEST(deleting_in_opposite_orders) {
  struct ring ring = ring_new(LARGE / 8, false);
  const int odd = test_rank % 2;
  Xt_redist old[2], made[2];
  Xt_request requests[2];
  double *src[2], *dst[2];
  for (int i = 0; i < 2; i++) ring_round(&ring, old[i] = xt_redist_copy(ring.redist));
  for (int i = 0; i < 2; i++) {
    xt_redist_delete(old[i ^ odd]);
    made[i] = xt_redist_p2p_new(ring.map, MPI_DOUBLE);
    ring_fill(&ring, src[i] = new_doubles(ring.count), i);
    dst[i] = new_doubles(ring.count);
  }
  for (int i = odd, n = 0; n < 2; n++, i = !i)
    xt_redist_a_exchange1(made[i], src[i], dst[i], &requests[i]);
  for (int i = 0; i < 2; i++) {
    xt_request_wait(&requests[i]);
    ring_check(&ring, dst[i], i);
    xt_redist_delete(made[i]);
    free(src[i]), free(dst[i]);
  }
  ring_free(&ring);
}
END_TEST

/* Ranks 1 and 3 start their exchanges, and then stay in a barrier until the others have finished.
 * They start either before the others, or while those wait. */
static void absent_ranks(const struct ring *ring, double *src, double *dst, int count, bool early) {
  enum { MOST = 40 };
  const bool absent = test_rank % 2;
  Xt_request requests[MOST];
  int order[MOST];
  if (early && !absent) MPI_Barrier(test_comm);
  if (!early && absent) usleep(500);
  for (int i = 0; i < count; i++) {
    double *from = src + i * ring->count, *to = dst + i * ring->count;
    ring_fill(ring, from, 2 * i + early);
    if (absent)
      xt_redist_a_exchange1(ring->redist, from, to, &requests[i]);
    else
      xt_redist_s_exchange1(ring->redist, from, to);
    order[i] = i;
  }
  if (early && absent) MPI_Barrier(test_comm);
  MPI_Barrier(test_comm);
  test_shuffle(order, count);
  for (const int *i = order; i < order + count; i++) {
    if (absent) xt_request_wait(&requests[*i]);
    ring_check(ring, dst + *i * ring->count, 2 * *i + early);
  }
}

START_TEST(peers_finish_while_a_rank_is_away) {
  static const int counts[][2] = {{SMALL, 40}, {1500, 12}, {LARGE, 3}};
  for (int kind = 0; kind < 6; kind++) {
    struct ring ring = ring_new(counts[kind / 2][0], kind % 2);
    const int num_requests = counts[kind / 2][1], total = ring.count * num_requests;
    double *heap = new_doubles(2 * total), *field = xt_field_alloc(16 * (size_t)total);
    for (int early = 0; early < 2; early++) {
      absent_ranks(&ring, heap, (kind % 2 ? field : heap) + total, num_requests, early);
      absent_ranks(&ring, field, (kind % 2 ? heap : field) + total, num_requests, early);
    }
    free(heap), xt_field_free(field);
    ring_free(&ring);
  }
}
END_TEST

/* A component puts, and waits a coupling step later. */
START_TEST(puts_and_gets_meet_in_order) {
  for (int count = SMALL; count <= LARGE; count += LARGE - SMALL) {
    struct ring ring = ring_new(count, false);
    double *second = new_doubles(count);
    Xt_request puts[2];
    ring_fill(&ring, ring.src, 0), ring_fill(&ring, second, 1);
    begin_turn();
    xt_redist_put(ring.redist, 1, (const void *[]){ring.src}, &puts[0]);
    xt_redist_put(ring.redist, 1, (const void *[]){second}, &puts[1]);
    end_turn();
    for (int step = 0; step < 2; step++) {
      xt_redist_get(ring.redist, 1, (void *[]){ring.dst}, NULL);
      ring_check(&ring, ring.dst, step);
    }
    xt_request_wait(&puts[1]), xt_request_wait(&puts[0]);
    ring_round(&ring, ring.redist);
    free(second);
    ring_free(&ring);
  }
}
END_TEST

START_TEST(a_rank_puts_to_itself) {
  test_catch_errors();
  struct Xt_redist_msg self = {test_rank, MPI_INT};
  Xt_redist redist = xt_redist_single_array_base_new(1, 1, &self, &self, test_comm);
  int sent[] = {3, 4}, got[] = {0, 0}, done;
  Xt_request request;
  ck_assert_int_eq(xt_redist_get(redist, 1, (void *[]){got}, NULL), XT_ERR_STATE);
  test_expect_error("that it has not put");
  xt_redist_get(redist, 1, (void *[]){got}, &request);
  ck_assert(!xt_request_test(&request, &done) && !done);
  for (int i = 0; i < 2; i++) xt_redist_put(redist, 1, (const void *[]){sent + i}, NULL);
  xt_redist_get(redist, 1, (void *[]){got + 1}, NULL);
  xt_request_wait(&request);
  ck_assert(got[0] == 3 && got[1] == 4);
  xt_redist_delete(redist);
}
END_TEST

/* Rank 0 joins the exchange only when rank 1's MPI has matched a message of the user's. */
START_TEST(waiting_keeps_mpi_progressing) {
  struct ring ring = ring_new(SMALL, false);
  for (int by_testing = 0; by_testing < 2; by_testing++) {
    MPI_Request own = MPI_REQUEST_NULL;
    Xt_request request;
    if (test_rank == 1) MPI_Irecv(NULL, 0, MPI_INT, 0, 0, test_comm, &own);
    MPI_Barrier(test_comm);
    if (test_rank == 0) usleep(5000), MPI_Ssend(NULL, 0, MPI_INT, 1, 0, test_comm);
    ring_fill(&ring, ring.src, by_testing);
    xt_redist_a_exchange1(ring.redist, ring.src, ring.dst, &request);
    for (int done = !by_testing; !done;) xt_request_test(&request, &done);
    xt_request_wait(&request);
    ring_check(&ring, ring.dst, by_testing);
    MPI_Wait(&own, MPI_STATUS_IGNORE);
  }
  ring_free(&ring);
}
END_TEST

void add_waiting(void) {
  add_tests(TESTS(starting_ending_and_deleting_are_local, constructors_wait_only_for_peers,
                  deleting_in_opposite_orders, peers_finish_while_a_rank_is_away,
                  puts_and_gets_meet_in_order, a_rank_puts_to_itself,
                  waiting_keeps_mpi_progressing));
}
