/* Growing arrays of indices. Running out of memory ends the program. */
#ifndef TOOLS_ARRAYS_H
#define TOOLS_ARRAYS_H

#include <crosstide/core.h>
#include <stdbool.h>

enum { EXIT_WRONG_VALUES = 1, EXIT_BAD_INPUT = 2 };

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
double machine_memory(void);

void array_push(struct array *array, Xt_int item);
void array_sort(struct array array);

static inline void rows_end(struct rows *rows) { array_push(&rows->ends, rows->values.count); }
/* A view, which owns nothing. */
struct array rows_get(const struct rows *rows, int64_t row);
void rows_free(struct rows *rows);

int compare_indices(const void *a, const void *b);

#endif
