/* Growing arrays of indices, and tables whose rows differ in length. */
#include "arrays.h"

#include <stdlib.h>
#include <unistd.h>

static void *checked(void *memory, int64_t count, size_t size) {
  if (memory) return memory;
  fprintf(stderr, "crosstide-replay: out of memory for %" PRId64 " items of %zu bytes\n", count,
          size);
  exit(EXIT_BAD_INPUT);
}

double machine_memory(void) {
  return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

void *allocate_zeroed(int64_t count, size_t size) {
  return checked(calloc(count > 0 ? (size_t)count : 1, size), count, size);
}

void *reallocate(void *memory, int64_t count, size_t size) {
  return checked(realloc(memory, (size_t)count * size), count, size);
}

void array_push(struct array *array, Xt_int item) {
  if (array->count == array->capacity) {
    array->capacity = 2 * array->capacity + 16;
    array->items = reallocate(array->items, array->capacity, sizeof item);
  }
  array->items[array->count++] = item;
}

void array_append(struct array *array, struct array more) {
  for (int64_t i = 0; i < more.count; i++) array_push(array, more.items[i]);
}

int compare_indices(const void *a, const void *b) {
  const Xt_int x = *(const Xt_int *)a, y = *(const Xt_int *)b;
  return (x > y) - (x < y);
}

void array_sort(struct array array) {
  if (array.count > 1)
    qsort(array.items, (size_t)array.count, sizeof *array.items, compare_indices);
}

struct array rows_get(const struct rows *rows, int64_t row) {
  const int64_t start = row > 0 ? rows->ends.items[row - 1] : 0,
                count = rows->ends.items[row] - start;
  return (struct array){count > 0 ? rows->values.items + start : NULL, count, 0};
}

struct rows rows_group(const struct array *keys, int64_t num_rows) {
  Xt_int *positions = allocate_zeroed(keys->count, sizeof *positions);
  Xt_int *next = allocate_zeroed(num_rows + 1, sizeof *next); /* ends up as the rows' ends */
  for (int64_t i = 0; i < keys->count; i++) next[keys->items[i] + 1]++;
  for (int64_t row = 1; row < num_rows; row++) next[row] += next[row - 1];
  for (int64_t i = 0; i < keys->count; i++) positions[next[keys->items[i]]++] = i;
  return (struct rows){{positions, keys->count, keys->count}, {next, num_rows, num_rows}};
}

int *find_owners(const struct rows *slots, int64_t points) {
  int *owners = allocate_zeroed(points + 1, sizeof *owners);
  for (int rank = (int)slots->ends.count - 1; rank >= 0; rank--) {
    const struct array row = rows_get(slots, rank);
    for (int64_t i = 0; i < row.count; i++) owners[llabs(row.items[i])] = rank + 1;
  }
  owners[0] = 0;
  return owners;
}

void rows_free(struct rows *rows) {
  free(rows->values.items);
  free(rows->ends.items);
  *rows = (struct rows){0};
}
