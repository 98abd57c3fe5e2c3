/* Binary search in ascending arrays, and the order by rank in which lists of peers are kept.
 *
 * A search takes log2(count) steps, none of which branches on the data. A lower bound is the
 * number of the first entry that is at least `key`, or `count` if there is none. For the first
 * entry that is greater than `key`, pass `key + 1`. */
#ifndef XTI_BASE_SEARCH_H
#define XTI_BASE_SEARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline int64_t xti_search_entry(const void *entry, bool is_int64) {
  return is_int64 ? *(const int64_t *)entry : *(const int *)entry;
}

/* The search itself, over at least one entry, `stride` bytes apart: the last that is below `key`,
 * or else the first. In this form compilers choose between the halves with a conditional move. */
static inline __attribute__((always_inline)) const char *
xti_search_last_below(const void *entries, size_t stride, bool is_int64, int64_t count,
                      int64_t key) {
  const char *first = entries;
  for (; count > 1; count -= count / 2) {
    const char *middle = first + (size_t)(count / 2) * stride;
    first = xti_search_entry(middle, is_int64) < key ? middle : first;
  }
  return first;
}

static inline __attribute__((always_inline)) int64_t
xti_search(const void *entries, size_t stride, bool is_int64, int64_t count, int64_t key) {
  if (count <= 0) return 0;
  const char *first = xti_search_last_below(entries, stride, is_int64, count, key);
  const size_t skipped = (size_t)(first - (const char *)entries) / stride;
  return (int64_t)skipped + (xti_search_entry(first, is_int64) < key);
}

static inline int64_t xti_lower_bound(const int64_t *keys, int64_t count, int64_t key) {
  return xti_search(keys, sizeof *keys, true, count, key);
}

static inline int xti_lower_bound_int(const int *keys, int count, int64_t key) {
  return (int)xti_search(keys, sizeof *keys, false, count, key);
}

/* Which of `count` consecutive intervals holds `key`, given their starts. It saves one step. */
static inline int xti_interval_of(const int *starts, int count, int64_t key) {
  return (int)((const int *)xti_search_last_below(starts, sizeof *starts, false, count, key + 1) -
               starts);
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
