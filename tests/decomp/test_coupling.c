/* Exchanges between two components' own arrays. The oracle works out for itself which global point
 * and level lie at each element, and then checks every element, borders and padding included.
 * RANKS: 13/3 */
#include <stdlib.h>

#include "support/harness.h"

enum {
  UNTOUCHED = -7,
  MISSING = -999,
  NO_POINT = -1,
  MAX_POINTS = 20 * 20,
  MAX_BLOCKS = MAX_POINTS
};
enum kind { DISTRIBUTED, DEALT, BOXES, LIST, NUM_KINDS };

struct grid {
  Xt_int sizes[2];
  int num_extras, extras[2], depth; /* `depth` is the product of the extras */
};

/* Every rank has `kind` and `is_float`, and only the members have the rest. */
struct component {
  enum kind kind;
  bool is_float;
  Xt_layout layout;
  int size;
  int *keys; /* for each element, point * depth + level, or NO_POINT */
};

static struct grid random_grid(void) {
  struct grid grid = {.depth = 1};
  grid.sizes[0] = 1 + test_random(20);
  grid.sizes[1] = 1 + test_random(20);
  grid.num_extras = test_random(3);
  for (int e = 0; e < grid.num_extras; e++) {
    grid.extras[e] = 1 + test_random(4);
    grid.depth *= grid.extras[e];
  }
  return grid;
}

static int random_owner(int num_ranks) {
  return test_random(5) == 0 ? XT_NO_RANK : test_random(num_ranks);
}

/* Bands of rows, each cut in two. */
static Xt_decomp random_boxes(const struct grid *grid, int rank, int num_ranks, MPI_Comm comm) {
  Xt_int starts[MAX_BLOCKS][2];
  int extents[MAX_BLOCKS][2];
  int count = 0;
  for (int y = 0, rows; y < grid->sizes[1]; y += rows) {
    rows = 1 + test_random((int)grid->sizes[1] - y);
    const int cuts[] = {0, test_random((int)grid->sizes[0]), (int)grid->sizes[0]};
    for (int half = 0; half < 2; half++) {
      if (random_owner(num_ranks) != rank) continue;
      starts[count][0] = cuts[half];
      starts[count][1] = y;
      extents[count][0] = cuts[half + 1] - cuts[half];
      extents[count++][1] = rows;
    }
  }
  return xt_decomp_boxes_new(2, grid->sizes, count, starts[0], extents[0], comm);
}

static Xt_decomp random_list(const struct grid *grid, int rank, int num_ranks, MPI_Comm comm) {
  const int total = (int)(grid->sizes[0] * grid->sizes[1]);
  int points[MAX_POINTS];
  Xt_int indices[MAX_POINTS];
  for (int p = 0; p < total; p++) points[p] = p;
  test_shuffle(points, total);
  int count = 0;
  for (int p = 0; p < total; p++)
    if (random_owner(num_ranks) == rank) indices[count++] = points[p];
  Xt_idxlist list = xt_idxvec_new(indices, count);
  Xt_decomp decomp = xt_decomp_idxlist_new(list, comm);
  xt_idxlist_delete(list);
  return decomp;
}

static Xt_decomp random_decomp(const struct grid *grid, enum kind kind, MPI_Comm comm) {
  int rank;
  int num_ranks;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &num_ranks);
  if (kind == BOXES) return random_boxes(grid, rank, num_ranks, comm);
  if (kind == LIST) return random_list(grid, rank, num_ranks, comm);
  if (kind == DISTRIBUTED)
    return xt_decomp_new(2, grid->sizes, test_random(2) ? "block,block" : "*,block", NULL, comm);
  int block_sizes[2];
  int owners[MAX_BLOCKS];
  for (int d = 0; d < 2; d++) block_sizes[d] = 1 + test_random(7);
  for (int b = 0; b < MAX_BLOCKS; b++) owners[b] = random_owner(num_ranks);
  return xt_decomp_blocks_new(2, grid->sizes, block_sizes, owners, comm);
}

/* The dimensions in any order, each with room to spare. */
static struct Xt_layout_spec random_spec(const struct grid *grid, enum kind kind,
                                         Xt_decomp decomp) {
  struct Xt_layout_spec spec = {0};
  const int grid_ndims = kind == LIST ? 1 : 2;
  for (int d = 0; d < grid_ndims; d++) {
    spec.dims[spec.ndims++] = d;
    spec.lower[d] = kind == LIST ? 0 : test_random(3);
    spec.upper[d] = kind == LIST ? 0 : test_random(3);
  }
  for (int e = 0; e < grid->num_extras; e++) spec.dims[spec.ndims++] = XT_DIM_EXTRA;
  spec.dims[spec.ndims++] = XT_DIM_BLOCKS;
  test_shuffle(spec.dims, spec.ndims);
  const int row = 1 + test_random(9);
  const int num_blocks =
      kind == LIST ? (int)xt_decomp_get_num_points(decomp) / row : xt_decomp_get_num_blocks(decomp);
  for (int k = 0, e = 0; k < spec.ndims; k++) {
    const int dim = spec.dims[k];
    if (dim == XT_DIM_EXTRA)
      spec.extents[k] = grid->extras[e++];
    else if (dim == XT_DIM_BLOCKS)
      spec.extents[k] = num_blocks + 1;
    else if (kind == LIST)
      spec.extents[k] = row;
    else
      spec.extents[k] = (int)grid->sizes[dim] + 7 + spec.lower[dim] + spec.upper[dim];
  }
  return spec;
}

static int key_of(const struct grid *grid, enum kind kind, Xt_decomp decomp,
                  const struct Xt_layout_spec *spec, int element) {
  int local[2] = {0};
  int block = 0;
  int level = 0;
  int row = 0;
  for (int k = 0; k < spec->ndims; element /= spec->extents[k++]) {
    const int dim = spec->dims[k];
    const int at = element % spec->extents[k];
    if (dim == XT_DIM_EXTRA) level = level * spec->extents[k] + at;
    if (dim == XT_DIM_BLOCKS) block = at;
    if (dim >= 0) local[dim] = at - spec->lower[dim];
    if (dim == 0) row = spec->extents[k];
  }
  Xt_int global[2] = {0};
  if (kind == LIST) {
    local[0] += block * row;
    if (local[0] >= xt_decomp_get_num_points(decomp)) return NO_POINT;
    xt_decomp_local_to_global(decomp, 0, local, global);
    return (int)global[0] * grid->depth + level;
  }
  int extents[2];
  if (block >= xt_decomp_get_num_blocks(decomp)) return NO_POINT;
  xt_decomp_get_local_extents(decomp, block, global, extents);
  for (int d = 0; d < 2; d++)
    if (local[d] < 0 || local[d] >= extents[d]) return NO_POINT;
  return (int)(global[0] + local[0] + grid->sizes[0] * (global[1] + local[1])) * grid->depth +
         level;
}

/* It lives on a run of ranks, which may overlap the other component's. */
static struct component add_component(Xt_registry registry, const char *name,
                                      const struct grid *grid, uint64_t seed) {
  test_seed(seed);
  struct component made = {.kind = (enum kind)test_random(NUM_KINDS)};
  made.is_float = test_random(2);
  const int first = test_random(test_size);
  const bool is_member = (test_rank + first) % test_size <= test_random(test_size);
  MPI_Comm comm;
  MPI_Comm_split(test_comm, is_member ? 0 : MPI_UNDEFINED, -test_rank, &comm);
  if (is_member) {
    Xt_decomp decomp = random_decomp(grid, made.kind, comm);
    const struct Xt_layout_spec spec = random_spec(grid, made.kind, decomp);
    made.layout = xt_layout_array_new(decomp, made.is_float ? MPI_FLOAT : MPI_DOUBLE, &spec, NULL);
    made.size = (int)xt_layout_get_size(made.layout);
    made.keys = calloc((size_t)made.size + 1, sizeof *made.keys);
    for (int i = 0; i < made.size; i++) made.keys[i] = key_of(grid, made.kind, decomp, &spec, i);
    xt_decomp_delete(decomp);
    MPI_Comm_free(&comm);
  }
  xt_registry_add_layout(registry, name, made.layout);
  xt_layout_delete(made.layout);
  return made;
}

static size_t bytes_of(const struct component *component) {
  return (size_t)component->size * (component->is_float ? sizeof(float) : sizeof(double));
}

static void *array_new(const struct component *component) {
  return calloc((size_t)component->size + 1, sizeof(double));
}

static double get(const struct component *component, const void *array, int i) {
  return component->is_float ? ((const float *)array)[i] : ((const double *)array)[i];
}

static void set(const struct component *component, void *array, int i, double value) {
  if (component->is_float)
    ((float *)array)[i] = (float)value;
  else
    ((double *)array)[i] = value;
}

static double value_of(int key) { return key + 1 / 3.0; }

/* Returns whether the destination wants a point that nobody holds. */
static bool check_values(Xt_redist redist, const struct component *src, const struct component *dst,
                         const struct grid *grid, double unowned) {
  int is_held[MAX_POINTS] = {0};
  void *from = array_new(src);
  void *to = array_new(dst);
  for (int i = 0; i < src->size; i++) {
    if (src->keys[i] != NO_POINT) is_held[src->keys[i] / grid->depth] = 1;
    set(src, from, i, value_of(src->keys[i]));
  }
  MPI_Allreduce(MPI_IN_PLACE, is_held, MAX_POINTS, MPI_INT, MPI_MAX, test_comm);
  for (int i = 0; i < dst->size; i++) set(dst, to, i, UNTOUCHED);
  placed_exchange(redist, from, bytes_of(src), to, bytes_of(dst));
  int wrong = 0;
  int has_unowned = 0;
  for (int i = 0; i < dst->size; i++) {
    const int key = dst->keys[i];
    double expected = src->is_float || dst->is_float ? (float)value_of(key) : value_of(key);
    if (key == NO_POINT) {
      expected = UNTOUCHED;
    } else if (!is_held[key / grid->depth]) {
      expected = unowned;
      has_unowned = 1;
    }
    wrong += get(dst, to, i) != expected;
  }
  ck_assert_int_eq(wrong, 0);
  free(from);
  free(to);
  MPI_Allreduce(MPI_IN_PLACE, &has_unowned, 1, MPI_INT, MPI_MAX, test_comm);
  return has_unowned;
}

/* <A x, y> = <x, A' y>, exactly, as all values are small integers. */
static void check_adjoint(Xt_redist redist, const struct component sides[2]) {
  Xt_redist redists[] = {redist, xt_redist_reverse(redist)};
  void *given[2];
  double products[2] = {0};
  for (int side = 0; side < 2; side++) {
    given[side] = array_new(&sides[side]);
    for (int i = 0; i < sides[side].size; i++) set(&sides[side], given[side], i, test_random(100));
  }
  for (int way = 0; way < 2; way++) {
    const struct component *dst = &sides[!way];
    void *result = array_new(dst);
    xt_redist_accumulate(redists[way], 1, (const void *[]){given[way]}, &result, XT_SUM, NULL);
    for (int i = 0; i < dst->size; i++)
      products[way] += get(dst, result, i) * get(dst, given[!way], i);
    free(result);
  }
  MPI_Allreduce(MPI_IN_PLACE, products, 2, MPI_DOUBLE, MPI_SUM, test_comm);
  ck_assert(products[0] == products[1]);
  free(given[0]);
  free(given[1]);
  xt_redist_delete(redists[1]);
}

static void check_pair(uint64_t seed) {
  test_seed(seed);
  const struct grid grid = random_grid();
  const bool fills = test_random(3);
  Xt_registry registry = xt_registry_new(test_comm);
  struct component sides[2];
  sides[0] = add_component(registry, "ocean", &grid, seed + 1000);
  sides[1] = add_component(registry, "ice", &grid, seed + 2000);
  struct Xt_coupling_spec spec = {.allow_unowned = !fills};
  const float narrow = MISSING;
  const double wide = MISSING;
  if (fills) spec.fill = sides[1].is_float ? (const void *)&narrow : &wide;
  Xt_redist redist = xt_registry_exchange_new(registry, "ocean", "ice", &spec);
  ck_assert_ptr_nonnull(redist);
  const bool has_unowned =
      check_values(redist, &sides[0], &sides[1], &grid, fills ? MISSING : UNTOUCHED);
  check_adjoint(redist, sides);
  xt_redist_delete(redist);

  redist = xt_registry_exchange_new(registry, "ocean", "ice", NULL);
  ck_assert_int_eq(redist == NULL, has_unowned);
  if (has_unowned) test_expect_error("which no rank of \"ocean\" holds");
  ck_assert_int_eq(test_take_errors(), 0);
  xt_redist_delete(redist);
  xt_registry_delete(registry);
  free(sides[0].keys);
  free(sides[1].keys);
}

START_TEST(random_pairs) {
  test_catch_errors();
  for (int round = 0; round < (test_size < 4 ? 25 : 3); round++)
    check_pair(100 * (uint64_t)test_size + (uint64_t)round);
}
END_TEST

static void add_plain(Xt_registry registry, const char *name, Xt_decomp decomp, MPI_Datatype type,
                      int levels) {
  const struct Xt_layout_spec spec = {3, {0, 1, XT_DIM_EXTRA}, .extents = {0, 0, levels}};
  Xt_layout layout = xt_layout_array_new(decomp, type, &spec, NULL);
  xt_registry_add_layout(registry, name, layout);
  xt_layout_delete(layout);
}

static void assert_refused(const void *object, const char *text) {
  ck_assert_ptr_null(object);
  test_expect_error(text);
}

static struct Xt_shape shape_of(int type, int64_t element_size, int ndims, const int *extents) {
  struct Xt_shape shape = {
      .size = element_size, .element_size = element_size, .ndims = ndims, .type = type};
  for (int d = 0; d < ndims; d++) {
    shape.dims[d].extent = extents[d];
    shape.dims[d].stride = shape.size;
    shape.size *= extents[d];
  }
  return shape;
}

START_TEST(mistakes_name_their_cause) {
  test_catch_errors();
  Xt_registry registry = xt_registry_new(test_comm);
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){5, test_size}, "*,block", NULL, test_comm);
  xt_registry_add(registry, "bare", decomp);
  add_plain(registry, "a", decomp, MPI_DOUBLE, 3);
  add_plain(registry, "deep", decomp, MPI_DOUBLE, 4);
  add_plain(registry, "ints", decomp, MPI_INT, 3);
  add_plain(registry, "floats", decomp, MPI_FLOAT, 3);
  xt_decomp_delete(decomp);
  assert_refused(xt_registry_exchange_new(registry, "a", "bare", NULL), "which has no layout");
  assert_refused(xt_registry_exchange_new(registry, "b", "a", NULL), "\"b\", which is not");
  assert_refused(xt_registry_exchange_new(registry, "a", "deep", NULL), "are (3) and (4)");
  assert_refused(xt_registry_exchange_new(registry, "a", "ints", NULL), "have 8 and 4 bytes");
  assert_refused(xt_registry_exchange_new(registry, "floats", "ints", NULL), "integers");
  assert_refused(xt_registry_get_redist(registry, "bare", "a", MPI_DOUBLE, 1), "has a layout");
  const struct Xt_shape integer = shape_of(XT_TYPE_INTEGER, sizeof(int), 1, (int[]){1});
  const struct Xt_coupling_spec spec = {.fill = &(int){MISSING}, .fill_shape = &integer};
  assert_refused(xt_registry_exchange_new(registry, "a", "floats", test_rank ? NULL : &spec),
                 "a fill of 4-byte integer");
  if (test_size > 1)
    assert_refused(xt_registry_exchange_new(registry, "a", test_rank ? "a" : "floats", NULL),
                   "\"a\" to \"floats\"");
  xt_registry_delete(registry);
}
END_TEST

static int exchange_shaped(Xt_redist redist, int ndims, const int *extents) {
  static double from[MAX_POINTS];
  static double to[MAX_POINTS];
  const struct Xt_shape shape = shape_of(XT_TYPE_REAL, sizeof(double), ndims, extents);
  const struct Xt_exchange call = {.num_arrays = 1,
                                   .src_data = (const void *[]){from},
                                   .dst_data = (void *[]){to},
                                   .src_shapes = &shape};
  return xt_redist_exchange(redist, &call, NULL);
}

START_TEST(a_name_without_a_layout_refuses_borders) {
  test_catch_errors();
  Xt_registry registry = xt_registry_new(test_comm);
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){5, 3 * test_size}, "*,block", NULL, test_comm);
  xt_registry_add(registry, "a", decomp);
  xt_decomp_delete(decomp);
  Xt_redist redist = xt_registry_get_redist(registry, "a", "a", MPI_DOUBLE, 4);
  ck_assert_int_eq(exchange_shaped(redist, 3, (int[]){5, 3, 4}), 0);
  ck_assert_int_eq(exchange_shaped(redist, 4, (int[]){5, 3, 2, 3}), 0);
  ck_assert_int_eq(exchange_shaped(redist, 2, (int[]){15, 4}), 0);
  ck_assert_int_eq(exchange_shaped(redist, 1, (int[]){77}), 0);
  ck_assert_int_ne(exchange_shaped(redist, 3, (int[]){7, 5, 4}), 0);
  test_expect_error("extents (7, 5, 4)");
  ck_assert_int_ne(exchange_shaped(redist, 3, (int[]){5, 5, 4}), 0);
  test_expect_error("extents (5, 5, 4)");
  xt_registry_delete(registry);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(random_pairs, mistakes_name_their_cause,
                                            a_name_without_a_layout_refuses_borders),
                                      SIZES(1, 2, 3, 4, 5, 7, 13)});
}
