/* Small tables share a buffer, since each allocation on a GPU is slow. */
#include "device/tables.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "device/task.h"

enum { FIRST_BUFFER = 2048, MAX_SHARED_BUFFER = 256 * 1024 };

/* In place of a size, for what is derived from the object at an address. */
enum { STEPS = -1, MATRIX = -2, ROWS = -3 };

static char *make_room(struct xti_tables *tables, int64_t size) {
  struct xti_gpu_buffer *current = tables->buffers;
  if (!current || tables->used + size > current->capacity) {
    const int64_t usual =
        current ? xti_min(2 * current->capacity, MAX_SHARED_BUFFER) : FIRST_BUFFER;
    struct xti_gpu_buffer *buffer =
        xti_gpu_buffer_take(tables->gpu, XTI_DEVICE_MEMORY, xti_max(size, usual));
    if (!buffer) return NULL;
    buffer->next = current;
    tables->buffers = buffer;
    tables->used = 0;
  }
  char *room = tables->buffers->data + tables->used;
  tables->used += xti_ceil_div(size, XTI_WIDEST_WORD) * XTI_WIDEST_WORD;
  return room;
}

const void *xti_tables_add(struct xti_tables *tables, const void *data, int64_t size) {
  const struct xti_gpu *gpu = tables->gpu;
  char *room = xti_status() || !data || size == 0 ? NULL : make_room(tables, size);
  if (room && !gpu->ops->copy(&gpu->queue, XTI_TO_DEVICE, room, data, size))
    gpu->ops->finish(&gpu->queue);
  return room;
}

static const void *find(const struct xti_tables *tables, const void *object, int64_t size) {
  return xti_hash_table_get(&tables->copied, (uintptr_t)object, (uint64_t)size);
}

static const void *remember(struct xti_tables *tables, const void *object, int64_t size,
                            const void *copy) {
  return xti_hash_table_set(&tables->copied, (uintptr_t)object, (uint64_t)size, copy);
}

const void *xti_tables_share(struct xti_tables *tables, const void *data, int64_t size) {
  const void *known = find(tables, data, size);
  return known ? known : remember(tables, data, size, xti_tables_add(tables, data, size));
}

/* Replaces a pointer to `count` entries by its copy. NULL stays NULL. */
#define MOVE(pointer, count)                                                                       \
  ((pointer) = (void *)xti_tables_share(tables, pointer, (count) * (int64_t)sizeof *(pointer)))

const struct xti_step *xti_tables_share_steps(struct xti_tables *tables,
                                              const struct xti_plan *plan) {
  const struct xti_step *copy = find(tables, plan, STEPS);
  struct xti_step *steps = copy ? NULL : xti_duplicate(plan->steps, plan->num_steps, sizeof *steps);
  if (!steps) return copy;
  for (int i = 0; i < plan->num_steps; i++) {
    struct xti_block *block = &steps[i].block;
    MOVE(block->list, block->count);
    MOVE(block->row_list, block->rows);
    MOVE(block->totals, block->count + 1);
  }
  copy = xti_tables_add(tables, steps, plan->num_steps * (int64_t)sizeof *steps);
  free(steps);
  return remember(tables, plan, STEPS, copy);
}

const struct xti_matrix *xti_tables_share_matrix(struct xti_tables *tables,
                                                 const struct xti_matrix *matrix) {
  const struct xti_matrix *known = find(tables, matrix, MATRIX);
  if (known) return known;
  const int64_t entries = matrix->starts[matrix->num_rows];
  struct xti_matrix copy = *matrix;
  MOVE(copy.starts, (int64_t)copy.num_rows + 1);
  MOVE(copy.columns, entries);
  MOVE(copy.weights, entries * copy.num_outputs);
  MOVE(copy.norms, entries / copy.num_inputs);
  MOVE(copy.fixed_values, copy.num_fixed);
  copy.band_ends = NULL;
  copy.targets = NULL;
  copy.ordinals = NULL;
  return remember(tables, matrix, MATRIX, xti_tables_add(tables, &copy, sizeof copy));
}

const int *xti_tables_share_rows(struct xti_tables *tables, const struct xti_matrix *matrix) {
  const int count = matrix->num_rows + matrix->num_fixed;
  const int *copy = find(tables, matrix, ROWS);
  int *rows = copy ? NULL : xti_alloc(count, sizeof *rows);
  if (!rows) return copy;
  for (int row = 0; row < count; row++) rows[matrix->ordinals[row]] = row;
  copy = xti_tables_add(tables, rows, count * (int64_t)sizeof *rows);
  free(rows);
  return remember(tables, matrix, ROWS, copy);
}
