/* Packing and unpacking on a GPU, beside the driver's copy and hand-written kernels.
 *
 *     bench/gpu/packing [--verify]
 *
 * One rank sends to itself, so an exchange is one launch that packs and one that unpacks, with no
 * MPI between them. The others do the same two steps through a buffer, and then wait. All times
 * are the host's, and so include launching and waiting.
 *
 * With --verify it only checks the results, at small sizes. Nothing else runs on a stand-in driver.
 */
#include <crosstide.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "../../tests/device/cuda_client.h"
#include "../timing.h"
#include "by_hand.h"

enum { BLOCK_SIZE = 256, UNTOUCHED = -1 };
enum order { RUNS, ASCENDING, SHUFFLED };

/* About `count` of the `points` of each level move. */
static const struct shape {
  const char *name;
  int points, count, levels;
  enum order order;
  int run;
} shapes[] = {{"one run", 1 << 25, 1 << 25, 1, RUNS, 1 << 25},
              {"runs of 64 KiB", 1 << 26, 1 << 25, 1, RUNS, 8192},
              {"runs of 4 KiB", 1 << 20, 1 << 19, 64, RUNS, 512},
              {"runs of 4,088 bytes", 1 << 20, 1 << 19, 64, RUNS, 511},
              {"ascending list", 1 << 25, 1 << 23, 1, ASCENDING, 1},
              {"shuffled list", 1 << 25, 1 << 23, 1, SHUFFLED, 1},
              {"ascending list, 90 levels", 1 << 19, 1 << 17, 90, ASCENDING, 1},
              {"shuffled list, 90 levels", 1 << 19, 1 << 17, 90, SHUFFLED, 1},
              {"small list, 90 levels", 1 << 15, 1 << 11, 90, SHUFFLED, 1}};

struct job {
  struct shape shape;
  int *lists[2]; /* the source's positions, and the destination's */
  Xt_redist redist;
  struct hand_job steps[2]; /* with the addresses on the device */
};

static CUstream stream;
static CUfunction hand_kernels[2];

#define TEXT(...) #__VA_ARGS__
#define EXPANDED_TEXT(...) TEXT(__VA_ARGS__)
#define KERNEL_TEXT(name, ...)                                                                     \
  "extern \"C\" __global__ void " #name "(struct hand_job job) {" #__VA_ARGS__ "}\n"

static CUmodule compile_hand_kernels(CUdevice device) {
  const char *path = getenv("CROSSTIDE_NVRTC");
  void *library = dlopen(path ? path : "libnvrtc.so.13", RTLD_NOW);
  if (!library) library = dlopen("libnvrtc.so.12", RTLD_NOW);
  require(library != NULL, "NVRTC cannot be loaded");
  struct {
    NVRTC_FUNCTIONS(FUNCTION_POINTER)
  } nvrtc;
#define FIND(name, ...) find_function(library, #name, &nvrtc.name);
  NVRTC_FUNCTIONS(FIND)
  int major;
  int minor;
  CUDA(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CUDA(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  char option[48];
  snprintf(option, sizeof option, "--gpu-architecture=sm_%d%d", major, minor);
  nvrtcProgram program;
  size_t size = 0;
  require(!nvrtc.nvrtcCreateProgram(&program, EXPANDED_TEXT(HAND_JOB) HAND_KERNELS(KERNEL_TEXT),
                                    "by_hand.cu", 0, NULL, NULL) &&
              !nvrtc.nvrtcCompileProgram(program, 1, (const char *[]){option}) &&
              !nvrtc.nvrtcGetCUBINSize(program, &size),
          "NVRTC cannot compile the hand-written kernels");
  char *image = zeroed_array(size, 1);
  require(!nvrtc.nvrtcGetCUBIN(program, image), "NVRTC gives no machine code");
  nvrtc.nvrtcDestroyProgram(&program);
  CUmodule module;
  CUDA(cuModuleLoadData(&module, image));
  CUDA(cuModuleGetFunction(&hand_kernels[0], module, "pack_list"));
  CUDA(cuModuleGetFunction(&hand_kernels[1], module, "unpack_list"));
  free(image);
  return module;
}

static int draw(int bound) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + 1442695040888963407U;
  return (int)((state >> 33) % (uint64_t)bound);
}

static int *list_new(const struct shape *shape) {
  int *list = zeroed_array((size_t)shape->count, sizeof *list);
  const int gap = shape->points / shape->count;
  for (int i = 0; i < shape->count; i++)
    list[i] = shape->order == RUNS ? i / shape->run * shape->run * gap + i % shape->run
                                   : i * gap + draw(gap);
  for (int i = shape->count - 1; shape->order == SHUFFLED && i > 0; i--) {
    const int j = draw(i + 1);
    const int held = list[i];
    list[i] = list[j];
    list[j] = held;
  }
  return list;
}

static size_t array_length(const struct shape *shape) {
  return (size_t)shape->points * (size_t)shape->levels;
}

static size_t packed_bytes(const struct shape *shape) {
  return (size_t)shape->count * (size_t)shape->levels * sizeof(double);
}

static struct job job_new(struct shape shape) {
  shape.count -= shape.count % shape.run;
  struct job job = {.shape = shape};
  double *packed = gpu_new(DEVICE_MEMORY, NULL, packed_bytes(&shape));
  struct Xt_com_pos ends[2];
  for (int side = 0; side < 2; side++) {
    int *list = job.lists[side] = list_new(&shape);
    ends[side] = (struct Xt_com_pos){list, shape.count, 0};
    job.steps[side] =
        (struct hand_job){gpu_new(DEVICE_MEMORY, NULL, array_length(&shape) * sizeof(double)),
                          packed, gpu_new(DEVICE_MEMORY, list, (size_t)shape.count * sizeof *list),
                          shape.points, shape.count};
  }
  Xt_xmap map = xt_xmap_intersection_pos_new(1, &ends[0], 1, &ends[1], MPI_COMM_WORLD);
  job.redist = xt_redist_p2p_new(map, MPI_DOUBLE);
  xt_xmap_delete(map);
  return job;
}

static void job_free(struct job *job) {
  xt_redist_delete(job->redist);
  gpu_free(job->steps->packed);
  for (int side = 0; side < 2; side++) {
    gpu_free(job->steps[side].array);
    gpu_free((void *)job->steps[side].list);
    free(job->lists[side]);
  }
}

static void by_crosstide(void *data) {
  const struct job *job = data;
  const int64_t stride = job->shape.points * (int64_t)sizeof(double);
  const struct Xt_exchange call = {.num_arrays = 1,
                                   .src_data = (const void *[]){job->steps[0].array},
                                   .dst_data = (void *[]){job->steps[1].array},
                                   .num_levels = job->shape.levels,
                                   .src_level_stride = stride,
                                   .dst_level_stride = stride};
  xt_redist_exchange(job->redist, &call, NULL);
}

static void by_hand(void *data) {
  struct job *job = data;
  const unsigned blocks = (unsigned)(job->shape.count + BLOCK_SIZE - 1) / BLOCK_SIZE;
  for (int side = 0; side < 2; side++)
    CUDA(cuLaunchKernel(hand_kernels[side], blocks, (unsigned)job->shape.levels, 1, BLOCK_SIZE, 1,
                        1, 0, stream, (void *[]){&job->steps[side]}, NULL));
  CUDA(cuStreamSynchronize(stream));
}

/* As many bytes, from the start of each array. */
static void by_copies(void *data) {
  const struct job *job = data;
  const size_t bytes = packed_bytes(&job->shape);
  const uintptr_t packed = (uintptr_t)job->steps->packed;
  CUDA(cuMemcpyDtoDAsync_v2(packed, (uintptr_t)job->steps[0].array, bytes, stream));
  CUDA(cuMemcpyDtoDAsync_v2((uintptr_t)job->steps[1].array, packed, bytes, stream));
  CUDA(cuStreamSynchronize(stream));
}

/* Each source value is its own index. */
static void verify(struct job *job, const struct contender *contender) {
  const size_t length = array_length(&job->shape);
  const size_t bytes = length * sizeof(double);
  double *values = zeroed_array(length, sizeof *values);
  double *expected = zeroed_array(length, sizeof *expected);
  for (size_t i = 0; i < length; i++) {
    values[i] = (double)i;
    expected[i] = UNTOUCHED;
  }
  gpu_write(job->steps[0].array, values, bytes);
  gpu_write(job->steps[1].array, expected, bytes);
  if (contender->run == by_copies)
    memcpy(expected, values, packed_bytes(&job->shape));
  else
    for (size_t level = 0; level < length; level += (size_t)job->shape.points)
      for (int i = 0; i < job->shape.count; i++)
        (expected + level)[job->lists[1][i]] = (values + level)[job->lists[0][i]];
  contender->run(job);
  gpu_read(values, job->steps[1].array, bytes);
  require(memcmp(values, expected, bytes) == 0, contender->name);
  free(values);
  free(expected);
}

static void run_shape(struct shape shape, bool only_verifies) {
  enum { OURS, COPIES, HAND, NUM_CONTENDERS, SMALL_COUNT = 1024 };
  if (only_verifies) {
    shape.points = shape.points / shape.count * SMALL_COUNT;
    shape.count = SMALL_COUNT;
    if (shape.run > SMALL_COUNT) shape.run = SMALL_COUNT;
    if (shape.levels > 3) shape.levels = 3;
  }
  struct job job = job_new(shape);
  struct contender contenders[NUM_CONTENDERS] = {
      {"Crosstide", by_crosstide, NULL, &job, 0},
      {"the copies", by_copies, NULL, &job, 0},
      {"the hand-written kernels", by_hand, NULL, &job, 0}};
  for (int c = 0; c < NUM_CONTENDERS; c++) verify(&job, &contenders[c]);
  if (only_verifies) {
    printf("%s: the values are right\n", shape.name);
  } else {
    time_contenders(contenders, NUM_CONTENDERS, 4, 0.3);
    const double ours = contenders[OURS].seconds;
    const double bytes = (double)packed_bytes(&job.shape);
    const double target = shape.order == RUNS ? 0.8 : 1;
    const double ratio = contenders[shape.order == RUNS ? COPIES : HAND].seconds / ours;
    printf("%-26s %7.1f %9.1f %9.1f %9.1f %7.0f   %.2f of the %s, target %.1f: %s\n", shape.name,
           bytes / (1 << 20), 1e6 * ours, 1e6 * contenders[COPIES].seconds,
           1e6 * contenders[HAND].seconds, 4e-9 * bytes / ours, ratio,
           shape.order == RUNS ? "copies" : "kernels", target, ratio >= target ? "met" : "MISSED");
  }
  job_free(&job);
}

int main(int argc, char **argv) {
  const bool only_verifies = argc > 1 && strcmp(argv[1], "--verify") == 0;
  const char *failure = only_verifies ? gpu_start() : gpu_start_real();
  if (failure) {
    fprintf(stderr, "Nothing was measured: %s.\n", failure);
    return 1;
  }
  MPI_Init(&argc, &argv);
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  require(size == 1, "it runs on one rank");
  xt_initialize(MPI_COMM_WORLD);
  CUdevice device;
  CUDA(cuCtxGetDevice(&device));
  CUDA(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CUmodule module = compile_hand_kernels(device);
  xt_device_set_stream(stream);
  puts(gpu_description());
  if (!only_verifies)
    printf("Median microseconds to pack and unpack. GB/s counts our two reads and two writes.\n"
           "%-26s %7s %9s %9s %9s %7s   %s\n",
           "", "MiB", "Crosstide", "copies", "kernels", "GB/s", "our speed");
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) run_shape(shapes[i], only_verifies);
  xt_finalize();
  CUDA(cuModuleUnload(module));
  CUDA(cuStreamDestroy_v2(stream));
  MPI_Finalize();
  return 0;
}
