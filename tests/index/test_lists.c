/* Huge lists, awkward values, threads and mistakes. RANKS: 1 */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "index/inspect.h"
#include "index/samples.h"

#define INDICES(...) ((Xt_int[]){__VA_ARGS__})
#define INTS(...) ((int[]){__VA_ARGS__})

enum { BILLION = 1000000000, FEW_WORDS = 100 };

static Xt_idxlist stripe(Xt_int start, Xt_int stride, int count) {
  return xt_idxstripes_new(&(struct Xt_stripe){start, stride, count}, 1);
}

static Xt_idxlist cube(Xt_int corner) {
  return xt_idxsection_new(1, 3, INDICES(2000, 2000, 2000), INTS(1000, 1000, 1000),
                           INDICES(corner, corner, corner));
}

/* Consumes both lists. */
static Xt_idxlist intersect(Xt_idxlist src, Xt_idxlist dst) {
  Xt_config config = xt_config_new();
  Xt_idxlist common = xt_idxlist_get_intersection_custom(src, dst, config);
  xt_config_delete(config);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
  return common;
}

static void expect_compact(Xt_idxlist list, int count) {
  char buffer[FEW_WORDS];
  int written = 0, read = 0;
  xt_idxlist_pack(list, buffer, sizeof buffer, &written, test_comm);
  Xt_idxlist copy = xt_idxlist_unpack(buffer, written, &read, test_comm);
  ck_assert_int_eq(xt_idxlist_get_num_indices(copy), count);
  xt_idxlist_delete(copy);
  xt_idxlist_delete(list);
}

START_TEST(a_billion_points_stay_a_few_words) {
  Xt_idxlist list = cube(500);
  const Xt_int last = 1 + 1499 * INT64_C(4002001);
  int positions[3], num_extents;
  ck_assert_int_eq(
      xt_idxlist_get_positions_of_indices(list, INDICES(last, last, 1), 3, positions, 1), 2);
  ck_assert_int_eq(positions[0], BILLION - 1);
  struct Xt_bounds bounds[3];
  xt_idxlist_get_bounding_box(list, 3, INDICES(2000, 2000, 2000), 1, bounds);
  for (int d = 0; d < 3; d++) ck_assert(bounds[d].start == 500 && bounds[d].size == 1000);
  struct Xt_pos_ext *extents;
  struct Xt_stripe planes = {last, -1, 250 * 4000000};
  ck_assert_int_eq(
      xt_idxlist_get_pos_exts_of_index_stripes(list, 1, &planes, &num_extents, &extents, 1),
      750000000);
  ck_assert(num_extents == 1 && extents->start == BILLION - 1 && extents->size == -250000000);
  free(extents);

  struct xti_section section;
  ck_assert(xti_idxlist_as_section(list, &section) && !xti_idxlist_vector(list));
  ck_assert(section.start == 1 && section.local_start[2] == 500 && section.local_size[0] == 1000);
  expect_compact(list, BILLION);
  expect_compact(intersect(cube(500), cube(600)), 900 * 900 * 900);
  expect_compact(intersect(cube(0), xt_idxvec_new(INDICES(1001, 7, 7), 3)), 2);
  expect_compact(intersect(xt_idxvec_new(INDICES(1001, 7, 7), 3), cube(0)), 1);
  expect_compact(intersect(stripe(0, 6, BILLION), stripe(2, 4, BILLION)), 333333333);
  Xt_idxlist slab =
      xt_idxsection_new(0, 2, INDICES(40000, 40000), INTS(-40000, 25000), INDICES(0, 9));
  ck_assert(!xti_idxlist_as_section(slab, &section));
  expect_compact(intersect(stripe(0, 1, INT_MAX), slab), BILLION);
}
END_TEST

START_TEST(long_padding_is_never_expanded) {
  Xt_idxlist parts[] = {stripe(0, 1, BILLION), stripe(-1, 0, BILLION)};
  Xt_idxlist list = xt_idxlist_collection_new(parts, 2);
  int positions[3];
  ck_assert_int_eq(xt_idxlist_get_positions_of_indices(list, INDICES(-1, 5, -1), 3, positions, 1),
                   0);
  ck_assert_mem_eq(positions, INTS(BILLION, 5, BILLION + 1), sizeof positions);
  expect_compact(list, 2 * BILLION);
  for (int i = 0; i < 2; i++) xt_idxlist_delete(parts[i]);
}
END_TEST

/* A search that walked along the repeats of an index would take minutes. */
START_TEST(many_repeats_are_found_in_order) {
  enum { COUNT = 400000 };
  static Xt_int indices[COUNT];
  static int positions[COUNT];
  for (int i = 0; i < COUNT; i++) indices[i] = i % 4 ? -1 : i / 8;
  Xt_idxlist lists[2] = {xt_idxvec_new(indices, COUNT)};
  ck_assert_mem_eq(xti_idxlist_vector(lists[0]), indices, sizeof indices);
  lists[1] = xt_idxstripes_from_idxlist_new(lists[0]);
  for (int l = 0; l < 2; l++) {
    ck_assert_int_eq(xt_idxlist_get_positions_of_indices(lists[l], indices, COUNT, positions, 1),
                     0);
    for (int i = 0; i < COUNT; i++) expect_equal(positions[i], i);
    xt_idxlist_delete(lists[l]);
  }
}
END_TEST

START_TEST(strides_may_span_the_whole_range) {
  Xt_idxlist ends =
      intersect(stripe(XT_INT_MAX, -XT_INT_MAX, 3), stripe(-XT_INT_MAX, XT_INT_MAX, 3));
  expect_indices(ends, INDICES(-XT_INT_MAX, 0, XT_INT_MAX), 3);
  xt_idxlist_delete(ends);
  const Xt_int unit = XT_INT_MAX / 3, low = -3 * unit;
  ends = intersect(stripe(low, 2 * unit, 4), stripe(low, 3 * unit, 3));
  expect_indices(ends, INDICES(low, -low), 2);
  xt_idxlist_delete(ends);
  ends = intersect(stripe(XT_INT_MAX, INT64_MIN, 2), stripe(-3, 2, 5));
  expect_indices(ends, INDICES(-1), 1);
  xt_idxlist_delete(ends);
}
END_TEST

START_TEST(uids_are_new_but_for_empty_lists) {
  Xt_idxlist empties[] = {xt_idxempty_new(),
                          xt_idxvec_new(NULL, 0),
                          stripe(3, 1, 0),
                          xt_idxlist_collection_new(NULL, 0),
                          intersect(cube(0), cube(1000)),
                          xt_idxsection_new(0, 1, INDICES(4), INTS(0), INDICES(-1))};
  const Xt_uid shared = xt_idxlist_get_uid(empties[0]);
  for (size_t i = 0; i < sizeof empties / sizeof *empties; i++) {
    ck_assert(shared != 0 && xt_idxlist_get_uid(empties[i]) == shared);
    xt_idxlist_delete(empties[i]);
  }
  Xt_idxlist list = cube(0), copy = xt_idxlist_copy(list);
  const Xt_uid first = xt_idxlist_get_uid(list), second = xt_idxlist_get_uid(copy);
  xt_idxlist_delete(list);
  list = xt_idxlist_copy(copy);
  const Xt_uid third = xt_idxlist_get_uid(list);
  ck_assert(first != shared && first != second && third != first && third != second);
  xt_idxlist_delete(list);
  xt_idxlist_delete(copy);
}
END_TEST

enum { COLUMNS = 100, THREADS = 4 };

static void *query_columns(void *list) {
  Xt_idxlist copy = xt_idxlist_copy(list);
  const Xt_int *indices = xt_idxlist_get_indices_const(copy);
  int first;
  bool right = !xt_idxlist_get_positions_of_indices(copy, indices, 1, &first, 0) && first == 0;
  for (int i = 0, position; i < COLUMNS * COLUMNS; i++)
    right &= !xt_idxlist_get_position_of_index(copy, indices[i], &position) && position == i;
  xt_idxlist_delete(copy);
  return right ? list : NULL;
}

/* This needs no MPI_THREAD_MULTIPLE. After a restart, the threads are also the first to look for a
 * GPU's driver. */
START_TEST(threads_share_a_list) {
  struct Xt_stripe columns[COLUMNS];
  for (int i = 0; i < COLUMNS; i++) columns[i] = (struct Xt_stripe){i, COLUMNS, COLUMNS};
  for (int round = 0; round < 20; round++) {
    Xt_idxlist list = xt_idxstripes_new(columns, COLUMNS);
    xt_finalize();
    xt_initialize(test_comm);
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++)
      ck_assert(!pthread_create(&threads[t], NULL, query_columns, list));
    for (int t = 0; t < THREADS; t++) {
      void *result;
      ck_assert(!pthread_join(threads[t], &result) && result == list);
    }
    xt_idxlist_delete(list);
  }
}
END_TEST

static void expect_printed(Xt_idxlist list, const char *expected) {
  char text[400] = "";
  FILE *stream = fmemopen(text, sizeof text, "w");
  ck_assert_int_eq(xt_idxlist_print(list, stream), 0);
  fclose(stream);
  ck_assert_str_eq(text, expected);
  xt_idxlist_delete(list);
}

START_TEST(lists_print_themselves) {
  expect_printed(xt_idxempty_new(), "index list: empty\n");
  expect_printed(xt_idxvec_new(INDICES(9, 8, 7, 6, 5, 4, 3, 2, 1), 9),
                 "index list: 9 indices from 1 to 9, as a vector\n  9 8 7 6 5 4 3 2 ...\n");
  expect_printed(stripe(8, -2, 3),
                 "index list: 3 indices from 4 to 8, as 1 stripe\n  3 from 8 in steps of -2\n");
  expect_printed(xt_idxsection_new(1, 1, INDICES(9), INTS(1), INDICES(4)),
                 "index list: 1 index from 5 to 5, as a section of a grid that starts at 1\n"
                 "  dimension 0: 1 from 4 of 9\n");
}
END_TEST

static void refused(bool failed, const char *text) {
  ck_assert_msg(failed, "accepted, where the error is: %s", text);
  test_expect_error(text);
}

START_TEST(constructors_refuse_mistakes) {
  test_catch_errors();
  Xt_idxlist big = cube(0), one = stripe(1, 1, 1);
  refused(!xt_idxvec_new(INDICES(1), -1), "xt_idxvec_new: rank 0 passed a negative count (-1)");
  refused(!xt_idxvec_new(NULL, 1), "NULL for the indices");
  refused(!xt_idxvec_new(INDICES(1, 2, INT64_MIN), 3), "(position 2)");
  refused(!stripe(0, 1, -3), "negative nstrides (-3) in stripe 0");
  refused(!stripe(XT_INT_MAX - 1, 1, 3), "overflows Xt_int");
  refused(!stripe(-XT_INT_MAX, -1, 2), "overflows Xt_int");
  refused(!stripe(0, XT_INT_MAX, 5), "overflows Xt_int");
  refused(!stripe(INT64_MIN, 1, 1), "overflows Xt_int");
  refused(!xt_idxstripes_new((struct Xt_stripe[]){{0, 1, INT_MAX}, {0, 1, 1}}, 2),
          "2147483648 indices");
  refused(!cube(1001), "dimension 0 has local start 1001, local size 1000 and global size 2000");
  refused(!cube(-1), "outside its grid");
  refused(!xt_idxsection_new(XT_INT_MAX, 1, INDICES(2), INTS(1), INDICES(0)), "overflows Xt_int");
  refused(!xt_idxsection_new(0, 2, INDICES(XT_INT_MAX, 2), INTS(1, 1), INDICES(0, 0)),
          "overflows Xt_int");
  refused(!xt_idxsection_new(0, 2, INDICES(BILLION, 3), INTS(BILLION, 3), INDICES(0, 0)),
          "3000000000 indices");
  refused(!xt_idxsection_new(0, 1, INDICES(2), NULL, INDICES(0)), "NULL for local_size");
  refused(!xt_idxlist_collection_new((Xt_idxlist[]){big, big, big}, 3), "3000000000 indices");
  refused(!xt_idxlist_collection_new((Xt_idxlist[]){big, NULL}, 2), "NULL for list 1");
  refused(!xt_idxmod_new(one, &(struct Xt_modifier){big, one, 0}, 1, NULL), "only 1 in subst");
  refused(!xt_idxmod_new(one, &(struct Xt_modifier){NULL, one, 0}, 1, NULL), "NULL for extract");
  refused(!xt_idxlist_get_intersection(one, NULL), "NULL for the destination list");
  refused(!xt_idxlist_copy(NULL), "NULL for the index list");
  xt_finalize();
  refused(!xt_idxempty_new(), "without xt_initialize");
  ck_assert_int_eq(xt_idxlist_delete(big) | xt_idxlist_delete(one) | xt_idxlist_delete(NULL), 0);
  xt_initialize(test_comm);
}
END_TEST

START_TEST(queries_refuse_mistakes) {
  test_catch_errors();
  Xt_idxlist list = stripe(1, 1, 10);
  struct Xt_bounds bounds[2];
  struct Xt_pos_ext *extents;
  int count;
  refused(xt_idxlist_get_num_indices(NULL) == -1, "NULL for the index list");
  refused(xt_idxlist_get_uid(NULL) == 0, "NULL for the index list");
  refused(xt_idxlist_get_indices(list, NULL), "NULL for the indices");
  refused(xt_idxlist_get_index_stripes(list, NULL, &count), "NULL for stripes");
  refused(xt_idxlist_get_index_at_position(list, 0, NULL) == -1, "NULL for the index");
  refused(xt_idxlist_get_indices_at_positions(list, NULL, 1, INDICES(0), 0) == -1, "NULL");
  refused(xt_idxlist_get_position_of_index(list, 1, NULL) == -1,
          "xt_idxlist_get_position_of_index: ");
  refused(xt_idxlist_get_positions_of_indices(list, INDICES(1), -2, &count, 0) == -1, "(-2)");
  refused(xt_idxlist_get_pos_exts_of_index_stripes(list, 1, NULL, &count, &extents, 0) == -1,
          "NULL for the stripes");
  refused(xt_idxlist_get_bounding_box(list, 2, INDICES(3, 3), 1, bounds), "index 10 is outside");
  refused(xt_idxlist_get_bounding_box(list, 2, INDICES(9, 9), 2, bounds), "index 1 is outside");
  refused(xt_idxlist_get_bounding_box(list, 2, INDICES(9, 0), 1, bounds), "not positive");
  refused(xt_idxlist_get_bounding_box(list, 2, INDICES(XT_INT_MAX, 2), 1, bounds), "overflow");
  refused(xt_idxlist_get_pack_size(list, MPI_COMM_NULL) == 0, "MPI_COMM_NULL");
  xt_idxlist_delete(list);
}
END_TEST

START_TEST(damaged_buffers_are_refused_or_make_a_list) {
  test_catch_errors();
  Xt_idxlist lists[] = {xt_idxvec_new(INDICES(0, 5), 2), stripe(3, 2, 50), cube(7)};
  for (int l = 0; l < 3; l++) {
    char buffer[FEW_WORDS];
    int size = 0, position = 0;
    refused(xt_idxlist_pack(lists[l], buffer, 9, &size, test_comm), "a buffer of 9 bytes");
    refused(xt_idxlist_pack(lists[l], buffer, FEW_WORDS, INTS(-1), test_comm), "negative position");
    xt_idxlist_pack(lists[l], buffer, sizeof buffer, &size, test_comm);
    for (int cut = 0; cut < size; cut++)
      refused(!xt_idxlist_unpack(buffer, cut, &position, test_comm) && !position, "the list needs");
    for (int bit = 0; bit < 8 * size; bit++, position = 0) {
      ((unsigned char *)buffer)[bit / 8] ^= 1 << bit % 8;
      Xt_idxlist list = xt_idxlist_unpack(buffer, size, &position, test_comm);
      expect_equal(test_take_errors(), !list);
      expect_equal(position > 0, list != NULL);
      xt_idxlist_delete(list);
      ((unsigned char *)buffer)[bit / 8] ^= 1 << bit % 8;
    }
    xt_idxlist_delete(lists[l]);
  }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){
          .tests = TESTS(a_billion_points_stay_a_few_words, long_padding_is_never_expanded,
                         many_repeats_are_found_in_order, strides_may_span_the_whole_range,
                         uids_are_new_but_for_empty_lists, threads_share_a_list,
                         lists_print_themselves, constructors_refuse_mistakes,
                         queries_refuse_mistakes, damaged_buffers_are_refused_or_make_a_list)});
}
