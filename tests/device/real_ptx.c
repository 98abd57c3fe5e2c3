/* The kernels as the real NVRTC compiles them with the library's options. The stand-in's second
 * device is too new for machine code, so the library hands it PTX, which this test reads. */
#include <string.h>

#include "device/task.h"
#include "gpu_ring.h"
#include "op/floats.h"

START_TEST(every_operation_is_rounded_as_on_the_host) {
  /* The assembler may fuse a sum or a product that names no rounding. */
  static const char *const forbidden[] = {"fma.",    "mad.rn",   "mad.f",   "add.f32",
                                          "add.f64", "sub.f32",  "sub.f64", "mul.f32",
                                          "mul.f64", "div.full", ".ftz",    ".approx"};
  require_gpu();
  ck_assert_ptr_nonnull(stand_in);
  CUcontext context;
  CUDA(cuDevicePrimaryCtxRetain(&context, 1));
  CUDA(cuCtxPushCurrent_v2(context));
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  /* Neither the program's traps nor its modes may reach the compiler. */
  set_modes(FE_UPWARD, true);
  feenableexcept(SERIOUS);
  gpu_ring_round(&ring);
  assert_modes(FE_UPWARD, true);
  set_modes(FE_TONEAREST, false);
  const char *ptx = stand_in->text;
  ck_assert(ptx && strstr(ptx, "mul.rn.f64") && strstr(ptx, "add.rn.f32"));
  for (size_t i = 0; i < sizeof forbidden / sizeof *forbidden; i++)
    ck_assert_msg(!strstr(ptx, forbidden[i]), "the PTX has %s", forbidden[i]);

  char parameter[64];
  snprintf(parameter, sizeof parameter, "xti_copy_kernel_param_0[%zu]", sizeof(struct xti_launch));
  ck_assert_msg(strstr(ptx, parameter), "the host's compiler lays the parameter out otherwise");
  gpu_ring_free(&ring);
  CUDA(cuCtxPopCurrent_v2(NULL));
  CUDA(cuDevicePrimaryCtxRelease_v2(1));
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(every_operation_is_rounded_as_on_the_host)});
}
