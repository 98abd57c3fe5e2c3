/* Buffers belong to the process, so hundreds of redists take little resident memory. halos.sh runs
 * this on 4 or 9 ranks, where each has 3 or 8 peers. */
#include <stdlib.h>

#include "support/harness.h"
#include "usage.h"

enum { HALOS = 500, LIMIT = 24 * MIB };

/* Each rank holds `width` by `width` by `levels` points of a doubly periodic grid. */
static void check_halos(int width, int levels, int border) {
  const Xt_int side = (test_size == 4 ? 2 : 3) * (Xt_int)width;
  Xt_decomp grid =
      xt_decomp_new(3, (Xt_int[]){side, side, levels}, "block,block,*", NULL, test_comm);
  Xt_layout layout = xt_layout_new(grid, MPI_DOUBLE, (int[]){border, border, 0});
  const int64_t size = xt_layout_get_size(layout);
  const int64_t west = xt_layout_get_offset(layout, 0, (int[]){-1, 0, 0});
  const int64_t edge = xt_layout_get_offset(layout, 0, (int[]){width - 1, 0, 0});
  double *field = malloc((size_t)size * sizeof *field);
  ck_assert_ptr_nonnull(field);
  for (int64_t i = 0; i < size; i++) field[i] = -1;

  const int64_t before = resident_bytes();
  Xt_redist halos[HALOS];
  for (int i = 0; i < HALOS; i++)
    halos[i] = xt_halo_new(layout, &(struct Xt_halo_spec){.periodic = {1, 1, 0}});
  for (int step = 0; step < HALOS; step++) {
    field[edge] = step;
    xt_redist_s_exchange1(halos[step], field, field);
    if (field[west] != step) ck_abort_msg("step %d brought %g", step, field[west]);
  }
  const int64_t growth = resident_bytes() - before;
  if (test_rank == 0)
    printf("%d ranks, %d halos of %d by %d by %d points: %.1f MiB\n", test_size, HALOS, width,
           width, levels, (double)growth / MIB);
  ck_assert_int_lt(growth, LIMIT);

  for (int i = 0; i < HALOS; i++) xt_redist_delete(halos[i]);
  free(field);
  xt_layout_delete(layout);
  xt_decomp_delete(grid);
}

/* Both fields have 1.3 MiB. Their edges take 38 KiB and 6 KiB. */
START_TEST(large_messages_share_their_buffers) { check_halos(61, 40, 2); }
END_TEST

START_TEST(small_messages_share_their_buffers) { check_halos(408, 1, 2); }
END_TEST

int main(int argc, char **argv) {
  if (!usage_is_measurable()) return SKIPPED;
  return test_main(argc, argv,
                   (struct test_plan){TESTS(large_messages_share_their_buffers,
                                            small_messages_share_their_buffers)});
}
