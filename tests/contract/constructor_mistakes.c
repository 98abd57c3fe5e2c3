/* Mistakes in making a redist, on all ranks and on one. */
#include <limits.h>

#include "topics.h"

/* The culprit and its peers get the message. Ranks further off may or may not fail. */
static void expect_refusal(const struct ring *ring, Xt_redist made, bool concerned,
                           const char *text) {
  if (concerned) {
    ck_assert_msg(!made, "accepted what should give \"%s\"", text);
    ck_assert_ptr_nonnull(strstr(test_expect_error(text), "xt_redist_"));
  } else {
    ck_assert_int_eq(test_take_errors(), !made);
  }
  xt_redist_delete(made);
  made = xt_redist_copy(ring->redist);
  ring_round(ring, made);
  xt_redist_delete(made);
}

#define REFUSED(text, call) FOR_CULPRITS expect_refusal(&ring, call, !alone || test_rank <= 2, text)

static struct ring start(void) {
  test_catch_errors();
  return ring_new(SMALL, false);
}

static Xt_redist with_extents(Xt_xmap map, int count, const struct Xt_offset_ext *dst) {
  return xt_redist_p2p_ext_new(map, 1, &(struct Xt_offset_ext){0, SMALL, 1}, count, dst,
                               MPI_DOUBLE);
}

static Xt_redist with_byte_stride(Xt_xmap map, MPI_Aint start, MPI_Aint stride) {
  struct Xt_aoffset_ext extent = {start, SMALL, stride};
  return xt_redist_p2p_aext_new(map, 1, &extent, 1, &extent, MPI_DOUBLE);
}

START_TEST(bad_arguments_of_p2p) {
  struct ring ring = start();
  const struct Xt_offset_ext whole = {0, SMALL, 1};
  REFUSED("MPI_DATATYPE_NULL", xt_redist_p2p_new(ring.map, wrong ? MPI_DATATYPE_NULL : MPI_DOUBLE));
  REFUSED("negative count (-3)", with_extents(ring.map, wrong ? -3 : 1, &whole));
  REFUSED("NULL for the extents", with_extents(ring.map, 1, wrong ? NULL : &whole));
  REFUSED("extents for 0 points", with_extents(ring.map, !wrong, &whole));
  REFUSED("negative extent size (-2)",
          with_extents(ring.map, 1, &(struct Xt_offset_ext){0, wrong ? -2 : SMALL, 1}));
  REFUSED("extents for 11 points, but the map uses position 11",
          with_extents(ring.map, 1, &(struct Xt_offset_ext){0, SMALL - wrong, 1}));
  REFUSED("overflow", with_byte_stride(ring.map, 0, wrong ? INT64_MAX / 4 : 8));
  REFUSED("2^60", with_byte_stride(ring.map, wrong ? INT64_MAX - 90 : 0, 8));
  REFUSED("overflow", with_byte_stride(ring.map, 0, wrong ? INT64_MIN : 8));
  ring_free(&ring);
}
END_TEST

/* All blocks have size 2, but for the destination's first two. */
static Xt_redist with_blocks(Xt_xmap map, int count, int first, int second) {
  int src[SMALL], dst[SMALL];
  for (int i = 0; i < SMALL; i++) src[i] = dst[i] = 2;
  dst[0] = first;
  dst[1] = second;
  return xt_redist_p2p_blocks_new(map, src, SMALL, first ? dst : NULL, count, MPI_DOUBLE);
}

START_TEST(bad_blocks) {
  struct ring ring = start();
  REFUSED("negative block size (-1)", with_blocks(ring.map, SMALL, 2, wrong ? -1 : 2));
  REFUSED("NULL for the block sizes", with_blocks(ring.map, SMALL, wrong ? 0 : 2, 2));
  REFUSED("blocks for 11 points", with_blocks(ring.map, SMALL - wrong, 2, 2));
  REFUSED("200", with_blocks(ring.map, SMALL, 2 + wrong, 2));
  REFUSED("other sizes", with_blocks(ring.map, SMALL, 2 + wrong, 2 - wrong));
  ring_free(&ring);
}
END_TEST

static Xt_redist of_messages(int num_sends, int to, MPI_Datatype sent, MPI_Datatype received) {
  return xt_redist_single_array_base_new(num_sends, 1, &(struct Xt_redist_msg){to, sent},
                                         &(struct Xt_redist_msg){rank_before(), received},
                                         test_comm);
}

START_TEST(ends_that_disagree) {
  struct ring ring = start();
  MPI_Datatype two_floats, real = MPI_DOUBLE;
  MPI_Type_contiguous(2, MPI_FLOAT, &two_floats);
  const int levels[] = {0, 1, 2};
  REFUSED("4", of_messages(1, rank_after(), wrong ? MPI_FLOAT : real, real));
  REFUSED("elements of", of_messages(1, rank_after(), wrong ? two_floats : real, real));
  REFUSED("MPI_DATATYPE_NULL",
          of_messages(1, rank_after(), real, wrong ? MPI_DATATYPE_NULL : real));
  const bool wrong = test_rank == 1, near = test_rank <= 2;
  expect_refusal(&ring, xt_redist_p2p_new(ring.map, wrong ? MPI_FLOAT : real), near, "48");
  expect_refusal(&ring, xt_redist_repeat_new(ring.redist, 96, 96, 2 + wrong, levels), near, "288");
  expect_refusal(&ring, wrong ? xt_redist_reverse(ring.redist) : xt_redist_copy(ring.redist), near,
                 "96");
  Xt_redist twice[] = {ring.redist, ring.redist};
  expect_refusal(&ring, xt_redist_collection_new(twice, 1 + wrong, -1, test_comm), near, "192");
  MPI_Type_free(&two_floats);
  ring_free(&ring);
}
END_TEST

static MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second) {
  MPI_Datatype pair;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){first, second},
                         &pair);
  return pair;
}

START_TEST(types_that_disagree) {
  struct ring ring = start();
  const bool wrong = test_rank == 1;
  const bool near = test_rank <= 2;
  MPI_Datatype mixed = wrong ? pair_of(MPI_INT, MPI_FLOAT) : pair_of(MPI_FLOAT, MPI_INT);
  MPI_Datatype bytes;
  MPI_Type_contiguous(8, MPI_BYTE, &bytes);
  expect_refusal(&ring, xt_redist_p2p_new(ring.map, wrong ? MPI_INT : MPI_FLOAT), near, "integers");
  expect_refusal(&ring, xt_redist_p2p_new(ring.map, mixed), near, "in another order");
  expect_refusal(&ring, of_messages(1, rank_after(), wrong ? MPI_INT64_T : MPI_DOUBLE, MPI_DOUBLE),
                 test_rank == 1 || test_rank == 2, "reals");
  const MPI_Datatype alike[] = {MPI_DOUBLE_PRECISION, MPI_REAL8, bytes};
  for (int i = 0; i < 3; i++) {
    Xt_redist made = xt_redist_p2p_new(ring.map, wrong ? alike[i] : MPI_DOUBLE);
    ring_round(&ring, made);
    xt_redist_delete(made);
  }
  MPI_Type_free(&mixed);
  MPI_Type_free(&bytes);
  ring_free(&ring);
}
END_TEST

/* The two members are alike in all that their messages show. */
START_TEST(members_in_another_order) {
  struct ring ring = start();
  const bool wrong = test_rank == 1;
  const bool near = test_rank <= 2;
  const char *const text = "members of a collection in different orders";
  Xt_redist other = xt_redist_p2p_new(ring.map, MPI_DOUBLE);
  Xt_redist members[] = {wrong ? other : ring.redist, wrong ? ring.redist : other};
  const MPI_Aint apart[] = {0, 96};
  expect_refusal(&ring, xt_redist_collection_new(members, 2, -1, test_comm), near, text);
  expect_refusal(&ring, xt_redist_collection_static_new(members, 2, apart, apart, test_comm), near,
                 text);
  Xt_redist pair = xt_redist_collection_new((Xt_redist[]){ring.redist, other}, 2, -1, test_comm);
  Xt_redist nested[] = {wrong ? other : pair, wrong ? pair : other};
  expect_refusal(&ring, xt_redist_collection_new(nested, 2, -1, test_comm), near, text);
  xt_redist_delete(pair);
  xt_redist_delete(other);
  ring_free(&ring);
}
END_TEST

/* Here the culprit may not know its peers, which have to find out alone that it will not answer. */
START_TEST(ends_that_do_not_exist) {
  struct ring ring = start();
  const MPI_Datatype real = MPI_DOUBLE;
  const bool one = test_rank == 1;
  clock_hurries = true;
  expect_refusal(&ring, of_messages(!one, rank_after(), real, real), test_rank == 2,
                 "expects 8 bytes from rank 1, which sends 0");
  FOR_CULPRITS {
    Xt_redist made = of_messages(1, wrong ? test_size : rank_after(), real, real);
    ck_assert(!made || test_rank != 2);
    expect_refusal(&ring, made, wrong, "5 for a message's rank");
  }
  expect_refusal(&ring, of_messages(-1, 0, real, real), true, "negative count (-1) for send_msgs");
  expect_refusal(&ring, xt_redist_single_array_base_new(0, 1, NULL, NULL, test_comm), true,
                 "NULL for recv_msgs");

  MPI_Comm mirrored;
  MPI_Comm_split(test_comm, 0, -test_rank, &mirrored);
  Xt_redist alien = xt_redist_single_array_base_new(0, 0, NULL, NULL, mirrored);
  FOR_CULPRITS {
    Xt_redist made = xt_redist_collection_new(wrong ? &alien : &ring.redist, 1, -1, test_comm);
    ck_assert(!made || test_rank > 2);
    expect_refusal(&ring, made, wrong, "member 0, whose communicator does not match");
  }
  expect_refusal(&ring, xt_redist_collection_new(one ? NULL : &ring.redist, 1, -1, test_comm), one,
                 "NULL for redists");
  clock_hurries = false;
  xt_redist_delete(alien);
  MPI_Comm_free(&mirrored);
  ring_free(&ring);
}
END_TEST

START_TEST(bad_arguments_of_repeats_and_collections) {
  struct ring ring = start();
  const int levels[] = {0, 1, INT_MAX};
  const MPI_Aint apart[] = {0, 96}, too_far[] = {0, INT64_MAX};
  Xt_redist twice[] = {ring.redist, ring.redist}, gap[] = {ring.redist, NULL};
  Xt_redist pair = xt_redist_collection_new(twice, 2, -1, test_comm),
            nested[] = {ring.redist, pair};
  REFUSED("negative count (-1)", xt_redist_repeat_new(ring.redist, 96, 96, wrong ? -1 : 2, levels));
  REFUSED("NULL for the disp",
          xt_redist_repeat_asym_new(ring.redist, 96, 96, 2, levels, wrong ? NULL : levels));
  REFUSED("2^60", xt_redist_repeat_new(ring.redist, wrong ? INT64_MAX / 9 : 96, 96, 3, levels));
  REFUSED("2 arrays", xt_redist_repeat_new(wrong ? pair : ring.redist, 96, 96, 2, levels));
  REFUSED("NULL for member 1", xt_redist_collection_new(wrong ? gap : twice, 2, -1, test_comm));
  REFUSED("-2 for cache_size", xt_redist_collection_new(twice, 2, wrong ? -2 : 0, test_comm));
  REFUSED("2 arrays",
          xt_redist_collection_static_new(wrong ? nested : twice, 2, apart, apart, test_comm));
  REFUSED("NULL for dst_displacements",
          xt_redist_collection_static_new(twice, 2, apart, wrong ? NULL : apart, test_comm));
  REFUSED("2^60",
          xt_redist_collection_static_new(twice, 2, wrong ? too_far : apart, apart, test_comm));
  expect_refusal(&ring, xt_redist_collection_new(twice, -2, -1, test_comm), true, "(-2)");
  xt_redist_delete(pair);
  ring_free(&ring);
}
END_TEST

START_TEST(null_handles) {
  struct ring ring = start();
  const MPI_Comm none = MPI_COMM_NULL;
  expect_refusal(&ring, xt_redist_p2p_new(NULL, MPI_DOUBLE), true, "passed NULL");
  expect_refusal(&ring, xt_redist_copy(NULL), true, "NULL for redist");
  expect_refusal(&ring, xt_redist_reverse(NULL), true, "NULL for redist");
  expect_refusal(&ring, xt_redist_repeat_new(NULL, 8, 8, 0, NULL), true, "NULL for redist");
  expect_refusal(&ring, xt_redist_collection_new(&ring.redist, 1, -1, none), true, "COMM_NULL");
  expect_refusal(&ring, xt_redist_single_array_base_new(0, 0, NULL, NULL, none), true, "COMM_NULL");
  ring_free(&ring);
}
END_TEST

/* Each rank but the first gets the values of the rank below it. */
static Xt_xmap chain_map(int count) {
  struct Xt_stripe held = {test_rank * count, 1, count};
  struct Xt_stripe wanted = {(test_rank - 1) * count, 1, test_rank > 0 ? count : 0};
  Xt_idxlist src = xt_idxstripes_new(&held, 1), dst = xt_idxstripes_new(&wanted, 1);
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, test_comm);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
  return map;
}

/* The last rank's mistake fails the two below it. Rank 1 then has a peer without a redist. */
START_TEST(a_failure_three_ranks_away) {
  for (int count = SMALL; count <= LARGE; count += LARGE - SMALL) {
    test_catch_errors();
    struct ring ring = ring_new(count, false);
    Xt_xmap map = chain_map(count);
    Xt_redist made = xt_redist_p2p_new(map, test_rank == 4 ? MPI_DATATYPE_NULL : MPI_DOUBLE);
    ck_assert_int_eq(!made, test_rank >= 2);
    if (!made) test_expect_error("rank 4 passed MPI_DATATYPE_NULL");
    Xt_redist next = xt_redist_copy(ring.redist);
    for (int step = 0; made && step < 3; step++) {
      ring_fill(&ring, ring.src, step);
      int status = xt_redist_s_exchange1(made, ring.src, ring.dst);
      ck_assert_int_eq(status, test_rank == 1 ? XT_ERR_PEER : 0);
      if (status) test_expect_error("rank 2, which failed to make");
      if (status) ring_check(&ring, ring.dst, step);
    }
    ck_assert_ptr_null(xt_redist_copy(made));
    test_expect_error(made ? "rank 2, which failed to make" : "NULL for redist");
    ring_round(&ring, next);
    xt_redist_delete(made);
    xt_redist_delete(next);
    xt_xmap_delete(map);
    ring_free(&ring);
  }
}
END_TEST

void add_constructor_mistakes(void) {
  add_tests(TESTS(bad_arguments_of_p2p, bad_blocks, ends_that_disagree, types_that_disagree,
                  members_in_another_order, ends_that_do_not_exist,
                  bad_arguments_of_repeats_and_collections, null_handles,
                  a_failure_three_ranks_away));
}
