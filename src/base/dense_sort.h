/* Stable sorts for keys that fill much of a known range, as a model's indices and offsets do. */
#ifndef XTI_BASE_DENSE_SORT_H
#define XTI_BASE_DENSE_SORT_H

#include <stdbool.h>
#include <stdint.h>

/* Writes the indices ascending, with their positions, and gives their number. They lie from `low`
 * to `high`. With `drop_repeats` only the first position of each is kept. Gives 0 after a failure,
 * and where the radix sort (sort.h) is the better choice. */
int xti_sort_dense(const int64_t *indices, int count, int64_t low, int64_t high, bool drop_repeats,
                   int64_t *sorted, int *positions);

/* Sorts at least one offset, none negative or above `high`, and writes where each came from. */
int xti_sort_offsets(int *offsets, int count, int high, int *origins);

#endif
