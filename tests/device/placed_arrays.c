/* Moves a test's arrays to the device for one exchange, and back. */
#include "placed_arrays.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_client.h"
#include "support/harness.h"

enum { SOURCE, TARGET, MAX_ARRAYS = 16 };
enum { MOST_FOR_STAND_IN = 1700000 }; /* bytes; it would take seconds over the largest arrays */
enum place { UNDECIDED, ON_HOST, ON_DEVICE, IN_MANAGED_MEMORY };

struct array {
  char *original, *copy;
  size_t bytes;
  enum place place;
  bool is_target;
};

static struct {
  struct array arrays[MAX_ARRAYS];
  int count;
  enum place places[2];
  CUstream stream;
  long launches_before;
} call;

static bool is_enabled;
static long num_calls[2][2]; /* by whether the source and the target are on the device */

/* Leaves the test's own sequence as it is. */
static unsigned draw(unsigned bound) {
  static uint64_t state;
  state = (state + (uint64_t)test_rank) * UINT64_C(6364136223846793005) + 1442695040888963407U;
  return (unsigned)(state >> 33) % bound;
}

static void begin_call(void) {
  CUDA(cuStreamCreate(&call.stream, CU_STREAM_NON_BLOCKING));
  if (draw(2)) xt_device_set_stream(call.stream);
  if (stand_in) call.launches_before = stand_in->counts.launches;
}

static struct array *add_array(char *original, size_t bytes, enum place place) {
  ck_assert_int_lt(call.count, MAX_ARRAYS);
  struct array *array = &call.arrays[call.count++];
  *array = (struct array){original, original, bytes, place, false};
  if (place == ON_HOST) return array;
  array->copy = gpu_new(place == ON_DEVICE ? DEVICE_MEMORY : MANAGED_MEMORY, NULL, bytes);
  if (bytes) CUDA(cuMemcpyHtoDAsync_v2((uintptr_t)array->copy, original, bytes, call.stream));
  return array;
}

static enum place draw_place(size_t bytes) {
  static const enum place choices[] = {ON_HOST,   ON_HOST,   ON_DEVICE,
                                       ON_DEVICE, ON_DEVICE, IN_MANAGED_MEMORY};
  if (stand_in && bytes > MOST_FOR_STAND_IN) return ON_HOST;
  return choices[draw(sizeof choices / sizeof *choices)];
}

static void *place_array(int side, char *original, size_t bytes) {
  if (!is_enabled || !original) return original;
  if (!call.stream) begin_call();
  struct array *array = NULL;
  for (struct array *old = call.arrays; old < call.arrays + call.count; old++)
    if (original == old->original || (uintptr_t)original - (uintptr_t)old->original < old->bytes)
      array = old;
  enum place *place = &call.places[side];
  if (*place == UNDECIDED) *place = array ? array->place : draw_place(bytes);
  if (!array) array = add_array(original, bytes, *place);
  ck_assert(array->place == *place && original + bytes <= array->original + array->bytes);
  array->is_target |= side == TARGET;
  return array->copy + (original - array->original);
}

void *placed_source(const void *array, size_t bytes) {
  return place_array(SOURCE, (char *)array, bytes);
}

void *placed_target(void *array, size_t bytes) { return place_array(TARGET, array, bytes); }

void *placed_in_place(void *array, size_t bytes) {
  placed_source(array, bytes);
  return placed_target(array, bytes);
}

static void fetch_array(const struct array *array) {
  if (array->is_target) {
    gpu_read(array->original, array->copy, array->bytes);
  } else {
    void *now = malloc(array->bytes + 1);
    gpu_read(now, array->copy, array->bytes);
    ck_assert_msg(memcmp(now, array->original, array->bytes) == 0, "a source has changed");
    free(now);
  }
  gpu_free(array->copy);
}

void fetch_placed_after(int num_exchanges) {
  if (!call.stream) return;
  const bool sends = call.places[SOURCE] > ON_HOST;
  const bool receives = call.places[TARGET] > ON_HOST;
  num_calls[sends][receives]++;
  /* A rank with nothing to move need not have waited. The library's own stream is not waited for,
   * since its results must be complete. */
  CUDA(cuStreamSynchronize(call.stream));
  if (stand_in) {
    ck_assert_int_le(stand_in->counts.launches - call.launches_before,
                     num_exchanges * (sends + receives));
    ck_assert_int_eq(stand_in->pending_work, 0);
  }
  for (int i = 0; i < call.count; i++)
    if (call.arrays[i].place != ON_HOST) fetch_array(&call.arrays[i]);
  xt_device_unset_stream();
  CUDA(cuStreamDestroy_v2(call.stream));
  memset(&call, 0, sizeof call);
}

void fetch_placed(void) { fetch_placed_after(1); }

int placed_exchange(Xt_redist redist, const void *src, size_t src_bytes, void *dst,
                    size_t dst_bytes) {
  const void *source = placed_source(src, src_bytes);
  const int status = xt_redist_s_exchange1(redist, source, placed_target(dst, dst_bytes));
  fetch_placed();
  return status;
}

/* The first exchange on a device has the launches of the library's self-check too. */
void start_placing(void) {
  is_enabled = getenv("TEST_DEVICE");
  if (!is_enabled) return;
  const char *failure = gpu_start();
  if (failure) {
    fprintf(stderr, "%s\n", failure);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  struct Xt_redist_msg message = {0, MPI_INT};
  Xt_redist redist = xt_redist_single_array_base_new(1, 1, &message, &message, MPI_COMM_SELF);
  int *pair = gpu_new(DEVICE_MEMORY, (int[]){1, 2}, 2 * sizeof *pair);
  xt_redist_s_exchange1(redist, pair, pair + 1);
  gpu_free(pair);
  xt_redist_delete(redist);
}

/* A program that has placed nothing on the device has shown nothing, and so fails. */
void report_placed(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!getenv("TEST_DEVICE")) return;
  MPI_Allreduce(MPI_IN_PLACE, num_calls, 4, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank > 0) return;
  printf("calls: %ld on the device, %ld from it, %ld to it, %ld on the host\n", num_calls[1][1],
         num_calls[1][0], num_calls[0][1], num_calls[0][0]);
  if (num_calls[1][1] == 0) MPI_Abort(MPI_COMM_WORLD, 1);
}
