/* A message may draw on several arrays, and need not use the same ones at its two ends.
 * RANKS: 1 3 3/2 */
#include "comm/comm.h"
#include "pattern/element.h"
#include "redist/builder.h"
#include "support/harness.h"

enum { COUNT = 3000 };

static struct xti_pattern *doubles(int first, int count) {
  int64_t extent;
  struct xti_pattern *element = xti_pattern_of_element(MPI_DOUBLE, &extent);
  return xti_pattern_expand(xti_pattern_run(first, count), extent, element);
}

/* As across the edge of a rotated tile: u becomes v, and v becomes -u. */
static Xt_redist rotation(int to, int from) {
  struct xti_builder builder = {.comm = xti_comm_acquire(test_comm), .num_arrays = 2};
  for (int array = 0; array < 2; array++) {
    const struct xti_weight weight = {.factor = array ? -1 : 0, .number = XTI_DOUBLE};
    struct xti_message_part *part = xti_builder_add(&builder, XTI_OUT, to, doubles(0, COUNT));
    part->array = array;
    part->weight = weight;
    part = xti_builder_add(&builder, XTI_IN, from, doubles(COUNT, COUNT));
    part->array = !array;
    part->weight = weight;
  }
  Xt_redist redist = xti_redist_build(&builder, NULL);
  xti_comm_release(builder.comm);
  return redist;
}

START_TEST(a_pair_swaps_its_arrays) {
  static double u[2 * COUNT];
  static double v[2 * COUNT];
  const int from = (test_rank + test_size - 1) % test_size;
  Xt_redist redist = rotation((test_rank + 1) % test_size, from);
  for (int i = 0; i < COUNT; i++) {
    u[i] = test_rank * COUNT + i;
    v[i] = u[i] + 0.5;
  }
  ck_assert_int_eq(xt_redist_get_num_send_msg(redist), 1);
  xt_redist_s_exchange(redist, 2, (const void *[]){u, v}, (void *[]){u, v});
  int wrong = 0;
  for (int i = 0; i < COUNT; i++)
    wrong += v[COUNT + i] != from * COUNT + i || u[COUNT + i] != -(from * COUNT + i + 0.5);
  ck_assert_int_eq(wrong, 0);
  xt_redist_delete(redist);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(a_pair_swaps_its_arrays), .each_transport = true});
}
