/* MPI datatypes as elements, as messages and as answers. */
#include <sys/mman.h>

#include "topics.h"

struct particle { /* NOLINT(clang-analyzer-optin.performance.Padding): the holes are the point */
  char kind;
  double mass;
  short charge;
};

START_TEST(holes_in_a_struct_stay_untouched) {
  enum { COUNT = 5000 };
  MPI_Datatype members, element;
  MPI_Type_create_struct(
      3, (int[]){1, 1, 1},
      (MPI_Aint[]){0, offsetof(struct particle, mass), offsetof(struct particle, charge)},
      (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_SHORT}, &members);
  MPI_Type_create_resized(members, 0, sizeof(struct particle), &element);
  static struct particle src[COUNT], dst[COUNT], expected[COUNT];
  memset(src, 1, sizeof src);
  memset(dst, 2, sizeof dst);
  memset(expected, 2, sizeof expected);
  for (int i = 0; i < COUNT; i++) {
    src[i].kind = expected[i].kind = (char)(i % 100);
    src[i].charge = expected[i].charge = (short)i;
    src[i].mass = ring_value(test_rank, i, 0);
    expected[i].mass = ring_value(rank_before(), i, 0);
  }
  Xt_xmap map = ring_map(COUNT, false, test_comm);
  Xt_redist redist = xt_redist_p2p_new(map, element);
  xt_redist_s_exchange1(redist, src, dst);
  ck_assert_mem_eq(dst, expected, sizeof dst);
  xt_redist_delete(redist);
  xt_xmap_delete(map);
  MPI_Type_free(&members);
  MPI_Type_free(&element);
}
END_TEST

static Xt_redist ring_of_types(MPI_Datatype sent, MPI_Datatype received) {
  Xt_redist redist =
      xt_redist_single_array_base_new(1, 1, &(struct Xt_redist_msg){rank_after(), sent},
                                      &(struct Xt_redist_msg){rank_before(), received}, test_comm);
  MPI_Type_free(&sent);
  MPI_Type_free(&received);
  return redist;
}

static MPI_Datatype doubles_at(int count, const void *address) {
  MPI_Datatype datatype;
  MPI_Type_create_hindexed_block(1, count, &(MPI_Aint){(intptr_t)address}, MPI_DOUBLE, &datatype);
  return committed(datatype);
}

START_TEST(types_of_size_zero) {
  struct ring ring = ring_new(SMALL, true);
  MPI_Datatype nothing = doubles_at(0, NULL);
  Xt_redist members[] = {xt_redist_p2p_new(ring.map, nothing), ring.redist,
                         ring_of_types(doubles_at(0, NULL), doubles_at(0, NULL)),
                         xt_redist_repeat_new(ring.redist, 8, 8, 0, NULL)};
  const MPI_Aint zeros[4] = {0};
  Xt_redist all = xt_redist_collection_static_new(members, 4, zeros, zeros, test_comm);
  Xt_redist none = xt_redist_collection_new(NULL, 0, -1, test_comm);
  ring_round(&ring, all);
  ck_assert_int_eq(xt_redist_s_exchange(none, 0, NULL, NULL), 0);
  for (int m = 0; m < 4; m++) {
    if (members[m] == ring.redist) continue;
    ck_assert_int_eq(xt_redist_s_exchange1(members[m], NULL, NULL), 0);
    xt_redist_delete(members[m]);
  }
  xt_redist_delete(all);
  xt_redist_delete(none);
  MPI_Type_free(&nothing);
  ring_free(&ring);
}
END_TEST

START_TEST(absolute_addresses_from_mpi_bottom) {
  for (int count = SMALL; count <= LARGE; count += LARGE - SMALL) {
    struct ring ring = ring_new(count, false);
    Xt_redist redist = ring_of_types(doubles_at(count, ring.src), doubles_at(count, ring.dst));
    ring_fill(&ring, ring.src, 5);
    xt_redist_s_exchange1(redist, MPI_BOTTOM, MPI_BOTTOM);
    ring_check(&ring, ring.dst, 5);
    xt_redist_delete(redist);
    ring_free(&ring);
  }
}
END_TEST

/* Plain MPI with the types must move the same values, also after the redist is gone. */
START_TEST(the_types_handed_out_describe_the_users_layout) {
  enum { START = 3 };
  struct ring ring = ring_new(SMALL, true);
  int offsets[SMALL];
  for (int i = 0; i < SMALL; i++) offsets[i] = START + i;
  Xt_redist redist = xt_redist_p2p_off_new(ring.map, NULL, offsets, MPI_DOUBLE);
  MPI_Datatype sent = xt_redist_get_send_MPI_Datatype(redist, rank_after());
  MPI_Datatype received = xt_redist_get_recv_MPI_Datatype(redist, rank_before());
  ck_assert(xt_redist_get_send_MPI_Datatype(redist, rank_before()) == MPI_DATATYPE_NULL);
  ck_assert(xt_redist_get_recv_MPI_Datatype(redist, test_rank) == MPI_DATATYPE_NULL);
  xt_redist_delete(redist);
  MPI_Aint lower, extent;
  MPI_Type_get_extent(received, &lower, &extent);
  ck_assert(lower == 8 * START && extent == 8 * SMALL);
  double dst[START + SMALL];
  ring_fill(&ring, ring.src, 2);
  MPI_Sendrecv(ring.src, 1, sent, rank_after(), 0, dst, 1, received, rank_before(), 0, test_comm,
               MPI_STATUS_IGNORE);
  ring_check(&ring, dst + START, 2);
  MPI_Type_free(&sent);
  MPI_Type_free(&received);
  ring_free(&ring);
}
END_TEST

/* In place, to a peer and within the rank, at an address that only this test's MPI can use. */
START_TEST(only_mpi_touches_arrays_under_the_datatype_transport) {
  struct ring ring = ring_new(LARGE / 8, true);
  Xt_config config = xt_config_new();
  xt_config_set_transport(config, XT_TRANSPORT_DATATYPE);
  Xt_xmap there_and_back = xt_xmap_reverse(ring.map);
  Xt_xmap to_self = xt_xmap_compose(ring.map, there_and_back);
  device_array = mmap(NULL, LARGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  device_shift = (intptr_t)ring.src - (intptr_t)device_array;
  ring_fill(&ring, ring.src, 1);
  for (int i = 0; i < 2; i++) {
    Xt_redist redist = xt_redist_p2p_custom_new(i ? to_self : ring.map, MPI_DOUBLE, config);
    xt_redist_s_exchange1(redist, device_array, device_array);
    ring_check(&ring, ring.src, 1);
    xt_redist_s_exchange1(redist, device_array, ring.dst);
    if (i) ring_check(&ring, ring.dst, 1);
    xt_redist_delete(redist);
  }
  device_shift = 0;
  munmap(device_array, LARGE);
  xt_xmap_delete(there_and_back);
  xt_xmap_delete(to_self);
  xt_config_delete(config);
  ring_free(&ring);
}
END_TEST

void add_datatypes(void) {
  add_tests(TESTS(holes_in_a_struct_stay_untouched, types_of_size_zero,
                  absolute_addresses_from_mpi_bottom,
                  the_types_handed_out_describe_the_users_layout,
                  only_mpi_touches_arrays_under_the_datatype_transport));
}
