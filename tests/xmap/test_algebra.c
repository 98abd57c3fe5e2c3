/* Maps from explicit messages and from other maps, and the values that their redists move.
 * RANKS: 8 */
#include <limits.h>
#include <stdlib.h>

#include "xmap/oracle.h"
#include "xmap/suites.h"

enum { ROUNDS = 6, UNTOUCHED = -7 };

struct moves random_moves(struct groups groups) {
  struct moves moves = {0};
  for (int to = 0; to < test_size; to++) {
    int order[POINTS], count = test_random(POINTS + 1);
    for (int i = 0; i < POINTS; i++) order[i] = i;
    if (test_random(3)) test_shuffle(order, POINTS);
    for (int i = 0, from = test_random(test_size), src = 0; i < count; i++) {
      if (test_random(4) == 0) {
        from = test_random(test_size);
        src = test_random(POINTS);
      }
      if (are_peers(groups, from, to)) moves_add(&moves, (struct move){from, src, to, order[i]});
      src = (src + 1) % POINTS;
    }
  }
  return moves;
}

static Xt_xmap request(struct moves moves, struct groups groups) {
  int ranks[POINTS], src[POINTS], dst[POINTS], count = 0;
  for (const struct move *move = moves.items; move < moves.items + moves.count; move++)
    if (move->to == test_rank) {
      ranks[count] = rank_as_peer(groups, move->from);
      src[count] = move->src;

      dst[count++] = move->dst;
    }
  return xt_xmap_requests_new(POINTS, count, ranks, src, dst, groups.comm);
}

/* Frees the map and the moves. */
static void assert_derived(Xt_xmap xmap, struct moves moves, struct groups groups) {
  assert_moves(xmap, moves, groups);
  xt_xmap_delete(xmap);
  free(moves.items);
}

static struct moves sorted(struct moves moves, enum xt_reorder_type type) {
  struct moves result = {0};
  for (int p = 0; p < POINTS; p++)
    for (const struct move *move = moves.items; move < moves.items + moves.count; move++)
      if (p == (type == XT_REORDER_NONE ? 0 : type == XT_REORDER_SEND_UP ? move->src : move->dst))
        moves_add(&result, *move);
  return result;
}

void check_operations(Xt_xmap xmap, struct moves moves, struct groups groups) {
  assert_moves(xmap, moves, groups);
  assert_derived(xt_xmap_copy(xmap), sorted(moves, XT_REORDER_NONE), groups);
  for (enum xt_reorder_type type = XT_REORDER_NONE; type <= XT_REORDER_RECV_UP; type++)
    assert_derived(xt_xmap_reorder(xmap, type), sorted(moves, type), groups);

  int tables[MAX_RANKS][POINTS], masks[MAX_RANKS][2][POINTS];
  for (int r = 0; r < test_size; r++)
    for (int p = 0; p < POINTS; p++) {
      tables[r][p] = test_random(1000);
      masks[r][0][p] = r == 1 || test_random(3);
      masks[r][1][p] = r == 2 || test_random(3);
    }
  const int src_shifts[] = {500, 0, 100}, dst_shifts[] = {0, POINTS, 2 * POINTS};
  struct moves reversed = {0}, updated = {0}, masked = {0}, spread = {0};
  for (const struct move *m = moves.items; m < moves.items + moves.count; m++) {
    moves_add(&reversed, (struct move){m->to, m->dst, m->from, m->src});
    moves_add(&updated, (struct move){m->from, tables[m->from][m->src], m->to,
                                      m->to % 2 ? m->dst : tables[m->to][m->dst]});
    if (masks[m->from][0][m->src] && masks[m->to][1][m->dst]) moves_add(&masked, *m);
  }
  for (int k = 0; k < 3; k++)
    for (const struct move *m = moves.items; m < moves.items + moves.count; m++)
      moves_add(&spread,
                (struct move){m->from, m->src + src_shifts[k], m->to, m->dst + dst_shifts[k]});
  const int *table = tables[test_rank];
  assert_derived(xt_xmap_reverse(xmap), reversed, groups);
  assert_derived(xt_xmap_update_positions(xmap, table, test_rank % 2 ? NULL : table), updated,
                 groups);
  assert_derived(xt_xmap_restrict(xmap, test_rank == 1 ? NULL : masks[test_rank][0],
                                  test_rank == 2 ? NULL : masks[test_rank][1]),
                 masked, groups);
  assert_derived(xt_xmap_spread(xmap, 3, src_shifts, dst_shifts), spread, groups);
  assert_derived(xt_xmap_spread(xmap, 0, NULL, NULL), (struct moves){0}, groups);
}

START_TEST(operations_on_random_maps) {
  for (int round = 0; round < ROUNDS; round++) {
    test_seed((uint64_t)round);
    struct groups groups = groups_new(round == 0);
    struct moves moves = random_moves(groups);
    Xt_xmap xmap = request(moves, groups);
    check_operations(xmap, moves, groups);
    xt_xmap_delete(xmap);
    free(moves.items);
    groups_free(&groups);
  }
}
END_TEST

/* Overwrites `dst` where `op` is NULL. */
static void run(Xt_xmap xmap, const int64_t *src, int64_t *dst, Xt_op op) {
  Xt_redist redist = xt_redist_p2p_new(xmap, MPI_INT64_T);
  if (op)
    xt_redist_accumulate(redist, 1, (const void *[]){src}, (void *[]){dst}, op, NULL);
  else
    xt_redist_s_exchange1(redist, src, dst);
  xt_redist_delete(redist);
}

START_TEST(reverse_is_the_adjoint) {
  for (int round = 0; round < ROUNDS; round++) {
    test_seed((uint64_t)round);
    struct groups groups = groups_new(round == 0);
    struct moves moves = random_moves(groups);
    Xt_xmap forward = request(moves, groups), backward = xt_xmap_reverse(forward);
    int64_t x[MAX_RANKS][POINTS], y[MAX_RANKS][POINTS], ax[POINTS] = {0}, aty[POINTS] = {0};
    for (int r = 0; r < test_size; r++)
      for (int p = 0; p < POINTS; p++) {
        x[r][p] = test_random(1000);
        y[r][p] = test_random(1000);
      }
    run(forward, x[test_rank], ax, NULL);
    run(backward, y[test_rank], aty, XT_SUM);
    int64_t products[2] = {0}, expected = 0;
    for (int p = 0; p < POINTS; p++) {
      products[0] += ax[p] * y[test_rank][p];
      products[1] += x[test_rank][p] * aty[p];
    }
    MPI_Allreduce(MPI_IN_PLACE, products, 2, MPI_INT64_T, MPI_SUM, test_comm);
    for (const struct move *m = moves.items; m < moves.items + moves.count; m++)
      expected += x[m->from][m->src] * y[m->to][m->dst];
    ck_assert_int_eq(products[0], expected);
    ck_assert_int_eq(products[1], expected);
    xt_xmap_delete(forward);
    xt_xmap_delete(backward);
    free(moves.items);
    groups_free(&groups);
  }
}
END_TEST

/* A map within each group of an intercommunicator. */
static Xt_xmap within_groups(struct groups groups) {
  MPI_Comm own;
  MPI_Comm_split(test_comm, test_rank >= groups.split, 0, &own);
  int size, ranks[POINTS], positions[POINTS];
  MPI_Comm_size(own, &size);
  for (int i = 0; i < POINTS; i++) {
    ranks[i] = (test_random(8) + test_rank) % size;
    positions[i] = test_random(POINTS);
  }
  Xt_xmap xmap = xt_xmap_requests_new(POINTS, POINTS, ranks, positions, NULL, own);
  MPI_Comm_free(&own);
  return xmap;
}

START_TEST(composition_equals_two_exchanges) {
  for (int round = 0; round < ROUNDS; round++) {
    test_seed((uint64_t)round);
    struct groups groups = groups_new(round < 2);
    Xt_xmap maps[2];
    for (int i = 0; i < 2; i++) {
      struct moves moves = random_moves(groups);
      maps[i] = i == round ? within_groups(groups) : request(moves, groups);
      free(moves.items);
    }
    Xt_xmap both = xt_xmap_compose(maps[0], maps[1]);
    int64_t src[POINTS], middle[POINTS], twice[POINTS], once[POINTS];
    for (int p = 0; p < POINTS; p++) {
      src[p] = test_rank * POINTS + p;
      middle[p] = twice[p] = once[p] = UNTOUCHED;
    }
    run(maps[0], src, middle, NULL);
    run(maps[1], middle, twice, NULL);
    run(both, src, once, NULL);
    ck_assert_mem_eq(once, twice, sizeof once);
    xt_xmap_delete(maps[0]);
    xt_xmap_delete(maps[1]);
    xt_xmap_delete(both);
    groups_free(&groups);
  }
}
END_TEST

START_TEST(bad_requests_and_operations_are_refused) {
  test_catch_errors();
  bool wrong = test_rank == test_size - 1;
  int zero[] = {0, 0};
  assert_refused(xt_xmap_requests_new(1, 1, (int[]){wrong ? test_size : 0}, zero, NULL, test_comm),
                 "the rank of a request");
  assert_refused(xt_xmap_requests_new(1, 1, zero, (int[]){wrong ? -3 : 0}, NULL, test_comm),
                 "negative source position (-3)");
  assert_refused(xt_xmap_requests_new(1, 1, zero, (int[]){wrong}, NULL, test_comm),
                 "for position 1, but has 1");
  assert_refused(xt_xmap_requests_new(1, 1, wrong ? NULL : zero, zero, NULL, test_comm),
                 "NULL for ranks");

  Xt_xmap xmap = xt_xmap_requests_new(2, 1, zero, (int[]){1}, (int[]){1}, test_comm);
  assert_refused(xt_xmap_reorder(xmap, (enum xt_reorder_type)(wrong ? 3 : 0)), "3 for type");
  assert_refused(xt_xmap_spread(xmap, wrong ? -1 : 1, zero, zero), "negative count (-1)");
  assert_refused(xt_xmap_spread(xmap, 1, zero, (int[]){wrong ? -2 : 0}), "negative (-1)");
  assert_refused(xt_xmap_spread(xmap, 1, zero, (int[]){wrong ? INT_MAX : 0}), "overflows an int");
  assert_refused(xt_xmap_update_positions(xmap, NULL, (int[]){0, -5}), "negative (-5)");
  assert_refused(xt_xmap_reverse(NULL), "NULL for xmap");
  assert_refused(xt_xmap_compose(xmap, wrong ? NULL : xmap), "NULL for xmap");
  Xt_xmap colliding = xt_xmap_requests_new(1, 1 + wrong, zero, zero, zero, test_comm);
  Xt_xmap local = xt_xmap_requests_new(1, 1, &test_rank, zero, NULL, test_comm);
  assert_refused(xt_xmap_compose(colliding, local), "two values for position 0");
  if (test_size > 1) {
    assert_refused(xt_xmap_reorder(xmap, wrong ? XT_REORDER_SEND_UP : XT_REORDER_RECV_UP),
                   "differ in their value for type, from 1 to 2");
    assert_refused(xt_xmap_spread(xmap, 1 + wrong, zero, (int[]){0, 2}), "positions");
    Xt_xmap alone = xt_xmap_requests_new(1, 1, zero, zero, NULL, MPI_COMM_SELF);
    assert_refused(xt_xmap_compose(xmap, alone), "different groups");
    xt_xmap_delete(alone);
  }
  xt_xmap_delete(xmap);
  xt_xmap_delete(colliding);
  xt_xmap_delete(local);
}
END_TEST

int main(int argc, char **argv) {
  const TTest *tests[32] = {operations_on_random_maps, reverse_is_the_adjoint,
                            composition_equals_two_exchanges,
                            bad_requests_and_operations_are_refused};
  add_own_map_tests(add_intersection_tests(tests + 4));
  return test_main(argc, argv, (struct test_plan){tests, SIZES(1, 2, 3, 5, 8)});
}
