/* Sorting without comparisons, for indices that fill a fair share of their range. */
#ifndef XTI_XMAP_DENSE_H
#define XTI_XMAP_DENSE_H

#include <stdbool.h>
#include <stdint.h>

/* Writes each distinct index, ascending, and its first position, and gives their number. Gives 0
 * after a failure, if the indices from `low` to `high` are too sparse, and if one occurs twice
 * unless `drop_repeats` is set. */
int xti_sort_dense(const int64_t *indices, int count, int64_t low, int64_t high, bool drop_repeats,
                   int64_t *sorted, int *positions);

#endif
