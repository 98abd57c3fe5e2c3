/* Sorts indices with a bitmap of their range: the place of an index in the sorted order is the
 * number of set bits below its own. It takes two passes over the indices and two over the
 * bitmap, and is used in place of the radix sort when at least one in 64 indices of the range
 * occurs. */
#ifndef XTI_XMAP_DENSE_H
#define XTI_XMAP_DENSE_H

#include <stdbool.h>
#include <stdint.h>

/* Writes each distinct index, ascending, and its first position, and gives their number. Gives 0 in
 * three cases: after a failure; if the indices, which lie from `low` to `high`, are too sparse; and
 * if one occurs twice and `drop_repeats` is not set. */
int xti_sort_dense(const int64_t *indices, int count, int64_t low, int64_t high, bool drop_repeats,
                   int64_t *sorted, int *positions);

#endif
