/* Mistakes in exchanges and in local calls. */
#include <limits.h>

#include "topics.h"

enum { STEP = 7 };

/* The culprit's destination learns that no data will come, and all other ranks get theirs. */
static void expect_refusal(const struct ring *ring, int status, bool wrong, const char *text) {
  if (wrong) {
    ck_assert_msg(status, "accepted what should give \"%s\"", text);
    test_expect_error(text);
  } else if (test_rank == 2) {
    ck_assert_int_eq(status, XT_ERR_PEER);
    test_expect_error("rank 2 got no data from rank 1");
  } else {
    ck_assert_int_eq(status, 0);
    ring_check(ring, ring->dst, STEP);
  }
  ring_round(ring, ring->redist);
  ring_fill(ring, ring->src, STEP);
}

static int exchange_and_wait(const struct ring *ring, struct Xt_exchange call) {
  Xt_request request = (Xt_request)&call;
  int status = xt_redist_exchange(ring->redist, &call, &request);
  ck_assert(!status || request == XT_REQUEST_NULL);
  return status ? status : xt_request_wait(&request);
}

#define REFUSED(text, call) FOR_CULPRITS expect_refusal(&ring, call, wrong, text)

/* The culprits make a plain call with some members changed. */
#define REFUSED_WITH(text, ...)                                                                    \
  FOR_CULPRITS {                                                                                   \
    struct Xt_exchange call = {.num_arrays = 1, .src_data = &src, .dst_data = &dst};               \
    if (wrong) (void)(__VA_ARGS__);                                                                \
    expect_refusal(&ring, exchange_and_wait(&ring, call), wrong, text);                            \
  }

static void try_bad_calls(int count, bool backwards) {
  struct ring ring = ring_new(count, backwards);
  Xt_redist redist = ring.redist;
  const void *src = ring.src;
  void *dst = ring.dst;
  const int64_t size = 8 * (int64_t)count;
  ring_fill(&ring, ring.src, STEP);
  REFUSED("NULL for source array 1", xt_redist_s_exchange1(redist, wrong ? NULL : src, dst));
  REFUSED("NULL for destination array", xt_redist_s_exchange1(redist, src, wrong ? NULL : dst));
  REFUSED("2 arrays to a redist that takes 1", xt_redist_s_exchange(redist, 1 + wrong, &src, &dst));
  REFUSED("NULL for request", wrong ? xt_redist_a_exchange1(redist, src, dst, NULL)
                                    : xt_redist_s_exchange1(redist, src, dst));
  REFUSED("NULL for op", wrong ? xt_redist_accumulate(redist, 1, &src, &dst, NULL, NULL)
                               : xt_redist_s_exchange1(redist, src, dst));
  REFUSED("NULL for exchange",
          wrong ? xt_redist_exchange(redist, NULL, NULL) : xt_redist_s_exchange1(redist, src, dst));
  REFUSED_WITH("NULL for source", call.src_data = NULL);
  REFUSED_WITH("-1 arrays", call.num_arrays = -1);
  REFUSED_WITH("3 for halves", call.halves = 3);
  REFUSED_WITH("2 for level_order", call.level_order = 2);
  REFUSED_WITH("negative number of levels (-4)", call.num_levels = -4);
  REFUSED_WITH("negative number of fields (-1)", call.num_fields = -1);
  REFUSED_WITH("takes 2147483647", call.num_fields = INT_MAX);
  REFUSED_WITH("2^60", call.num_levels = 9, call.src_level_stride = INT64_MAX / 2);
  struct Xt_shape short_one = {.size = size - 1}, too_many = {.size = size, .ndims = 16};
  struct Xt_shape untrue = {size, 8, 1, {{count + 1, 8}}}, folded = {size, 8, 1, {{count, 0}}};
  REFUSED_WITH("too small", call.src_shapes = &short_one);
  REFUSED_WITH("too small", call.dst_shapes = &short_one);
  REFUSED_WITH("16 for a shape's ndims", call.src_shapes = &too_many);
  REFUSED_WITH("do not give its size", call.dst_shapes = &untrue);
  REFUSED_WITH("two values in one place", call.dst_shapes = &folded);
  REFUSED_WITH("levels 0 bytes apart, which overlap", call.num_levels = 2);
  ring_free(&ring);
}

START_TEST(bad_arguments_of_exchanges) {
  test_catch_errors();
  try_bad_calls(SMALL, true);
  try_bad_calls(LARGE / 8, false);
}
END_TEST

START_TEST(levels_that_disagree) {
  test_catch_errors();
  for (int kind = 0; kind < 4; kind++) {
    struct ring ring = ring_new(kind & 1 ? LARGE / 2 : SMALL, kind & 2);
    const int levels = test_rank == 1 ? 3 : 2, size = levels * ring.count;
    double *src = new_doubles(size), *dst = new_doubles(4 * ring.count);
    for (int i = 0; i < size; i++) src[i] = 1;
    struct Xt_exchange call = {1, (const void *[]){src}, (void *[]){dst}, .num_levels = levels};
    call.src_level_stride = call.dst_level_stride = 8 * ring.count;
    int status = xt_redist_exchange(ring.redist, &call, NULL), beyond = 0;
    ck_assert_int_eq(status, test_rank == 1 || test_rank == 2 ? XT_ERR_MISMATCH : 0);
    if (status) test_expect_error("which sent another number");
    for (int i = size; i < 4 * ring.count; i++) beyond += dst[i] != 0;
    ck_assert_int_eq(beyond, 0);
    ring_round(&ring, ring.redist);
    free(src);
    free(dst);
    ring_free(&ring);
  }
}
END_TEST

/* Rank 1 arranges the same number of bytes in another way, before and after a call that agrees. */
START_TEST(level_orders_that_disagree) {
  static const struct {
    int fields, levels, order;
  } ways[] = {{1, 6, XT_LEVELS_SLOWEST},
              {1, 6, XT_LEVELS_FASTEST},
              {2, 3, XT_LEVELS_FASTEST},
              {3, 2, XT_LEVELS_FASTEST}};
  test_catch_errors();
  for (int count = SMALL; count <= LARGE / 8; count += LARGE / 8 - SMALL) {
    struct ring ring = ring_new(count, false);
    double *src = new_doubles(6 * count);
    double *dst = new_doubles(6 * count);
    for (int pair = 0; pair < 16; pair++) {
      const int way = test_rank == 1 ? pair / 4 : pair % 4;
      const int size = ways[way].levels * count;
      struct Xt_exchange call = {ways[way].fields,
                                 (const void *[]){src, src + size % (6 * count), src + 4 * count},
                                 (void *[]){dst, dst + size % (6 * count), dst + 4 * count},
                                 .num_fields = ways[way].fields,
                                 .num_levels = ways[way].levels,
                                 .level_order = ways[way].order};
      call.src_level_stride = call.dst_level_stride = 8 * count;
      const int status = xt_redist_exchange(ring.redist, &call, NULL);
      const bool refused = pair / 4 != pair % 4 && (test_rank == 1 || test_rank == 2);
      ck_assert_int_eq(status, refused ? XT_ERR_MISMATCH : 0);
      if (status) test_expect_error("levels in another order");
      if (pair % 3 == 0) ring_round(&ring, ring.redist);
    }
    free(src);
    free(dst);
    ring_free(&ring);
  }
}
END_TEST

/* Nothing is stored, and an operator makes the same call legal. */
static void expect_collision(Xt_redist redist, int num_arrays, int apart, bool wrong) {
  double src[2 * SMALL], dst[2 * SMALL] = {0}, sum = 0;
  for (int i = 0; i < 2 * SMALL; i++) src[i] = 1;
  const void *from[] = {src, src};
  void *to[] = {dst, dst + apart};
  int status = xt_redist_s_exchange(redist, num_arrays, from, to);
  ck_assert_int_eq(status, wrong ? XT_ERR_COLLISION : test_rank == 2 ? XT_ERR_PEER : 0);
  if (status) test_expect_error(wrong ? "two values in one place" : "rank 1");
  if (!status) memset(dst, 0, sizeof dst);
  ck_assert_int_eq(xt_redist_accumulate(redist, num_arrays, from, to, XT_SUM, NULL), 0);
  for (int i = 0; i < 2 * SMALL; i++) sum += dst[i];
  struct Xt_msg_info info;
  xt_redist_get_recv_msg(redist, 0, &info);
  ck_assert(8 * sum == (double)(info.bytes * xt_redist_get_num_recv_msg(redist)));
  xt_redist_delete(redist);
}

START_TEST(two_values_for_one_place) {
  test_catch_errors();
  struct ring ring = ring_new(SMALL, false);
  Xt_redist twice[] = {ring.redist, ring.redist};
  FOR_CULPRITS {
    const int apart = SMALL - wrong;
    const MPI_Aint displacements[] = {0, 8 * apart};
    int offsets[SMALL] = {7, 2, 9, 0, 11, 4, 1, 10, 3, 6, 5, wrong ? 9 : 8};
    struct Xt_offset_ext whole = {0, SMALL, 1}, extent = {0, SMALL, !wrong};
    expect_collision(xt_redist_p2p_off_new(ring.map, NULL, offsets, MPI_DOUBLE), 1, 0, wrong);
    expect_collision(xt_redist_p2p_ext_new(ring.map, 1, &whole, 1, &extent, MPI_DOUBLE), 1, 0,
                     wrong);
    expect_collision(xt_redist_repeat_new(ring.redist, 8, 8, 2, (int[]){0, apart}), 1, 0, wrong);
    expect_collision(xt_redist_collection_new(twice, 2, -1, test_comm), 2, apart, wrong);
    expect_collision(
        xt_redist_collection_static_new(twice, 2, displacements, displacements, test_comm), 1, 0,
        wrong);
    MPI_Datatype pair, narrow;
    MPI_Type_contiguous(2, MPI_DOUBLE, &pair);
    MPI_Type_create_resized(pair, 0, wrong ? 8 : 16, &narrow);
    expect_collision(xt_redist_p2p_new(ring.map, narrow), 1, 0, wrong);
    MPI_Type_free(&pair);
    MPI_Type_free(&narrow);
  }
  struct Xt_redist_msg both_sides[] = {{rank_before(), MPI_DOUBLE}, {rank_after(), MPI_DOUBLE}};
  expect_collision(xt_redist_single_array_base_new(2, 2, both_sides, both_sides, test_comm), 1, 0,
                   true);
  ring_free(&ring);
}
END_TEST

static int refuse_to_combine(const void *in, void *inout, int count, MPI_Datatype type,
                             void *data) {
  (void)in;
  (void)inout;
  (void)count;
  (void)type;
  (void)data;
  return test_rank == 1;
}

START_TEST(an_operator_that_fails) {
  test_catch_errors();
  struct ring ring = ring_new(LARGE, false);
  Xt_op op = xt_op_new(refuse_to_combine, 0, NULL);
  int status = xt_redist_accumulate(ring.redist, 1, (const void *[]){ring.src},
                                    (void *[]){ring.dst}, op, NULL);
  ck_assert_int_eq(status, test_rank == 1 ? XT_ERR_OPERATOR : 0);
  ck_assert_int_eq(test_take_errors(), test_rank == 1);
  ring_round(&ring, ring.redist);
  xt_op_delete(op);
  ring_free(&ring);
}
END_TEST

/* Nor may a later redist mistake the message for one of its own. */
START_TEST(a_message_that_nobody_gets) {
  struct ring ring = ring_new(SMALL, false);
  Xt_redist dropped = xt_redist_copy(ring.redist);
  xt_redist_put(dropped, 1, (const void *[]){ring.src}, NULL);
  xt_redist_delete(dropped);
  for (int i = 0; i < 3; i++) {
    Xt_redist later = xt_redist_copy(ring.redist);
    ring_round(&ring, later);
    xt_redist_delete(later);
  }
  ring_free(&ring);
}
END_TEST

#define FAILS(text, failed) (ck_assert(failed), test_expect_error(text))

START_TEST(bad_local_calls) {
  test_catch_errors();
  struct ring ring = ring_new(SMALL, false);
  Xt_redist redist = ring.redist;
  Xt_redist pair = xt_redist_collection_new((Xt_redist[]){redist, redist}, 2, 0, test_comm);
  Xt_config config = xt_config_new();
  Xt_request request = XT_REQUEST_NULL;
  struct Xt_msg_info info;
  _Alignas(64) char no_field[128] = {0};
  int flag = 0;
  FAILS("4 for transport", xt_config_set_transport(config, 4) == XT_ERR_ARGUMENT);
  FAILS("-1 for mode", xt_config_set_redist_mthread_mode(config, -1));
  FAILS("NULL for config", xt_config_set_transport(NULL, XT_TRANSPORT_AUTO));
  FAILS("NULL for config", xt_config_set_redist_mthread_mode(NULL, XT_MT_NONE));
  FAILS("NULL for request", xt_request_wait(NULL));
  FAILS("NULL for flag", xt_request_test(&request, NULL));
  FAILS("NULL for redist", xt_redist_s_exchange1(NULL, ring.src, ring.dst));
  FAILS("NULL for redist", xt_redist_get_num_send_msg(NULL) == -1);
  FAILS("NULL for redist", xt_redist_get_num_recv_msg(NULL) == -1);
  FAILS("NULL for redist", xt_redist_get_num_arrays(NULL) == -1);
  FAILS("NULL for redist", xt_redist_get_MPI_Comm(NULL) == MPI_COMM_NULL);
  FAILS("NULL for redist", xt_redist_get_send_MPI_Datatype(NULL, 0) == MPI_DATATYPE_NULL);
  FAILS("2 arrays", xt_redist_get_recv_MPI_Datatype(pair, 0) == MPI_DATATYPE_NULL);
  FAILS("1 arrays to a redist that takes 2", xt_redist_s_exchange1(pair, ring.src, ring.dst));
  FAILS("1 for index", xt_redist_get_send_msg(redist, 1, &info));
  FAILS("NULL for info", xt_redist_get_recv_msg(redist, 0, NULL));
  FAILS("NULL for name", xt_redist_set_name(redist, NULL));
  FAILS("NULL for stream", xt_redist_print(redist, NULL));
  FAILS("out of memory", !xt_field_alloc(SIZE_MAX));
  FAILS("no live field", xt_field_free(no_field + 64));
  FAILS("MPI_COMM_NULL", xt_initialize(MPI_COMM_NULL));
  FAILS("my_map: rank", xt_raise_error("my_map", XT_ERR_RANGE, "erred") == XT_ERR_RANGE);
  ck_assert(!xt_request_wait(&request) && !xt_request_test(&request, &flag) && flag);
  ck_assert(!xt_redist_delete(NULL) && !xt_config_delete(NULL) && !xt_field_free(NULL));
  xt_config_delete(config);
  xt_redist_delete(pair);
  ring_free(&ring);
}
END_TEST

START_TEST(calls_while_the_library_is_not_running) {
  struct ring ring = ring_new(SMALL, false);
  xt_finalize();
  test_catch_errors();
  const char *const text = "without xt_initialize";
  FAILS(text, !xt_config_new());
  FAILS(text, !xt_field_alloc(8));
  FAILS(text, !xt_redist_p2p_new(ring.map, MPI_INT));
  FAILS(text, !xt_redist_copy(ring.redist));
  FAILS(text, !xt_redist_single_array_base_new(0, 0, NULL, NULL, test_comm));
  FAILS(text, xt_redist_s_exchange1(ring.redist, ring.src, ring.dst) == XT_ERR_STATE);
  setenv("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE", "many", 1);
  FAILS("MODE=many", xt_initialize(test_comm) && xt_finalized());
  unsetenv("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE");
  xt_initialize(test_comm);
  ring_round(&ring, ring.redist);
  ring_free(&ring);
}
END_TEST

void add_call_mistakes(void) {
  add_tests(TESTS(bad_arguments_of_exchanges, levels_that_disagree, level_orders_that_disagree,
                  two_values_for_one_place, an_operator_that_fails, a_message_that_nobody_gets,
                  bad_local_calls, calls_while_the_library_is_not_running));
}
