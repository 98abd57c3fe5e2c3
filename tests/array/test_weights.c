/* Folds whose values take a sign or a mean: their reverses, operators on them, and several fields.
 * Each random layout draws its own transport.
 * RANKS: 6/2
 */
#include <stdlib.h>

#include "array/oracles.h"

enum { FOLDS = 2 * 4 * 2, UNWRITTEN = 1 << 20 };

static struct field field;

/* Lays out `field` at random, and gives each pivot, stagger and sign in turn, with a seam mean. */
static struct Xt_halo_spec random_fold(int round) {
  test_seed(test_random_bits() + (uint64_t)test_size);
  struct shape shape = random_shape(2);
  if (shape.sizes[1] < 2) shape.sizes[1] = 2;
  model_random(&field.model, shape, true, test_size, test_comm);
  field_random(&field, ONE_DOUBLE);
  return (struct Xt_halo_spec){.periodic = {test_random(4)},
                               .fold = round % 2 ? XT_FOLD_T_PIVOT : XT_FOLD_F_PIVOT,
                               .stagger = {round / 2 % 2, round / 4 % 2},
                               .is_vector = round / 8 % 2,
                               .seam = XT_SEAM_MEAN};
}

static double *filled(int levels, double value) {
  double *array = calloc((size_t)(levels * field.size) + 1, sizeof *array);
  for (int i = 0; i < levels * field.size; i++) array[i] = value;
  return array;
}

/* Small whole numbers, whose sums and halves are exact. Leaves the shared sequence as it is. */
static double *scrambled(int levels, unsigned salt) {
  double *array = filled(levels, 0);
  for (int i = 0; i < levels * field.size; i++)
    array[i] = (int)((((unsigned)i + 977U * (unsigned)test_rank + salt) * 2654435761U) >> 25) - 64;
  return array;
}

static double dot(const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < field.size; i++) sum += a[i] * b[i];
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, test_comm);
  return sum;
}

START_TEST(reverse_is_the_transpose) {
  for (int round = 0; round < FOLDS; round++) {
    const struct Xt_halo_spec spec = random_fold(round);
    check_halo(&field, &spec);
    Xt_redist halo = xt_halo_new(field.layout, &spec);
    Xt_redist reverse = xt_redist_reverse(halo);
    Xt_redist again = xt_redist_reverse(reverse);
    double *x = scrambled(1, 1), *y = scrambled(1, 5000);
    double *halo_x = filled(1, 0), *reverse_y = filled(1, 0), *again_x = filled(1, 0);
    const size_t bytes = (size_t)field.size * sizeof *x;
    placed_exchange(halo, x, bytes, halo_x, bytes);
    placed_exchange(again, x, bytes, again_x, bytes);
    xt_redist_accumulate(reverse, 1, (const void *[]){placed_source(y, bytes)},
                         (void *[]){placed_target(reverse_y, bytes)}, XT_SUM, NULL);
    fetch_placed();
    ck_assert_double_eq(dot(halo_x, y), dot(x, reverse_y));
    check_elements(ONE_DOUBLE, again_x, halo_x, field.size);
    double *arrays[] = {x, y, halo_x, reverse_y, again_x};
    for (int i = 0; i < 5; i++) free(arrays[i]);
    xt_redist_delete(halo);
    xt_redist_delete(reverse);
    xt_redist_delete(again);
    field_free(&field);
  }
}
END_TEST

/* Both members of a collection go to one array, so each point meets two means. The larger of two
 * halves is not the larger of their means, so XT_MAX shows whether the operator sees whole sums. */
START_TEST(operators_see_whole_means) {
  enum { LEVELS = 2 };
  for (int round = 0; round < FOLDS; round++) {
    const struct Xt_halo_spec spec = random_fold(round);
    const bool adds = test_random(2);
    const int64_t stride = field.size * (int64_t)sizeof(double);
    Xt_redist halo = xt_halo_new(field.layout, &spec);
    Xt_redist both = xt_redist_collection_new((Xt_redist[]){halo, halo}, 2, -1, test_comm);
    double *sources[] = {scrambled(LEVELS, 1), scrambled(LEVELS, 7000)};
    double *got = scrambled(LEVELS, 3000), *expected = scrambled(LEVELS, 3000);
    for (int member = 0; member < 2; member++) {
      double *stored = filled(LEVELS, UNWRITTEN);
      for (int at = 0, level = 0; level < LEVELS; level++, at += field.size)
        xt_redist_s_exchange1(halo, sources[member] + at, stored + at);
      for (int i = 0; i < LEVELS * field.size; i++)
        if (stored[i] != UNWRITTEN && (adds || stored[i] > expected[i]))
          expected[i] = adds ? expected[i] + stored[i] : stored[i];
      free(stored);
    }
    const size_t bytes = LEVELS * (size_t)stride;
    const void *from[] = {placed_source(sources[0], bytes), placed_source(sources[1], bytes)};
    void *to = placed_target(got, bytes);
    xt_redist_exchange(both,
                       &(struct Xt_exchange){.num_arrays = 2,
                                             .src_data = from,
                                             .dst_data = (void *[]){to, to},
                                             .num_levels = LEVELS,
                                             .level_order = XT_LEVELS_SLOWEST,
                                             .src_level_stride = stride,
                                             .dst_level_stride = stride,
                                             .op = adds ? XT_SUM : XT_MAX},
                       NULL);
    fetch_placed();
    for (int i = 0; i < LEVELS * field.size; i++)
      if (got[i] != expected[i]) ck_abort_msg("element %d is %g, not %g", i, got[i], expected[i]);
    double *arrays[] = {sources[0], sources[1], got, expected};
    for (int i = 0; i < 4; i++) free(arrays[i]);
    xt_redist_delete(both);
    xt_redist_delete(halo);
    field_free(&field);
  }
}
END_TEST

/* Two fields with their levels side by side, in place, against one exchange for each level. */
START_TEST(fields_and_columns) {
  enum { LEVELS = 3 };
  for (int round = 0; round < FOLDS; round++) {
    const struct Xt_halo_spec spec = random_fold(round);
    Xt_redist halo = xt_halo_new(field.layout, &spec);
    double *got[] = {scrambled(LEVELS, 1), scrambled(LEVELS, 7000)};
    double *expected[] = {scrambled(LEVELS, 1), scrambled(LEVELS, 7000)};
    double *plane = field.data;
    for (int f = 0; f < 2; f++)
      for (int level = 0; level < LEVELS; level++) {
        for (int i = 0; i < field.size; i++) plane[i] = expected[f][LEVELS * i + level];
        xt_redist_s_exchange1(halo, plane, plane);
        for (int i = 0; i < field.size; i++) expected[f][LEVELS * i + level] = plane[i];
      }
    xt_redist_exchange(halo,
                       &(struct Xt_exchange){.num_arrays = 2,
                                             .src_data = (const void *[]){got[0], got[1]},
                                             .dst_data = (void *[]){got[0], got[1]},
                                             .num_fields = 2,
                                             .num_levels = LEVELS,
                                             .level_order = XT_LEVELS_FASTEST},
                       NULL);
    for (int f = 0; f < 2; f++) {
      check_elements(ONE_DOUBLE, got[f], expected[f], LEVELS * field.size);
      free(got[f]);
      free(expected[f]);
    }
    xt_redist_delete(halo);
    field_free(&field);
  }
}
END_TEST

START_TEST(elements_that_take_no_mean) {
  const struct Xt_halo_spec spec = {.fold = XT_FOLD_T_PIVOT, .seam = XT_SEAM_MEAN};
  MPI_Datatype no_extent;
  MPI_Type_create_resized(MPI_DOUBLE, 0, 0, &no_extent);
  const MPI_Datatype datatypes[] = {MPI_DOUBLE_INT, no_extent};
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){12, 6}, "block,block", NULL, test_comm);
  test_catch_errors();
  for (int i = 0; i < 2; i++) {
    Xt_layout layout = xt_layout_new(decomp, datatypes[i], (int[]){1, 1});
    ck_assert_ptr_null(xt_halo_new(layout, &spec));
    test_expect_error(i ? "extent is 0" : "one kind of number");
    xt_layout_delete(layout);
  }
  xt_decomp_delete(decomp);
  MPI_Type_free(&no_extent);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(reverse_is_the_transpose, operators_see_whole_means,
                                            fields_and_columns, elements_that_take_no_mean),
                                      SIZES(1, 2, 3, 4, 5, 6)});
}
