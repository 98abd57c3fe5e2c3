/* Repeats whose levels lie side by side at one end only, which travel point by point. RANKS: 1 3 */
#include <stdlib.h>

#include "support/harness.h"

enum { POINTS = 300, LEVELS = 9, GAP = 5, LENGTH = (POINTS + GAP) * (LEVELS + 1) };
enum layout { COLUMNS, PLANES, PLANES_DOWNWARDS, NUM_LAYOUTS };

static int place_of(enum layout layout, int point, int level) {
  if (layout == COLUMNS) return GAP + point * (LEVELS + 1) + level;
  return GAP + point + (layout == PLANES ? level : LEVELS - 1 - level) * (POINTS + GAP);
}

static Xt_redist repeated(Xt_xmap xmap, const enum layout layouts[2]) {
  int offsets[2][POINTS];
  int levels[2][LEVELS];
  MPI_Aint extents[2];
  for (int side = 0; side < 2; side++) {
    const int stride = place_of(layouts[side], 0, 1) - place_of(layouts[side], 0, 0);
    extents[side] = abs(stride) * (MPI_Aint)sizeof(int);
    for (int i = 0; i < POINTS; i++) offsets[side][i] = place_of(layouts[side], i, 0);
    for (int k = 0; k < LEVELS; k++) levels[side][k] = stride > 0 ? k : -k;
  }
  Xt_redist level = xt_redist_p2p_off_new(xmap, offsets[0], offsets[1], MPI_INT);
  Xt_redist redist =
      xt_redist_repeat_asym_new(level, extents[0], extents[1], LEVELS, levels[0], levels[1]);
  xt_redist_delete(level);
  return redist;
}

START_TEST(every_pair_of_layouts_gets_each_value_and_no_more) {
  Xt_int ids[2][POINTS];
  for (int i = 0; i < POINTS; i++) {
    ids[0][i] = test_rank * POINTS + i;
    ids[1][i] = i * i % (POINTS * test_size - test_rank);
  }
  Xt_idxlist lists[] = {xt_idxvec_new(ids[0], POINTS), xt_idxvec_new(ids[1], POINTS)};
  Xt_xmap xmap = xt_xmap_dist_dir_new(lists[0], lists[1], test_comm);
  for (int pair = 0; pair < NUM_LAYOUTS * NUM_LAYOUTS; pair++) {
    const enum layout layouts[] = {(enum layout)(pair / NUM_LAYOUTS),
                                   (enum layout)(pair % NUM_LAYOUTS)};
    int values[2][LENGTH] = {{0}};
    int got[LENGTH] = {0};
    for (int side = 0; side < 2; side++)
      for (int i = 0; i < POINTS; i++)
        for (int k = 0; k < LEVELS; k++)
          values[side][place_of(layouts[side], i, k)] = (int)ids[side][i] * LEVELS + k + 1;
    Xt_redist redist = repeated(xmap, layouts);
    xt_redist_s_exchange1(redist, values[0], got);
    ck_assert_mem_eq(got, values[1], sizeof got);
    xt_redist_delete(redist);
  }
  xt_xmap_delete(xmap);
  xt_idxlist_delete(lists[0]);
  xt_idxlist_delete(lists[1]);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(every_pair_of_layouts_gets_each_value_and_no_more)});
}
