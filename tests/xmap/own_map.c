/* A map written against the public vtable, which gives one message for each move. */
#include <stdlib.h>
#include <string.h>

#include "xmap/suites.h"

struct own_map {
  struct Xt_xmap_ base;
  const struct Xt_xmap_iter_vtable *iterator_slots;
  struct moves moves;
};

struct own_iterator {
  struct Xt_xmap_iter_ base;
  struct moves moves;
  bool out;
  int at;
  struct Xt_pos_ext extent;
};

static int next(Xt_xmap_iter iter) {
  struct own_iterator *self = (struct own_iterator *)iter;
  while (++self->at < self->moves.count) {
    struct move move = self->moves.items[self->at];
    self->extent = (struct Xt_pos_ext){self->out ? move.src : move.dst, 1};
    if ((self->out ? move.from : move.to) == test_rank) return 1;
  }
  return 0;
}

static int get_rank(Xt_xmap_iter iter) {
  struct own_iterator *self = (struct own_iterator *)iter;
  return self->out ? self->moves.items[self->at].to : self->moves.items[self->at].from;
}

static int one(Xt_xmap_iter iter) { return iter != NULL; }
static const struct Xt_pos_ext *get_extents(Xt_xmap_iter iter) {
  return &((struct own_iterator *)iter)->extent;
}
static const int *get_positions(Xt_xmap_iter iter) { return &get_extents(iter)->start; }
static void destroy_iterator(Xt_xmap_iter iter) { free(iter); }

static const struct Xt_xmap_iter_vtable iterator_kinds[] = {
    {next, get_rank, get_positions, one, NULL, NULL, destroy_iterator},
    {next, get_rank, NULL, NULL, get_extents, one, destroy_iterator},
    {next, get_rank, .destroy = destroy_iterator}};

static Xt_xmap_iter iterate(Xt_xmap xmap, bool out) {
  struct own_map *map = (struct own_map *)xmap;
  struct own_iterator start = {{map->iterator_slots}, map->moves, out, .at = -1};
  return next(&start.base) ? memcpy(malloc(sizeof start), &start, sizeof start) : NULL;
}

static Xt_xmap_iter get_out_iterator(Xt_xmap xmap) { return iterate(xmap, true); }
static Xt_xmap_iter get_in_iterator(Xt_xmap xmap) { return iterate(xmap, false); }
static MPI_Comm get_communicator(Xt_xmap xmap) { return xmap ? test_comm : MPI_COMM_NULL; }

static const struct Xt_xmap_vtable least = {.get_communicator = get_communicator,
                                            .get_out_iterator = get_out_iterator,
                                            .get_in_iterator = get_in_iterator};

static struct moves with_ascending_peers(struct moves moves) {
  struct moves result = {0};
  for (int from = 0; from < test_size; from++)
    for (int i = 0; i < moves.count; i++)
      if (moves.items[i].from == from) moves_add(&result, moves.items[i]);
  free(moves.items);
  return result;
}

START_TEST(own_map_drives_a_redist) {
  for (int kind = 0; kind < 2; kind++) {
    test_seed((uint64_t)kind);
    struct groups groups = groups_new(false);
    struct own_map map = {
        {&least}, &iterator_kinds[kind], with_ascending_peers(random_moves(groups))};
    Xt_redist redist = xt_redist_p2p_new(&map.base, MPI_INT);
    int src[POINTS], dst[POINTS], expected[POINTS];
    for (int p = 0; p < POINTS; p++) {
      src[p] = test_rank * POINTS + p;
      dst[p] = expected[p] = -1;
    }
    for (const struct move *m = map.moves.items; m < map.moves.items + map.moves.count; m++)
      if (m->to == test_rank) expected[m->dst] = m->from * POINTS + m->src;
    xt_redist_s_exchange1(redist, src, dst);
    ck_assert_mem_eq(dst, expected, sizeof dst);
    xt_redist_delete(redist);
    check_operations(&map.base, map.moves, groups);
    xt_xmap_delete(&map.base);
    free(map.moves.items);
  }
}
END_TEST

static int calls;
static int count_call(Xt_xmap xmap) { return xmap ? ++calls : 0; }
static void write_call(Xt_xmap xmap, int *ranks) { *ranks = count_call(xmap); }
static void destroy(Xt_xmap xmap) { count_call(xmap); }
static Xt_xmap copy(Xt_xmap xmap) { return count_call(xmap) ? xmap : NULL; }
static Xt_xmap reorder(Xt_xmap xmap, enum xt_reorder_type type, Xt_config config) {
  return type == XT_REORDER_RECV_UP && config ? copy(xmap) : NULL;
}
static Xt_xmap update(Xt_xmap xmap, const int *src, const int *dst) {
  return *src < *dst ? copy(xmap) : NULL;
}
static Xt_xmap spread(Xt_xmap xmap, int count, const int *src, const int *dst) {
  return count == 1 ? update(xmap, src, dst) : NULL;
}

START_TEST(slots_that_are_given_are_called) {
  const struct Xt_xmap_vtable all = {
      get_communicator, count_call,      count_call, write_call, write_call,
      get_out_iterator, get_in_iterator, copy,       destroy,    count_call,
      count_call,       reorder,         update,     spread};
  struct own_map map = {{&all}, iterator_kinds, {&(struct move){test_rank, 4, test_rank, 5}, 1}};
  Xt_xmap xmap = &map.base;
  int numbers[] = {0, 0};
  calls = 0;
  ck_assert_int_eq(xt_xmap_get_num_destinations(xmap), 1);
  ck_assert_int_eq(xt_xmap_get_num_sources(xmap), 2);
  ck_assert_int_eq(xt_xmap_get_max_src_pos(xmap), 3);
  ck_assert_int_eq(xt_xmap_get_max_dst_pos(xmap), 4);
  xt_xmap_get_destination_ranks(xmap, numbers);
  xt_xmap_get_source_ranks(xmap, numbers + 1);
  ck_assert(numbers[0] == 5 && numbers[1] == 6);
  ck_assert_ptr_eq(xt_xmap_copy(xmap), xmap);
  ck_assert_ptr_eq(xt_xmap_reorder(xmap, XT_REORDER_RECV_UP), xmap);
  ck_assert_ptr_eq(xt_xmap_update_positions(xmap, numbers, numbers + 1), xmap);
  ck_assert_ptr_eq(xt_xmap_spread(xmap, 1, numbers, numbers + 1), xmap);
  char text[400] = "";
  FILE *stream = fmemopen(text, sizeof text, "w");
  xt_xmap_print(xmap, stream);
  ck_assert_int_eq(fclose(stream), 0);
  ck_assert_ptr_nonnull(strstr(text, "1 positions in 5 to 5"));
  xt_xmap_delete(xmap);
  ck_assert_int_eq(calls, 11);
}
END_TEST

START_TEST(faulty_own_maps_are_refused) {
  test_catch_errors();
  bool wrong = test_rank == test_size - 1;
  struct move move = {test_rank, wrong ? -3 : 0, test_rank, 0};
  struct own_map map = {{&least}, iterator_kinds, {&move, 1}};
  assert_refused(xt_xmap_restrict(&map.base, NULL, NULL), "negative (-3)");
  move = (struct move){test_rank, 0, wrong ? test_size : test_rank, 0};
  assert_refused(xt_xmap_reorder(&map.base, XT_REORDER_NONE), "rank of a message");
  if (test_size > 1) {
    move = (struct move){wrong ? 0 : test_rank, 0, test_rank, 0};
    assert_refused(xt_xmap_reorder(&map.base, XT_REORDER_SEND_UP), "which sends it 0");
  }
  move = (struct move){test_rank, 0, test_rank, 0};
  map.iterator_slots = &iterator_kinds[2];
  assert_refused(xt_xmap_get_in_iterator(&map.base), "neither positions nor extents");
  map.base.vtable = &(struct Xt_xmap_vtable){.get_communicator = get_communicator};
  assert_refused(xt_xmap_copy(&map.base), "lacks");
}
END_TEST

const TTest **add_own_map_tests(const TTest **tests) {
  *tests++ = own_map_drives_a_redist;
  *tests++ = slots_that_are_given_are_called;
  *tests++ = faulty_own_maps_are_refused;
  return tests;
}
