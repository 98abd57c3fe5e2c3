/* Bordered arrays on random shapes, decompositions, layouts and transports.
 * RANKS: 12/3
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "array/oracles.h"

enum { ROUNDS = 10 };

static struct field field, other;

/* Each number of ranks gets cases of its own. */
static void seed(void) { test_seed(test_random_bits() + (uint64_t)test_size); }

static void random_field(struct field *result, struct shape shape, enum element element) {
  model_random(&result->model, shape, true, test_size, test_comm);
  field_random(result, element);
}

static struct Xt_halo_spec random_spec(void) {
  struct Xt_halo_spec spec = {.skip_corners = !test_random(3)};
  const bool full = test_random(2);
  for (int d = 0; d < field.model.shape.ndims; d++) {
    spec.depth[d] = full ? 0 : test_random(field.borders[d] + 1);
    spec.periodic[d] = test_random(4);
  }
  return spec;
}

START_TEST(halos) {
  seed();
  for (int round = 0; round < ROUNDS; round++) {
    random_field(&field, random_shape(1), round % NUM_ELEMENTS);
    const struct Xt_halo_spec spec = random_spec();
    check_halo(&field, &spec);
    field_free(&field);
  }
}
END_TEST

/* Every pivot, stagger and seam. */
START_TEST(folds) {
  seed();
  for (int round = 0; round < 2 * 4 * 3; round++) {
    struct shape shape = random_shape(2);
    if (shape.sizes[1] < 2) shape.sizes[1] = 2;
    random_field(&field, shape, test_random(NUM_ELEMENTS));
    struct Xt_halo_spec spec = random_spec();
    spec.periodic[1] = 0;
    spec.is_vector = test_random(2);
    spec.fold = round % 2 ? XT_FOLD_T_PIVOT : XT_FOLD_F_PIVOT;
    spec.stagger[0] = round / 2 % 2;
    spec.stagger[1] = round / 4 % 2;
    spec.seam = round / 8;
    check_halo(&field, &spec);
    field_free(&field);
  }
}
END_TEST

START_TEST(gathers_and_scatters) {
  seed();
  for (int round = 0; round < 4 * 3; round++) {
    random_field(&field, random_shape(1), test_random(NUM_ELEMENTS));
    const int root = test_random(test_size), route = round % 4 + AS_REDIST;
    if (round < 4)
      check_scatter(&field, root, test_random(2), route);
    else
      check_gather(&field, round < 8 ? root : XT_ALL_RANKS, test_random(2), route);
    field_free(&field);
  }
}
END_TEST

START_TEST(transposes) {
  seed();
  for (int round = 0; round < ROUNDS; round++) {
    const struct shape shape = random_shape(1);
    random_field(&field, shape, round % NUM_ELEMENTS);
    random_field(&other, shape, field.element);
    check_transpose(&field, &other, round % 2);
    field_free(&field);
    field_free(&other);
  }
}
END_TEST

START_TEST(transposes_from_index_lists) {
  seed();
  static Xt_int indices[MAX_POINTS];
  static double values[MAX_POINTS];
  const struct shape shape = random_shape(1);
  random_field(&field, shape, ONE_DOUBLE);
  int count = 0;
  for (int index = shape_points(&shape) - 1; index >= 0; index--) {
    Xt_int global[XT_MAX_DIMS];
    shape_coordinates(&shape, index, global);
    if (test_random(test_size) == test_rank) {
      indices[count] = index;
      values[count++] = value_at(&shape, global);
    }
  }
  Xt_idxlist list = xt_idxvec_new(indices, count);
  Xt_decomp decomp = xt_decomp_idxlist_new(list, test_comm);
  Xt_layout scattered = xt_layout_new(decomp, MPI_DOUBLE, NULL);
  ck_assert_int_eq(xt_layout_get_size(scattered), count);
  Xt_redist transpose = xt_transpose_new(scattered, field.layout);
  xt_redist_s_exchange1(transpose, values, field.data);
  field_fill(&field, field.expected);
  check_elements(ONE_DOUBLE, field.data, field.expected, field.size);

  test_catch_errors();
  ck_assert_ptr_null(xt_halo_new(scattered, NULL));
  test_expect_error("made from index lists");
  xt_redist_delete(transpose);
  xt_layout_delete(scattered);
  xt_decomp_delete(decomp);
  xt_idxlist_delete(list);
  field_free(&field);
}
END_TEST

static bool is_wet(const Xt_int *global, int mask_ndims) {
  Xt_int mix = 0;
  for (int d = 0; d < mask_ndims; d++) mix = 5 * mix + global[d];
  return mix % 3 != 1;
}

/* The mask spans the first dimensions of the field's own layout. */
static int *mask_new(int mask_ndims) {
  int *mask = calloc((size_t)field.size + 1, sizeof *mask);
  for (int i = 0; i < field.size; i++) {
    int rest = i, at = 0, stride = 1;
    for (int k = 0; k < field.model.shape.ndims; rest /= field.allocated[field.order[k++]]) {
      const int d = field.order[k];
      if (d < mask_ndims) {
        at += rest % field.allocated[d] * stride;
        stride *= field.allocated[d];
      }
    }
    if (!field.points[i].is_padding)
      mask[at + rest * stride] = is_wet(field.points[i].global, mask_ndims);
  }
  return mask;
}

/* Two huge values that cancel would swallow all others in a rounded sum. */
START_TEST(exact_sums) {
  seed();
  for (int round = 0; round < 4; round++) {
    const struct shape shape = random_shape(1);
    random_field(&field, shape, round % 2 ? THREE_FLOATS : ONE_DOUBLE);
    const int mask_ndims = round < 3 ? 1 + test_random(shape.ndims) : 0;
    int first = -1, last = -1;
    double expected = 0, ends[2] = {0, 0}, sums[3];
    for (int index = 0; index < shape_points(&shape); index++) {
      Xt_int global[XT_MAX_DIMS];
      shape_coordinates(&shape, index, global);
      if (model_owner(&field.model, global) == XT_NO_RANK || !is_wet(global, mask_ndims)) continue;
      expected += ends[1] = value_at(&shape, global);
      last = index;
      if (first < 0) {
        first = index;
        ends[0] = ends[1];
      }
    }
    field_fill(&field, field.data);
    for (int i = 0; first != last && i < field.size; i++) {
      const struct point *point = &field.points[i];
      const int index =
          point->is_padding || point->num_outside ? -1 : shape_index(&shape, point->global);
      if (index == first || index == last)
        element_set(field.element, field.data, i, ldexp(index == first ? 1 : -1, 100));
    }
    if (first != last) expected -= ends[0] + ends[1];
    int *mask = mask_ndims ? mask_new(mask_ndims) : NULL;
    xt_layout_sum_exact(field.layout, field.data, mask, mask_ndims, sums);
    for (int c = 0; c < (round % 2 ? 3 : 1); c++) ck_assert_double_eq(sums[c], expected * (c + 1));
    free(mask);
    field_free(&field);
  }
}
END_TEST

/* The gx1 ocean grid in CICE's manner: small blocks, dealt to ranks, without those on land. */
START_TEST(gx1_without_land_blocks) {
  const char *path = test_data_path("cice/global_gx1.kmt");
  if (!path || test_size % 5 != 2) return;
  static int levels[384 * 320];
  FILE *file = fopen(path, "rb");
  ck_assert_int_eq(fread(levels, sizeof levels, 1, file), 1); /* 0 is 0 in either byte order */
  fclose(file);
  field = (struct field){
      {{2, {320, 384}}, .block_sizes = {10, 12}}, .borders = {2, 2}, .order = {0, 1}};
  struct model *model = &field.model;
  const int dealt = xt_decomp_deal_blocks(2, model->shape.sizes, model->block_sizes, levels,
                                          test_size, model->owners);
  model_deal(model, test_comm);
  int wet = 0;
  for (int i = 0; i < 384 * 320; i++)
    wet += levels[i] && model_owner(model, (Xt_int[]){i % 320, i / 320}) != XT_NO_RANK;
  ck_assert(wet == 86354 && dealt < 32 * 32);
  field_lay_out(&field, XT_TRANSPORT_AUTO);
  check_halo(&field, &(struct Xt_halo_spec){.periodic = {1}});
  field_free(&field);
}
END_TEST

static void refuse_layouts(Xt_decomp decomp, bool last) {
  const struct {
    int borders[2], order[2], allocated[2];
    const char *text;
  } cases[] = {{{-1, 0}, {0, 1}, {0}, "negative border (-1)"},
               {{0, 1}, {0, 1}, {0}, "dimension 1, which is cyclic"},
               {{1 << 30, 0}, {0, 1}, {0}, "overflows an int"},
               {{0}, {1, 1}, {0}, "dimension 1 twice"},
               {{0}, {0, 2}, {0}, "2 for a dimension in the order"},
               {{1, 0}, {0, 1}, {1, 0}, "allocated 1 for dimension 0"},
               {{0}, {0, 1}, {1 << 30, 1 << 30}, "2^60"},
               {{0}, {1, 0}, {0}, "order 1,0"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases - (test_size == 1); i++) {
    ck_assert_ptr_null(last ? xt_layout_custom_new(decomp, MPI_DOUBLE, cases[i].borders,
                                                   cases[i].order, cases[i].allocated, NULL)
                            : xt_layout_new(decomp, MPI_DOUBLE, NULL));
    test_expect_error(cases[i].text);
  }
  ck_assert_ptr_null(xt_layout_new(decomp, last ? MPI_FLOAT : MPI_DOUBLE, NULL));
  test_expect_error("an element of 4 bytes");
}

static void refuse_halos(Xt_layout layout, bool last) {
  const struct {
    struct Xt_halo_spec spec;
    const char *text;
  } cases[] = {{{.depth = {3}}, "depth 3 for dimension 0, whose border is 2"},
               {{.depth = {-1}}, "negative depth"},
               {{.fold = 5}, "5 for the fold"},
               {{.stagger = {0, 2}}, "2 for sy"},
               {{.fold = XT_FOLD_T_PIVOT, .periodic = {1, 1}}, "periodic y"},
               {{.periodic = {1}}, "periodic 1,0"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases - (test_size == 1); i++) {
    ck_assert_ptr_null(xt_halo_new(layout, last ? &cases[i].spec : NULL));
    test_expect_error(cases[i].text);
  }
}

START_TEST(mistakes_reach_all_ranks) {
  if (test_size > 3) return;
  const bool last = test_rank == test_size - 1;
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){8, 6}, "8:block,cyclic", NULL, test_comm);
  Xt_decomp larger = xt_decomp_new(2, (Xt_int[]){8, 7}, "block,*", NULL, test_comm);
  Xt_layout layout = xt_layout_new(decomp, MPI_DOUBLE, (int[]){2, 0});
  Xt_layout integers = xt_layout_new(larger, MPI_INT, NULL);
  double values[12 * 7] = {0}, whole[8 * 6], sum;
  test_catch_errors();
  refuse_layouts(decomp, last);
  refuse_halos(layout, last);
  ck_assert_ptr_null(xt_gather_new(layout, last ? test_size : 0, 0));
  test_expect_error("for the root");
  ck_assert_ptr_null(xt_scatter_new(layout, XT_ALL_RANKS, 0));
  test_expect_error("for the root");
  ck_assert_ptr_null(xt_tree_gather_new(layout, 0, 0, last ? 3 : 0));
  test_expect_error("3 for the shape");
  ck_assert_ptr_null(xt_transpose_new(layout, last ? integers : layout));
  test_expect_error("different arrays");
  ck_assert_ptr_null(xt_transpose_new(layout, last ? NULL : layout));
  test_expect_error("NULL for the destination");
  ck_assert_ptr_null(xt_halo_new(integers, &(struct Xt_halo_spec){.depth = {0, 0, 1}}));
  test_expect_error("dimension 2");
  Xt_layout bytes = xt_layout_new(larger, MPI_BYTE, (int[]){1, 1});
  ck_assert_ptr_null(
      xt_halo_new(bytes, &(struct Xt_halo_spec){.fold = XT_FOLD_F_PIVOT, .is_vector = 1}));
  test_expect_error("xt_halo_new");
  xt_layout_delete(bytes);
  ck_assert_int_ne(xt_layout_sum_exact(integers, values, NULL, 0, &sum), 0);
  test_expect_error("not floats or doubles");
  ck_assert_int_ne(xt_layout_sum_exact(layout, last ? NULL : values, NULL, 0, &sum), 0);
  test_expect_error("NULL for the field");
  ck_assert_int_eq(xt_layout_get_offset(layout, 0, (int[]){-3, 0}), -1);
  test_expect_error("coordinate -3");
  if (test_size > 1) {
    ck_assert_ptr_null(xt_gather_new(layout, test_rank, 0));
    test_expect_error("passed a gather to root 0");
  }
  Xt_tree tree = xt_tree_gather_new(layout, 0, 0, XT_TREE_BINOMIAL);
  const int status = xt_tree_run(tree, last ? NULL : values, whole);
  ck_assert_int_eq(test_take_errors(), status != 0);
  if (last || test_rank == 0) ck_assert_int_ne(status, 0);
  xt_tree_delete(tree);
  xt_layout_delete(layout);
  xt_layout_delete(integers);
  xt_decomp_delete(decomp);
  xt_decomp_delete(larger);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(halos, folds, gathers_and_scatters, transposes,
                               transposes_from_index_lists, exact_sums, mistakes_reach_all_ranks),
                         SIZES(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12),
                         .data_tests = TESTS(gx1_without_land_blocks)});
}
