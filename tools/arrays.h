/* Growing arrays of indices. Running out of memory ends the program. */
#ifndef TOOLS_ARRAYS_H
#define TOOLS_ARRAYS_H

#include <crosstide/core.h>
#include <stdbool.h>

enum { EXIT_WRONG_VALUES = 1, EXIT_BAD_INPUT = 2 };

enum { SRC, DST };

/* Both start zeroed. */
struct array {
  Xt_int *items;
  int64_t count, capacity;
};

struct rows {
  struct array values;
  struct array ends; /* where in `values` each row ends */
};

void *allocate_zeroed(int64_t count, size_t size);
void *reallocate(void *memory, int64_t count, size_t size);
double machine_memory(void);

void array_push(struct array *array, Xt_int item);
void array_append(struct array *array, struct array more);
void array_sort(struct array array);

static inline void rows_end(struct rows *rows) { array_push(&rows->ends, rows->values.count); }
/* A view, which owns nothing. */
struct array rows_get(const struct rows *rows, int64_t row);
/* Row k lists, in order, the positions at which `keys` has the value k. */
struct rows rows_group(const struct array *keys, int64_t num_rows);
void rows_free(struct rows *rows);

/* For each index from 0 to `points`, 1 more than the lowest row that has it or its negative, and 0
 * if none has. Index 0 is a hole, which nobody owns. The caller frees it. */
int *find_owners(const struct rows *slots, int64_t points);

int compare_indices(const void *a, const void *b);

#endif
