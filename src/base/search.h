/* Binary search in ascending arrays, and the order by rank in which lists of peers are kept.
 *
 * A search takes log2(count) steps, none of which branches on the data. Each function gives the
 * number of the first entry that is at least `key`, or `count` if there is none. For the first
 * entry that is greater than `key`, pass `key + 1`. */
#ifndef XTI_BASE_SEARCH_H
#define XTI_BASE_SEARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The search itself, over entries that lie `stride` bytes apart. Use the functions below. */
static inline __attribute__((always_inline)) int64_t
xti_search(const void *entries, size_t stride, bool is_int64, int64_t count, int64_t key) {
  int64_t first = 0;
  for (; count > 0; count /= 2) {
    const void *middle = (const char *)entries + (size_t)(first + count / 2) * stride;
    const int64_t value = is_int64 ? *(const int64_t *)middle : *(const int *)middle;
    /* A mask, because compilers turn a conditional here into a branch that is mispredicted. */
    first += -(int64_t)(value < key) & (count - count / 2);
  }
  return first;
}

static inline int64_t xti_lower_bound(const int64_t *keys, int64_t count, int64_t key) {
  return xti_search(keys, sizeof *keys, true, count, key);
}

static inline int xti_lower_bound_int(const int *keys, int count, int64_t key) {
  return (int)xti_search(keys, sizeof *keys, false, count, key);
}

/* Searches one member, an int or an int64_t, of an array of structs. If `end` is a running total,
 * the item that holds `position` is number XTI_LOWER_BOUND_BY(items, count, end, position + 1). */
#define XTI_LOWER_BOUND_BY(items, count, member, key)                                              \
  ((count) > 0 ? xti_search(&(items)->member, sizeof *(items),                                     \
                            _Generic((items)->member, int                                          \
                                     : false, int64_t                                              \
                                     : true),                                                      \
                            count, key)                                                            \
               : 0)

/* For qsort and bsearch: orders ints, or structs whose first member is an int, such as a rank. */
static inline int xti_compare_ranks(const void *left, const void *right) {
  const int a = *(const int *)left, b = *(const int *)right;
  return (a > b) - (a < b);
}

#endif
