/* Awkward lists and arrays that must work. */
#include "topics.h"

/* Each rank holds the ids whose number, modulo the size of the job, is its rank. */
static void move_ids(Xt_int (*id)(int number), int count, int (*wanted)(int position)) {
  Xt_int *held = malloc(3 * (size_t)count * sizeof *held), *wants = held + count;
  Xt_int *got = wants + count;
  int num_held = 0, wrong = 0;
  for (int n = test_rank; n < count; n += test_size) held[num_held++] = id(n);
  for (int i = 0; i < count; i++) wants[i] = id(wanted(i));
  Xt_idxlist src = xt_idxvec_new(held, num_held), dst = xt_idxvec_new(wants, count);
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, test_comm);
  Xt_redist redist = xt_redist_p2p_new(map, Xt_int_dt);
  xt_redist_s_exchange1(redist, held, got);
  for (int i = 0; i < count; i++) wrong += got[i] != wants[i];
  ck_assert_int_eq(wrong, 0);
  xt_redist_delete(redist);
  xt_xmap_delete(map);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
  free(held);
}

static Xt_int dense(int number) { return number; }
static Xt_int at_the_ends(int number) { return (number % 2 ? 1 : -1) * (XT_INT_MAX - number / 2); }
static Xt_int far_apart(int number) { return (number - 4) * (XT_INT_MAX / 4); }
static Xt_int above_bit_32(int number) { return ((Xt_int)number << 33) + 5; }
static int each_once(int position) { return position; }
static int each_twice(int position) { return position / 2; }
static int always_one(int position) { return position * 0 + 1; }
static int overlapping(int position) { return position / 50 * 20 + position % 50; }

START_TEST(awkward_lists) {
  move_ids(dense, 7, each_twice);
  move_ids(dense, 6001, each_twice);
  move_ids(dense, 3000, always_one);
  move_ids(dense, 1000, overlapping);
  move_ids(at_the_ends, 40, each_once);
  move_ids(far_apart, 9, each_once);
  move_ids(above_bit_32, 300, each_twice);
}
END_TEST

START_TEST(one_array_as_source_and_destination) {
  for (int kind = 0; kind < 4; kind++) {
    struct ring ring = ring_new(kind & 1 ? LARGE : SMALL, kind & 2);
    double *arrays[] = {new_doubles(LARGE + 3), xt_field_alloc(8 * (LARGE + 3))};
    for (int step = 0; step < 6; step++) {
      double *src = arrays[step / 3] + 1, *dst = src + step % 3 - 1;
      Xt_request request;
      ring_fill(&ring, src, step);
      xt_redist_a_exchange1(ring.redist, src, dst, &request);
      xt_request_wait(&request);
      ring_check(&ring, dst, step);
    }
    free(arrays[0]);
    xt_field_free(arrays[1]);
    ring_free(&ring);
  }
}
END_TEST

/* Each array is another's destination, and the addresses outnumber the datatypes' cache. */
START_TEST(collections_with_changing_and_unused_addresses) {
  struct ring ring = ring_new(SMALL, true);
  Xt_redist idle = xt_redist_single_array_base_new(0, 0, NULL, NULL, test_comm);
  Xt_redist members[] = {ring.redist, idle, ring.redist};
  Xt_redist collection = xt_redist_collection_new(members, 3, 2, test_comm);
  double memory[8][SMALL];
  for (int step = 0; step < 12; step++) {
    double *a = memory[step % 3], *b = memory[3 + step % 5];
    ring_fill(&ring, a, step);
    ring_fill(&ring, b, 100 + step);
    xt_redist_s_exchange(collection, 3, (const void *[]){a, NULL, b}, (void *[]){b, NULL, a});
    ring_check(&ring, b, step);
    ring_check(&ring, a, 100 + step);
  }
  ck_assert_int_eq(xt_redist_s_exchange(idle, 1, NULL, NULL), 0);
  xt_redist_delete(collection);
  xt_redist_delete(idle);
  ring_free(&ring);
}
END_TEST

/* Long runs with gaps between them take one copy, from the heap or from fields. */
START_TEST(long_runs_leave_their_gaps) {
  enum { RUN = 6000, PITCH = RUN + 7, LEVELS = 4, TOTAL = LEVELS * PITCH };
  struct ring ring = ring_new(RUN, false);
  Xt_redist redist =
      xt_redist_repeat_new(ring.redist, 8 * PITCH, 8 * PITCH, 4, (int[]){0, 1, 2, 3});
  double *memory[] = {new_doubles(2 * TOTAL), xt_field_alloc(16 * TOTAL)};
  for (int step = 0; step < 8; step++) {
    double *src = memory[step & 1], *dst = memory[step >> 1 & 1] + TOTAL;
    const bool adds = step & 4;
    int touched = 0;
    for (int i = 0; i < TOTAL; i++) {
      src[i] = -1;
      dst[i] = 0;
    }
    for (int k = 0; k < LEVELS; k++) ring_fill(&ring, src + k * PITCH, step + k);
    struct Xt_exchange call = {1, (const void *[]){src}, (void *[]){dst},
                               .op = adds ? XT_SUM : NULL};
    xt_redist_exchange(redist, &call, NULL);
    for (int k = 0; k < LEVELS; k++) ring_check(&ring, dst + k * PITCH, step + k);
    for (int i = 0; i < TOTAL; i++) touched += i % PITCH >= RUN && dst[i] != 0;
    ck_assert_int_eq(touched, 0);
  }
  free(memory[0]);
  xt_field_free(memory[1]);
  xt_redist_delete(redist);
  ring_free(&ring);
}
END_TEST

enum { SHAPE_ROOM = 2000 };

/* 48 elements in three dimensions, in any order and direction, with gaps. */
static struct Xt_shape random_shape(int *origin) {
  static const int extents[][3] = {{4, 3, 4}, {12, 2, 2}, {1, 48, 1}, {2, 8, 3}, {16, 1, 3}};
  const int *extent = extents[test_random(5)];
  struct Xt_shape shape = {.size = 48 * 8, .element_size = 8, .ndims = 3};
  int order[] = {0, 1, 2}, stride = 1 + test_random(2);
  if (test_random(2)) test_shuffle(order, 3);
  *origin = 0;
  for (const int *d = order; d < order + 3; d++) {
    bool falls = test_random(4) == 0;
    shape.dims[*d].extent = extent[*d];
    shape.dims[*d].stride = falls ? -8 * stride : 8 * stride;
    if (falls) *origin += (extent[*d] - 1) * stride;
    stride *= extent[*d] + test_random(2);
  }
  return shape;
}

static int64_t place_in(const struct Xt_shape *shape, int64_t element) {
  int64_t place = 0;
  for (int d = 0; d < shape->ndims; element /= shape->dims[d++].extent)
    place += element % shape->dims[d].extent * shape->dims[d].stride / 8;
  return place;
}

/* Two fields of four levels. Each rank has shapes of its own, more than the redist caches. */
START_TEST(fields_levels_and_shapes_for_one_call) {
  struct ring ring = ring_new(SMALL, true);
  test_seed((uint64_t)test_rank + 1);
  for (int step = 0; step < 40; step++) {
    const bool fastest = step % 2;
    double memory[4][SHAPE_ROOM] = {{0}}, *arrays[4];
    struct Xt_shape shapes[4];
    for (int a = 0, origin; a < 4; a++) {
      shapes[a] = random_shape(&origin);
      arrays[a] = memory[a] + origin;
    }
    for (int n = 0; n < 2 * 48; n++) {
      int field = n / 48, k = n / SMALL % 4, i = n % SMALL;
      arrays[field][place_in(&shapes[field], fastest ? 4 * i + k : SMALL * k + i)] =
          ring_value(test_rank, n, step);
    }
    struct Xt_exchange call = {2,
                               (const void **)arrays,
                               (void **)arrays + 2,
                               2,
                               4,
                               fastest ? XT_LEVELS_FASTEST : XT_LEVELS_SLOWEST};
    call.src_level_stride = call.dst_level_stride = 8 * SMALL;
    call.src_shapes = shapes;
    call.dst_shapes = shapes + 2;
    xt_redist_exchange(ring.redist, &call, NULL);
    int wrong = 0, written = 0;
    for (int n = 0; n < 2 * 48; n++) {
      int field = 2 + n / 48, k = n / SMALL % 4, i = SMALL - 1 - n % SMALL;
      wrong += arrays[field][place_in(&shapes[field], fastest ? 4 * i + k : SMALL * k + i)] !=
               ring_value(rank_before(), n, step);
    }
    for (int i = 0; i < SHAPE_ROOM; i++) written += (memory[2][i] != 0) + (memory[3][i] != 0);
    ck_assert_msg(wrong == 0 && written == 2 * 48, "step %d: %d wrong", step, wrong);
  }
  ring_free(&ring);
}
END_TEST

START_TEST(the_reverse_brings_values_back) {
  struct ring ring = ring_new(LARGE / 8, true);
  Xt_redist back = xt_redist_reverse(ring.redist);
  double *returned = new_doubles(ring.count);
  ring_round(&ring, ring.redist);
  xt_redist_s_exchange1(back, ring.dst, returned);
  ck_assert_mem_eq(returned, ring.src, 8 * (size_t)ring.count);
  free(returned);
  xt_redist_delete(back);
  ring_free(&ring);
}
END_TEST

void add_arrays(void) {
  add_tests(TESTS(awkward_lists, one_array_as_source_and_destination,
                  collections_with_changing_and_unused_addresses, long_runs_leave_their_gaps,
                  fields_levels_and_shapes_for_one_call, the_reverse_brings_values_back));
}
