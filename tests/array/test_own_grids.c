/* A model's own boxes and arrays, against oracles that look each point up in a global table.
 * RANKS: 13/3
 */
#include <stdlib.h>
#include <string.h>

#include "array/own_grid.h"

enum { MAX_FIELDS = 3, UNTOUCHED = -7, FILLED = -9 };

static struct own_grid grid, other_grid;

struct halo_case {
  int num_fields;
  struct own_array arrays[MAX_FIELDS];
  struct Xt_halo_field fields[MAX_FIELDS];
  struct Xt_halo_spec spec;
};

/* Each number of ranks gets cases of its own. */
static void seed(void) { test_seed(test_random_bits() + (uint64_t)test_size); }

static void random_grid(struct own_grid *result, int min_ndims) {
  result->ndims = min_ndims + test_random(GRID_DIMS + 1 - min_ndims);
  const int longest[] = {0, 30, 11, 5};
  for (int d = 0; d < GRID_DIMS; d++)
    result->sizes[d] = d < result->ndims ? min_ndims + test_random(longest[result->ndims]) : 1;
  (test_random(4) ? own_grid_random : own_grid_random_blocks)(result);
}

static void choose_element(struct own_array *array) {
  *array =
      (struct own_array){.type = (MPI_Datatype[]){MPI_DOUBLE, MPI_FLOAT, MPI_INT}[test_random(3)]};
  array->num_extras = test_random(3);
  for (int e = 0; e < array->num_extras; e++) array->extras[e] = 1 + test_random(3);
}

/* Values are even, so that means are exact in every type. */
static double owned_value(const struct own_grid *in, const int *global, int layer) {
  return 2 * (1 + own_grid_index(in, global) + layer * own_grid_points(in));
}

/* What a box has on the edge that it shares in the dimensions of the set `edges`, below its point
 * `global`. It differs from the neighbour's, so that it shows whose was taken. */
static double edge_value(const int *global, int layer, int edges) {
  return owned_value(&grid, global, layer) + 18 * edges * own_grid_points(&grid);
}

static double first_value(const struct own_grid *in, const struct own_point *point) {
  if (point->box == NO_BOX || point->is_ghost) return UNTOUCHED;
  if (point->is_interior) return owned_value(in, point->global, point->layer);
  int inside[GRID_DIMS];
  int edges = 0;
  for (int d = 0; d < GRID_DIMS; d++) {
    const bool is_on_edge = point->global[d] < in->boxes[point->box].start[d];
    inside[d] = point->global[d] + is_on_edge;
    edges |= is_on_edge << d;
  }
  return edge_value(inside, point->layer, edges);
}

static void set_first_values(struct own_array *array, const struct own_grid *in) {
  for (int i = 0; i < array->size; i++) own_array_set(array, i, first_value(in, &array->points[i]));
}

static void check_element(const struct own_array *array, int index, double expected) {
  const int *at = array->points[index].global;
  if (own_array_get(array, index) != expected)
    ck_abort_msg("element %d, at %d,%d,%d, is %g and not %g", index, at[0], at[1], at[2],
                 own_array_get(array, index), expected);
}

static int wrap(int value, int size) { return (value % size + size) % size; }

/* The owner's value, or else that of the first box with the point on its edge; or 0. */
static double held_value(const struct own_array *array, const int *periodic, const int *global,
                         int layer) {
  for (int edges = 0; edges < 1 << GRID_DIMS; edges++) {
    int at[GRID_DIMS];
    bool is_possible = true;
    for (int d = 0; d < GRID_DIMS; d++) {
      is_possible &= (edges >> d & 1) <= array->spec.symmetric[d];
      at[d] = global[d] + (edges >> d & 1);
      if (periodic[d]) at[d] = wrap(at[d], grid.sizes[d]);
    }
    if (is_possible && own_grid_box_at(&grid, at) != NO_BOX) return edge_value(at, layer, edges);
  }
  return 0;
}

/* The value that belongs at a point, by the formulas of array.h; 0 if it has no owner. */
static double halo_value(const struct halo_case *test, int f, const struct own_point *point) {
  const struct Xt_halo_spec *spec = &test->spec;
  const struct Xt_halo_field *field = &test->fields[f];
  const double own = held_value(&test->arrays[f], spec->periodic, point->global, point->layer);
  if (spec->fold == XT_FOLD_NONE) return own;
  const int n = grid.sizes[0];
  const int m = grid.sizes[1];
  const int i = wrap(point->global[0], n) + 1;
  const int j = point->global[1] + 1;
  const int a = spec->fold == XT_FOLD_T_PIVOT ? n + 2 : n + 1;
  const int b = spec->fold == XT_FOLD_T_PIVOT ? 2 * m : 2 * m + 1;
  const int mirror_i = wrap(a - field->stagger[0] - i - 1, n) + 1;
  const int mirror_j = b - field->stagger[1] - j;
  const double image =
      (field->is_vector ? -1 : 1) *
      held_value(&test->arrays[f], spec->periodic,
                 (int[]){mirror_i - 1, mirror_j - 1, point->global[2]}, point->layer);
  if (j > mirror_j || (j == mirror_j && spec->seam == XT_SEAM_COPY && i > mirror_i)) return image;
  if (j == mirror_j && spec->seam == XT_SEAM_MEAN && own != 0 && image != 0)
    return i == mirror_i ? image : (own + image) / 2;
  return own;
}

static bool halo_reaches(const struct halo_case *test, int f, const struct own_point *point) {
  const int *depth = test->spec.depth;
  const int *mask = test->fields[f].mask;
  if (point->box == NO_BOX || (mask && !mask[point->mask_index])) return false;
  int num_outside = 0;
  for (int d = 0; d < GRID_DIMS; d++) {
    if (depth[0] + depth[1] + depth[2] > 0 && point->beyond[d] > depth[d]) return false;
    num_outside += point->beyond[d] > 0;
  }
  return num_outside < 2 || !test->spec.skip_corners;
}

static void check_halo(struct halo_case *test) {
  void *data[MAX_FIELDS];
  for (int f = 0; f < test->num_fields; f++) {
    set_first_values(&test->arrays[f], &grid);
    Xt_layout layout = test->arrays[f].layout;
    data[f] = placed_in_place(test->arrays[f].data, (size_t)(xt_layout_get_size(layout) *
                                                             xt_layout_get_element_size(layout)));
  }
  Xt_redist halo = xt_halo_fields_new(test->num_fields, test->fields, &test->spec);
  xt_redist_s_exchange(halo, test->num_fields, (const void **)data, data);
  fetch_placed();
  xt_redist_delete(halo);
  for (int f = 0; f < test->num_fields; f++)
    for (int i = 0; i < test->arrays[f].size; i++) {
      const struct own_point *point = &test->arrays[f].points[i];
      double value = 0;
      if (halo_reaches(test, f, point)) {
        value = halo_value(test, f, point);
        if (value == 0 && point->is_ghost && test->fields[f].fill) value = FILLED;
      }
      check_element(&test->arrays[f], i, value != 0 ? value : first_value(&grid, point));
    }
}

/* Ranks have different masks, and some have none. */
static int *random_mask(const struct own_array *array) {
  const uint64_t salt = test_random_bits();
  if ((salt + (uint64_t)test_rank) % 5 == 0) return NULL;
  int *mask = malloc(((size_t)array->size + 1) * sizeof *mask);
  for (int i = 0; i < array->size; i++) mask[i] = (int)(salt >> (i * 7 + test_rank) % 61 & 3);
  return mask;
}

static const void *fill_value(MPI_Datatype type) {
  static const double as_double = FILLED;
  static const float as_float = FILLED;
  static const int as_int = FILLED;
  if (type == MPI_DOUBLE) return &as_double;
  return type == MPI_FLOAT ? (const void *)&as_float : &as_int;
}

/* A linear halo, for the dot-product test, has doubles and no fill value. */
static void random_field(struct halo_case *test, int f, bool is_linear) {
  struct own_array *array = &test->arrays[f];
  struct Xt_halo_field *field = &test->fields[f];
  choose_element(array);
  if (is_linear) array->type = MPI_DOUBLE;
  for (int d = 0; d < 2; d++) {
    field->stagger[d] = test_random(2);
    array->spec.symmetric[d] = d < grid.ndims && field->stagger[d] && test_random(2);
  }
  own_array_random(array, &grid);
  field->layout = array->layout;
  field->is_vector = test_random(2);
  field->mask = test_random(3) ? NULL : random_mask(array);
  field->mask_ndims = grid.ndims;
  if (!is_linear && test_random(2)) field->fill = fill_value(array->type);
}

static void random_halo(struct halo_case *test, int fold, bool is_linear) {
  random_grid(&grid, fold == XT_FOLD_NONE ? 1 : 2);
  *test = (struct halo_case){1 + test_random(MAX_FIELDS), .spec = {.fold = fold}};
  test->spec.seam = test_random(XT_SEAM_MEAN + 1);
  test->spec.skip_corners = !test_random(4);
  for (int f = 0; f < test->num_fields; f++) random_field(test, f, is_linear);
  const bool has_depth = !test_random(3);
  for (int d = 0; d < grid.ndims; d++) {
    test->spec.periodic[d] = fold != XT_FOLD_NONE && d < 2 ? d == 0 : test_random(2);
    test->spec.depth[d] = has_depth ? 1 + test_random(2) : 0;
    for (int f = 0; f < test->num_fields; f++) {
      const struct Xt_layout_spec *spec = &test->arrays[f].spec;
      const int widest = spec->lower[d] > spec->upper[d] ? spec->lower[d] : spec->upper[d];
      if (test->spec.depth[d] > widest) test->spec.depth[d] = widest;
    }
  }
}

static void free_halo(struct halo_case *test) {
  for (int f = 0; f < test->num_fields; f++) {
    own_array_free(&test->arrays[f]);
    free((void *)test->fields[f].mask);
  }
  own_grid_free(&grid);
}

START_TEST(halos_of_several_fields) {
  seed();
  for (int round = 0; round < 12; round++) {
    struct halo_case test;
    random_halo(&test, round % 3, false);
    check_halo(&test);
    free_halo(&test);
  }
}
END_TEST

static double dot_product(const struct halo_case *test, double *const *a, double *const *b) {
  double sum = 0;
  for (int f = 0; f < test->num_fields; f++)
    for (int i = 0; i < test->arrays[f].size; i++) sum += a[f][i] * b[f][i];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, test_comm);
  return sum;
}

/* <H x, y> = <x, H' y>. Small whole numbers make both sides exact. */
START_TEST(reverses_are_adjoints) {
  enum { X, Y, FORWARD, BACKWARD, NUM_VECTORS };
  seed();
  int num_telling = 0;
  for (int round = 0; round < 6; round++) {
    struct halo_case test;
    random_halo(&test, round % 3, true);
    double *vectors[NUM_VECTORS][MAX_FIELDS];
    for (int v = 0; v < NUM_VECTORS; v++)
      for (int f = 0; f < test.num_fields; f++) {
        vectors[v][f] = calloc((size_t)test.arrays[f].size + 1, sizeof(double));
        for (int i = 0; v <= Y && i < test.arrays[f].size; i++)
          vectors[v][f][i] = (i % 1000 * (i % 1000 + v + 3) + 17 * test_rank + f) % 101;
      }
    Xt_redist halo = xt_halo_fields_new(test.num_fields, test.fields, &test.spec);
    Xt_redist reverse = xt_redist_reverse(halo);
    xt_redist_s_exchange(halo, test.num_fields, (const void **)vectors[X],
                         (void **)vectors[FORWARD]);
    xt_redist_accumulate(reverse, test.num_fields, (const void **)vectors[Y],
                         (void **)vectors[BACKWARD], XT_SUM, NULL);
    const double product = dot_product(&test, vectors[FORWARD], vectors[Y]);
    ck_assert_double_eq(product, dot_product(&test, vectors[X], vectors[BACKWARD]));
    num_telling += product != 0;
    xt_redist_delete(reverse);
    xt_redist_delete(halo);
    for (int v = 0; v < NUM_VECTORS; v++)
      for (int f = 0; f < test.num_fields; f++) free(vectors[v][f]);
    free_halo(&test);
  }
  ck_assert_int_gt(num_telling, 0);
}
END_TEST

/* The index in a global array with the array's borders, or without. */
static int global_index(const struct own_array *array, bool with_borders, const int *global,
                        int layer) {
  int index = layer;
  for (int d = GRID_DIMS - 1; d >= 0; d--) {
    const int lower = with_borders ? array->spec.lower[d] + array->spec.symmetric[d] : 0;
    const int upper = with_borders ? array->spec.upper[d] : 0;
    index = index * (lower + grid.sizes[d] + upper) + lower + global[d];
  }
  return index;
}

static struct own_array global_array(const struct own_array *array, bool with_borders) {
  struct own_array whole = {.type = array->type};
  whole.size = global_index(array, with_borders, (int[GRID_DIMS]){0}, array->num_layers) -
               global_index(array, with_borders, (int[GRID_DIMS]){0}, 0);
  whole.data = calloc((size_t)whole.size, sizeof(double));
  return whole;
}

static void check_gather(struct own_array *array, int root, int shape) {
  struct own_array whole = global_array(array, false);
  set_first_values(array, &grid);
  Xt_tree tree = xt_tree_gather_new(array->layout, root, 0, shape);
  xt_tree_run(tree, array->data, whole.data);
  xt_tree_delete(tree);
  for (int i = 0; i < whole.size && (root == XT_ALL_RANKS || root == test_rank); i++)
    ck_assert_double_eq(own_array_get(&whole, i),
                        grid.box_of[i % own_grid_points(&grid)] == NO_BOX ? 0 : 2 * (i + 1));
  free(whole.data);
}

static void check_scatter_with_borders(struct own_array *array, int root) {
  struct own_array whole = global_array(array, true);
  for (int i = 0; i < whole.size; i++) own_array_set(&whole, i, i);
  set_first_values(array, &grid);
  Xt_redist scatter = xt_scatter_new(array->layout, root, 1);
  xt_redist_s_exchange1(scatter, whole.data, array->data);
  xt_redist_delete(scatter);
  for (int i = 0; i < array->size; i++) {
    const struct own_point *point = &array->points[i];
    check_element(array, i,
                  point->box == NO_BOX ? UNTOUCHED
                                       : global_index(array, true, point->global, point->layer));
  }
  free(whole.data);
}

/* After that scatter, each element holds its index in the global array. */
static void check_gather_with_borders(struct own_array *array, int root) {
  struct own_array whole = global_array(array, true);
  for (int i = 0; i < whole.size; i++) own_array_set(&whole, i, UNTOUCHED);
  Xt_redist gather = xt_gather_new(array->layout, root, 1);
  xt_redist_s_exchange1(gather, array->data, whole.data);
  xt_redist_delete(gather);
  for (int i = 0; i < whole.size && root == test_rank; i++) {
    int nearest[GRID_DIMS];
    for (int d = 0, rest = i; d < GRID_DIMS; d++) {
      const int lower = array->spec.lower[d] + array->spec.symmetric[d];
      const int length = lower + grid.sizes[d] + array->spec.upper[d];
      const int at = rest % length - lower;
      nearest[d] = at < 0 ? 0 : at < grid.sizes[d] ? at : grid.sizes[d] - 1;
      rest /= length;
    }
    ck_assert_double_eq(own_array_get(&whole, i),
                        own_grid_box_at(&grid, nearest) == NO_BOX ? UNTOUCHED : i);
  }
  free(whole.data);
}

static void check_sum(struct own_array *array) {
  int *mask = calloc((size_t)array->size + 1, sizeof *mask);
  for (int i = 0; i < array->size; i++)
    mask[array->points[i].mask_index] = own_grid_index(&grid, array->points[i].global) % 3;
  double expected = 0;
  for (int i = 0; i < own_grid_points(&grid) * array->num_layers; i++) {
    const int index = i % own_grid_points(&grid);
    if (grid.box_of[index] != NO_BOX && index % 3) expected += 2 * (i + 1);
  }
  double sum;
  set_first_values(array, &grid);
  xt_layout_sum_exact(array->layout, array->data, mask, grid.ndims, &sum);
  ck_assert_double_eq(sum, expected);
  free(mask);
}

START_TEST(gathers_scatters_and_sums) {
  seed();
  for (int round = 0; round < 4; round++) {
    struct own_array array;
    random_grid(&grid, 1);
    choose_element(&array);
    array.spec.symmetric[0] = test_random(2);
    own_array_random(&array, &grid);
    check_gather(&array, round % 2 ? XT_ALL_RANKS : test_random(test_size), 1 + round / 2);
    check_scatter_with_borders(&array, test_random(test_size));
    check_gather_with_borders(&array, test_random(test_size));
    if (array.type != MPI_INT) check_sum(&array);
    own_array_free(&array);
    own_grid_free(&grid);
  }
}
END_TEST

static void check_transpose(struct own_array *src, struct own_array *dst) {
  set_first_values(src, &grid);
  for (int i = 0; i < dst->size; i++) own_array_set(dst, i, UNTOUCHED);
  Xt_redist transpose = xt_transpose_new(src->layout, dst->layout);
  xt_redist_s_exchange1(transpose, src->data, dst->data);
  xt_redist_delete(transpose);
  for (int i = 0; i < dst->size; i++) {
    const struct own_point *point = &dst->points[i];
    const bool is_held = point->is_interior && own_grid_box_at(&grid, point->global) != NO_BOX;
    check_element(dst, i, is_held ? first_value(&other_grid, point) : UNTOUCHED);
  }
}

/* Moves each point's index through the registry, whose maps are those of xt_xmap_decomp_new. */
static void check_registry(void) {
  static Xt_int sent[MAX_BOXES], wanted[MAX_BOXES], received[MAX_BOXES];
  Xt_idxlist lists[] = {xt_decomp_get_idxlist(grid.decomp),
                        xt_decomp_get_idxlist(other_grid.decomp)};
  xt_idxlist_get_indices(lists[0], sent);
  xt_idxlist_get_indices(lists[1], wanted);
  for (int i = 0; i < MAX_BOXES; i++) received[i] = UNTOUCHED;
  Xt_registry registry = xt_registry_new(test_comm);
  xt_registry_add(registry, "from", grid.decomp);
  xt_registry_add(registry, "to", other_grid.decomp);
  xt_redist_s_exchange1(xt_registry_get_redist(registry, "from", "to", MPI_INT64_T, 1), sent,
                        received);
  for (int i = 0; i < xt_idxlist_get_num_indices(lists[1]); i++) {
    ck_assert_int_eq(other_grid.boxes[other_grid.box_of[wanted[i]]].rank, test_rank);
    ck_assert_int_eq(received[i], grid.box_of[wanted[i]] == NO_BOX ? UNTOUCHED : wanted[i]);
  }
  xt_registry_delete(registry);
  xt_idxlist_delete(lists[0]);
  xt_idxlist_delete(lists[1]);
}

START_TEST(transposes_and_maps) {
  seed();
  for (int round = 0; round < 4; round++) {
    struct own_array src;
    random_grid(&grid, 1);
    other_grid = grid;
    (test_random(2) ? own_grid_random : own_grid_random_blocks)(&other_grid);
    choose_element(&src);
    struct own_array dst = src;
    own_array_random(&src, &grid);
    own_array_random(&dst, &other_grid);
    check_transpose(&src, &dst);
    check_registry();
    own_array_free(&src);
    own_array_free(&dst);
    own_grid_free(&grid);
    own_grid_free(&other_grid);
  }
}
END_TEST

/* From any array of the grid to ICON's (nproma, nlev, nblks), and on to MPAS's (nlev, ncells). */
START_TEST(index_lists_with_extra_dimensions) {
  enum { NPROMA = 4, LEVELS = 3 };
  static Xt_int indices[MAX_BOXES];
  static double icon[MAX_BOXES][LEVELS][NPROMA], mpas[MAX_BOXES][LEVELS];
  seed();
  for (int round = 0; round < 3; round++) {
    random_grid(&grid, 1);
    struct own_array array = {.type = MPI_DOUBLE, .num_extras = 1, .extras = {LEVELS}};
    own_array_random(&array, &grid);
    set_first_values(&array, &grid);
    int count = 0;
    for (int index = own_grid_points(&grid) - 1; index >= 0; index--)
      if (test_random(test_size) == test_rank && grid.box_of[index] != NO_BOX)
        indices[count++] = index;
    Xt_idxlist list = xt_idxvec_new(indices, count);
    Xt_decomp cells = xt_decomp_idxlist_new(list, test_comm);
    const struct Xt_layout_spec specs[] = {
        {3, {0, XT_DIM_EXTRA, XT_DIM_BLOCKS}, .extents = {NPROMA, LEVELS}},
        {2, {XT_DIM_EXTRA, 0}, .extents = {LEVELS, count + 1}}};
    Xt_layout blocked = xt_layout_array_new(cells, MPI_DOUBLE, &specs[0], NULL);
    Xt_layout columns = xt_layout_array_new(cells, MPI_DOUBLE, &specs[1], NULL);
    ck_assert_int_eq(xt_layout_get_size(blocked), (count + NPROMA - 1) / NPROMA * NPROMA * LEVELS);
    Xt_redist steps[] = {xt_transpose_new(array.layout, blocked),
                         xt_transpose_new(blocked, columns)};
    memset(icon, 0, sizeof icon);
    memset(mpas, 0, sizeof mpas);
    xt_redist_s_exchange1(steps[0], array.data, icon);
    xt_redist_s_exchange1(steps[1], icon, mpas);
    for (int i = 0; i <= count + NPROMA; i++)
      for (int k = 0; k < LEVELS; k++) {
        const Xt_int expected = i < count ? 2 * (1 + indices[i] + k * own_grid_points(&grid)) : 0;
        ck_assert_double_eq(icon[i / NPROMA][k][i % NPROMA], (double)expected);
        ck_assert_double_eq(mpas[i][k], (double)expected);
      }
    xt_redist_delete(steps[0]);
    xt_redist_delete(steps[1]);
    xt_layout_delete(blocked);
    xt_layout_delete(columns);
    xt_decomp_delete(cells);
    xt_idxlist_delete(list);
    own_array_free(&array);
    own_grid_free(&grid);
  }
}
END_TEST

START_TEST(points_are_found_in_own_boxes) {
  seed();
  grid = (struct own_grid){2, .sizes = {9, 7, 1}};
  own_grid_random(&grid);
  for (int i = 0; i < own_grid_points(&grid); i++) {
    const Xt_int global[] = {i % 9, i / 9};
    const bool is_own = grid.box_of[i] != NO_BOX && grid.boxes[grid.box_of[i]].rank == test_rank;
    int block = 0;
    int local[2] = {0};
    Xt_int back[2] = {0};
    ck_assert_int_eq(xt_decomp_global_to_local(grid.decomp, global, &block, local),
                     is_own ? test_rank : XT_NO_RANK);
    if (!is_own) continue;
    ck_assert_int_eq(local[1], global[1] - grid.boxes[grid.box_of[i]].start[1]);
    xt_decomp_local_to_global(grid.decomp, block, local, back);
    ck_assert(back[0] == global[0] && back[1] == global[1]);
  }
  own_grid_free(&grid);
}
END_TEST

static void refuse_boxes(bool last) {
  const Xt_int sizes[] = {4 * test_size, 6};
  const Xt_int starts[] = {4 * test_rank, 0, 1, 5};
  const int extents[] = {4, 6, 1, 1};
  ck_assert_ptr_null(xt_decomp_boxes_new(2, sizes, 1 + last, starts, extents, test_comm));
  const char *message = test_expect_error("overlaps");
  ck_assert(strstr(message, "box 0 (0 to 3, 0 to 5)") && strstr(message, "box 1 (1 to 1, 5 to 5)"));
  ck_assert_ptr_null(
      xt_decomp_boxes_new(2, sizes, 1, (Xt_int[]){4 * test_rank + 1, 1}, extents, test_comm));
  test_expect_error("coordinates count from 0");
  if (test_size == 1) return;
  ck_assert_ptr_null(last ? xt_decomp_new(2, sizes, "block,*", NULL, test_comm)
                          : xt_decomp_boxes_new(2, sizes, 1, starts, extents, test_comm));
  test_expect_error("in the boxes of");
}

static void refuse_arrays(Xt_decomp decomp, bool last) {
  const struct {
    struct Xt_layout_spec spec;
    const char *text;
  } cases[] = {{{2, .dims = {0, XT_DIM_BLOCKS}}, "without dimension 1"},
               {{3, .dims = {0, 1, XT_DIM_EXTRA}}, "0 as the extent of an extra dimension"},
               {{4, .dims = {0, 1, XT_DIM_BLOCKS, XT_DIM_BLOCKS}}, "XT_DIM_BLOCKS twice"},
               {{3, {0, 1, XT_DIM_BLOCKS}, .extents = {0, 0, 1}}, "allocated 1 blocks, but has 2"},
               {{2, {0, 1}, {6}, {1}, {1}, .symmetric = {1}}, "4 points, and borders of 2 and 1"},
               {{.ndims = 8}, "8 for the array's ndims"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    ck_assert_ptr_null(xt_layout_array_new(decomp, MPI_DOUBLE, last ? &cases[i].spec : NULL, NULL));
    test_expect_error(cases[i].text);
  }
}

START_TEST(mistakes_reach_all_ranks) {
  if (test_size > 3) return;
  const bool last = test_rank == test_size - 1;
  const Xt_int sizes[] = {4 * test_size, 6};
  Xt_decomp boxes = xt_decomp_boxes_new(2, sizes, 2, (Xt_int[]){4 * test_rank, 0, 4 * test_rank, 3},
                                        (int[]){4, 3, 4, 3}, test_comm);
  Xt_decomp rows = xt_decomp_new(2, sizes, "*,block", NULL, test_comm);
  const struct Xt_layout_spec spec = {3, {0, 1, XT_DIM_EXTRA}, {0, 0, 5}, .symmetric = {1}};
  Xt_layout deep = xt_layout_array_new(boxes, MPI_DOUBLE, &spec, NULL);
  Xt_layout flat = xt_layout_new(rows, MPI_DOUBLE, NULL);
  test_catch_errors();
  refuse_boxes(last);
  refuse_arrays(boxes, last);
  ck_assert_int_eq(xt_decomp_get_owner(boxes, (Xt_int[]){0, 0}), -1);
  test_expect_error("knows only its own");
  ck_assert_ptr_null(xt_transpose_new(deep, last ? flat : deep));
  test_expect_error("with 1 and with 0 extra dimensions");
  ck_assert_ptr_null(xt_gather_new(deep, last ? test_size : 0, 0));
  test_expect_error("for the root");
  const struct Xt_halo_field fields[] = {{.layout = deep}, {.layout = last ? flat : deep}};
  ck_assert_ptr_null(xt_halo_fields_new(2, fields, NULL));
  test_expect_error("different decompositions");
  ck_assert_ptr_null(xt_halo_fields_new(1, fields, &(struct Xt_halo_spec){.is_vector = last}));
  test_expect_error("each field has its own");
  ck_assert_ptr_null(xt_halo_new(deep, &(struct Xt_halo_spec){.fold = XT_FOLD_F_PIVOT}));
  test_expect_error("symmetric in x with a stagger of 0");
  xt_layout_delete(deep);
  xt_layout_delete(flat);
  xt_decomp_delete(boxes);
  xt_decomp_delete(rows);
}
END_TEST

enum { GX1_X = 320, GX1_Y = 384 };

/* Shrinks a box to its ocean points, of which it returns the number. The last row is land, so boxes
 * that have it keep it, or none would reach the fold. */
static int trim_land(struct own_box *box, const int *levels) {
  int low[] = {GX1_X, GX1_Y};
  int high[] = {0, 0};
  int wet = 0;
  for (int i = 0; i < box->extents[0] * box->extents[1]; i++) {
    const int at[] = {box->start[0] + i % box->extents[0], box->start[1] + i / box->extents[0]};
    if (!levels[at[0] + GX1_X * at[1]]) continue;
    wet++;
    for (int d = 0; d < 2; d++) {
      if (at[d] < low[d]) low[d] = at[d];
      if (at[d] >= high[d]) high[d] = at[d] + 1;
    }
  }
  if (box->start[1] + box->extents[1] == GX1_Y) high[1] = GX1_Y;
  *box = (struct own_box){0, {low[0], low[1]}, {high[0] - low[0], high[1] - low[1], 1}};
  return wet;
}

/* Splits the wettest box at a random place, until there are enough. */
static void cut_ocean(const int *levels, int num_boxes) {
  static int wet[MAX_BOXES];
  grid = (struct own_grid){2, {GX1_X, GX1_Y, 1}, 1, .boxes = {{.extents = {GX1_X, GX1_Y, 1}}}};
  wet[0] = trim_land(grid.boxes, levels);
  for (; grid.num_boxes < num_boxes; grid.num_boxes++) {
    int b = 0;
    for (int other = 1; other < grid.num_boxes; other++)
      if (wet[other] > wet[b]) b = other;
    struct own_box *first = &grid.boxes[b];
    struct own_box *second = &grid.boxes[grid.num_boxes];
    const int d = first->extents[1] > first->extents[0];
    *second = *first;
    first->extents[d] = first->extents[d] / 4 + test_random(first->extents[d] / 2);
    second->start[d] += first->extents[d];
    second->extents[d] -= first->extents[d];
    wet[b] = trim_land(first, levels);
    wet[grid.num_boxes] = trim_land(second, levels);
    if (wet[grid.num_boxes] == 0) grid.num_boxes--;
  }
  int total = 0;
  for (int b = 0; b < num_boxes; b++) {
    grid.boxes[b].rank = b % test_size;
    total += wet[b];
  }
  ck_assert_int_eq(total, 86354);
  own_grid_decompose(&grid);
}

/* One uneven subdomain a rank with NEMO's fold, and then many with MOM6's symmetric memory. */
START_TEST(gx1_in_uneven_subdomains) {
  const char *path = test_data_path("cice/global_gx1.kmt");
  if (!path || test_size % 6 != 1) return;
  static int levels[GX1_Y * GX1_X];
  FILE *file = fopen(path, "rb");
  ck_assert_int_eq(fread(levels, sizeof levels, 1, file), 1); /* 0 is 0 in either byte order */
  fclose(file);
  for (int is_mom = 0; is_mom < 2; is_mom++) {
    cut_ocean(levels, is_mom ? 240 : test_size);
    int left_out = 0;
    for (int i = 0; i < GX1_X * GX1_Y; i++) left_out += grid.box_of[i] == NO_BOX;
    int on_fold = 0;
    for (int x = 0; x < GX1_X; x++) on_fold += grid.box_of[(GX1_Y - 1) * GX1_X + x] != NO_BOX;
    ck_assert(left_out > 0 && on_fold > GX1_X / 2);
    struct halo_case test = {3, .spec = {.periodic = {1},
                                         .fold = is_mom ? XT_FOLD_F_PIVOT : XT_FOLD_T_PIVOT,
                                         .seam = XT_SEAM_COPY}};
    for (int f = 0; f < 3; f++) {
      test.arrays[f] = (struct own_array){{3,
                                           {0, 1, XT_DIM_BLOCKS},
                                           {0},
                                           {2, 2},
                                           {2, 2},
                                           .symmetric = {is_mom && f == 1, is_mom && f == 2}},
                                          .type = MPI_DOUBLE};
      own_array_lay_out(&test.arrays[f], &grid);
      test.fields[f] =
          (struct Xt_halo_field){test.arrays[f].layout, {f == 1, f == 2}, .is_vector = f > 0};
    }
    check_halo(&test);
    free_halo(&test);
  }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(halos_of_several_fields, reverses_are_adjoints,
                               gathers_scatters_and_sums, transposes_and_maps,
                               index_lists_with_extra_dimensions, points_are_found_in_own_boxes,
                               mistakes_reach_all_ranks),
                         SIZES(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13),
                         .data_tests = TESTS(gx1_in_uneven_subdomains)});
}
