/* The halo across the poles of a latitude-longitude grid. The formulas for a position on the sphere
 * and for a wind hold beyond the poles too, so they give every ghost's value.
 * RANKS: 13/2
 */
#include <math.h>
#include <stdlib.h>

#include "support/harness.h"

static const double PI = 3.14159265358979323846, UNWRITTEN = 99;

struct globe {
  Xt_int sizes[2];
  struct Xt_halo_spec spec;
  int border, symmetric[2];
};

static double latitude_of(const struct globe *globe, Xt_int row) {
  const int on_poles = globe->spec.fold == XT_FOLD_T_POLES;
  const double y = (double)row + (1 + globe->spec.stagger[1] - on_poles) / 2.0;
  return PI * (y / (double)(globe->sizes[1] - on_poles) - 0.5);
}

/* A function of the position, or its gradient along the local east plus twice that along north. */
static double truth(const struct globe *globe, Xt_int column, Xt_int row) {
  const double x = (double)column + (1 + globe->spec.stagger[0]) / 2.0;
  const double longitude = 2 * PI * x / (double)globe->sizes[0];
  const double latitude = latitude_of(globe, row);
  const double outward = cos(longitude) + 3 * sin(longitude);
  if (!globe->spec.is_vector) return cos(latitude) * outward + 7 * sin(latitude);
  return 3 * cos(longitude) - sin(longitude) + 2 * (7 * cos(latitude) - sin(latitude) * outward);
}

/* A layout that is not symmetric has no row for a south pole that lies on the cells' edges. */
static bool has_source(const struct globe *globe, Xt_int row) {
  return globe->spec.fold == XT_FOLD_T_POLES || globe->symmetric[1] ||
         sin(latitude_of(globe, row)) > -1 + 1e-9;
}

/* The dot-product test, in small whole numbers. */
static void check_reverse(Xt_redist halo, int64_t size) {
  double *x = calloc(3 * (size_t)size + 1, sizeof *x);
  double *halo_x = x + size;
  double *back = halo_x + size;
  for (int64_t i = 0; i < size; i++) x[i] = (double)((7 * i + test_rank) % 31);
  Xt_redist reverse = xt_redist_reverse(halo);
  xt_redist_s_exchange1(halo, x, halo_x);
  xt_redist_accumulate(reverse, 1, (const void *[]){halo_x}, (void *[]){back}, XT_SUM, NULL);
  double difference = 0;
  for (int64_t i = 0; i < size; i++) difference += halo_x[i] * halo_x[i] - x[i] * back[i];
  MPI_Allreduce(MPI_IN_PLACE, &difference, 1, MPI_DOUBLE, MPI_SUM, test_comm);
  ck_assert_double_eq(difference, 0);
  xt_redist_delete(reverse);
  free(x);
}

static void check_globe(const struct globe *globe) {
  const int border = globe->border;
  Xt_decomp decomp = xt_decomp_new(2, globe->sizes, "balanced,block", NULL, test_comm);
  const struct Xt_layout_spec spec = {.lower = {border, border},
                                      .upper = {border, border},
                                      .symmetric = {globe->symmetric[0], globe->symmetric[1]}};
  Xt_layout layout = xt_layout_array_new(decomp, MPI_DOUBLE, &spec, NULL);
  Xt_redist halo = xt_halo_new(layout, &globe->spec);
  Xt_int starts[2];
  int extents[2];
  xt_decomp_get_local_extents(decomp, 0, starts, extents);
  double *field = calloc((size_t)xt_layout_get_size(layout) + 1, sizeof *field);
  for (int is_done = 0; is_done < 2; is_done++) {
    double *value = field;
    for (int j = -border - spec.symmetric[1]; j < extents[1] + border; j++)
      for (int i = -border - spec.symmetric[0]; i < extents[0] + border; i++, value++) {
        const Xt_int row = starts[1] + j;
        const double right = truth(globe, starts[0] + i, row);
        const bool is_held = i >= -spec.symmetric[0] && i < extents[0] && j >= -spec.symmetric[1] &&
                             j < extents[1] && fabs(latitude_of(globe, row)) < PI / 2 + 1e-9;
        if (!is_done)
          *value = is_held ? right : UNWRITTEN;
        else if (extents[0] * extents[1] > 0 &&
                 !(fabs(*value - (has_source(globe, row) ? right : UNWRITTEN)) < 1e-9))
          ck_abort_msg("point %d, %d has %g, where the sphere has %g", i, j, *value, right);
      }
    if (!is_done) xt_redist_s_exchange1(halo, field, field);
  }
  free(field);
  check_reverse(halo, xt_layout_get_size(layout));
  xt_redist_delete(halo);
  xt_layout_delete(layout);
  xt_decomp_delete(decomp);
}

START_TEST(ghosts_continue_the_sphere) {
  test_seed((uint64_t)test_size);
  for (int round = 0; round < (test_size <= 2 ? 96 : 4); round++) {
    const int kind = test_size <= 2 ? round : test_random(16);
    struct globe globe = {.spec = {.periodic = {1},
                                   .fold = kind % 2 ? XT_FOLD_T_POLES : XT_FOLD_V_POLES,
                                   .stagger = {kind / 2 % 2, kind / 4 % 2},
                                   .is_vector = kind / 8 % 2}};
    globe.sizes[0] = 2 + 2 * test_random(8);
    globe.sizes[1] = 2 + test_random(8);
    globe.border = test_random(3) ? test_random(4) : test_random(12);
    for (int d = 0; d < 2; d++) globe.symmetric[d] = globe.spec.stagger[d] * test_random(2);
    check_globe(&globe);
  }
}
END_TEST

START_TEST(mistakes) {
  if (test_size > 2) return;
  test_catch_errors();
  for (int is_odd = 0; is_odd < 2; is_odd++) {
    Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){8 + is_odd, 4}, "block,*", NULL, test_comm);
    Xt_layout layout = xt_layout_new(decomp, MPI_DOUBLE, (int[]){1, 1});
    const struct Xt_halo_spec spec = {.fold = XT_FOLD_V_POLES, .seam = is_odd ? 0 : XT_SEAM_MEAN};
    ck_assert_ptr_null(xt_halo_new(layout, &spec));
    test_expect_error(is_odd ? "poles with 9 columns" : "asked for a seam");
    xt_layout_delete(layout);
    xt_decomp_delete(decomp);
  }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(ghosts_continue_the_sphere, mistakes),
                                      SIZES(1, 2, 3, 4, 5, 6, 7, 9, 13)});
}
