/* Random lists, layouts, elements, constructors and ways to call, against a byte-by-byte oracle.
 * RANKS: 8 5/2 */
#include <stdlib.h>
#include <string.h>

#include "redist/redist.h"
#include "scenario.h"

enum { MAX_MEMBERS = 3, MAX_LEVELS = 4 };
enum joining { ALONE, DYNAMIC, STATIC, PER_CALL };

struct trial {
  enum joining joining;
  int num_members, num_levels;
  int levels[2][MAX_LEVELS];
  bool in_place, levels_fastest;
  struct scenario members[MAX_MEMBERS];
  unsigned char *memory[2];
  int64_t starts[MAX_MEMBERS + 1];
  Xt_redist redist;
};

static unsigned char initial(int rank, int side, int64_t at) {
  uint32_t mixed = ((uint32_t)at + 1000003u * (uint32_t)(2 * rank + side)) * 2654435761u;
  return (unsigned char)((mixed ^ mixed >> 15) * 2246822519u >> 24);
}

static const struct scenario *scenario_of(const struct trial *trial, int member) {
  return &trial->members[trial->joining == PER_CALL ? 0 : member];
}

static int64_t address(const struct trial *trial, int member, int side, int level, int element) {
  const struct scenario *scenario = scenario_of(trial, member);
  int64_t extent = scenario->element.extent;
  if (trial->levels_fastest)
    return trial->starts[member] + ((int64_t)element * trial->num_levels + level) * extent;
  return trial->starts[member] + trial->levels[side][level] * scenario->plane + element * extent;
}

static void check(const struct trial *trial, uint64_t seed) {
  int64_t total = trial->starts[trial->num_members];
  unsigned char *expected = malloc((size_t)total);
  for (int64_t at = 0; at < total; at++) expected[at] = initial(test_rank, !trial->in_place, at);
  for (int m = 0; m < trial->num_members; m++) {
    const struct scenario *scenario = scenario_of(trial, m);
    for (const struct point *p = scenario->points[DST];
         p < scenario->points[DST] + scenario->count[DST]; p++)
      for (int k = 0; k < trial->num_levels * p->size; k++) {
        const struct point *owner = &scenario->owners[p->id];
        int level = k / p->size, within = k % p->size;
        int64_t to = address(trial, m, DST, level, p->offset + within);
        int64_t from = address(trial, m, SRC, level, owner->offset + within);
        for (int b = 0; b < scenario->element.extent; b++)
          if (scenario->element.is_data[b]) expected[to + b] = initial(owner->rank, SRC, from + b);
      }
  }
  ck_assert_msg(memcmp(expected, trial->memory[DST], (size_t)total) == 0, "seed %d", (int)seed);
  free(expected);
}

static void add_levels(struct trial *trial, struct scenario *scenario) {
  Xt_redist repeated =
      xt_redist_repeat_asym_new(scenario->redist, scenario->plane, scenario->plane,
                                trial->num_levels, trial->levels[SRC], trial->levels[DST]);
  xt_redist_delete(scenario->redist);
  scenario->redist = repeated;
}

static void choose(struct trial *trial, uint64_t seed) {
  test_seed(seed);
  *trial = (struct trial){.joining = (enum joining)test_random(4), .in_place = test_random(4) == 0};
  trial->num_members = trial->joining == ALONE ? 1 : 1 + test_random(MAX_MEMBERS);
  trial->num_levels = 1 + test_random(MAX_LEVELS);
  trial->levels_fastest = trial->joining == PER_CALL && test_random(2);
  for (int side = SRC; side <= DST; side++) {
    for (int k = 0; k < MAX_LEVELS; k++) trial->levels[side][k] = k;
    if (trial->joining != PER_CALL && test_random(3) == 0)
      test_shuffle(trial->levels[side], MAX_LEVELS);
  }
}

static void build(struct trial *trial, uint64_t seed, int max_universe) {
  Xt_redist members[MAX_MEMBERS];
  MPI_Aint displacements[MAX_MEMBERS];
  for (int m = 0; m < trial->num_members; m++) {
    struct scenario *scenario = &trial->members[m];
    if (m == 0 || trial->joining != PER_CALL)
      scenario_make(scenario, seed * 8 + (uint64_t)m, max_universe);
    if (trial->joining != PER_CALL) add_levels(trial, scenario);
    members[m] = scenario->redist;
    displacements[m] = trial->starts[m];
    trial->starts[m + 1] = trial->starts[m] + MAX_LEVELS * scenario_of(trial, m)->plane;
  }
  trial->levels_fastest &= !trial->members->from_datatypes;
  if (trial->joining == DYNAMIC)
    trial->redist =
        xt_redist_collection_new(members, trial->num_members, test_random(3) - 1, test_comm);
  else if (trial->joining == STATIC)
    trial->redist = xt_redist_collection_static_new(members, trial->num_members, displacements,
                                                    displacements, test_comm);
  else
    trial->redist = xt_redist_copy(trial->members[0].redist);
}

/* Each rank has its own way to call, and its own kind of memory. */
static void exchange(const struct trial *trial) {
  const void *src[MAX_MEMBERS];
  void *dst[MAX_MEMBERS];
  const size_t total = (size_t)trial->starts[trial->num_members];
  for (int m = 0; m < trial->num_members; m++) {
    src[m] = (char *)placed_source(trial->memory[SRC], total) + trial->starts[m];
    dst[m] = (char *)placed_target(trial->memory[DST], total) + trial->starts[m];
  }
  struct Xt_exchange call = {.num_arrays = trial->joining == STATIC ? 1 : trial->num_members,
                             .src_data = src,
                             .dst_data = dst};
  if (trial->joining == PER_CALL) {
    call.num_fields = trial->num_members;
    call.num_levels = trial->num_levels;
    call.level_order = trial->levels_fastest ? XT_LEVELS_FASTEST : XT_LEVELS_SLOWEST;
    call.src_level_stride = call.dst_level_stride = scenario_of(trial, 0)->plane;
  }
  Xt_request request = XT_REQUEST_NULL, put = XT_REQUEST_NULL;
  int way = test_random(trial->in_place ? 4 : 5);
  if (way == 4) {
    call.halves = XT_PUT_ONLY;
    xt_redist_exchange(trial->redist, &call, &put);
    call.halves = XT_GET_ONLY;
  }
  xt_redist_exchange(trial->redist, &call, way == 2 || way == 3 ? &request : NULL);
  for (int done = way != 3; !done;) xt_request_test(&request, &done);
  xt_request_wait(&request);
  xt_request_wait(&put);
  fetch_placed();
}

static void run_trial(uint64_t seed, int max_universe) {
  struct trial trial;
  choose(&trial, seed);
  build(&trial, seed, max_universe);
  test_seed(seed * 64 + (uint64_t)test_rank);
  int64_t total = trial.starts[trial.num_members];
  for (int round = 0; round < 2; round++) {
    bool is_field[2] = {test_random(2), test_random(2)};
    for (int side = SRC; side <= !trial.in_place; side++) {
      unsigned char *memory = (is_field[side] ? xt_field_alloc : malloc)((size_t)total);
      for (int64_t at = 0; at < total; at++) memory[at] = initial(test_rank, side, at);
      trial.memory[side] = trial.memory[DST] = memory;
    }
    exchange(&trial);
    check(&trial, seed);
    for (int side = SRC; side <= !trial.in_place; side++)
      is_field[side] ? (void)xt_field_free(trial.memory[side]) : free(trial.memory[side]);
  }
  xt_redist_delete(trial.redist);
  for (int m = 0; m < trial.num_members; m++) scenario_free(&trial.members[m]);
}

/* Each size and transport gets other seeds. */
static uint64_t next_seed(void) {
  static uint64_t seed;
  MPI_Bcast(&seed, 1, MPI_UINT64_T, 0, test_comm);
  return ++seed;
}

START_TEST(small_scenarios) {
  for (int i = 0; i < 20; i++) run_trial(next_seed(), 300);
}
END_TEST

START_TEST(scenarios_of_many_chunks) {
  for (int i = 0; i < 4; i++) run_trial(next_seed(), 30000);
}
END_TEST

/* Levels side by side on one end, on both, or on neither, from a repeat with the extent of one
 * element.  */
START_TEST(repeats_with_levels_fastest_or_slowest) {
  enum { POINTS = 701, LEVELS = 19 };
  static Xt_int ids[2][POINTS];
  static int offsets[2][POINTS], levels[LEVELS];
  static float arrays[2][POINTS * LEVELS];
  for (int k = 0; k < LEVELS; k++) levels[k] = k;
  for (int way = 0; way < 8; way++) {
    Xt_idxlist lists[2];
    int point_step[2], level_step[2];
    for (int side = SRC; side <= DST; side++) {
      bool fastest = way >> side & 1;
      point_step[side] = fastest ? LEVELS : 1;
      level_step[side] = fastest ? 1 : POINTS;
      for (int i = 0; i < POINTS; i++) {
        ids[side][i] =
            (test_rank + side) % test_size * POINTS + (side && way & 4 ? i * 37 % POINTS : i);
        offsets[side][i] = i * point_step[side];
        for (int k = 0; k < LEVELS; k++)
          arrays[side][offsets[side][i] + k * level_step[side]] =
              side ? -1 : (float)(ids[side][i] * LEVELS + k);
      }
      lists[side] = xt_idxvec_new(ids[side], POINTS);
    }
    Xt_xmap xmap = xt_xmap_dist_dir_new(lists[SRC], lists[DST], test_comm);
    Xt_redist level = xt_redist_p2p_off_new(xmap, offsets[SRC], offsets[DST], MPI_FLOAT);
    Xt_redist all =
        xt_redist_repeat_new(level, 4 * level_step[SRC], 4 * level_step[DST], LEVELS, levels);
    placed_exchange(all, arrays[SRC], sizeof *arrays, arrays[DST], sizeof *arrays);
    int wrong = 0;
    for (int i = 0; i < POINTS; i++)
      for (int k = 0; k < LEVELS; k++)
        wrong +=
            arrays[DST][offsets[DST][i] + k * level_step[DST]] != (float)(ids[DST][i] * LEVELS + k);
    ck_assert_int_eq(wrong, 0);
    xt_redist_delete(all);
    xt_redist_delete(level);
    xt_xmap_delete(xmap);
    xt_idxlist_delete(lists[SRC]);
    xt_idxlist_delete(lists[DST]);
  }
}
END_TEST

/* Evenly spaced offsets take a shortcut, which one that is out of line must not. */
START_TEST(offsets_with_one_out_of_line) {
  enum { POINTS = 300, STEP = 3 };
  static Xt_int ids[POINTS];
  static int offsets[POINTS], arrays[2][STEP * POINTS + 2];
  for (int i = 0; i < POINTS; i++) ids[i] = test_rank * POINTS + i;
  Xt_idxlist list = xt_idxvec_new(ids, POINTS);
  Xt_xmap xmap = xt_xmap_dist_dir_new(list, list, test_comm);
  static const int flaws[] = {1, 2, 128, 129, 256, 257, POINTS - 1};
  for (int round = 0; round < 21; round++) {
    const int moved = (const int[]){0, 1, -STEP}[round % 3];
    for (int i = 0; i < POINTS; i++) {
      offsets[i] = 1 + STEP * i + (i == flaws[round / 3] ? moved : 0);
      arrays[SRC][offsets[i]] = round * POINTS + i;
    }
    Xt_redist read = xt_redist_p2p_off_new(xmap, offsets, NULL, MPI_INT);
    Xt_redist write = xt_redist_p2p_off_new(xmap, NULL, offsets, MPI_INT);
    xt_redist_s_exchange1(read, arrays[SRC], arrays[DST]);
    int wrong = 0;
    for (int i = 0; i < POINTS; i++) wrong += arrays[DST][i] != arrays[SRC][offsets[i]];
    ck_assert_int_eq(wrong, 0);
    ck_assert(write->schedule->collides == (moved == -STEP));
    xt_redist_delete(read);
    xt_redist_delete(write);
  }
  xt_xmap_delete(xmap);
  xt_idxlist_delete(list);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){.tests = TESTS(small_scenarios, scenarios_of_many_chunks,
                                                     repeats_with_levels_fastest_or_slowest,
                                                     offsets_with_one_out_of_line),
                                      .sizes = SIZES(1, 2, 3, 5, 8),
                                      .each_transport = true});
}
