/* What can happen to a driver, played by the stand-in: it comes late, fails, computes wrongly,
 * loses a context and shuts down. The tests depend on their order. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "gpu_ring.h"
#include "support/heap.h"

static bool is_loaded(const char *library) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
  if (handle) dlclose(handle);
  return handle;
}

/* Both libraries are on the search path. */
START_TEST(the_driver_comes_after_the_library) {
  struct ring ring = ring_new(SMALL, true);
  ring_round(&ring, ring.redist);
  ck_assert(!is_loaded("libcuda.so.1"));
  ck_assert_ptr_null(gpu_load());
  ck_assert_ptr_nonnull(stand_in);
  ring_round(&ring, ring.redist);
  CUcontext context;
  ck_assert_int_eq(cuda.cuCtxGetCurrent(&context), CUDA_ERROR_NOT_INITIALIZED);
  require_gpu();
  ring_round(&ring, ring.redist);
  ck_assert(!is_loaded("libnvrtc.so.13"));
  ck_assert_int_eq(stand_in->live_objects, 0);
  ring_free(&ring);
}
END_TEST

START_TEST(nvrtc_is_missing) {
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  test_catch_errors();
  setenv("CROSSTIDE_NVRTC", "/no/such/libnvrtc.so", 1);
  ck_assert_int_eq(xt_redist_s_exchange1(ring.host.redist, ring.src, ring.dst), XT_ERR_SYSTEM);
  test_expect_error("cannot load NVRTC, which compiles the kernels (/no/such/libnvrtc.so");
  struct gpu_ring managed = gpu_ring_new(SMALL, MANAGED_MEMORY);
  gpu_ring_round(&managed);
  gpu_ring_free(&managed);
  unsetenv("CROSSTIDE_NVRTC");
  gpu_ring_free(&ring);
}
END_TEST

/* The first exchange on a GPU, in which rank 0 sees the failure with that number, of the driver or
 * of malloc. Returns whether there were that many chances to fail. */
static bool fail_once(bool in_driver, int number) {
  restart_library();
  struct gpu_ring ring = gpu_ring_new(SMALL, test_rank == 0 ? DEVICE_MEMORY : PINNED_MEMORY);
  gpu_ring_fill(&ring, ring.src, number);
  if (test_rank == 0 && in_driver) stand_in->fail_countdown = number + 1;
  if (test_rank == 0 && !in_driver) test_heap.until_failure = number;
  const int status = xt_redist_s_exchange1(ring.host.redist, ring.src, ring.dst);
  int has_failed = in_driver ? stand_in->fail_countdown == 0 : test_heap.until_failure < 0;
  stand_in->fail_countdown = 0;
  test_heap.until_failure = -1;
  ck_assert_int_eq(stand_in->pending_work, 0);
  if (status == 0)
    gpu_ring_check(&ring, ring.dst, number);
  else
    test_expect_error(test_rank == 0 && in_driver ? "GPU" : "rank 0");
  /* Only a failed allocation is tried again. */
  if (test_rank == 0 && in_driver && has_failed && !strstr(stand_in->failed_function, "Alloc"))
    ck_assert_msg(status == XT_ERR_SYSTEM, "%s failed unnoticed", stand_in->failed_function);
  gpu_ring_round(&ring);
  gpu_ring_free(&ring);
  MPI_Bcast(&has_failed, 1, MPI_INT, 0, test_comm);
  return has_failed;
}

static void fail_in_turn(bool in_driver) {
  test_catch_errors();
  int count = 0;
  while (fail_once(in_driver, count)) count++;
  ck_assert_int_gt(count, 20);
  restart_library();
  ck_assert_int_eq(stand_in->live_objects, 0);
  if (test_rank == 0) printf("%d calls of %s failed\n", count, in_driver ? "the driver" : "malloc");
}

/* This comes before the first success, after which the library keeps the compiled kernels. */
START_TEST(nvrtc_fails) {
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  test_catch_errors();
  int num_failures = 0;
  for (int number = 1; num_failures < 4; number++) {
    stand_in->fail_countdown = number;
    ck_assert_int_ne(xt_redist_s_exchange1(ring.host.redist, ring.src, ring.dst), 0);
    const bool is_nvrtc = strncmp(stand_in->failed_function, "nvrtc", 5) == 0;
    const char *message = test_expect_error(is_nvrtc ? "could not compile the kernels" : "GPU");
    if (strcmp(stand_in->failed_function, "nvrtcCompileProgram") == 0)
      ck_assert_ptr_nonnull(strstr(message, "the stand-in's log"));
    num_failures += is_nvrtc;
  }
  gpu_ring_round(&ring);
  gpu_ring_free(&ring);
}
END_TEST

START_TEST(each_call_of_the_driver_may_fail) { fail_in_turn(true); }
END_TEST

START_TEST(each_allocation_may_fail) { fail_in_turn(false); }
END_TEST

START_TEST(the_gpu_is_full) {
  struct gpu_ring small = gpu_ring_new(SMALL, DEVICE_MEMORY);
  struct gpu_ring large = gpu_ring_new(LARGE, DEVICE_MEMORY);
  gpu_ring_round(&small);
  test_catch_errors();
  stand_in->is_full = true;
  ck_assert_int_eq(xt_redist_s_exchange1(large.host.redist, large.src, large.dst), XT_ERR_MEMORY);
  test_expect_error("bytes of GPU memory");
  stand_in->is_full = false;
  gpu_ring_round(&large);
  gpu_ring_free(&small);
  gpu_ring_free(&large);
}
END_TEST

START_TEST(the_self_check_catches_wrong_kernels) {
  const struct {
    const char *kernel;
    enum kernel_fault fault;
  } cases[] = {{"xti_copy_kernel", LOSES_A_THREAD},
               {"xti_compute_kernel", LOSES_A_THREAD},
#ifdef __x86_64__
               {"xti_compute_kernel", FLUSHES_SUBNORMALS},
#endif
               {"xti_compute_kernel", ROUNDS_UPWARD}};
  test_catch_errors();
  for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
    restart_library();
    struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
    gpu_ring_fill(&ring, ring.src, 1);
    stand_in->faulty_kernel = cases[c].kernel;
    stand_in->kernel_fault = cases[c].fault;
    for (int attempt = 0; attempt < 2; attempt++) {
      ck_assert_int_eq(xt_redist_s_exchange1(ring.host.redist, ring.src, ring.dst), XT_ERR_SYSTEM);
      test_expect_error("its GPU and the host give different results");
    }
    stand_in->faulty_kernel = NULL;
    gpu_read(ring.host.dst, ring.dst, ring.bytes);
    ck_assert(ring.host.dst[0] == 0);
    ring_round(&ring.host, ring.host.redist);
    gpu_ring_free(&ring);
  }
}
END_TEST

static void enter_second_device(void) {
  CUcontext context;
  CUDA(cuDevicePrimaryCtxRetain(&context, 1));
  CUDA(cuCtxPushCurrent_v2(context));
}

static void leave_second_device(void) {
  CUDA(cuCtxPopCurrent_v2(NULL));
  CUDA(cuDevicePrimaryCtxRelease_v2(1));
}

/* The source is on one and the destination on the other, whichever is current. */
START_TEST(two_devices) {
  struct gpu_ring ring = gpu_ring_new(SMALL, POOLED_MEMORY);
  gpu_ring_fill(&ring, ring.src, 1);
  enter_second_device();
  double *dst = gpu_new(DEVICE_MEMORY, NULL, ring.bytes);
  xt_redist_s_exchange1(ring.host.redist, ring.src, dst);
  gpu_ring_check(&ring, dst, 1);
  test_catch_errors();
  const struct Xt_exchange call = {2, (const void *[]){ring.src, ring.src},
                                   (void *[]){ring.dst, dst}, .num_fields = 2};
  ck_assert_int_eq(xt_redist_exchange(ring.host.redist, &call, NULL), XT_ERR_ARGUMENT);
  test_expect_error("destination array 2 on GPU 1");
  leave_second_device();
  gpu_ring_round(&ring);
  gpu_ring_free(&ring);
}
END_TEST

/* The new context has the old one's handle, and its memory the old addresses. */
START_TEST(a_context_is_reset) {
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  test_catch_errors();
  for (int step = 0; step < 3; step++) {
    enter_second_device();
    double *field = gpu_new(DEVICE_MEMORY, NULL, ring.bytes);
    gpu_ring_fill(&ring, field, step);
    xt_redist_s_exchange1(ring.host.redist, field, field);
    gpu_ring_check(&ring, field, step);
    /* A request that loses its context fails, unless it was complete by then. */
    Xt_request request = XT_REQUEST_NULL;
    begin_turn();
    if (step == 1) xt_redist_a_exchange1(ring.host.redist, field, field, &request);
    CUDA(cuDevicePrimaryCtxReset_v2(1));
    leave_second_device();
    end_turn();
    if (step == 1 && test_rank == 0) {
      ck_assert_int_eq(xt_request_wait(&request), XT_ERR_STATE);
      test_expect_error("has destroyed the context of a GPU");
    }
    const int status = xt_request_wait(&request);
    ck_assert_int_eq(test_take_errors(), status != 0);
  }
  gpu_ring_free(&ring);
  restart_library();
  ck_assert_int_eq(stand_in->live_objects, 0);
}
END_TEST

/* MPI cannot take so long a send back, so its buffer is never freed. */
START_TEST(a_peer_deletes_its_redist_instead) {
  setenv("CROSSTIDE_TRANSPORT", "packed", 1);
  restart_library();
  unsetenv("CROSSTIDE_TRANSPORT");
  struct gpu_ring ring = gpu_ring_new(LARGE, DEVICE_MEMORY);
  gpu_ring_round(&ring);
  test_catch_errors();
  if (test_rank == 0) {
    ck_assert_int_ne(xt_redist_s_exchange1(ring.host.redist, ring.src, ring.dst), 0);
    test_expect_error("deleted");
  }
  gpu_ring_free(&ring);
  MPI_Barrier(test_comm);
}
END_TEST

/* As when a model finalises the library from an exit handler. */
START_TEST(the_driver_shuts_down_first) {
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  gpu_ring_round(&ring);
  stand_in->is_shut_down = true;
  ring_round(&ring.host, ring.host.redist);
  ring_free(&ring.host);
  restart_library();
}
END_TEST

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "abandon") == 0)
    return test_main(argc, argv, (struct test_plan){TESTS(a_peer_deletes_its_redist_instead)});
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(the_driver_comes_after_the_library, nvrtc_is_missing, nvrtc_fails,
                               each_call_of_the_driver_may_fail, each_allocation_may_fail,
                               the_gpu_is_full, the_self_check_catches_wrong_kernels, two_devices,
                               a_context_is_reset, the_driver_shuts_down_first)});
}
