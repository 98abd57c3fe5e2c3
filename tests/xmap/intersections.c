#include <stdlib.h>

#include "xmap/suites.h"

/* Peers ascend, and each is given in two entries. */
START_TEST(positions_keep_their_order) {
  for (int round = 0; round < 4; round++) {
    test_seed((uint64_t)round);
    struct groups groups = groups_new(round == 0);
    struct moves moves = random_moves(groups);
    int positions[2][MAX_RANKS][POINTS], counts[2][MAX_RANKS] = {0}, num_com = 0;
    for (const struct move *m = moves.items; m < moves.items + moves.count; m++) {
      if (m->from == test_rank) positions[0][m->to][counts[0][m->to]++] = m->src;
      if (m->to == test_rank) positions[1][m->from][counts[1][m->from]++] = m->dst;
    }
    struct Xt_com_pos com[2][2 * MAX_RANKS];
    for (int half = 0; half < 2; half++)
      for (int r = 0; r < test_size; num_com += are_peers(groups, r++, test_rank))
        for (int s = 0; s < 2; s++) {
          int cut = (counts[s][r] + 1) / 2;
          com[s][num_com] =
              (struct Xt_com_pos){positions[s][r] + half * cut, half ? counts[s][r] - cut : cut,
                                  rank_as_peer(groups, r)};
        }
    Xt_xmap xmap = xt_xmap_intersection_pos_new(num_com, com[0], num_com, com[1], groups.comm);
    assert_moves(xmap, moves, groups);
    xt_xmap_delete(xmap);
    free(moves.items);
    groups_free(&groups);
  }
}
END_TEST

START_TEST(lists_keep_the_order_of_peers_and_indices) {
  enum { N = 100 };
  struct Xt_com_list src_com[MAX_RANKS], dst_com[MAX_RANKS];
  Xt_idxlist src = xt_idxstripes_new(&(struct Xt_stripe){N * test_rank, 1, N}, 1);
  Xt_idxlist dst = xt_idxstripes_new(&(struct Xt_stripe){0, 1, N * test_size}, 1);
  for (int i = 0, r = test_size - 1; r >= 0; i++, r--) {
    src_com[i] = (struct Xt_com_list){
        xt_idxstripes_new(&(struct Xt_stripe){N * test_rank + N - 1, -1, N}, 1), r};
    dst_com[i] =
        (struct Xt_com_list){xt_idxstripes_new(&(struct Xt_stripe){N * r + N - 1, -1, N}, 1), r};
  }
  Xt_xmap xmap =
      xt_xmap_intersection_ext_new(test_size, src_com, test_size, dst_com, src, dst, test_comm);
  Xt_xmap_iter out = xt_xmap_get_out_iterator(xmap), in = xt_xmap_get_in_iterator(xmap);
  xt_xmap_delete(xmap);
  for (int r = test_size - 1; r >= 0; r--) {
    ck_assert_int_eq(xt_xmap_iterator_get_rank(out), r);
    ck_assert_int_eq(xt_xmap_iterator_get_rank(in), r);
    ck_assert_int_eq(xt_xmap_iterator_get_num_transfer_pos_ext(in), 1);
    ck_assert_int_eq(xt_xmap_iterator_get_transfer_pos_ext(in)->start, N * r + N - 1);
    ck_assert_int_eq(xt_xmap_iterator_get_transfer_pos_ext(in)->size, -N);
    ck_assert_int_eq(xt_xmap_iterator_get_transfer_pos(out)[1], N - 2);
    ck_assert_int_eq(xt_xmap_iterator_next(out) + xt_xmap_iterator_next(in), r ? 2 : 0);
    xt_idxlist_delete(src_com[r].list);
    xt_idxlist_delete(dst_com[r].list);
  }
  xt_xmap_iterator_delete(out);
  xt_xmap_iterator_delete(in);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
}
END_TEST

/* What `holder` has of `wanted`, ascending: once, or as often as it is wanted. */
static Xt_idxlist common(struct list holder, struct list wanted, bool once) {
  struct list both = {0};
  for (int index = 0; index < POINTS; index++) {
    int held = 0, times = 0;
    for (int i = 0; i < holder.count; i++) held |= holder.indices[i] == index;
    for (int i = 0; i < wanted.count; i++) times += wanted.indices[i] == index;
    for (int k = 0; held && k < times && !(once && k); k++) list_add(&both, index);
  }
  Xt_idxlist list = xt_idxvec_new(both.indices, both.count);
  free(both.indices);
  return list;
}

START_TEST(overlapping_offers_give_the_directorys_map) {
  for (int round = 0; round < 4; round++) {
    test_seed((uint64_t)round);
    struct list src[MAX_RANKS] = {0}, dst[MAX_RANKS] = {0};
    for (int r = 0; r < test_size; r++)
      for (int i = 0; i < 15; i++) list_add(&src[r], test_random(POINTS));
    for (int r = 0; r < test_size; r++)
      for (int i = 0; i < 30; i++)
        list_add(&dst[r], src[test_random(test_size)].indices[test_random(15)]);
    struct Xt_com_list src_com[MAX_RANKS] = {0}, dst_com[MAX_RANKS] = {0};
    for (int r = 0; r < test_size; r++) {
      src_com[r] = (struct Xt_com_list){common(src[test_rank], dst[r], round % 2), r};
      dst_com[r] = (struct Xt_com_list){common(src[r], dst[test_rank], round % 2), r};
    }
    Xt_idxlist own_src = xt_idxvec_new(src[test_rank].indices, src[test_rank].count);
    Xt_idxlist own_dst = xt_idxvec_new(dst[test_rank].indices, dst[test_rank].count);
    Xt_xmap xmap = xt_xmap_intersection_new(test_size, src_com, test_size, dst_com, own_src,
                                            own_dst, test_comm);
    struct moves moves = expected_moves(src, dst, groups_new(false));
    assert_moves(xmap, moves, groups_new(false));
    free(moves.items);
    xt_xmap_delete(xmap);
    xt_idxlist_delete(own_src);
    xt_idxlist_delete(own_dst);
    for (int r = 0; r < test_size; r++) {
      xt_idxlist_delete(src_com[r].list);
      xt_idxlist_delete(dst_com[r].list);
      free(src[r].indices);
      free(dst[r].indices);
    }
  }
}
END_TEST

START_TEST(ends_that_disagree_are_refused) {
  test_catch_errors();
  bool wrong = test_rank == test_size - 1;
  int next = (test_rank + 1) % test_size, previous = (test_rank + test_size - 1) % test_size;
  struct Xt_com_pos out = {(int[]){0, 1}, 1, next}, in = {(int[]){0, 1}, 1, previous}, bad = in;
  bad.num_transfer_pos += wrong;
  assert_refused(xt_xmap_intersection_pos_new(1, &out, 1, &bad, test_comm), " 2");
  assert_refused(xt_xmap_intersection_pos_new(!wrong, &out, 1, &in, test_comm), "which sends it 0");
  assert_refused(xt_xmap_intersection_pos_new(1, &out, !wrong, &in, test_comm), "which expects 0");
  bad = (struct Xt_com_pos){(int[]){wrong ? -4 : 0}, 1, previous};
  assert_refused(xt_xmap_intersection_pos_new(1, &out, 1, &bad, test_comm), "negative (-4)");
  bad = (struct Xt_com_pos){(int[]){0}, 1, wrong ? test_size : previous};
  assert_refused(xt_xmap_intersection_pos_new(1, &out, 1, &bad, test_comm), "rank of a message");
  assert_refused(xt_xmap_intersection_pos_new(1, wrong ? NULL : &out, 1, &in, test_comm),
                 "NULL for src_com");

  Xt_idxlist one = xt_idxvec_new((Xt_int[]){5}, 1), two = xt_idxvec_new((Xt_int[]){5, 6}, 2);
  Xt_idxlist other = xt_idxstripes_new(&(struct Xt_stripe){9, 1, 1}, 1);
  struct Xt_com_list sent = {one, next}, received = {one, previous};
  assert_refused(
      xt_xmap_intersection_new(1, &sent, 1, &received, one, wrong ? two : one, test_comm),
      "index 6 (position 1), which is in no list");
  assert_refused(xt_xmap_intersection_new(!wrong, &sent, 1, &received, one, one, test_comm),
                 "which sends it 0");
  sent.list = wrong ? other : one;
  assert_refused(xt_xmap_intersection_new(1, &sent, 1, &received, one, one, test_comm),
                 "lists index 9");
  xt_idxlist_delete(one);
  xt_idxlist_delete(two);
  xt_idxlist_delete(other);
}
END_TEST

const TTest **add_intersection_tests(const TTest **tests) {
  *tests++ = positions_keep_their_order;
  *tests++ = lists_keep_the_order_of_peers_and_indices;
  *tests++ = overlapping_offers_give_the_directorys_map;
  *tests++ = ends_that_disagree_are_refused;
  return tests;
}
