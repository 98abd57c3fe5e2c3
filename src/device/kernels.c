/* The kernels that run on a GPU. The library holds this file as text, with its headers, and has it
 * compiled on first use. Compilers for the host take it too, as C, so that tests can run it.
 *
 * No thread depends on another, and no two write the same byte. Neighbouring threads take
 * neighbouring words of the stream, so their accesses to the packed side always coalesce.
 *
 * The copy kernel serves launches that only move bytes. The other can run any task, but needs more
 * registers, which leaves fewer threads to hide the memory's latency. */
#include "device/locate.h"
#include "device/numbers.h"
#include "device/operands.h"

/* Copies. */

struct __attribute__((aligned(XTI_WIDEST_WORD))) widest_word {
  uint64_t halves[2];
};

/* Counts `k`. Loops of a fixed length let the compiler keep the words in registers. */
#define FOR_EACH_WORD(count)                                                                       \
  for (int k = 0; k < XTI_WORDS_PER_THREAD; k++)                                                   \
    if (k < (count))

#define MOVE_WORDS(type)                                                                           \
  do {                                                                                             \
    typedef type word;                                                                             \
    word held[XTI_WORDS_PER_THREAD];                                                               \
    word *stream = (word *)packed;                                                                 \
    FOR_EACH_WORD(count) held[k] = packs ? *(word *)places[k] : stream[k * XTI_THREADS];           \
    FOR_EACH_WORD(count) { *(packs ? stream + k * XTI_THREADS : (word *)places[k]) = held[k]; }    \
  } while (0)

/* A thread's words lie at `places` in the array, and XTI_THREADS words apart from `packed` on. */
XTI_PORTABLE void move_words(char *const *places, int count, int width, bool packs, char *packed) {
  switch (width) {
  case 1: MOVE_WORDS(uint8_t); break;
  case 2: MOVE_WORDS(uint16_t); break;
  case 4: MOVE_WORDS(uint32_t); break;
  case 8: MOVE_WORDS(uint64_t); break;
  default: MOVE_WORDS(struct widest_word);
  }
}

/* Where the call's addresses allow only narrower words, several blocks each take a `part`. */
XTI_PORTABLE void copy_tile(const struct xti_launch *launch, const struct xti_task *task,
                            int64_t tile, int part, int thread) {
  const int width = LESSER(task->unit, launch->alignment);
  const int spacing = width * XTI_THREADS;
  if (part * width >= task->unit) return;
  const int in_tile = part * spacing * XTI_WORDS_PER_THREAD + thread * width;
  const int64_t position = (tile - task->first_tile) * xti_tile_size(task) + in_tile;
  int count = 0;
  for (int k = 0; k < XTI_WORDS_PER_THREAD; k++) count += position + k * spacing < task->size;
  if (count == 0) return;
  char *array = array_of(launch, task);
  char *places[XTI_WORDS_PER_THREAD];
  FOR_EACH_WORD(count) {
    places[k] = xti_place(array, offset_in_array(task, position + k * spacing));
  }
  move_words(places, count, width, task->kind == XTI_TASK_PACK,
             packed_values_of(launch, task) + position);
}

/* Arithmetic. Positions count the bytes of the array, from the start of the task. */

/* Inlining this at each use would make the kernel several times slower to compile. */
XTI_PORTABLE_CALL int64_t offset_of_number(const struct xti_task *task, int64_t position) {
  return offset_in_plan(task, task->begin + position);
}

XTI_PORTABLE char *place_of(const struct xti_launch *launch, const struct xti_task *task,
                            int64_t position) {
  return xti_place(array_of(launch, task), offset_of_number(task, position));
}

/* The number that is to be stored or combined at `position`. */
XTI_PORTABLE uint64_t incoming(const struct xti_launch *launch, const struct xti_task *task,
                               int64_t position) {
  const int size = task->number_size;
  const char *buffer = launch->buffers[XTI_MESSAGES];
  if (task->kind == XTI_TASK_FILL) {
    take_multiples(&position, task->fill_size);
    return load_bits(task->fill + position, size);
  }
  if (task->kind == XTI_TASK_MULTIPLY)
    return product_value(&task->product, buffer, size == 4 ? position / 4 : position / 8);
  const char *values = packed_values_of(launch, task);
  if (task->kind == XTI_TASK_UNPACK_FLOATS) return widen(load_bits(values + position / 2, 4));
  uint64_t value = load_bits(values + position, size);
  if (task->negates) value = negate(task, value);
  if (!task->has_other) return task->halves ? halve(task, value) : value;
  const uint64_t other = load_bits(buffer + task->other_offset + position, size);
  return mean(task, value, task->negates_other ? negate(task, other) : other);
}

XTI_PORTABLE void multiply_pair(const struct xti_launch *launch, const struct xti_task *task,
                                int64_t position, const uint64_t *factor) {
  const int size = task->number_size;
  char *real = place_of(launch, task, position);
  char *imaginary = place_of(launch, task, position + size);
  uint64_t pair[2] = {load_bits(real, size), load_bits(imaginary, size)};
  if (size == 4)
    multiply_complex_floats(pair, factor);
  else
    multiply_complex_doubles(pair, factor);
  store_bits(real, size, pair[0]);
  store_bits(imaginary, size, pair[1]);
}

/* Stores or combines one number, or both parts of a complex one. */
XTI_PORTABLE void apply_value(const struct xti_launch *launch, const struct xti_task *task,
                              int64_t position) {
  const int size = task->number_size;
  const bool is_complex_product =
      launch->combines && launch->operation == XTI_PROD && task->unit > size;
  uint64_t factor[2] = {0, 0};
  for (int part = 0; part < task->unit; part += size) {
    uint64_t value = incoming(launch, task, position + part);
    if (is_complex_product) {
      factor[0] = factor[1];
      factor[1] = value;
      continue;
    }
    char *place = place_of(launch, task, position + part);
    if (launch->combines) value = combine(task, launch->operation, load_bits(place, size), value);
    store_bits(place, size, value);
  }
  if (is_complex_product) multiply_pair(launch, task, position, factor);
}

XTI_PORTABLE void compute_tile(const struct xti_launch *launch, const struct xti_task *task,
                               int64_t tile, int thread) {
  const int64_t position = ((tile - task->first_tile) * XTI_THREADS + thread) * task->unit;
  if (position >= task->size) return;
  if (task->kind == XTI_TASK_PACK_FLOATS)
    store_bits(packed_values_of(launch, task) + position / 2, 4,
               narrow(load_bits(place_of(launch, task, position), 8)));
  else
    apply_value(launch, task, position);
}

XTI_PORTABLE void combine_in_order(const struct xti_launch *launch, int64_t place) {
  if (place >= launch->num_places) return;
  for (int i = launch->starts[place]; i < launch->starts[place + 1]; i++) {
    const int tile = launch->values[i] / XTI_THREADS;
    compute_tile(launch, task_of(launch, tile), tile, launch->values[i] % XTI_THREADS);
  }
}

/* The entry points. Each leaves registers for so many blocks on one multiprocessor. */

#ifdef XTI_ON_GPU
#define KERNEL(name, blocks)                                                                       \
  extern "C" __global__ void __launch_bounds__(XTI_THREADS, blocks)                                \
      name(const struct xti_launch launch)
#define BLOCK blockIdx.x
#define THREAD ((int)threadIdx.x)
#else
#define KERNEL(name, blocks)                                                                       \
  void name(const struct xti_launch launch, unsigned block, unsigned thread)
#define BLOCK block
#define THREAD ((int)thread)
#endif

#define TILE (BLOCK >> launch.part_bits)
#define PART ((int)(BLOCK - (TILE << launch.part_bits)))

KERNEL(xti_copy_kernel, 5) { copy_tile(&launch, task_of(&launch, TILE), TILE, PART, THREAD); }

KERNEL(xti_compute_kernel, 3) {
  if (launch.num_places > 0) {
    combine_in_order(&launch, (int64_t)BLOCK * XTI_THREADS + THREAD);
    return;
  }
  const struct xti_task *task = task_of(&launch, TILE);
  if (xti_task_copies(task))
    copy_tile(&launch, task, TILE, PART, THREAD);
  else if (PART == 0)
    compute_tile(&launch, task, TILE, THREAD);
}
