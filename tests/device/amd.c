/* Arrays on the stand-in for an AMD GPU, which only MPI can reach. It needs the stand-in for a
 * GPU-aware MPI. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "gpu_ring.h"
#include "stand_in/hip.h"

#define HIP_FUNCTIONS(X)                                                                           \
  X(hipMalloc) X(hipMallocManaged) X(hipMemcpyAsync) X(hipDeviceSynchronize) X(hipGetLastError)
#define HIP_POINTER(name) FUNCTION_POINTER(name, )
static struct { HIP_FUNCTIONS(HIP_POINTER) } hip;
static int (*get_hsa_info)(int name, void *value);

static void load_hip(void) {
  void *library = dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_GLOBAL);
  ck_assert_ptr_nonnull(library);
#define FIND(name) find_function(library, #name, &hip.name);
  HIP_FUNCTIONS(FIND)
  find_function(library, "hsa_system_get_info", &get_hsa_info);
}

static double *device_array(int count) {
  load_hip();
  void *array;
  ck_assert_int_eq(hip.hipMalloc(&array, (size_t)count * sizeof(double)), 0);
  return array;
}

static void start_copy(double *to, const double *from, int count, void *stream) {
  hip.hipMemcpyAsync(to, from, (size_t)count * sizeof *to, HIP_MEMCPY_DEFAULT, stream);
}

/* This comes first, as a runtime that has started stays so. */
START_TEST(host_arrays_do_not_start_the_runtime) {
  load_hip();
  uint16_t version;
  const int before = get_hsa_info(0, &version);
  struct ring ring = ring_new(SMALL, true);
  ring_round(&ring, ring.redist);
  ring_free(&ring);
  ck_assert_int_eq(get_hsa_info(0, &version), before);
}
END_TEST

/* The copy that fills the source is left for the library to wait for. */
START_TEST(plain_exchanges) {
  struct ring ring = ring_new(test_size == 2 ? LARGE : SMALL, true);
  double *arrays[] = {device_array(ring.count), device_array(ring.count)};
  void *stream = &ring;
  for (int step = 0; step < 8; step++) {
    const int way = (step + step / 4 * test_rank) % 4;
    const double *src = way == 1 ? ring.src : arrays[0];
    double *dst = way == 2 ? ring.dst : arrays[way != 3];
    ring_fill(&ring, ring.src, step);
    start_copy(arrays[0], ring.src, ring.count, stream);
    if (step >= 4) xt_device_set_stream(stream);
    xt_redist_s_exchange1(ring.redist, src, dst);
    xt_device_unset_stream();
    if (dst != ring.dst) start_copy(ring.dst, dst, ring.count, stream);
    hip.hipDeviceSynchronize();
    ring_check(&ring, ring.dst, step);
    ck_assert_int_eq(hip.hipGetLastError(), 0);
  }
  ring_free(&ring);
}
END_TEST

START_TEST(the_host_serves_managed_memory) {
  struct ring ring = ring_new(SMALL, true);
  void *managed;
  load_hip();
  ck_assert_int_eq(hip.hipMallocManaged(&managed, 2 * SMALL * sizeof(double), 1), 0);
  double *sums = (double *)managed + SMALL;
  ring_fill(&ring, ring.src, 1);
  start_copy(managed, ring.src, SMALL, NULL);
  xt_redist_accumulate(ring.redist, 1, (const void *[]){managed}, (void *[]){sums}, XT_SUM, NULL);
  ring_check(&ring, sums, 1);
  ring_free(&ring);
}
END_TEST

static void expect_refusal(Xt_redist redist, double *field, Xt_op op, const char *text) {
  const struct Xt_exchange call = {1, (const void *[]){field}, (void *[]){field}, .op = op};
  ck_assert_int_eq(xt_redist_exchange(redist, &call, NULL), XT_ERR_ARGUMENT);
  test_expect_error(text);
  xt_redist_delete(redist);
}

START_TEST(what_needs_kernels_is_refused) {
  double *field = device_array(LARGE);
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){12, 4}, "block,*", NULL, test_comm);
  Xt_layout layout = xt_layout_new(decomp, MPI_DOUBLE, (int[]){1, 1});
  Xt_layout floats = xt_layout_new(decomp, MPI_FLOAT, NULL);
  Xt_registry registry = xt_registry_new(test_comm);
  xt_registry_add_layout(registry, "doubles", layout);
  xt_registry_add_layout(registry, "floats", floats);
  const Xt_int point = 12 / test_size * test_rank;
  Xt_weights weights = xt_weights_new(1, &point, &point, &(double){2});
  test_catch_errors();
  expect_refusal(xt_transpose_new(layout, layout), field, XT_SUM,
                 "an operator for a destination in GPU memory, which cannot run on an AMD GPU");
  expect_refusal(
      xt_halo_new(layout,
                  &(struct Xt_halo_spec){.periodic = {1}, .fold = XT_FOLD_F_PIVOT, .is_vector = 1}),
      field, NULL, "a sign or a mean");
  expect_refusal(xt_halo_fields_new(1, &(struct Xt_halo_field){layout, .fill = &(double){0}}, NULL),
                 field, NULL, "a fill value");
  expect_refusal(xt_registry_exchange_new(registry, "doubles", "floats", NULL), field, NULL,
                 "a conversion");
  expect_refusal(xt_remap_layouts_new(weights, layout, layout, NULL, test_comm), field, NULL,
                 "a remap");
  ck_assert_int_ne(xt_sum_exact(field, 1, &(double){0}, test_comm), 0);
  test_expect_error("GPU memory");
  xt_weights_delete(weights);
  xt_registry_delete(registry);
  xt_layout_delete(floats);
  xt_layout_delete(layout);
  xt_decomp_delete(decomp);
}
END_TEST

START_TEST(an_mpi_that_cannot_take_them) {
  setenv("CROSSTIDE_GPU_AWARE_MPI", "0", 1);
  restart_library();
  unsetenv("CROSSTIDE_GPU_AWARE_MPI");
  struct ring ring = ring_new(SMALL, true);
  test_catch_errors();
  double *field = device_array(SMALL);
  const char *transport = getenv("CROSSTIDE_TRANSPORT");
  if (transport && strcmp(transport, "datatype") == 0) /* which vouches for MPI */
    ck_assert_int_eq(xt_redist_s_exchange1(ring.redist, field, field), 0);
  else
    expect_refusal(xt_redist_copy(ring.redist), field, NULL, "needs an MPI that takes it");
  ring_round(&ring, ring.redist);
  ring_free(&ring);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(host_arrays_do_not_start_the_runtime, plain_exchanges,
                               the_host_serves_managed_memory, what_needs_kernels_is_refused,
                               an_mpi_that_cannot_take_them),
                         SIZES(1, 2), .each_transport = true});
}
