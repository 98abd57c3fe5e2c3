/* The case is one message over two arrays of doubles. Its segments are a list on several levels,
 * one long run, a conversion, a sign, a mean and the operands of a small remap. The host's own code
 * and the kernels each pack it, store it, and combine it with each operator.
 *
 * The values have all their digits, so that a fused multiply-add would show, and some are
 * subnormal. The host computes in the default modes, as a GPU does. */
#include "device/self_check.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "device/run.h"
#include "pattern/element.h"
#include "plan/plan.h"
#include "plan/weigh.h"

enum {
  PART = 32,           /* doubles in most segments */
  LONG_RUN = 2 * 1200, /* more than one tile */
  LENGTH = 8 * PART + LONG_RUN,
  NUM_SEGMENTS = 7,
  ENTRIES = 3 /* in a row of the matrix */
};

struct arrays {
  double values[2][LENGTH];
};

struct test_case {
  struct xti_message message;
  struct xti_shared_matrix matrix;
  struct xti_product product;
  struct xti_weighing *weighing;
  int64_t starts[PART + 1];
  int columns[ENTRIES * PART], rows[PART], band_end;
  double weights[ENTRIES * PART];

  struct arrays start, expected, found;
  char stream[sizeof(struct arrays)];
  struct xti_gpu *gpu;
  struct xti_gpu_buffer *on_gpu; /* the arrays */
};

/* A number of either sign between 1/2 and 1, or a subnormal one. */
static double some_value(int number, bool is_subnormal) {
  uint64_t bits = xti_hash(0, (uint64_t)number) & ~(UINT64_C(0x7ff) << 52);
  if (!is_subnormal) bits |= UINT64_C(0x3fe) << 52;
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static struct xti_pattern *doubles_at(struct xti_pattern *positions) {
  int64_t extent = 0;
  struct xti_pattern *item = xti_pattern_of_element(MPI_DOUBLE, &extent);
  return xti_pattern_expand(positions, extent, item);
}

static void make_product(struct test_case *test) {
  for (int row = 0; row < PART; row++) {
    test->rows[row] = row;
    test->starts[row + 1] = ENTRIES * (row + 1);
  }
  for (int entry = 0; entry < ENTRIES * PART; entry++) {
    test->columns[entry] = 5 * entry % PART;
    test->weights[entry] = some_value(-entry, false);
  }
  test->band_end = PART;
  test->matrix.tables = (struct xti_matrix){.num_rows = PART,
                                            .starts = test->starts,
                                            .columns = test->columns,
                                            .weights = test->weights,
                                            .num_bands = 1,
                                            .band_ends = &test->band_end,
                                            .targets = test->rows,
                                            .ordinals = test->rows,
                                            .num_points = PART,
                                            .num_inputs = 1,
                                            .num_outputs = 1,
                                            .src_size = sizeof(double),
                                            .dst_size = sizeof(double)};
  struct xti_pattern *origin = xti_pattern_run(0, 1);
  test->product = (struct xti_product){.matrix = &test->matrix,
                                       .array = 1,
                                       .depth = 1,
                                       .origins = {origin, origin},
                                       .places = doubles_at(xti_pattern_run(0, PART))};
}

static int make_message(struct test_case *test) {
  static const int scattered[] = {9, 2, 14, 3, 4, 31, 20, 7, 27, 0, 11};
  const struct xti_weight half = {.factor = 0.5, .number = XTI_DOUBLE, .sum = 1};
  const struct {
    int array;
    struct xti_weight weight;
    struct xti_pattern *positions;
  } parts[NUM_SEGMENTS] = {
      {0, XTI_NO_WEIGHT, xti_pattern_run(8 * PART, LONG_RUN)},
      {0, XTI_NO_WEIGHT,
       xti_pattern_loop(3, PART, xti_pattern_from_ints(sizeof scattered / sizeof(int), scattered))},
      {0, {.converts = true}, xti_pattern_loop(PART, 2, xti_pattern_run(3 * PART, 1))},
      {0,
       {.factor = -1, .number = XTI_DOUBLE},
       xti_pattern_loop(PART, -1, xti_pattern_run(6 * PART, 1))},
      {0, half, xti_pattern_run(7 * PART, PART)},
      {0, {.factor = -0.5, .number = XTI_DOUBLE, .sum = 1}, xti_pattern_run(7 * PART, PART)},
      {1, {.factor = 1, .product = 1}, xti_pattern_run(0, PART)}};
  struct xti_message *message = &test->message;
  message->segments = xti_alloc(NUM_SEGMENTS, sizeof *message->segments);
  for (int i = 0; i < NUM_SEGMENTS; i++)
    if (message->segments)
      xti_message_append(message, parts[i].array, parts[i].weight, doubles_at(parts[i].positions));
    else
      xti_pattern_release(parts[i].positions);
  if (!xti_status() && !xti_message_measure(message))
    test->weighing = xti_weighing_new(&message, 1, 2, &test->product, 1);
  return xti_status();
}

/* The host's side. */

static void pack_on_host(struct test_case *test) {
  char *const bases[] = {(char *)test->start.values[0], (char *)test->start.values[1]};
  const struct xti_view arrays = {.message = &test->message, .bases = bases};
  const struct xti_view packed = xti_view_flat(test->stream, 0);
  xti_view_copy(&packed, &arrays, 0, test->message.size, false);
}

static void unpack_on_host(struct test_case *test, Xt_op op) {
  char *staging = xti_alloc(xti_weighing_buffer_size(test->weighing, op) + XTI_CACHE_LINE, 1);
  if (!staging) return;
  test->expected = test->start;
  char *const bases[] = {(char *)test->expected.values[0], (char *)test->expected.values[1],
                         staging + -(uintptr_t)staging % XTI_CACHE_LINE};
  const struct xti_view target = xti_weighing_view(test->weighing, 0, bases, op);
  const struct xti_view packed = xti_view_flat(test->stream, 0);
  xti_view_copy(&target, &packed, 0, test->message.size, false);
  struct xti_fp_state modes;
  xti_fp_begin_quiet(&modes);
  if (!xti_weighing_apply(test->weighing, 0, bases, op, true))
    xti_weighing_multiply(test->weighing, bases, op);
  xti_fp_end_quiet(&modes);
  free(staging);
}

/* The GPU's side. */

static int copy_arrays(struct test_case *test, enum xti_copy_direction direction) {
  const struct xti_gpu *gpu = test->gpu;
  if (xti_status() || xti_gpu_enter(gpu)) return xti_status();
  if (!test->on_gpu)
    test->on_gpu = xti_gpu_buffer_take(test->gpu, XTI_DEVICE_MEMORY, sizeof(struct arrays));
  if (test->on_gpu) {
    char *there = test->on_gpu->data;
    if (direction == XTI_TO_HOST)
      gpu->ops->copy(&gpu->queue, direction, &test->found, there, sizeof test->found);
    else
      gpu->ops->copy(&gpu->queue, direction, there, &test->start, sizeof test->start);
    gpu->ops->finish(&gpu->queue);
  }
  gpu->ops->leave();
  return xti_status();
}

static void compare(const void *found, const void *expected, size_t size, const char *what) {
  if (!xti_status() && memcmp(found, expected, size) != 0)
    xti_record(XT_ERR_SYSTEM,
               "found that its GPU and the host give different results when they %s, so the "
               "kernels that NVRTC has compiled cannot be trusted",
               what);
}

static void check_work(struct test_case *test, enum xti_work_kind kind,
                       enum xti_operation operation) {
  if (copy_arrays(test, XTI_TO_DEVICE)) return;
  char *const bases[] = {test->on_gpu->data, test->on_gpu->data + sizeof test->start.values[0]};
  const struct xti_message *message = &test->message;
  const struct xti_gpu_work work = {.kind = kind,
                                    .num_arrays = 2,
                                    .bases = bases,
                                    .num_messages = 1,
                                    .messages = &message,
                                    .own_message = -1,
                                    .fills = &(struct xti_fills){0},
                                    .products = &test->product,
                                    .num_products = 1};
  struct xti_program *cache = NULL;
  struct xti_gpu_run *run = xti_gpu_run_new(xti_program_for(&cache, test->gpu, &work));
  xti_programs_free(cache);
  if (run) run->by_host[0] = true;
  char *stream = run && !xti_gpu_run_prepare(run) ? xti_gpu_run_message(run, 0) : NULL;
  if (stream && kind == XTI_PACKS) {
    xti_gpu_pack(run, bases, NULL);
    compare(stream, test->stream, (size_t)message->size, "pack");
  } else if (stream) {
    memcpy(stream, test->stream, (size_t)message->size);
    xti_gpu_unpack(run, bases, operation);
    copy_arrays(test, XTI_TO_HOST);
    unpack_on_host(test, kind == XTI_STORES ? NULL : xt_op_builtin((int)operation));
    compare(&test->found, &test->expected, sizeof test->found,
            kind == XTI_STORES ? "store" : "combine");
  }
  xti_gpu_run_free(run);
}

/* The first two segments alone need only the kernel that copies. */
static void check_copy_kernel(struct test_case *test) {
  const struct xti_message whole = test->message;
  test->message.num_segments = 2;
  test->message.size = whole.segments[1].end;
  check_work(test, XTI_PACKS, XTI_SUM);
  test->message = whole;
}

static void check_all(struct test_case *test) {
  for (int i = 0; i < 2 * LENGTH; i++)
    test->start.values[i / LENGTH][i % LENGTH] = some_value(i, i % 7 == 0);
  pack_on_host(test);
  check_copy_kernel(test);
  check_work(test, XTI_PACKS, XTI_SUM);
  for (int i = 0; i < 2 * LENGTH; i++)
    test->start.values[i / LENGTH][i % LENGTH] = some_value(~i, i % 5 == 0);
  check_work(test, XTI_STORES, XTI_SUM);
  check_work(test, XTI_COMBINES, XTI_SUM);
  check_work(test, XTI_COMBINES, XTI_MIN);
  check_work(test, XTI_COMBINES, XTI_MAX);
  check_work(test, XTI_COMBINES_IN_ORDER, XTI_PROD);
}

int xti_check_kernels(struct xti_gpu *gpu) {
  if (gpu->has_passed_check) return 0;
  struct test_case *test = xti_alloc_zeroed(1, sizeof *test);
  if (!test) return XT_ERR_MEMORY;
  test->gpu = gpu;
  make_product(test);
  if (!xti_status() && !make_message(test)) check_all(test);
  xti_gpu_buffers_free(gpu, test->on_gpu);
  xti_weighing_free(test->weighing);
  xti_message_clear(&test->message);
  xti_pattern_release(test->product.origins[0]);
  xti_pattern_release(test->product.places);
  free(test);
  if (!xti_status()) gpu->has_passed_check = true;
  return xti_status();
}
