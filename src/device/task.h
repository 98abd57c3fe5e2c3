/* What the host hands to the kernels. One launch runs a table of tasks, each of which packs, stores
 * or combines one stretch of one plan. Every pointer here is an address that the GPU can read.
 *
 * A task is cut into tiles, and each tile is the work of one block of XTI_THREADS threads. */
#ifndef XTI_DEVICE_TASK_H
#define XTI_DEVICE_TASK_H

#include "op/formulas.h"
#include "plan/step.h"

struct xti_matrix;

enum {
  XTI_THREADS = 256,
  XTI_WORDS_PER_THREAD = 4, /* that a copy loads before it stores any, to hide the latency */
  XTI_WIDEST_WORD = 16,
  XTI_LAUNCH_ARRAYS = 120
};

enum xti_task_kind {
  /* These copy bytes, and need only xti_copy_kernel. */
  XTI_TASK_PACK,
  XTI_TASK_UNPACK,
  /* These handle one number, or one complex pair, in each thread. */
  XTI_TASK_FILL,
  XTI_TASK_PACK_FLOATS,
  XTI_TASK_UNPACK_FLOATS,
  XTI_TASK_WEIGH, /* also for plain values under an operator */
  XTI_TASK_MULTIPLY
};

enum xti_number_family { XTI_SIGNED, XTI_UNSIGNED, XTI_REAL };

/* Neighbouring operands of a product, as they lie in the buffer of received messages. */
struct xti_operand_range {
  int64_t first_column;
  int64_t offset;    /* of that column in the first copy */
  int64_t copy_size; /* bytes from one copy to the next */
};

/* A product (plan/product.h), whose operands stay where they have arrived. */
struct xti_task_product {
  const struct xti_matrix *matrix;
  const int *rows; /* the row with each ordinal */
  const struct xti_operand_range *ranges;
  int num_ranges, output, depth;
};

struct xti_task {
  int64_t first_tile; /* among those of all tasks */
  enum xti_task_kind kind;
  int array;

  /* Its places: `size` bytes of a plan's stream, from `begin`. */
  const struct xti_step *steps;
  int num_steps, num_outer;
  int64_t begin, size;
  /* The bytes that a thread handles at once. For a copy, that is the widest word to which all its
   * runs are aligned, if the array is. */
  int unit;

  /* Its values, packed. */
  int buffer;
  int64_t offset;
  const char *fill; /* in place of those, one element that is repeated */
  int64_t fill_size;

  /* Their arithmetic. */
  enum xti_number_family family;
  int number_size; /* half of `unit` for a complex number */
  bool negates, halves;
  /* A halved value may be the last term of a mean, whose first lies at `other_offset`. */
  bool has_other, negates_other;
  int64_t other_offset;
  struct xti_task_product product;
};

/* The buffers of a launch. */
enum { XTI_MESSAGES, XTI_OWN_MESSAGE };

struct xti_launch {
  const struct xti_task *tasks;
  int num_tasks;
  bool combines;
  enum xti_operation operation;
  char *buffers[2];
  /* A power of two that divides the addresses of all arrays. Where that is less than a copy's unit,
   * each tile takes 2^part_bits blocks. */
  int alignment, part_bits;

  /* Where values meet in one place, each thread takes one place, and applies its values in order.
   * Those of place p are `values[starts[p]]` onwards, each given as tile * XTI_THREADS + thread. */
  int num_places;
  const int *starts, *values;

  char *const *more_arrays; /* the addresses that follow those in `arrays` */
  char *arrays[XTI_LAUNCH_ARRAYS];
};

XTI_PORTABLE bool xti_task_copies(const struct xti_task *task) {
  return task->kind <= XTI_TASK_UNPACK;
}

/* The widest word that divides a number, or several that are joined by a bitwise or. */
XTI_PORTABLE int xti_widest_word(uint64_t multiples) {
  multiples |= XTI_WIDEST_WORD;
  return (int)(multiples & (0 - multiples));
}

/* The bytes of the plan's stream in one tile. */
XTI_PORTABLE int64_t xti_tile_size(const struct xti_task *task) {
  return (int64_t)task->unit * XTI_THREADS * (xti_task_copies(task) ? XTI_WORDS_PER_THREAD : 1);
}

#ifndef XTI_ON_GPU
/* A compiler for the host makes each kernel of kernels.c a function that runs one thread. */
void xti_copy_kernel(struct xti_launch launch, unsigned block, unsigned thread);
void xti_compute_kernel(struct xti_launch launch, unsigned block, unsigned thread);
#endif

#endif
