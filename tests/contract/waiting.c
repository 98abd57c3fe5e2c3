/* Who waits, and who makes progress. Each test hangs if the promise is broken. */
#include <unistd.h>

#include "redist/redist.h"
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
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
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
    free(src[i]);
    free(dst[i]);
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
    free(heap);
    xt_field_free(field);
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
    ring_fill(&ring, ring.src, 0);
    ring_fill(&ring, second, 1);
    begin_turn();
    xt_redist_put(ring.redist, 1, (const void *[]){ring.src}, &puts[0]);
    xt_redist_put(ring.redist, 1, (const void *[]){second}, &puts[1]);
    end_turn();
    for (int step = 0; step < 2; step++) {
      xt_redist_get(ring.redist, 1, (void *[]){ring.dst}, NULL);
      ring_check(&ring, ring.dst, step);
    }
    xt_request_wait(&puts[1]);
    xt_request_wait(&puts[0]);
    ring_round(&ring, ring.redist);
    free(second);
    ring_free(&ring);
  }
}
END_TEST

/* All ranks put three times before any of them gets. */
START_TEST(a_put_never_waits_for_its_get) {
  for (int kind = 0; kind < 4; kind++) {
    struct ring ring = ring_new(kind % 2 ? 4 * LARGE : SMALL, kind / 2);
    begin_turn();
    for (int step = 0; step < 3; step++) {
      Xt_request request = XT_REQUEST_NULL;
      ring_fill(&ring, ring.src, step);
      xt_redist_put(ring.redist, 1, (const void *[]){ring.src}, step == 1 ? &request : NULL);
      xt_request_wait(&request);
    }
    end_turn();
    MPI_Barrier(test_comm);
    for (int step = 0; step < 3; step++) {
      xt_redist_get(ring.redist, 1, (void *[]){ring.dst}, NULL);
      ring_check(&ring, ring.dst, step);
    }
    ring_free(&ring);
  }
}
END_TEST

/* Odd ranks take the maps in the opposite order, and then their copies of the redists too. */
START_TEST(redists_made_in_opposite_orders) {
  enum { MAPS = 3 };
  for (int count = SMALL; count <= LARGE; count += LARGE - SMALL) {
    struct ring rings[MAPS];
    Xt_redist made[2 * MAPS] = {NULL};
    Xt_request requests[2 * MAPS];
    double *dst[2 * MAPS];
    for (int i = 0; i < MAPS; i++) rings[i] = ring_new(count, i == 1);
    for (int n = 0; n < 2 * MAPS; n++) {
      const int i = test_rank % 2 ? MAPS - 1 - n % MAPS : n % MAPS;
      made[n / MAPS * MAPS + i] =
          n < MAPS ? xt_redist_p2p_new(rings[i].map, MPI_DOUBLE) : xt_redist_copy(made[i]);
    }
    xt_redist_delete(xt_redist_p2p_new(rings[test_rank % 2].map, MPI_DOUBLE));
    xt_redist_delete(xt_redist_p2p_new(rings[1 - test_rank % 2].map, MPI_DOUBLE));
    for (int i = 0; i < 2 * MAPS; i++) {
      ring_fill(&rings[i % MAPS], dst[i] = new_doubles(count), i);
      xt_redist_a_exchange1(made[i], dst[i], dst[i], &requests[i]);
    }
    ck_assert_int_eq(xt_request_wait_all(2 * MAPS, requests), 0);
    for (int i = 0; i < 2 * MAPS; i++) {
      ck_assert(requests[i] == XT_REQUEST_NULL);
      ring_check(&rings[i % MAPS], dst[i], i);
      xt_redist_delete(made[i]);
      free(dst[i]);
    }
    for (int i = 0; i < MAPS; i++) ring_free(&rings[i]);
  }
}
END_TEST

/* One is made from a map, and the other from a redist that has none. */
START_TEST(unrelated_redists_made_in_opposite_orders) {
  struct ring ring = ring_new(1, false);
  Xt_redist parent = xt_redist_single_array_base_new(
      1, 1, &(struct Xt_redist_msg){rank_after(), MPI_DOUBLE},
      &(struct Xt_redist_msg){rank_before(), MPI_DOUBLE}, test_comm);
  Xt_redist made[2] = {NULL};
  Xt_request requests[2];
  double values[2];
  for (int n = 0; n < 2; n++) {
    const int i = (n + test_rank) % 2;
    made[i] = i ? xt_redist_repeat_new(parent, 8, 8, 1, (int[]){0})
                : xt_redist_p2p_new(ring.map, MPI_DOUBLE);
  }
  for (int i = 0; i < 2; i++) {
    ring_fill(&ring, &values[i], i);
    xt_redist_a_exchange1(made[i], &values[i], &values[i], &requests[i]);
  }
  xt_request_wait_all(2, requests);
  for (int i = 0; i < 2; i++) {
    ring_check(&ring, &values[i], i);
    xt_redist_delete(made[i]);
  }
  xt_redist_delete(parent);
  ring_free(&ring);
}
END_TEST

START_TEST(unused_redists_made_in_opposite_orders_return_their_tags) {
  enum { ROUNDS = 40 };
  struct ring rings[] = {ring_new(SMALL, false), ring_new(SMALL, true)};
  const struct xti_comm *twin = rings[0].redist->comm;
  const int before = twin->num_tags;
  for (int n = 0; n < 2 * ROUNDS; n++)
    xt_redist_delete(xt_redist_p2p_new(rings[(n + test_rank) % 2].map, MPI_DOUBLE));
  ck_assert_int_lt(twin->num_tags - before, ROUNDS / 2);
  for (int i = 0; i < 2; i++) {
    ring_round(&rings[i], rings[i].redist);
    ring_free(&rings[i]);
  }
}
END_TEST

static int fail_to_combine(const void *in, void *inout, int count, MPI_Datatype type, void *data) {
  (void)in;
  (void)inout;
  (void)count;
  (void)type;
  return ++*(int *)data;
}

/* The operator fails on a rank's message to itself, while the other peer has yet to start. */
START_TEST(a_local_failure_makes_no_call_wait) {
  test_catch_errors();
  struct Xt_redist_msg sends[] = {{test_rank, MPI_DOUBLE}, {rank_after(), MPI_DOUBLE}};
  MPI_Datatype second;
  MPI_Type_create_hindexed_block(1, 1, (MPI_Aint[]){8}, MPI_DOUBLE, &second);
  struct Xt_redist_msg receives[] = {{test_rank, MPI_DOUBLE}, {rank_before(), second}};
  Xt_redist redist = xt_redist_single_array_base_new(2, 2, sends, receives, test_comm);
  int calls = 0;
  int done = 0;
  Xt_op op = xt_op_new(fail_to_combine, 0, &calls);
  double src = 1;
  double dst[2] = {0};
  Xt_request request;
  begin_turn();
  ck_assert(
      !xt_redist_accumulate(redist, 1, (const void *[]){&src}, (void *[]){dst}, op, &request));
  ck_assert_int_gt(calls, 0);
  if (test_rank == 0) ck_assert(!xt_request_test(&request, &done) && !done);
  end_turn();
  ck_assert_int_eq(xt_request_wait(&request), XT_ERR_OPERATOR);
  test_expect_error("operator that failed");
  MPI_Type_free(&second);
  xt_op_delete(op);
  xt_redist_delete(redist);
}
END_TEST

/* Counts the calls of MPI_Test while rank 0 starts requests that nobody answers yet. */
START_TEST(live_requests_cost_no_more_each) {
  enum { REQUESTS = 2000 };
  static Xt_request requests[REQUESTS];
  struct ring ring = ring_new(SMALL, true);
  double *dst = new_doubles(REQUESTS * SMALL);
  ring_fill(&ring, ring.src, 1);
  begin_turn();
  const int64_t before = num_mpi_tests;
  for (int i = 0; i < REQUESTS; i++)
    xt_redist_a_exchange1(ring.redist, ring.src, dst + i * SMALL, &requests[i]);
  ck_assert_int_le(num_mpi_tests - before, 6 * REQUESTS);
  end_turn();
  xt_request_wait_all(REQUESTS, requests);
  for (int i = 0; i < REQUESTS; i++) ring_check(&ring, dst + i * SMALL, 1);
  free(dst);
  ring_free(&ring);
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
    if (test_rank == 0) {
      usleep(5000);
      MPI_Ssend(NULL, 0, MPI_INT, 1, 0, test_comm);
    }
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
                  puts_and_gets_meet_in_order, a_put_never_waits_for_its_get,
                  redists_made_in_opposite_orders, unrelated_redists_made_in_opposite_orders,
                  unused_redists_made_in_opposite_orders_return_their_tags,
                  a_local_failure_makes_no_call_wait, live_requests_cost_no_more_each,
                  a_rank_puts_to_itself, waiting_keeps_mpi_progressing));
}
