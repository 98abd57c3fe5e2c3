/* Patterns against flat lists of places, and datatypes against MPI's own packing. RANKS: 1 */
#include <stdlib.h>
#include <string.h>

#include "pattern/element.h"
#include "plan/copy.h"
#include "samples.h"
#include "support/harness.h"

enum { REACH = 1 << 17 };

static void assert_places(const struct xti_pattern *pattern, const struct sample *sample) {
  static int places[MAX_PLACES];
  ck_assert_int_eq(pattern->size, sample->count);
  xti_pattern_to_ints(pattern, places);
  ck_assert(memcmp(places, sample->places, (size_t)sample->count * sizeof(int)) == 0);
  int low = INT32_MAX, last = INT32_MIN;
  for (int i = 0; i < sample->count; i++) {
    low = places[i] < low ? places[i] : low;
    last = places[i] > last ? places[i] : last;
  }
  ck_assert(pattern->low == low && pattern->high == last + 1);
}

START_TEST(every_way_to_build_keeps_the_places) {
  static struct xti_span spans[MAX_PLACES];
  for (int round = 0; round < 1500; round++) {
    struct sample *sample = random_sample(test_random(4), MAX_PLACES);
    assert_places(sample->pattern, sample);
    int count = 0;
    for (int64_t position = 0; position < sample->count;)
      count += xti_pattern_read_spans(sample->pattern, &position, sample->count, spans + count,
                                      1 + test_random(50));
    const int64_t num_words = xti_pattern_serialize(sample->pattern, NULL);
    int64_t *words = malloc((size_t)num_words * sizeof *words);
    const int64_t *next = words;
    ck_assert_int_eq(xti_pattern_serialize(sample->pattern, words), num_words);
    struct xti_place_table *table = xti_place_table_new(sample->count);
    memcpy(table->values, sample->places, (size_t)sample->count * sizeof(int));
    struct xti_pattern *found[] = {xti_pattern_from_ints(sample->count, sample->places),
                                   xti_pattern_from_table(sample->count, table),
                                   xti_pattern_from_spans(count, spans),
                                   xti_pattern_deserialize(&next)};
    ck_assert_int_eq(next - words, num_words);
    for (int i = 0; i < 4; i++) {
      assert_places(found[i], sample);
      xti_pattern_release(found[i]);
    }
    free(words);
    free_sample(sample);
  }
}
END_TEST

START_TEST(flat_lists_of_boxes_and_transposes_come_out_small) {
  enum { NX = 37, NY = 50, NZ = 21, COUNT = NX * NY * NZ };
  static int box[COUNT], transposed[COUNT];
  for (int i = 0; i < COUNT; i++) {
    int x = i % NX, y = i / NX % NY, z = i / (NX * NY);
    box[i] = 5 + x + 41 * y + 41 * 54 * z;
    transposed[i] = y + NY * x + NX * NY * z;
  }
  struct xti_pattern *found[] = {xti_pattern_from_ints(COUNT, box),
                                 xti_pattern_from_ints(COUNT, transposed),
                                 xti_pattern_from_ints(COUNT - 100, box)};
  for (int i = 0; i < 3; i++) {
    ck_assert_int_lt(found[i]->entries, 100);
    xti_pattern_release(found[i]);
  }
}
END_TEST

START_TEST(overlaps_are_exact) {
  static char seen[2 * REACH];
  int answers[2][2] = {{0}};
  for (int round = 0; round < 3000; round++) {
    int limit = 2 << test_random(11), distance = test_random(600) - 300, repeats = 0, meets = 0;
    struct sample *a = random_sample(test_random(3), limit),
                  *b = random_sample(test_random(3), limit);
    for (int i = 0; i < a->count; i++) {
      repeats |= seen[REACH + a->places[i]];
      seen[REACH + a->places[i]] = 1;
    }
    for (int i = 0; i < b->count; i++) meets |= seen[REACH + b->places[i] + distance];
    for (int i = 0; i < a->count; i++) seen[REACH + a->places[i]] = 0;
    /* A wide spacing leaves the answers as they are, and rules out a bitmap. */
    int64_t unit = test_random(3) ? 1 : 1000003;
    a->pattern = xti_pattern_expand(a->pattern, unit, xti_pattern_run(0, 1));
    b->pattern = xti_pattern_expand(b->pattern, unit, xti_pattern_run(0, 1));
    ck_assert_int_eq(xti_pattern_repeats(a->pattern), repeats);
    ck_assert_int_eq(xti_pattern_intersects(a->pattern, b->pattern, distance * unit), meets);
    answers[0][repeats]++;
    answers[1][meets]++;
    free_sample(a);
    free_sample(b);
  }
  for (int i = 0; i < 4; i++) ck_assert_int_gt(answers[i / 2][i % 2], 300);
}
END_TEST

static void make_array_type(MPI_Datatype old, bool distributed, MPI_Datatype *type) {
  int sizes[2], parts[2], starts[2], kinds[2], chunks[2], grid[2];
  int order = test_random(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  for (int d = 0; d < 2; d++) {
    sizes[d] = 4 + test_random(5);
    parts[d] = 1 + test_random(3);
    starts[d] = test_random(2);
    int kind = test_random(4);
    kinds[d] = kind == 0   ? MPI_DISTRIBUTE_NONE
               : kind == 1 ? MPI_DISTRIBUTE_BLOCK
                           : MPI_DISTRIBUTE_CYCLIC;
    chunks[d] = kind == 3 ? 2 : MPI_DISTRIBUTE_DFLT_DARG;
    grid[d] = kind == 0 ? 1 : 2;
  }
  if (distributed)
    MPI_Type_create_darray(grid[0] * grid[1], test_random(grid[0] * grid[1]), 2, sizes, kinds,
                           chunks, grid, order, old, type);
  else
    MPI_Type_create_subarray(2, sizes, parts, starts, order, old, type);
}

static MPI_Datatype random_datatype(int depth) {
  const MPI_Datatype named[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE, MPI_SHORT_INT, MPI_DOUBLE_INT};
  MPI_Datatype type;
  if (depth == 0) {
    MPI_Type_dup(named[test_random(5)], &type);
    return type;
  }
  MPI_Datatype old = random_datatype(depth - 1), other = random_datatype(0);
  int count = 1 + test_random(6), lengths[6], places[6];
  MPI_Aint bytes[6];
  for (int i = 0; i < 6; i++) {
    lengths[i] = 1 + test_random(3);
    places[i] = test_random(12);
    bytes[i] = 8 * test_random(30);
  }
  switch (test_random(12)) {
  case 0: MPI_Type_contiguous(count, old, &type); break;
  case 1: MPI_Type_vector(count, lengths[0], places[0] + 1, old, &type); break;
  case 2: MPI_Type_create_hvector(count, lengths[0], bytes[0] + 8, old, &type); break;
  case 3: MPI_Type_indexed(count, lengths, places, old, &type); break;
  case 4: MPI_Type_create_hindexed(count, lengths, bytes, old, &type); break;
  case 5: MPI_Type_create_indexed_block(count, lengths[0], places, old, &type); break;
  case 6: MPI_Type_create_hindexed_block(count, lengths[0], bytes, old, &type); break;
  case 7: MPI_Type_create_resized(old, 0, bytes[0] + 8, &type); break;
  case 8: make_array_type(old, false, &type); break;
  case 9: make_array_type(old, true, &type); break;
#if MPI_VERSION >= 4
  case 10: MPI_Type_vector_c(count, lengths[0], places[0] + 1, old, &type); break;
#endif
  default:
    MPI_Type_create_struct(count, lengths, bytes,
                           (MPI_Datatype[]){old, other, old, old, other, other}, &type);
  }
  MPI_Type_free(&old);
  MPI_Type_free(&other);
  return type;
}

START_TEST(datatypes_decode_and_encode_to_what_mpi_packs) {
  for (int round = 0; round < 600; round++) {
    MPI_Datatype types[2] = {random_datatype(1 + test_random(2))};
    MPI_Type_commit(&types[0]);
    int64_t extent;
    struct xti_pattern *pattern =
        round % 2 ? xti_pattern_of_datatype(types[0]) : xti_pattern_of_element(types[0], &extent);
    ck_assert_int_eq(xti_pattern_to_datatype(pattern, &types[1]), 0);
    int size;
    MPI_Type_size(types[0], &size);
    ck_assert_int_eq(pattern->size, size);
    char *memory = malloc((size_t)pattern->high), *ours = malloc(2 * (size_t)size),
         *theirs = ours + size;
    for (int64_t i = 0; i < pattern->high; i++) memory[i] = (char)(i * 7 + i / 256);
    ck_assert(xti_plan_of(pattern));
    xti_pack(ours, &(struct xti_cursor){memory, pattern, 0}, size, false);
    for (int i = 0; i < 2; i++) {
      int position = 0;
      MPI_Pack(memory, 1, types[i], theirs, size, &position, MPI_COMM_SELF);
      ck_assert_msg(memcmp(ours, theirs, (size_t)size) == 0, "round %d, type %d", round, i);
      MPI_Type_free(&types[i]);
    }
    xti_pattern_release(pattern);
    free(memory);
    free(ours);
  }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(every_way_to_build_keeps_the_places,
                                        flat_lists_of_boxes_and_transposes_come_out_small,
                                        overlaps_are_exact,
                                        datatypes_decode_and_encode_to_what_mpi_packs)});
}
