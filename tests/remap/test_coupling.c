/* What couplers need of a remap: fractions, missing values, gradients, vectors, conservation, and
 * clear refusals.
 * RANKS: 5/2 */
#include <fenv.h>
#include <math.h>

#include "problem.h"

enum { ROOM = 1000, LEVELS = 2 };
#define MISSING 1e20
#define FALLBACK 3.5

static double src[3][ROOM * LEVELS], dst[3][ROOM * LEVELS];
static void *destinations[] = {dst[0], dst[1], dst[2]};

/* Remaps from `src` to `dst`. The arrays after the first `num_outputs` destinations are NULL. */
static void run_remap(Xt_redist remap, int num_outputs, int levels) {
  const int num_arrays = xt_redist_get_num_arrays(remap);
  const void *from[3];
  void *to[3] = {NULL};
  for (int a = 0; a < num_arrays; a++) from[a] = placed_source(src[a], sizeof *src);
  for (int a = 0; a < num_outputs; a++) to[a] = placed_target(dst[a], sizeof *dst);
  xt_redist_exchange(remap,
                     &(struct Xt_exchange){num_arrays, from, to, .num_levels = levels,
                                           .level_order = XT_LEVELS_FASTEST},
                     NULL);
  fetch_placed();
}

static Xt_redist remap_of(const struct problem *problem, struct Xt_remap_spec spec) {
  Xt_weights weights = problem_weights(problem);
  Xt_redist remap = xt_remap_custom_new(weights, problem->lists[SRC], problem->lists[DST],
                                        MPI_DOUBLE, MPI_DOUBLE, &spec, test_comm, NULL);
  xt_weights_delete(weights);
  for (int i = 0; i < ROOM * LEVELS; i++) dst[0][i] = dst[1][i] = dst[2][i] = UNTOUCHED;
  return remap;
}

static double total(double mine) {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_SUM, test_comm);
  return mine;
}

static double fraction_of(int point, int level) { return (point + level) % 3 * 0.3; }
static bool is_missing(int point, int level) { return (point + level) % 4 == 0; }

static double guarded_oracle(const struct problem *problem, const struct Xt_remap_spec *spec,
                             int point, int level) {
  double sum = 0, norm = 0;
  int num_links = 0, num_missing = 0, num_used = 0;
  for (const struct link *link = problem->links; link < problem->links + problem->num_links;
       link++) {
    if (link->ends[DST] != point) continue;
    const int from = link->ends[SRC];
    const double fraction = spec->has_fraction ? fraction_of(from, level) : 1;
    num_links++;
    if (fraction == 0) continue;
    if (spec->missing && is_missing(from, level)) {
      num_missing++;
      continue;
    }
    volatile double weight = link->weights[0] * fraction;
    volatile double product = weight * source_value(from, level);
    sum += product;
    norm += weight;
    num_used++;
  }
  if (num_links == 0) return UNTOUCHED;
  if (num_missing > 0 && (num_used == 0 || spec->missing == XT_MISSING_PASS_ON))
    return spec->missing_value;
  if (num_used == 0) return FALLBACK;
  return spec->has_fraction || spec->missing == XT_MISSING_RENORMALIZE ? sum / norm : sum;
}

START_TEST(fractions_and_missing_values) {
  const uint64_t signalling_nan = UINT64_C(0x7ff4000000000000);
  test_seed((uint64_t)test_size);
  for (int choice = 1; choice < 16; choice++) {
    struct problem problem = problem_random(1, true);
    const struct Xt_remap_spec spec = {.has_fraction = choice & 1,
                                       .fallback = FALLBACK,
                                       .missing = choice >> 1 & 3,
                                       .missing_value = choice & 8 ? NAN : MISSING};
    Xt_redist remap = remap_of(&problem, spec);
    for (int i = 0; i < problem.counts[SRC] * LEVELS; i++) {
      const int point = problem.points[SRC][i / LEVELS], level = i % LEVELS;
      const bool missing = spec.missing && is_missing(point, level);
      src[0][i] = missing ? MISSING : source_value(point, level);
      src[1][i] = fraction_of(point, level);
      if ((missing && choice & 8) || (spec.has_fraction && src[1][i] == 0))
        memcpy(&src[0][i], &signalling_nan, sizeof(double));
    }
    feclearexcept(FE_ALL_EXCEPT);
    run_remap(remap, 1, LEVELS);
    ck_assert(!fetestexcept(FE_INVALID | FE_DIVBYZERO));
    for (int i = 0; i < problem.counts[DST] * LEVELS; i++)
      assert_same_bits(
          dst[0][i], guarded_oracle(&problem, &spec, problem.points[DST][i / LEVELS], i % LEVELS));
    xt_redist_delete(remap);
    problem_free(&problem);
  }
}
END_TEST

START_TEST(missing_floats) {
  const Xt_int first = 2 * test_rank;
  Xt_idxlist list = xt_idxvec_new((Xt_int[]){first, first + 1}, 2);
  Xt_weights weights = xt_weights_new(3, (Xt_int[]){first, first + 1, first + 1},
                                      (Xt_int[]){first, first, first + 1}, (double[]){.25, .75, 1});
  const struct Xt_remap_spec spec = {.missing = XT_MISSING_RENORMALIZE, .missing_value = MISSING};
  Xt_redist remap =
      xt_remap_custom_new(weights, list, list, MPI_FLOAT, MPI_FLOAT, &spec, test_comm, NULL);
  float results[2];
  placed_exchange(remap, (float[]){6, (float)MISSING}, sizeof results, results, sizeof results);
  ck_assert(results[0] == 6 && results[1] == (float)MISSING);
  xt_redist_delete(remap);
  xt_weights_delete(weights);
  xt_idxlist_delete(list);
}
END_TEST

/* The reverse must pass the dot-product test, copies of points included. */
static void check_adjoint(const struct problem *problem, Xt_redist remap, int num_outputs) {
  const int num_arrays = xt_redist_get_num_arrays(remap);
  double forward = 0, backward = 0;
  static double adjoint[3][ROOM];
  memset(adjoint, 0, sizeof adjoint);
  for (int a = 0; a < num_outputs; a++)
    for (int i = 0; i < problem->counts[DST]; i++) {
      const double other = cos(i + 3 * a + test_rank);
      if (dst[a][i] != UNTOUCHED) forward += dst[a][i] * other;
      dst[a][i] = other;
    }
  Xt_redist reverse = xt_redist_reverse(remap);
  xt_redist_accumulate(reverse, num_arrays, (const void **)destinations,
                       (void *[]){adjoint[0], adjoint[1], adjoint[2]}, XT_SUM, NULL);
  for (int a = 0; a < num_arrays; a++)
    for (int i = 0; i < problem->counts[SRC]; i++) backward += adjoint[a][i] * src[a][i];
  const double difference = total(forward - backward);
  ck_assert_double_eq_tol(difference, 0, 1e-7);
  xt_redist_delete(reverse);
}

START_TEST(gradients) {
  test_seed(20 + (uint64_t)test_size);
  struct problem problem = problem_random(3, true);
  Xt_redist remap = remap_of(&problem, (struct Xt_remap_spec){.num_gradients = 2});
  for (int a = 0; a < 3; a++)
    for (int i = 0; i < problem.counts[SRC]; i++)
      src[a][i] = source_value(problem.points[SRC][i], a);
  run_remap(remap, 1, 1);
  double *sums = problem_oracle(&problem, 0, 2);
  for (int i = 0; i < problem.counts[DST]; i++)
    assert_same_bits(dst[0][i], sums[problem.points[DST][i]]);
  check_adjoint(&problem, remap, 1);
  free(sums);
  xt_redist_delete(remap);
  problem_free(&problem);
}
END_TEST

static double longitude_of(int side, int point) { return point * 2.4 + side; }
static double latitude_of(int side, int point) { return M_PI_2 * cos(point * (0.7 + side)); }
static double angle_of(int side, int point) { return side * point * 0.3; }

/* Turns a vector about one axis: the point's frame is three such turns from the globe's. */
static void turn(double *vector, int axis, double angle) {
  double *a = &vector[(axis + 1) % 3], *b = &vector[(axis + 2) % 3];
  const double turned = *a * cos(angle) - *b * sin(angle);
  *b = *a * sin(angle) + *b * cos(angle);
  *a = turned;
}

START_TEST(vectors_go_through_cartesian_components) {
  test_seed(40 + (uint64_t)test_size);
  struct problem problem = problem_random(1, true);
  static double frames[2][3][ROOM];
  for (int side = SRC; side <= DST; side++)
    for (int i = 0; i < problem.counts[side]; i++) {
      const int point = problem.points[side][i];
      frames[side][0][i] = longitude_of(side, point);
      frames[side][1][i] = latitude_of(side, point);
      frames[side][2][i] = angle_of(side, point);
      for (int a = 0; side == SRC && a < 2; a++) src[a][i] = source_value(point, a);
    }
  Xt_redist remap = remap_of(
      &problem,
      (struct Xt_remap_spec){
          .is_vector = 1,
          .src_frame = {problem.counts[SRC], frames[SRC][0], frames[SRC][1]},
          .dst_frame = {problem.counts[DST], frames[DST][0], frames[DST][1], frames[DST][2]}});
  run_remap(remap, 2, 1);
  for (int i = 0; i < problem.counts[DST]; i++) {
    const int point = problem.points[DST][i];
    double sum[3] = {0};
    bool has_links = false;
    for (const struct link *link = problem.links; link < problem.links + problem.num_links;
         link++) {
      if (link->ends[DST] != point) continue;
      const int from = link->ends[SRC];
      double vector[] = {0, source_value(from, 0), source_value(from, 1)};
      turn(vector, 1, -latitude_of(SRC, from));
      turn(vector, 2, longitude_of(SRC, from));
      for (int d = 0; d < 3; d++) sum[d] += link->weights[0] * vector[d];
      has_links = true;
    }
    turn(sum, 2, -longitude_of(DST, point));
    turn(sum, 1, latitude_of(DST, point));
    turn(sum, 0, -angle_of(DST, point));
    for (int a = 0; a < 2; a++)
      ck_assert_double_eq_tol(dst[a][i], has_links ? sum[1 + a] : UNTOUCHED, 1e-9);
  }
  check_adjoint(&problem, remap, 2);
  xt_redist_delete(remap);
  problem_free(&problem);
}
END_TEST

START_TEST(masked_sources_and_fixed_values) {
  test_seed(60 + (uint64_t)test_size);
  struct problem problem = problem_random(1, true);
  struct problem given = problem;
  given.links = calloc((size_t)problem.num_links + 1, sizeof *given.links);
  int kept = 0;
  bool is_fixed[ROOM] = {false};
  given.num_links = 0;
  for (int i = 0; i < problem.num_links; i++) {
    struct link link = problem.links[i];
    if (link.ends[DST] % 5 == 1) {
      if (is_fixed[link.ends[DST]]) continue;
      is_fixed[link.ends[DST]] = true;
      link.ends[SRC] = -1;
    } else if (i % 3 == 0) {
      link.ends[SRC] += ROOM;
    }
    given.links[given.num_links++] = link;
    if (link.ends[SRC] < ROOM) problem.links[kept++] = link;
  }
  problem.num_links = kept;
  Xt_redist remap = remap_of(&given, (struct Xt_remap_spec){.has_masked_sources = 1});
  problem_check(&problem, remap);
  xt_redist_delete(remap);
  free(given.links);
  problem_free(&problem);
}
END_TEST

static void check_conservation(int method, double *first_results) {
  test_seed(80);
  struct problem problem = problem_random(1, false);
  Xt_redist remap = remap_of(&problem, (struct Xt_remap_spec){0});
  static double areas[2][ROOM];
  for (int side = SRC; side <= DST; side++)
    for (int i = 0; i < problem.counts[side]; i++) {
      const int point = problem.points[side][i];
      areas[side][i] = point % 7 * 0.1;
      (side == SRC ? src : dst)[0][i] = point % 7 ? source_value(point, side) * (point % 5) : NAN;
    }
  double expected = 0, before[2], after[2];
  for (int point = 0; point < problem.sizes[SRC]; point++)
    expected += point % 7 * 0.1 * source_value(point, SRC) * (point % 5);
  for (int i = 0; i < 2; i++)
    xt_remap_conserve(remap, i ? XT_CONSERVE_NONE : method, problem.counts[SRC], src, areas[SRC],
                      problem.counts[DST], dst, areas[DST], i ? after : before);
  ck_assert_double_eq_tol(before[SRC], expected, 1e-9);
  ck_assert(fabs(before[DST] - expected) > 1e-3);
  ck_assert_double_eq_tol(after[DST], expected, 1e-9);
  for (int i = 0; i < problem.counts[DST]; i++) {
    const int point = problem.points[DST][i];
    if (point % 7 && point % 5 == 0) ck_assert((dst[0][i] == 0) == (method == XT_CONSERVE_SCALE));
  }
  if (*first_results == 0) *first_results = after[DST];
  assert_same_bits(after[DST], *first_results);
  xt_redist_delete(remap);
  problem_free(&problem);
}

START_TEST(conservation) {
  static double first_results[2];
  check_conservation(XT_CONSERVE_ADD, &first_results[0]);
  check_conservation(XT_CONSERVE_SCALE, &first_results[1]);
}
END_TEST

/* Only the last rank gives the links. */
static void expect_refusal(struct Xt_links links, struct Xt_remap_spec spec, const char *text) {
  if (test_rank != test_size - 1) links = (struct Xt_links){0};
  Xt_weights weights = xt_weights_custom_new(&links);
  Xt_idxlist list = xt_idxvec_new((Xt_int[]){test_rank}, 1);
  ck_assert_ptr_null(
      xt_remap_custom_new(weights, list, list, MPI_DOUBLE, MPI_DOUBLE, &spec, test_comm, NULL));
  test_expect_error(text);
  xt_idxlist_delete(list);
  xt_weights_delete(weights);
}

START_TEST(mistakes) {
  test_catch_errors();
  const Xt_int zeros[] = {0, 0}, far[] = {99}, fixed[] = {XT_FIXED_VALUE, 0};
  const double ones[] = {1, 1, 1, 1};
  const struct Xt_remap_spec plain = {0};
  ck_assert_ptr_null(xt_weights_new(1, far, zeros, (double[]){INFINITY}));
  test_expect_error("not finite in its weights, on the link from index 99 to 0");
  ck_assert_ptr_null(xt_weights_new(-1, far, zeros, ones));
  test_expect_error("negative count");
  expect_refusal((struct Xt_links){1, far, zeros, ones}, plain, "from index 99 to 0, but no rank");
  expect_refusal((struct Xt_links){2, fixed, zeros, ones}, plain, "and another link to it");
  expect_refusal((struct Xt_links){1, zeros, zeros, ones, 3, 1}, plain, "bicubic");
  expect_refusal((struct Xt_links){1, zeros, zeros, ones, 3},
                 (struct Xt_remap_spec){.num_gradients = 2}, "has weights for 3");
  expect_refusal((struct Xt_links){0}, (struct Xt_remap_spec){.is_vector = 1},
                 "no source longitudes");
  const struct Xt_vector_frame degrees = {1, ones, (double[]){45}};
  expect_refusal((struct Xt_links){0},
                 (struct Xt_remap_spec){.is_vector = 1, .src_frame = degrees, .dst_frame = degrees},
                 "radians");
  if (test_size > 1)
    expect_refusal((struct Xt_links){0}, (struct Xt_remap_spec){.has_fraction = test_rank == 1},
                   "fraction 1");

  test_seed(1);
  struct problem problem = problem_random(1, false);
  Xt_weights weights = problem_weights(&problem);
  struct Xt_links shown;
  ck_assert_int_eq(xt_weights_get_links(weights, &shown), 0);
  const double num_links = total((double)shown.num_links);
  ck_assert(num_links == problem.num_links);
  ck_assert_ptr_null(
      xt_remap_new(weights, problem.lists[SRC], problem.lists[DST], MPI_INT, test_comm));
  test_expect_error("neither a float nor a double");
  Xt_redist remap = remap_of(&problem, (struct Xt_remap_spec){.has_fraction = 1});
  ck_assert_ptr_null(xt_redist_reverse(remap));
  test_expect_error("no transpose");
  ck_assert(
      xt_remap_conserve(remap, XT_CONSERVE_SCALE, 1, ones, ones, 1, (double[]){0}, ones, NULL));
  test_expect_error("only zeros");
  xt_redist_delete(remap);
  xt_weights_delete(weights);
  problem_free(&problem);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(fractions_and_missing_values, missing_floats, gradients,
                               vectors_go_through_cartesian_components,
                               masked_sources_and_fixed_values, conservation, mistakes),
                         SIZES(1, 2, 3, 5)});
}
