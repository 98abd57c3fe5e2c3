/* What may be freed when, and which communicators serve. */
#include "topics.h"

START_TEST(inputs_may_be_freed_at_once) {
  struct ring ring = ring_new(SMALL, true);
  MPI_Comm comm;
  MPI_Datatype element;
  MPI_Comm_dup(test_comm, &comm);
  MPI_Type_contiguous(1, MPI_DOUBLE, &element);
  Xt_config config = xt_config_new();
  Xt_xmap map = ring_map(SMALL, false, comm);
  int offsets[SMALL], level = 0;
  for (int i = 0; i < SMALL; i++) offsets[i] = SMALL - 1 - i;
  Xt_redist member = xt_redist_p2p_off_custom_new(map, NULL, offsets, element, config);
  memset(offsets, 0, sizeof offsets);
  xt_xmap_delete(map);
  xt_config_delete(config);
  MPI_Type_free(&element);
  Xt_redist repeat = xt_redist_repeat_new(member, 96, 96, 1, &level);
  level = 1;
  xt_redist_delete(member);
  Xt_redist collection = xt_redist_collection_new(&repeat, 1, -1, comm);
  xt_redist_delete(repeat);
  MPI_Comm_free(&comm);
  ring_round(&ring, collection);
  element = xt_redist_get_send_MPI_Datatype(collection, rank_after());
  MPI_Type_free(&element);
  xt_redist_delete(collection);
  ring_free(&ring);
}
END_TEST

static int assign(const void *in, void *inout, int count, MPI_Datatype datatype, void *data) {
  (void)datatype;
  (void)data;
  memcpy(inout, in, (size_t)count * sizeof(double));
  return 0;
}

START_TEST(requests_outlive_their_redist) {
  struct ring ring = ring_new(LARGE, false);
  Xt_redist redist = xt_redist_copy(ring.redist);
  Xt_op op = xt_op_new(assign, 0, NULL);
  double *dst[] = {new_doubles(LARGE), new_doubles(LARGE)}, *src = new_doubles(LARGE);
  Xt_request requests[2];
  ring_fill(&ring, src, 0);
  begin_turn();
  xt_redist_a_exchange1(redist, src, dst[0], &requests[0]);
  xt_redist_accumulate(redist, 1, (const void *[]){src}, (void *[]){dst[1]}, op, &requests[1]);
  xt_redist_delete(redist);
  xt_op_delete(op);
  end_turn();
  ring_round(&ring, redist = xt_redist_copy(ring.redist));
  for (int i = 1; i >= 0; i--) {
    xt_request_wait(&requests[i]);
    ring_check(&ring, dst[i], 0);
    free(dst[i]);
  }
  free(src);
  xt_redist_delete(redist);
  ring_free(&ring);
}
END_TEST

START_TEST(fields_and_redists_outlive_the_library) {
  struct ring ring = ring_new(LARGE, false);
  double *field = xt_field_alloc(8 * LARGE);
  ck_assert_uint_eq((uintptr_t)field % 64, 0);
  ring_fill(&ring, field, 3);
  xt_redist_s_exchange1(ring.redist, field, ring.dst);
  ring_check(&ring, ring.dst, 3);
  xt_finalize();
  ck_assert(field[LARGE - 1] == ring_value(test_rank, LARGE - 1, 3));
  ck_assert_int_eq(xt_field_free(field), 0);
  ring_free(&ring);
  xt_initialize(test_comm);
}
END_TEST

START_TEST(wildcards_match_nothing_of_ours) {
  MPI_Request wildcard;
  MPI_Status status;
  int got = 0;
  xt_finalize();
  xt_initialize(test_comm); /* so that the communicator is met anew */
  MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, test_comm, &wildcard);
  struct ring ring = ring_new(SMALL, true);
  ring_round(&ring, ring.redist);
  ring_free(&ring);
  MPI_Send(&(int){4711}, 1, MPI_INT, rank_after(), 5, test_comm);
  MPI_Wait(&wildcard, &status);
  ck_assert(got == 4711 && status.MPI_TAG == 5);
}
END_TEST

START_TEST(a_redists_communicator_is_valid_input) {
  struct ring ring = ring_new(SMALL, false);
  Xt_redist original = ring.redist;
  MPI_Comm comm = xt_redist_get_MPI_Comm(original);
  int likeness;
  MPI_Comm_compare(comm, test_comm, &likeness);
  ck_assert_int_eq(likeness, MPI_CONGRUENT);
  Xt_xmap map = ring_map(SMALL, false, comm);
  Xt_redist member = xt_redist_p2p_new(map, MPI_DOUBLE);
  ring.redist = xt_redist_collection_new(&member, 1, -1, comm);
  xt_redist_delete(original);
  xt_redist_delete(member);
  xt_xmap_delete(map);
  ring_round(&ring, ring.redist);
  ring_free(&ring);
}
END_TEST

/* Two ranks hold the even and the odd indices; three hold thirds, and each group wants its own. */
START_TEST(components_on_disjoint_ranks) {
  enum { TOTAL = 6000 };
  const bool first = test_rank < 2;
  const int rank = first ? test_rank : test_rank - 2, count = TOTAL / (first ? 2 : 3);
  MPI_Comm group, inter;
  MPI_Comm_split(test_comm, first, 0, &group);
  MPI_Intercomm_create(group, 0, test_comm, first ? 2 : 0, 1, &inter);
  struct Xt_stripe own = {first ? rank : rank * count, first ? 2 : 1, count};
  Xt_idxlist list = xt_idxstripes_new(&own, 1), none = xt_idxempty_new();
  Xt_xmap both_ways = xt_xmap_dist_dir_new(list, list, inter);
  Xt_xmap one_way = xt_xmap_dist_dir_new(first ? list : none, first ? none : list, test_comm);
  Xt_redist plain = xt_redist_p2p_new(both_ways, MPI_DOUBLE);
  struct Xt_redist_msg sends[3], receives[3];
  const int peers = xt_redist_get_num_send_msg(plain);
  ck_assert_int_eq(peers, first ? 3 : 2);
  for (int i = 0; i < peers; i++) {
    sends[i] = (struct Xt_redist_msg){i, xt_redist_get_send_MPI_Datatype(plain, i)};
    receives[i] = (struct Xt_redist_msg){i, xt_redist_get_recv_MPI_Datatype(plain, i)};
  }
  Xt_redist all[] = {xt_redist_p2p_new(one_way, MPI_DOUBLE), plain, xt_redist_reverse(plain),
                     xt_redist_collection_new(&plain, 1, -1, xt_redist_get_MPI_Comm(plain)),
                     xt_redist_single_array_base_new(peers, peers, sends, receives, inter)};
  for (int i = 0; i < peers; i++) {
    MPI_Type_free(&sends[i].datatype);
    MPI_Type_free(&receives[i].datatype);
  }
  MPI_Comm_free(&inter);
  MPI_Comm_free(&group);
  double src[TOTAL / 2], dst[TOTAL / 2];
  for (int r = 0; r < 5; r++) {
    int wrong = 0;
    for (int i = 0; i < count; i++)
      src[i] = ring_value(first, (int)(own.start + i * own.stride), r);
    xt_redist_s_exchange1(all[r], r > 0 || first ? src : NULL, r > 0 || !first ? dst : NULL);
    for (int i = 0; i < count && (r > 0 || !first); i++)
      wrong += dst[i] != ring_value(!first, (int)(own.start + i * own.stride), r);
    ck_assert_int_eq(wrong, 0);
    xt_redist_delete(all[r]);
  }
  xt_xmap_delete(both_ways);
  xt_xmap_delete(one_way);
  xt_idxlist_delete(list);
  xt_idxlist_delete(none);
}
END_TEST

START_TEST(the_ends_choose_their_own_transports) {
  struct ring ring = ring_new(LARGE / 8, true);
  Xt_config config = xt_config_new();
  for (int step = 1; step < 4; step++) {
    int transport = test_rank * step % 4;
    xt_config_set_transport(config, transport);
    ck_assert_int_eq(xt_config_get_transport(config), transport);
    Xt_redist redist = xt_redist_p2p_custom_new(ring.map, MPI_DOUBLE, config);
    ring_round(&ring, redist);
    xt_redist_delete(redist);
  }
  xt_config_delete(config);
  ring_free(&ring);
}
END_TEST

START_TEST(a_redist_prints_itself) {
  struct ring ring = ring_new(SMALL, true);
  static const char *const names[] = {"auto", "datatype", "packed", "shared"};
  struct Xt_msg_info out, in;
  char text[400] = "", expected[400];
  FILE *stream = fmemopen(text, sizeof text, "w");
  xt_redist_set_name(ring.redist, "sea\nice");
  xt_redist_print(ring.redist, stream);
  fclose(stream);
  xt_redist_get_send_msg(ring.redist, 0, &out);
  xt_redist_get_recv_msg(ring.redist, 0, &in);
  snprintf(expected, sizeof expected, "redist sea?ice on rank %d: 1 array\n  to   %d: 96 bytes, %s",
           test_rank, rank_after(), names[out.transport]);
  ck_assert_msg(strstr(text, expected) == text, "%s", text);
  snprintf(expected, sizeof expected, "  from %d: 96 bytes, %s", rank_before(),
           names[in.transport]);
  ck_assert_msg(strstr(text, expected) && strstr(text, "as 12 x 8\n"), "%s", text);
  ring_free(&ring);
}
END_TEST

void add_lifetimes(void) {
  add_tests(TESTS(inputs_may_be_freed_at_once, requests_outlive_their_redist,
                  fields_and_redists_outlive_the_library, wildcards_match_nothing_of_ours,
                  a_redists_communicator_is_valid_input, components_on_disjoint_ranks,
                  the_ends_choose_their_own_transports, a_redist_prints_itself));
}
