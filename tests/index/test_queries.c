/* Every query of random lists, held against a naive search of a plain array. RANKS: 1 */
#include <stdlib.h>
#include <string.h>

#include "index/samples.h"

enum { TRIALS = 2500 };

static void repeat(void (*check)(const struct sample *sample)) {
  for (int trial = 0; trial < TRIALS; trial++) {
    struct sample sample;
    begin_trial(trial);
    random_sample(&sample);
    check(&sample);
    xt_idxlist_delete(sample.list);
  }
}

static int naive_position(const struct sample *sample, Xt_int index, int offset, bool *taken) {
  for (int i = offset > 0 ? offset : 0; i < sample->count; i++)
    if (sample->indices[i] == index && !(taken && taken[i])) {
      if (taken) taken[i] = true;
      return i;
    }
  return -1;
}

static Xt_int likely_index(const struct sample *sample) {
  return sample->count && test_random(3) ? sample->indices[test_random(sample->count)]
                                         : random_index();
}

static void check_reading(const struct sample *sample) {
  expect_indices(sample->list, sample->indices, sample->count);
  enum { QUERIES = 30 };
  int positions[QUERIES], outside = 0;
  Xt_int expected[QUERIES], indices[QUERIES];
  for (int i = 0; i < QUERIES; i++) {
    positions[i] = test_random(sample->count + 4) - 2;
    bool inside = positions[i] >= 0 && positions[i] < sample->count;
    Xt_int index = XT_INT_MIN;
    expected[i] = inside ? sample->indices[positions[i]] : XT_INT_MIN;
    expect_equal(xt_idxlist_get_index_at_position(sample->list, positions[i], &index), !inside);
    expect_equal(index, expected[i]);
    outside += !inside;
  }
  expect_equal(
      xt_idxlist_get_indices_at_positions(sample->list, positions, QUERIES, indices, XT_INT_MIN),
      outside);
  expect_equal(memcmp(indices, expected, sizeof indices), 0);

  const Xt_int *flat = xt_idxlist_get_indices_const(sample->list);
  expect_equal(flat == NULL, sample->count == 0);
  for (int i = 0; flat && i < sample->count; i++) expect_equal(flat[i], sample->indices[i]);
}

static void check_stripes(const struct sample *sample) {
  for (int converted = 0; converted < 2; converted++) {
    struct Xt_stripe *stripes;
    int count;
    if (converted)
      xt_convert_indices_to_stripes(sample->indices, sample->count, &stripes, &count);
    else
      xt_idxlist_get_index_stripes(sample->list, &stripes, &count);
    expect_equal(stripes == NULL, sample->count == 0);
    Xt_idxlist again = xt_idxstripes_new(stripes, count);
    expect_indices(again, sample->indices, sample->count);
    xt_idxlist_delete(again);
    free(stripes);
  }
}

static void check_positions(const struct sample *sample) {
  enum { MOST = 60 };
  Xt_int indices[MOST];
  int offsets[MOST], positions[MOST], count = test_random(test_random(2) ? MOST : 3), position;
  bool any_missing = false;
  for (int i = 0; i < count; i++) {
    indices[i] = i > 0 && test_random(3) == 0 ? indices[test_random(i)] : likely_index(sample);
    offsets[i] = test_random(sample->count + 4) - 2;
    int first = naive_position(sample, indices[i], 0, NULL);
    expect_equal(xt_idxlist_get_position_of_index(sample->list, indices[i], &position), first < 0);
    expect_equal(position, first);
    int later = naive_position(sample, indices[i], offsets[i], NULL);
    expect_equal(
        xt_idxlist_get_position_of_index_off(sample->list, indices[i], &position, offsets[i]),
        later < 0);
    expect_equal(position, later);
    any_missing |= later < 0;
  }
  expect_equal(
      xt_idxlist_get_positions_of_indices_off(sample->list, indices, count, positions, offsets),
      any_missing);
  for (int i = 0; i < count; i++)
    expect_equal(positions[i], naive_position(sample, indices[i], offsets[i], NULL));
  for (int single = 0; single < 2; single++) {
    bool taken[MAX_SAMPLE] = {0};
    int missing =
        xt_idxlist_get_positions_of_indices(sample->list, indices, count, positions, single);
    for (int i = 0; i < count; i++) {
      expect_equal(positions[i], naive_position(sample, indices[i], 0, single ? taken : NULL));
      missing -= positions[i] < 0;
    }
    expect_equal(missing, 0);
  }
}

static void check_extents(const struct sample *sample) {
  struct Xt_stripe stripes[MAX_STRIPES];
  struct sample wanted;
  const int num_stripes = random_stripes(stripes, &wanted), single = test_random(2);
  struct Xt_pos_ext *extents;
  int num_extents, expected[MAX_SAMPLE], found = 0, seen = 0;
  bool taken[MAX_SAMPLE] = {0};
  for (int i = 0; i < wanted.count; i++) {
    expected[found] = naive_position(sample, wanted.indices[i], 0, single ? taken : NULL);
    found += expected[found] >= 0;
  }
  expect_equal(xt_idxlist_get_pos_exts_of_index_stripes(sample->list, num_stripes, stripes,
                                                        &num_extents, &extents, single),
               wanted.count - found);
  for (int e = 0; e < num_extents; e++) {
    int step = extents[e].size > 0 ? 1 : -1, length = abs(extents[e].size);
    for (int i = 0; i < length; i++, seen++)
      expect_equal(extents[e].start + i * step, seen < found ? expected[seen] : -1);
    bool could_grow = seen < found && expected[seen] == extents[e].start + length * step;
    expect_equal(could_grow, false);
  }
  expect_equal(seen, found);
  free(extents);
}

static int ascending(const void *a, const void *b) {
  return (*(const Xt_int *)a > *(const Xt_int *)b) - (*(const Xt_int *)a < *(const Xt_int *)b);
}

static void check_intersections(const struct sample *src) {
  for (int round = 0; round < 4; round++) {
    struct sample dst, common = {0};
    random_sample(&dst);
    for (int i = 0; i < dst.count; i++)
      if (naive_position(src, dst.indices[i], 0, NULL) >= 0)
        common.indices[common.count++] = dst.indices[i];
    qsort(common.indices, (size_t)common.count, sizeof(Xt_int), ascending);
    common.list = xt_idxlist_get_intersection(src->list, dst.list);
    expect_indices(common.list, common.indices, common.count);
    xt_idxlist_delete(common.list);
    xt_idxlist_delete(dst.list);
  }
}

static void check_bounding_box(const struct sample *sample) {
  enum { DIMS = 4 };
  const Xt_int min = xt_idxlist_get_min_index(sample->list),
               max = xt_idxlist_get_max_index(sample->list);
  if (sample->count == 0 || max / 4 - min / 4 > XT_INT_MAX / 8) return;
  const Xt_int start = min - (min > -XT_INT_MAX + 50 ? test_random(50) : 0);
  Xt_int size[DIMS], unit = 1;
  for (int d = DIMS - 1; d > 0; d--) unit *= size[d] = 1 + test_random(test_random(2) ? 5 : 60);
  size[0] = (max - start) / unit + 1;
  struct Xt_bounds bounds[DIMS];
  xt_idxlist_get_bounding_box(sample->list, DIMS, size, start, bounds);
  unit = 1;
  for (int d = DIMS - 1; d >= 0; unit *= size[d--]) {
    Xt_int low = size[d], high = 0;
    for (int i = 0; i < sample->count; i++) {
      Xt_int coordinate = (sample->indices[i] - start) / unit % size[d];
      if (coordinate < low) low = coordinate;
      if (coordinate > high) high = coordinate;
    }
    expect_equal(bounds[d].start, low);
    expect_equal(bounds[d].size, high - low + 1);
  }
}

static void check_packing(const struct sample *sample) {
  static Xt_idxlist (*const unpackers[])(void *, int, int *, MPI_Comm) = {
      xt_idxlist_unpack,    xt_idxempty_unpack,   xt_idxvec_unpack,
      xt_idxstripes_unpack, xt_idxsection_unpack, xt_idxlist_collection_unpack};
  const size_t size = xt_idxlist_get_pack_size(sample->list, test_comm);
  expect_equal(sample->count == 0 || size <= 3 * sizeof(Xt_int) * (size_t)sample->count, true);
  const int offset = test_random(9), end = offset + (int)size;
  char *buffer = malloc((size_t)end);
  int written = offset, read = offset;
  xt_idxlist_pack(sample->list, buffer, end, &written, test_comm);
  Xt_idxlist copy = unpackers[test_random(6)](buffer, end, &read, test_comm);
  free(buffer);
  expect_equal(written, end);
  expect_equal(read, end);
  expect_indices(copy, sample->indices, sample->count);
  xt_idxlist_delete(copy);
}

static void check_modifiers(const struct sample *patch) {
  struct sample expected = *patch;
  struct Xt_modifier modifiers[2];
  int states[MAX_SAMPLE] = {0}, expected_states[MAX_SAMPLE] = {0};
  const int count = test_random(3);
  for (int m = 0; m < count; m++) {
    struct sample a, b;
    random_sample(&a);
    random_sample(&b);
    const struct sample *extract = a.count < b.count ? &a : &b, *subst = extract == &a ? &b : &a;
    modifiers[m] = (struct Xt_modifier){extract->list, subst->list, 1 << m};
    for (int i = 0; i < patch->count; i++) {
      int position = naive_position(extract, expected.indices[i], 0, NULL);
      if (position >= 0) {
        expected.indices[i] = subst->indices[position];
        expected_states[i] |= 1 << m;
      }
    }
  }
  Xt_idxlist modified = xt_idxmod_new(patch->list, modifiers, count, states);
  for (int m = 0; m < count; m++) {
    xt_idxlist_delete(modifiers[m].extract);
    xt_idxlist_delete(modifiers[m].subst);
  }
  expect_indices(modified, expected.indices, expected.count);
  expect_equal(memcmp(states, expected_states, sizeof states), 0);
  xt_idxlist_delete(modified);
}

START_TEST(random_reading) { repeat(check_reading); }
END_TEST

START_TEST(random_stripes_of_lists) { repeat(check_stripes); }
END_TEST

START_TEST(random_positions) { repeat(check_positions); }
END_TEST

START_TEST(random_extents) { repeat(check_extents); }
END_TEST

START_TEST(random_intersections) { repeat(check_intersections); }
END_TEST

START_TEST(random_bounding_box) { repeat(check_bounding_box); }
END_TEST

START_TEST(random_packing) { repeat(check_packing); }
END_TEST

START_TEST(random_modifiers) { repeat(check_modifiers); }
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(random_reading, random_stripes_of_lists, random_positions,
                                        random_extents, random_intersections, random_bounding_box,
                                        random_packing, random_modifiers)});
}
