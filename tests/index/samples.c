#include "index/samples.h"

#include <stdlib.h>

enum { SLOTS = 200, MAX_DIMS = 4 };

/* Indices are origin + slot * spacing, for slots from -SLOTS to SLOTS. */
static Xt_int origin, spacing;

void begin_trial(int trial) {
  test_seed((uint64_t)trial);
  const Xt_int edge = XT_INT_MAX - SLOTS;
  const Xt_int regions[][2] = {{0, 1},
                               {0, 1},
                               {0, 1},
                               {edge, 1},
                               {-edge, 1},
                               {0, XT_INT_MAX / SLOTS},
                               {7, INT64_C(1) << 32}};
  const Xt_int *region = regions[test_random(sizeof regions / sizeof *regions)];
  origin = region[0];
  spacing = region[1];
}

static Xt_int index_in(int slot) { return origin + slot * spacing; }
static int random_slot(int reach) { return test_random(2 * reach + 1) - reach; }
Xt_int random_index(void) { return index_in(random_slot(SLOTS)); }

int random_stripes(struct Xt_stripe stripes[MAX_STRIPES], struct sample *expanded) {
  const bool apart = test_random(2), upwards = test_random(2);
  const int count = test_random(MAX_STRIPES + 1), width = 2 * SLOTS / (count ? count : 1);
  int lanes[MAX_STRIPES];
  for (int i = 0; i < count; i++) lanes[i] = i;
  if (test_random(2)) test_shuffle(lanes, count);
  expanded->count = 0;
  for (int i = 0; i < count; i++) {
    int low = apart ? lanes[i] * width - SLOTS : -SLOTS, high = apart ? low + width - 1 : SLOTS;
    int start = low + test_random(high - low + 1), length = 0;
    int stride = random_slot(test_random(4) ? 2 : test_random(2) ? 9 : SLOTS);
    if (apart && stride == 0) stride = 1;
    if (apart && upwards) stride = abs(stride);
    for (int slot = start, most = test_random(40); length < most && slot >= low && slot <= high;
         slot += stride, length++)
      expanded->indices[expanded->count++] = index_in(slot);
    stripes[i] = (struct Xt_stripe){index_in(start), stride * spacing, length};
  }
  return count;
}

static void random_vector(struct sample *sample) {
  const int reach = test_random(2) ? SLOTS : 8;
  sample->count = test_random(test_random(40) ? 100 : MAX_SAMPLE / 2);
  for (int i = 0; i < sample->count; i++) sample->indices[i] = index_in(random_slot(reach));
  sample->list = xt_idxvec_new(sample->indices, sample->count);
}

static void random_section(struct sample *sample) {
  static const Xt_int grids[][MAX_DIMS] = {{4, 5, 4, 5}, {3, 1, 7, 9}, {2, 6, 4, 5}};
  const int num_dims = 1 + (int)(test_random_bits() % MAX_DIMS);
  const Xt_int *grid = grids[test_random(3)] + MAX_DIMS - num_dims;
  const Xt_int start = origin - SLOTS * (num_dims == MAX_DIMS) + (test_random(4) == 0);
  const bool signs = test_random(2);
  Xt_int global[MAX_DIMS] = {0}, low[MAX_DIMS] = {0};
  int local[MAX_DIMS] = {1, 1, 1, 1};
  sample->count = 1;
  for (int d = 0; d < num_dims; d++) {
    int size = test_random(3) ? 1 + test_random((int)grid[d]) : (int)grid[d];
    low[d] = test_random((int)grid[d] - size + 1);
    global[d] = signs && test_random(2) ? -grid[d] : grid[d];
    local[d] = signs && test_random(2) ? -size : size;
    sample->count *= size;
  }
  for (int i = 0; i < sample->count; i++) {
    Xt_int index = start, unit = 1;
    for (int d = num_dims - 1, rest = i; d >= 0; rest /= abs(local[d]), unit *= grid[d--]) {
      int step = rest % abs(local[d]);
      Xt_int coordinate = low[d] + (local[d] > 0 ? step : -local[d] - 1 - step);
      index += unit * (global[d] > 0 ? coordinate : grid[d] - 1 - coordinate);
    }
    sample->indices[i] = index;
  }
  sample->list = xt_idxsection_new(start, num_dims, global, local, low);
}

static void random_collection(struct sample *sample) {
  Xt_idxlist members[3];
  int num_members = 0;
  sample->count = 0;
  for (int tries = test_random(4); tries > 0; tries--) {
    struct sample member;
    random_sample(&member);
    if (sample->count + member.count > MAX_SAMPLE) {
      xt_idxlist_delete(member.list);
      continue;
    }
    for (int i = 0; i < member.count; i++) sample->indices[sample->count++] = member.indices[i];
    members[num_members++] = member.list;
  }
  sample->list = xt_idxlist_collection_new(members, num_members);
  for (int i = 0; i < num_members; i++) xt_idxlist_delete(members[i]);
}

void random_sample(struct sample *sample) {
  struct Xt_stripe stripes[MAX_STRIPES];
  const int kind = test_random(8);
  if (kind < 2)
    random_vector(sample);
  else if (kind < 4)
    random_section(sample);
  else if (kind < 5)
    random_collection(sample);
  else
    sample->list = (kind == 5 ? xt_idxvec_from_stripes_new
                              : xt_idxstripes_new)(stripes, random_stripes(stripes, sample));
  if (test_random(6)) return;
  Xt_idxlist original = sample->list;
  sample->list = (test_random(2) ? xt_idxstripes_from_idxlist_new : xt_idxlist_copy)(original);
  xt_idxlist_delete(original);
}

void expect_indices(Xt_idxlist list, const Xt_int *indices, int count) {
  Xt_int held[MAX_SAMPLE], min = XT_INT_MAX, max = -XT_INT_MAX;
  expect_equal(xt_idxlist_get_num_indices(list), count);
  expect_equal(xt_idxlist_get_indices(list, held), 0);
  for (int i = 0; i < count; i++) {
    expect_equal(held[i], indices[i]);
    if (indices[i] < min) min = indices[i];
    if (indices[i] > max) max = indices[i];
  }
  expect_equal(xt_idxlist_get_min_index(list), min);
  expect_equal(xt_idxlist_get_max_index(list), max);
}
