/* Stable radix sorts. Their time is linear, and they skip the bits in which no two keys differ. */
#ifndef XTI_BASE_SORT_H
#define XTI_BASE_SORT_H

#include <stdint.h>

/* Sorts `keys` ascending and moves `values`, which may be NULL, along with them. Sorted input costs
 * one pass and no memory; other input needs a second copy of both arrays. */
int xti_sort_int64(int64_t *keys, int *values, int64_t count);
int xti_sort_int(int *keys, int *values, int64_t count);

/* Writes `keys` ascending to `sorted`, and where each came from to `origins`. It is faster than
 * copying and sorting, and needs little more memory. */
int xti_sort_copy(const int64_t *keys, int count, int64_t *sorted, int *origins);

#endif
