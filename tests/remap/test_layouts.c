/* Remaps between two components' bordered arrays, which have two extra dimensions.
 * RANKS: 5/2 */
#include "problem.h"

enum { NX = 9, NY = 7, NUM_POINTS = NX * NY, FIRST_EXTRA = 5, SECOND_EXTRA = 2, NUM_LINKS = 200 };
enum { EXTRA = XT_DIM_EXTRA, ROOM = 2 * (NX + 3) * (NY + 3) * FIRST_EXTRA * SECOND_EXTRA };

/* With two ranks or more, each has one of the components. */
struct component {
  Xt_decomp decomp;
  Xt_layout layout;
};

static const int orders[][4] = {
    {0, 1, EXTRA, EXTRA}, {EXTRA, 0, 1, EXTRA}, {EXTRA, EXTRA, 1, 0}, {0, EXTRA, 1, EXTRA}};

static struct component component_new(int side, const int *order) {
  const bool is_member = test_size == 1 || test_rank % 2 == side;
  MPI_Comm comm;
  MPI_Comm_split(test_comm, is_member ? 0 : MPI_UNDEFINED, 0, &comm);
  if (!is_member) return (struct component){NULL, NULL};
  struct Xt_layout_spec spec = {.ndims = 4, .lower = {1, 2}, .upper = {2, side}};
  for (int d = 0, extras = 0; d < 4; d++) {
    spec.dims[d] = order[d];
    if (order[d] == EXTRA) spec.extents[d] = extras++ ? SECOND_EXTRA : FIRST_EXTRA;
  }
  struct component component = {
      xt_decomp_new(2, (Xt_int[]){NX, NY}, side ? "*,block" : "block,*", NULL, comm)};
  component.layout = xt_layout_array_new(component.decomp, MPI_DOUBLE, &spec, NULL);
  MPI_Comm_free(&comm);
  return component;
}

/* Sets each owned element to its source value, or else to the oracle's result. */
static void fill(double *array, struct component component, const struct problem *oracle,
                 int shift) {
  for (int i = 0; i < ROOM / 2; i++) array[i] = UNTOUCHED;
  int extents[2];
  Xt_int starts[2];
  if (!component.layout) return;
  xt_decomp_get_local_extents(component.decomp, 0, starts, extents);
  for (int level = 0; level < FIRST_EXTRA * SECOND_EXTRA; level++) {
    double *sums = oracle ? problem_oracle(oracle, level + shift, 0) : NULL;
    for (int i = 0; i < extents[0] * extents[1]; i++) {
      const int local[] = {i % extents[0], i / extents[0], level % FIRST_EXTRA,
                           level / FIRST_EXTRA};
      const int point = (int)(starts[0] + local[0] + NX * (starts[1] + local[1]));
      array[xt_layout_get_offset(component.layout, 0, local)] =
          sums ? sums[point] : source_value(point, level + shift);
    }
    free(sums);
  }
}

/* Two levels more, as a choice of the call. */
static void check(Xt_redist remap, struct component from, struct component to,
                  const struct problem *problem) {
  static double src[ROOM], dst[ROOM], expected[ROOM];
  for (int half = 0; half < 2; half++) {
    fill(src + half * ROOM / 2, from, NULL, 20 * half);
    fill(expected + half * ROOM / 2, to, problem, 20 * half);
    fill(dst + half * ROOM / 2, (struct component){0}, NULL, 0);
  }
  xt_redist_exchange(remap,
                     &(struct Xt_exchange){1, (const void *[]){src}, (void *[]){dst},
                                           .num_levels = 2, .src_level_stride = sizeof src / 2,
                                           .dst_level_stride = sizeof dst / 2},
                     NULL);
  for (int i = 0; i < ROOM; i++) assert_same_bits(dst[i], expected[i]);
}

static Xt_weights random_weights(struct problem *problem) {
  *problem = (struct problem){{NUM_POINTS, NUM_POINTS}, NUM_LINKS, 1, 1};
  problem->links = calloc(NUM_LINKS, sizeof *problem->links);
  Xt_int ends[2][NUM_LINKS];
  double values[NUM_LINKS];
  for (int i = 0; i < NUM_LINKS; i++) {
    for (int side = SRC; side <= DST; side++)
      ends[side][i] = problem->links[i].ends[side] = test_random(NUM_POINTS);
    values[i] = problem->links[i].weights[0] = 1 / (1.0 + test_random(100));
  }
  problem_finish(problem);
  return xt_weights_new(test_rank == 0 ? NUM_LINKS : 0, ends[SRC], ends[DST], values);
}

static void component_free(struct component component) {
  xt_layout_delete(component.layout);
  xt_decomp_delete(component.decomp);
}

START_TEST(extra_dimensions_anywhere) {
  test_seed(3);
  for (int pair = 0; pair < 16; pair++) {
    const struct component src = component_new(SRC, orders[pair / 4]);
    const struct component dst = component_new(DST, orders[pair % 4]);
    struct problem problem;
    Xt_weights weights = random_weights(&problem);
    Xt_redist remap = xt_remap_layouts_new(weights, src.layout, dst.layout, NULL, test_comm);
    check(remap, src, dst, &problem);
    Xt_redist reverse = xt_redist_reverse(remap);
    problem_transpose(&problem);
    check(reverse, dst, src, &problem);
    xt_redist_delete(reverse);
    xt_redist_delete(remap);
    xt_weights_delete(weights);
    problem_free(&problem);
    component_free(src);
    component_free(dst);
  }
}
END_TEST

START_TEST(names_in_the_registry) {
  test_seed(4);
  const struct component src = component_new(SRC, orders[1]);
  const struct component dst = component_new(DST, orders[3]);
  Xt_registry registry = xt_registry_new(test_comm);
  xt_registry_add_layout(registry, "air", src.layout);
  xt_registry_add_layout(registry, "sea", dst.layout);
  xt_registry_add(registry, "bare", dst.decomp);
  struct problem problem;
  Xt_weights weights = random_weights(&problem);
  Xt_redist remap = xt_registry_remap_new(registry, weights, "air", "sea", NULL);
  test_catch_errors();
  ck_assert_ptr_null(xt_registry_remap_new(registry, weights, "air", "bare", NULL));
  test_expect_error("has no layout");
  xt_registry_delete(registry);
  check(remap, src, dst, &problem);
  xt_redist_delete(remap);
  xt_weights_delete(weights);
  problem_free(&problem);
  component_free(src);
  component_free(dst);
}
END_TEST

START_TEST(unlike_layouts_are_refused) {
  const struct component src = component_new(SRC, orders[0]);
  const struct component dst = component_new(DST, orders[0]);
  Xt_weights weights = xt_weights_new(0, NULL, NULL, NULL);
  test_catch_errors();
  for (int i = 0; i < 2; i++) {
    Xt_layout flat = dst.decomp ? xt_layout_new(dst.decomp, i ? MPI_INT : MPI_FLOAT, NULL) : NULL;
    ck_assert_ptr_null(xt_remap_layouts_new(weights, src.layout, flat, NULL, test_comm));
    test_expect_error(i ? "neither a float nor a double" : "extra dimension 1");
    xt_layout_delete(flat);
  }
  xt_weights_delete(weights);
  component_free(src);
  component_free(dst);
}
END_TEST

START_TEST(only_index_lists_may_count_from_1) {
  const struct component grid = component_new(SRC, orders[0]);
  Xt_idxlist own = xt_idxvec_new((Xt_int[]){1 + test_rank}, 1);
  Xt_decomp points = xt_decomp_idxlist_new(own, test_comm);
  Xt_layout list = xt_layout_new(points, MPI_DOUBLE, NULL);
  Xt_weights weights = xt_weights_custom_new(&(struct Xt_links){.first_index = 1});
  Xt_redist remap = xt_remap_layouts_new(weights, list, list, NULL, test_comm);
  ck_assert_ptr_nonnull(remap);
  test_catch_errors();
  ck_assert_ptr_null(xt_remap_layouts_new(weights, grid.layout, grid.layout, NULL, test_comm));
  test_expect_error("with first_index 1, but a layout of a structured grid counts");
  xt_redist_delete(remap);
  xt_weights_delete(weights);
  xt_layout_delete(list);
  xt_decomp_delete(points);
  xt_idxlist_delete(own);
  component_free(grid);
}
END_TEST

START_TEST(weights_for_other_grids_are_refused) {
  enum { WIDE = 2 * NUM_POINTS };
  static const struct {
    struct Xt_links links;
    const char *error;
  } cases[] = {
      {{.src_grid_size = NUM_POINTS,
        .dst_grid_size = WIDE,
        .src_row_length = NX,
        .dst_row_length = 2 * NX},
       NULL},
      {{.src_grid_size = 50, .dst_grid_size = WIDE},
       "source grid of 63 points, but map.nc maps 50 points to 126"},
      {{.src_grid_size = NUM_POINTS, .dst_grid_size = 200},
       "destination grid of 126 points, but map.nc maps 63 points to 200"},
      {{.src_grid_size = WIDE, .dst_grid_size = NUM_POINTS},
       "maps 126 points to 63; is it for the other direction?"},
      {{.src_row_length = NY}, "source grid with 9 points along x, but that of map.nc has 7"},
      {{.dst_row_length = NY}, "destination grid with 18 points along x"}};
  const struct component src = component_new(SRC, orders[0]);
  Xt_layout from = src.decomp ? xt_layout_new(src.decomp, MPI_DOUBLE, NULL) : NULL;
  Xt_decomp wide = xt_decomp_new(2, (Xt_int[]){NX + NX, NY}, "block,*", NULL, test_comm);
  Xt_layout to = xt_layout_new(wide, MPI_DOUBLE, NULL);
  Xt_registry registry = xt_registry_new(test_comm);
  xt_registry_add_layout(registry, "from", from);
  xt_registry_add_layout(registry, "to", to);
  test_catch_errors();
  for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
    struct Xt_links links = cases[i / 2].links;
    links.name = "map.nc";
    Xt_weights weights = xt_weights_custom_new(&links);
    Xt_redist remap = i % 2 ? xt_registry_remap_new(registry, weights, "from", "to", NULL)
                            : xt_remap_layouts_new(weights, from, to, NULL, test_comm);
    ck_assert_int_eq(remap == NULL, cases[i / 2].error != NULL);
    if (!remap) test_expect_error(cases[i / 2].error);
    xt_redist_delete(remap);
    xt_weights_delete(weights);
  }
  xt_registry_delete(registry);
  xt_layout_delete(from);
  xt_layout_delete(to);
  xt_decomp_delete(wide);
  component_free(src);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(extra_dimensions_anywhere, names_in_the_registry,
                               unlike_layouts_are_refused, only_index_lists_may_count_from_1,
                               weights_for_other_grids_are_refused),
                         SIZES(1, 2, 5)});
}
