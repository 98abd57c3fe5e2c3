/* Every map that the library makes has an id that all ranks share, and is known to be matched, so
 * that a rank without peers may skip the redist constructor.
 * RANKS: 3 4/2 */
#include "support/harness.h"
#include "xmap/messages.h"

enum { POINTS = 6, MOST_MAPS = 24 };

static uint64_t id_of(Xt_xmap xmap) {
  struct xti_xmap_messages messages;
  ck_assert_int_eq(xti_xmap_read(xmap, &messages), 0);
  ck_assert(messages.matched);
  const uint64_t id = messages.id;
  xti_xmap_messages_clear(&messages);
  return id;
}

/* Deletes the maps. */
static void assert_shared_and_distinct(Xt_xmap *maps, int count) {
  uint64_t ids[MOST_MAPS], first_ranks[MOST_MAPS];
  for (int i = 0; i < count; i++) first_ranks[i] = ids[i] = id_of(maps[i]);
  MPI_Bcast(first_ranks, count, MPI_UINT64_T, 0, test_comm);
  for (int i = 0; i < count; i++) {
    ck_assert_msg(ids[i] != 0 && ids[i] == first_ranks[i], "map %d", i);
    for (int j = 0; j < i; j++) ck_assert_msg(ids[i] != ids[j], "maps %d and %d", j, i);
    xt_xmap_delete(maps[i]);
  }
}

/* Only ranks 0 and 1 hold points. */
static Xt_decomp on_two_ranks(const char *distribution) {
  return xt_decomp_new(1, (Xt_int[]){POINTS}, distribution, (int[]){2}, test_comm);
}

/* A ring of one cell a rank. */
static Xt_mesh new_ring(void) {
  return xt_mesh_new(1, (Xt_int[]){test_rank}, (int[]){1}, (Xt_int[]){(test_rank + 1) % test_size},
                     2, MPI_INT, test_comm);
}

START_TEST(each_map_has_its_own_id) {
  Xt_idxlist own = xt_idxvec_new((Xt_int[]){test_rank}, 1);
  Xt_idxlist first = xt_idxvec_new((Xt_int[]){0}, 1);
  Xt_decomp block = on_two_ranks("block"), cyclic = on_two_ranks("cyclic");
  Xt_decomp cyclic_again = on_two_ranks("cyclic"), listed = xt_decomp_idxlist_new(own, test_comm);
  Xt_mesh mesh = new_ring(), mesh_again = new_ring();
  const int zero[] = {0};
  Xt_xmap maps[MOST_MAPS];
  int count = 0;
  maps[count++] = xt_xmap_dist_dir_new(own, first, test_comm);

  /* Neither a failure on one rank nor calls that only one rank makes put the ranks out of step. */
  test_catch_errors();
  ck_assert_ptr_null(xt_xmap_dist_dir_new(own, test_rank == 1 ? NULL : first, test_comm));
  test_expect_error("NULL");
  if (test_rank == 0) {
    xt_xmap_delete(xt_mesh_xmap_new(mesh, 2));
    xt_xmap_delete(xt_xmap_decomp_new(cyclic, block));
    xt_xmap_delete(xt_xmap_reverse(maps[0]));
  }

  maps[count++] = xt_xmap_dist_dir_new(own, first, test_comm);
  maps[count++] = xt_xmap_partial_new(own, first, NULL, NULL, test_comm);
  maps[count++] = xt_xmap_requests_new(1, 1, zero, zero, NULL, test_comm);
  maps[count++] = xt_xmap_intersection_pos_new(0, NULL, 0, NULL, test_comm);
  const struct Xt_com_list to_self = {own, test_rank};
  maps[count++] = xt_xmap_intersection_new(1, &to_self, 1, &to_self, own, own, test_comm);
  maps[count++] = xt_xmap_reorder(maps[0], XT_REORDER_SEND_UP);
  maps[count++] = xt_xmap_spread(maps[0], 1, zero, zero);
  maps[count++] = xt_xmap_restrict(maps[0], NULL, NULL);
  maps[count++] = xt_xmap_compose(maps[0], maps[1]);
  maps[count++] = xt_xmap_reverse(maps[0]);
  maps[count++] = xt_xmap_decomp_new(block, block);
  maps[count++] = xt_xmap_decomp_new(block, cyclic);
  maps[count++] = xt_xmap_decomp_new(cyclic, block);
  maps[count++] = xt_xmap_decomp_new(block, cyclic_again);
  maps[count++] = xt_xmap_decomp_new(listed, listed);
  maps[count++] = xt_mesh_xmap_new(mesh, 1);
  maps[count++] = xt_mesh_xmap_new(mesh, 2);
  maps[count++] = xt_mesh_xmap_new(mesh_again, 1);
  assert_shared_and_distinct(maps, count);

  xt_mesh_delete(mesh);
  xt_mesh_delete(mesh_again);
  Xt_decomp decomps[] = {block, cyclic, cyclic_again, listed};
  for (int i = 0; i < 4; i++) xt_decomp_delete(decomps[i]);
  xt_idxlist_delete(own);
  xt_idxlist_delete(first);
}
END_TEST

START_TEST(both_groups_of_an_intercommunicator_share_ids) {
  MPI_Comm group, inter;
  MPI_Comm_split(test_comm, test_rank == 0, 0, &group);
  MPI_Intercomm_create(group, 0, test_comm, test_rank == 0, 0, &inter);
  Xt_idxlist list = xt_idxvec_new((Xt_int[]){0}, 1);
  Xt_xmap within = xt_xmap_dist_dir_new(list, list, group), maps[3];
  if (test_rank == 0) xt_xmap_delete(xt_xmap_dist_dir_new(list, list, group));
  maps[0] = xt_xmap_dist_dir_new(list, list, inter);
  maps[1] = xt_xmap_compose(within, maps[0]);
  maps[2] = xt_xmap_dist_dir_new(list, list, inter);
  assert_shared_and_distinct(maps, 3);
  xt_xmap_delete(within);
  xt_idxlist_delete(list);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&group);
}
END_TEST

/* Each rank may reach a map by its own series of local calls. */
START_TEST(local_calls_that_give_the_same_messages_keep_the_id) {
  Xt_decomp block = on_two_ranks("block"), cyclic = on_two_ranks("cyclic");
  Xt_xmap forward = xt_xmap_decomp_new(block, cyclic), backward = xt_xmap_decomp_new(cyclic, block);
  Xt_xmap same[] = {xt_xmap_copy(forward), xt_xmap_reverse(backward),
                    xt_xmap_update_positions(forward, (int[]){2, 1, 0}, NULL),
                    xt_xmap_decomp_new(block, cyclic)};
  for (int i = 0; i < 4; i++) {
    ck_assert_uint_eq(id_of(same[i]), id_of(forward));
    xt_xmap_delete(same[i]);
  }
  xt_xmap_delete(forward);
  xt_xmap_delete(backward);
  xt_decomp_delete(block);
  xt_decomp_delete(cyclic);
}
END_TEST

START_TEST(a_rank_without_peers_may_skip_the_redist) {
  const int last = test_size - 1; /* on another node than rank 0, if there are several */
  const Xt_int size = POINTS;
  Xt_decomp halves = xt_decomp_blocks_new(1, &size, (int[]){3}, (int[]){0, last}, test_comm);
  Xt_decomp swapped = xt_decomp_blocks_new(1, &size, (int[]){3}, (int[]){last, 0}, test_comm);
  if (test_rank == 0 || test_rank == last) {
    Xt_xmap xmap = xt_xmap_decomp_new(halves, swapped);
    Xt_redist redist = xt_redist_p2p_new(xmap, MPI_INT);
    int src[3], dst[3];
    for (int i = 0; i < 3; i++) src[i] = 10 * test_rank + i;
    xt_redist_s_exchange1(redist, src, dst);
    for (int i = 0; i < 3; i++) ck_assert_int_eq(dst[i], 10 * (last - test_rank) + i);
    xt_redist_delete(redist);
    xt_xmap_delete(xmap);
  }
  xt_decomp_delete(halves);
  xt_decomp_delete(swapped);
  /* A constructor that had waited for all ranks would never let this return. */
  xt_finalize();
  xt_initialize(MPI_COMM_WORLD);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(each_map_has_its_own_id,
                                            both_groups_of_an_intercommunicator_share_ids,
                                            local_calls_that_give_the_same_messages_keep_the_id,
                                            a_rank_without_peers_may_skip_the_redist),
                                      .each_transport = true});
}
