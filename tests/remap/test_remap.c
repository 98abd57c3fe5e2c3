/* Remaps as redists, against the bits of a serial oracle.
 * RANKS: 12/3 */
#include "problem.h"

enum { MAX_FIELDS = 5, ROOM = 1000 * 40 };

static double memory[2][MAX_FIELDS][ROOM];

static Xt_redist remap_of(const struct problem *problem, const bool floats[2],
                          const struct Xt_remap_spec *spec, MPI_Comm comm) {
  Xt_weights weights = problem_weights(problem);
  Xt_redist remap = xt_remap_custom_new(weights, problem->lists[SRC], problem->lists[DST],
                                        floats[SRC] ? MPI_FLOAT : MPI_DOUBLE,
                                        floats[DST] ? MPI_FLOAT : MPI_DOUBLE, spec, comm, NULL);
  xt_weights_delete(weights);
  return remap;
}

static const bool doubles[2];

/* How the arrays of one call lie. */
struct call {
  const struct problem *problem;
  const bool *floats;
  int fields, levels, gap; /* a gap of 2 leaves every other element out */
  bool fastest, adds;
};

static int element_of(const struct call *call, int side, int position, int level) {
  return call->gap * (call->fastest ? position * call->levels + level
                                    : level * call->problem->counts[side] + position);
}

static void put(const struct call *call, int side, int field, int element, double value) {
  if (call->floats[side])
    ((float *)memory[side][field])[element] = (float)value;
  else
    memory[side][field][element] = value;
}

static void fill(const struct call *call) {
  for (int side = SRC; side <= DST; side++)
    for (int field = 0; field < call->fields; field++)
      for (int k = 0; k < call->levels; k++)
        for (int i = 0; i < call->problem->counts[side]; i++)
          put(call, side, field, element_of(call, side, i, k),
              side == SRC ? source_value(call->problem->points[SRC][i], 50 * field + k)
                          : UNTOUCHED);
}

static void compare(const struct call *call, int field) {
  for (int k = 0; k < call->levels; k++) {
    double *sums = problem_oracle(call->problem, 50 * field + k, 0);
    for (int i = 0; i < call->problem->counts[DST]; i++) {
      const double sum = sums[call->problem->points[DST][i]];
      const int element = element_of(call, DST, i, k);
      const bool adds = call->adds && sum != UNTOUCHED;
      if (call->floats[DST])
        assert_same_bits(((float *)memory[DST][field])[element],
                         adds ? (float)sum + (float)UNTOUCHED : (float)sum);
      else
        assert_same_bits(memory[DST][field][element], adds ? sum + UNTOUCHED : sum);
    }
    free(sums);
  }
}

static void check_random_call(const struct problem *problem, Xt_redist remap, const bool *floats) {
  struct call call = {problem, floats};
  call.fields = test_random(2) ? 1 : 1 + test_random(MAX_FIELDS);
  call.levels = test_random(4) ? 1 + test_random(20) : 1;
  call.gap = test_random(4) ? 1 : 2;
  call.fastest = test_random(2);
  call.adds = !test_random(4);
  fill(&call);
  void *arrays[2][MAX_FIELDS];
  struct Xt_shape shapes[2][MAX_FIELDS];
  int64_t strides[2];
  for (int side = SRC; side <= DST; side++) {
    const int64_t size = floats[side] ? 4 : 8, count = problem->counts[side] * call.levels;
    strides[side] = size * problem->counts[side];
    for (int field = 0; field < call.fields; field++) {
      void *array = memory[side][field];
      const size_t bytes = (size_t)(count * call.gap * size);
      arrays[side][field] = side == SRC ? placed_source(array, bytes) : placed_target(array, bytes);
      shapes[side][field] = (struct Xt_shape){count * size, size, 1, {{count, call.gap * size}}};
    }
  }
  struct Xt_exchange exchange = {.num_arrays = call.fields,
                                 .src_data = (const void **)arrays[SRC],
                                 .dst_data = arrays[DST],
                                 .num_fields = call.fields,
                                 .num_levels = call.levels,
                                 .level_order = call.fastest,
                                 .src_level_stride = strides[SRC],
                                 .dst_level_stride = strides[DST],
                                 .op = call.adds ? XT_SUM : NULL,
                                 .src_shapes = shapes[SRC],
                                 .dst_shapes = shapes[DST]};
  Xt_request request = XT_REQUEST_NULL;
  if (!test_random(3)) {
    exchange.halves = XT_PUT_ONLY;
    xt_redist_exchange(remap, &exchange, NULL);
    exchange.halves = XT_GET_ONLY;
  }
  xt_redist_exchange(remap, &exchange, test_random(2) ? &request : NULL);
  xt_request_wait(&request);
  fetch_placed();
  for (int field = 0; field < call.fields; field++) compare(&call, field);
}

START_TEST(random_matrices) {
  test_seed((uint64_t)test_size);
  for (int round = 0; round < 4; round++) {
    struct problem problem = problem_random(1 + test_random(2), true);
    const bool floats[] = {round == 1 || round == 3, round >= 2};
    Xt_redist remap = remap_of(&problem, floats, NULL, test_comm);
    for (int i = 0; i < 5; i++) check_random_call(&problem, remap, floats);
    xt_redist_delete(remap);
    problem_free(&problem);
  }
}
END_TEST

START_TEST(reverse_is_the_transpose) {
  test_seed(100 + (uint64_t)test_size);
  struct problem problem = problem_random(1, false);
  bool floats[] = {test_size % 2, false};
  Xt_redist remap = remap_of(&problem, floats, NULL, test_comm);
  for (int turn = 1; turn <= 2; turn++) {
    Xt_redist reverse = xt_redist_reverse(remap);
    xt_redist_delete(remap);
    remap = reverse;
    problem_transpose(&problem);
    floats[turn % 2] = test_size % 2;
    floats[1 - turn % 2] = false;
    check_random_call(&problem, remap, floats);
  }
  xt_redist_delete(remap);
  problem_free(&problem);
}
END_TEST

/* Array 0 is three repeats of a remap, array 1 a plain ring, and array 2 another remap. */
static void check_collection(const struct problem *problems, Xt_redist collection, int turn,
                             bool adds) {
  const struct call repeated = {&problems[0], doubles, 1, 3, 1, false, adds};
  const struct call single = {&problems[1], doubles, 3, 1, 1, false, adds};
  fill(&single);
  fill(&repeated);
  memory[SRC][1][0] = test_rank;
  memory[DST][1][0] = 1000;
  const void *src[3];
  void *dst[3];
  for (int i = 0; i < 3; i++) {
    src[i] = placed_source(memory[SRC][i], sizeof **memory);
    dst[i] = placed_target(memory[DST][i], sizeof **memory);
  }
  xt_redist_exchange(collection, &(struct Xt_exchange){3, src, dst, .op = adds ? XT_SUM : NULL},
                     NULL);
  fetch_placed();
  compare(&repeated, 0);
  compare(&single, 2);
  ck_assert(memory[DST][1][0] == 1000 * adds + (test_rank + test_size + turn) % test_size);
}

START_TEST(collections_and_repeats) {
  test_seed(200 + (uint64_t)test_size);
  struct problem problems[2];
  Xt_redist remaps[2];
  for (int i = 0; i < 2; i++) {
    problems[i] = problem_random(1, false);
    remaps[i] = remap_of(&problems[i], doubles, NULL, test_comm);
  }
  Xt_redist members[] = {
      xt_redist_repeat_new(remaps[0], 8 * problems->counts[SRC], 8 * problems->counts[DST], 3,
                           (int[]){2, 0, 1}),
      xt_redist_single_array_base_new(
          1, 1, &(struct Xt_redist_msg){(test_rank + test_size - 1) % test_size, MPI_DOUBLE},
          &(struct Xt_redist_msg){(test_rank + 1) % test_size, MPI_DOUBLE}, test_comm),
      remaps[1]};
  Xt_redist collection = xt_redist_collection_new(members, 3, -1, test_comm);
  const MPI_Aint apart[] = {0, sizeof **memory};
  Xt_redist joined = xt_redist_collection_static_new((Xt_redist[]){remaps[1], remaps[1]}, 2, apart,
                                                     apart, test_comm);
  for (int i = 0; i < 3; i++) xt_redist_delete(members[i]);
  xt_redist_delete(remaps[0]);
  check_collection(problems, collection, 1, false);
  check_collection(problems, collection, 1, true);
  const struct call pair = {&problems[1], doubles, 2, 1, 1};
  fill(&pair);
  placed_exchange(joined, memory[SRC], sizeof *memory, memory[DST], sizeof *memory);
  compare(&pair, 0);
  compare(&pair, 1);

  Xt_redist reverse = xt_redist_reverse(collection);
  for (int i = 0; i < 2; i++) problem_transpose(&problems[i]);
  check_collection(problems, reverse, -1, false);
  for (int i = 0; i < 2; i++) problem_free(&problems[i]);
  xt_redist_delete(joined);
  xt_redist_delete(reverse);
  xt_redist_delete(collection);
}
END_TEST

START_TEST(in_place_with_offsets) {
  test_seed(300 + (uint64_t)test_size);
  struct problem problem = problem_random(1, true);
  int offsets[1000];
  for (int i = 0; i < 1000; i++) offsets[i] = 3000 - 3 * i;
  Xt_redist remap =
      remap_of(&problem, doubles,
               &(struct Xt_remap_spec){.src_offsets = offsets, .dst_offsets = offsets}, test_comm);
  double *array = **memory;
  double *sums = problem_oracle(&problem, 0, 0);
  for (int i = 0; i < problem.counts[SRC]; i++)
    array[offsets[i]] = source_value(problem.points[SRC][i], 0);
  placed_exchange(remap, array, sizeof **memory, array, sizeof **memory);
  for (int i = 0; i < problem.counts[DST]; i++)
    if (sums[problem.points[DST][i]] != UNTOUCHED)
      assert_same_bits(array[offsets[i]], sums[problem.points[DST][i]]);
  free(sums);
  xt_redist_delete(remap);
  problem_free(&problem);
}
END_TEST

START_TEST(between_two_groups) {
  if (test_size == 1) return;
  const int leaders[] = {0, (test_size + 2) / 3}, side = test_rank >= leaders[DST];
  MPI_Comm group, inter;
  MPI_Comm_split(test_comm, side, 0, &group);
  MPI_Intercomm_create(group, 0, test_comm, leaders[!side], 5, &inter);
  test_seed(400 + (uint64_t)test_size);
  struct problem problem = problem_random(1, false);
  int group_size;
  MPI_Comm_size(group, &group_size);
  problem.counts[SRC] = problem.counts[DST] = 0;
  for (int i = test_rank - leaders[side]; i < problem.sizes[side]; i += group_size)
    problem.points[side][problem.counts[side]++] = i;
  xt_idxlist_delete(problem.lists[SRC]);
  xt_idxlist_delete(problem.lists[DST]);
  problem_finish(&problem);
  Xt_redist remap = remap_of(&problem, doubles, NULL, inter);
  Xt_redist reverse = xt_redist_reverse(remap);
  problem_check(&problem, remap);
  problem_transpose(&problem);
  problem_check(&problem, reverse);
  xt_redist_delete(reverse);
  xt_redist_delete(remap);
  problem_free(&problem);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&group);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(random_matrices, reverse_is_the_transpose, collections_and_repeats,
                               in_place_with_offsets, between_two_groups),
                         SIZES(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), .each_transport = true});
}
