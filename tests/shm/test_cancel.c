/* A receive that is given up after an error withdraws its descriptor, so that a late sender does
 * not write to arrays that the caller has taken back. RANKS: 2 */
#include <string.h>

#include "contract/ring.h"

START_TEST(a_late_put_leaves_a_cancelled_get_alone) {
  struct ring rings[] = {ring_new(LARGE, false), ring_new(LARGE, false)};
  double *field = memset(xt_field_alloc(LARGE * sizeof *field), 0, LARGE * sizeof *field);
  test_catch_errors();

  /* Each rank waits for a put on a redist that the other is not using. */
  ck_assert_int_ne(xt_redist_get(rings[test_rank].redist, 1, (void *[]){field}, NULL), 0);
  ck_assert_int_eq(test_take_errors(), 1);
  MPI_Barrier(test_comm);

  const struct ring *other = &rings[!test_rank];
  ring_fill(other, other->src, 1);
  xt_redist_put(other->redist, 1, (const void *[]){other->src}, NULL);
  MPI_Barrier(test_comm);
  int written = 0;
  for (int i = 0; i < LARGE; i++) written += field[i] != 0;
  ck_assert_int_eq(written, 0);

  xt_field_free(field);
  ring_free(&rings[0]);
  ring_free(&rings[1]);
  xt_finalize(); /* which may report the put that nobody received */
  test_take_errors();
  xt_initialize(test_comm);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv, (struct test_plan){TESTS(a_late_put_leaves_a_cancelled_get_alone)});
}
