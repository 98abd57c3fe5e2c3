/* Calls with arrays on a GPU that cannot be served. Rank 0 makes the mistake. Its message names the
 * cause, nobody hangs, and the redist works afterwards. */
#include "gpu_ring.h"

/* Another rank fails only if it needed something of rank 0. */
static void expect_refusal(int status, const char *text) {
  if (test_rank == 0) {
    ck_assert_int_eq(status, XT_ERR_ARGUMENT);
    test_expect_error(text);
  } else {
    ck_assert_int_eq(test_take_errors(), status != 0);
  }
}

static int add(const void *in, void *inout, int count, MPI_Datatype datatype, void *user_data) {
  (void)datatype;
  (void)user_data;
  for (int i = 0; i < count; i++) ((double *)inout)[i] += ((const double *)in)[i];
  return 0;
}

START_TEST(a_users_operator) {
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  Xt_op op = xt_op_new(add, 0, NULL);
  const void *src = ring.src;
  void *dst = ring.host.dst;
  gpu_ring_fill(&ring, ring.src, 1);
  xt_redist_accumulate(ring.host.redist, 1, &src, &dst, op, NULL);
  ring_check(&ring.host, dst, 1);
  test_catch_errors();
  if (test_rank == 0) dst = ring.dst;
  expect_refusal(xt_redist_accumulate(ring.host.redist, 1, &src, &dst, op, NULL),
                 "an operator of its own for a destination in GPU memory");
  gpu_ring_round(&ring);
  xt_op_delete(op);
  gpu_ring_free(&ring);
}
END_TEST

START_TEST(host_and_device_on_one_side) {
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  double *other = gpu_new(DEVICE_MEMORY, NULL, ring.bytes);
  test_catch_errors();
  for (int side = 0; side < 2; side++) {
    const void *src[] = {ring.src, side == 0 && test_rank == 0 ? ring.host.src : ring.src};
    void *dst[] = {side == 1 && test_rank == 0 ? ring.host.dst : other, ring.dst};
    const struct Xt_exchange call = {2, src, dst, .num_fields = 2};
    expect_refusal(xt_redist_exchange(ring.host.redist, &call, NULL),
                   side ? "destination array 1 in host memory" : "source array 2 in host memory");
    gpu_ring_round(&ring);
  }
  gpu_free(other);
  gpu_ring_free(&ring);
}
END_TEST

START_TEST(arithmetic_on_long_doubles) {
  if (sizeof(long double) == sizeof(double)) return;
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  Xt_redist redist = xt_redist_p2p_new(ring.host.map, MPI_LONG_DOUBLE);
  long double values[SMALL] = {test_rank};
  void *field = gpu_new(DEVICE_MEMORY, values, sizeof values);
  xt_redist_s_exchange1(redist, field, field);
  gpu_read(values, field, sizeof values);
  ck_assert(values[SMALL - 1] == rank_before());
  long double *managed = gpu_new(MANAGED_MEMORY, (long double[SMALL]){1}, sizeof values);
  xt_redist_accumulate(redist, 1, (const void *[]){field}, (void *[]){managed}, XT_SUM, NULL);
  ck_assert(managed[0] == 1 + (rank_before() + test_size - 1) % test_size);
  gpu_free(managed);
  test_catch_errors();
  void *dst = test_rank == 0 ? field : values;
  expect_refusal(xt_redist_accumulate(redist, 1, (const void *[]){field}, &dst, XT_SUM, NULL),
                 "numbers of over 64 bits for a destination in GPU memory");
  gpu_free(field);
  xt_redist_delete(redist);
  gpu_ring_free(&ring);
}
END_TEST

/* It may meet a user's operator, the host's arrays, the device's, and a call that only the host
 * serves. Each waits for the copy that fills it. */
START_TEST(managed_memory_is_not_refused) {
  struct gpu_ring ring = gpu_ring_new(SMALL, MANAGED_MEMORY);
  Xt_redist redist = ring.host.redist;
  Xt_op op = xt_op_new(add, 0, NULL);
  double *pinned = gpu_new(PINNED_MEMORY, NULL, ring.bytes);
  double *device = gpu_new(DEVICE_MEMORY, NULL, ring.bytes);
  for (int step = 0; step < 4; step++) {
    ring_fill(&ring.host, pinned, step);
    CUDA(cuMemcpyHtoDAsync_v2((uintptr_t)ring.src, pinned, ring.bytes, NULL));
    const void *src[] = {ring.src, ring.src};
    void *dst[] = {ring.dst, step == 1 ? ring.host.dst : device};
    if (step == 0) {
      xt_redist_accumulate(redist, 1, src, dst, op, NULL);
    } else if (step < 3) {
      xt_redist_exchange(redist, &(struct Xt_exchange){2, src, dst, .num_fields = 2}, NULL);
      if (step == 1) ring_check(&ring.host, ring.host.dst, step);
      if (step == 2) gpu_ring_check(&ring, device, step);
    } else {
      ck_assert_int_eq(xt_check_host_array(ring.src, "the array"), 0);
      ck_assert(ring.src[0] == pinned[0]);
      break;
    }
    ring_check(&ring.host, ring.dst, step);
  }
  test_catch_errors();
  ck_assert_int_eq(xt_check_host_array(NULL, "nothing") + xt_check_host_array(pinned, "pinned"), 0);
  ck_assert_int_eq(xt_check_host_array(device, "the mask"), XT_ERR_ARGUMENT);
  test_expect_error("GPU memory for the mask");
  gpu_free(device);
  gpu_free(pinned);
  xt_op_delete(op);
  gpu_ring_free(&ring);
}
END_TEST

/* Such a call still takes part in the exchange, and must not use its arrays for that. */
START_TEST(an_ordinary_mistake) {
  struct gpu_ring ring = gpu_ring_new(LARGE, DEVICE_MEMORY);
  test_catch_errors();
  for (int side = 0; side < 2; side++) {
    gpu_ring_fill(&ring, ring.src, 1);
    xt_redist_s_exchange1(ring.host.redist, ring.src, ring.dst);
    gpu_ring_fill(&ring, ring.src, 2);
    const int status =
        xt_redist_s_exchange1(ring.host.redist, test_rank == 0 && side == 0 ? NULL : ring.src,
                              test_rank == 0 && side == 1 ? NULL : ring.dst);
    expect_refusal(status, "NULL");
    if (test_rank == 1) ck_assert_int_eq(status, XT_ERR_PEER);
    gpu_ring_check(&ring, ring.dst, status ? 1 : 2);
  }
  gpu_ring_free(&ring);
}
END_TEST

START_TEST(collectives) {
  require_gpu();
  double value = 1;
  double *device = gpu_new(DEVICE_MEMORY, &value, sizeof value);
  double *data = test_rank == 0 ? device : &value;
  double result;
  Xt_context context = xt_context_new(test_comm);
  test_catch_errors();
  ck_assert_int_ne(xt_sum_exact(data, 1, &result, test_comm), 0);
  test_expect_error("rank 0 passed GPU memory");
  ck_assert_int_ne(xt_global_sum(context, data, &result, 1), 0);
  test_expect_error(test_rank == 0 ? "rank 0 passed GPU memory" : "");
  expect_refusal(xt_broadcast(context, data, 1, 0), "rank 0 passed GPU memory");
  expect_refusal(xt_shift(context, data, &result, 1, 1), "rank 0 passed GPU memory");
  ck_assert_int_eq(xt_global_sum(context, &(double){1}, &result, 1), 0);
  ck_assert(result == test_size);
  xt_context_finish(context);
  gpu_free(device);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(a_users_operator, host_and_device_on_one_side,
                               arithmetic_on_long_doubles, managed_memory_is_not_refused,
                               an_ordinary_mistake, collectives),
                         SIZES(1, 3), .each_transport = true});
}
