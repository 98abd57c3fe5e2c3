/* YAXT's sorts. All are radix sorts, which take linear time and a second copy of the data. They
 * differ only in the order of equal keys. */
#define XT_NO_ARGUMENT_CHECKS /* this file defines checked functions */
#include <yaxt.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"

void (*xt_sort_int)(int *, size_t) = xt_quicksort_int;
void (*xt_sort_int_permutation)(int *, size_t, int *) = xt_quicksort_int_permutation;
void (*xt_sort_xt_int)(Xt_int *, size_t) = xt_quicksort_xt_int;
void (*xt_sort_xt_int_permutation)(Xt_int *, size_t, int *) = xt_quicksort_xt_int_permutation;
void (*xt_sort_index)(Xt_int *, int, int *, int) = xt_quicksort_index;
void (*xt_sort_idxpos)(idxpos_type *, size_t) = xt_quicksort_idxpos;

/* Equal keys either keep their order, or are ordered by the values that move with them. */
enum ties { KEEP_TIES, ORDER_TIES };

static int sort_indices(Xt_int *keys, int *values, int64_t count, enum ties ties) {
  if (xti_check_array(keys, count, "a") || xti_sort_int64(keys, values, count)) return xti_status();
  if (ties == KEEP_TIES || !values) return 0;
  for (int64_t first = 0, end = 0; first < count; first = end) {
    while (end < count && keys[end] == keys[first]) end++;
    if (end - first > 1 && xti_sort_int(values + first, NULL, end - first)) break;
  }
  return xti_status();
}

static void sort_pairs(idxpos_type *pairs, int64_t count, enum ties ties) {
  if (xti_check_array(pairs, count, "v")) return;
  Xt_int *keys = xti_alloc(count, sizeof *keys);
  int *values = xti_alloc(count, sizeof *values);
  if (keys && values) {
    for (int64_t i = 0; i < count; i++) {
      keys[i] = pairs[i].idx;
      values[i] = pairs[i].pos;
    }
    if (!sort_indices(keys, values, count, ties))
      for (int64_t i = 0; i < count; i++) pairs[i] = (idxpos_type){keys[i], values[i]};
  }
  free(keys);
  free(values);
}

static void sort_with_reset(Xt_int *keys, int count, int *values, int reset, enum ties ties) {
  if (reset && values && count > 0) xt_assign_id_map_int((size_t)count, values, 0);
  sort_indices(keys, values, count, reset ? KEEP_TIES : ties);
}

void xt_assign_id_map_int(size_t n, int *a, int ofs) {
  XTI_API;
  if (xti_check_array(a, (int64_t)n, "a")) return;
  if (n > (size_t)((int64_t)INT_MAX - ofs + 1))
    xti_record(XT_ERR_RANGE, "asked for %zu numbers from %d, which overflows an int", n, ofs);
  else
    for (int64_t i = 0; i < (int64_t)n; i++) a[i] = (int)(ofs + i);
}

void xt_quicksort_int(int *a, size_t n) {
  XTI_API;
  if (!xti_check_array(a, (int64_t)n, "a")) xti_sort_int(a, NULL, (int64_t)n);
}

void xt_mergesort_int(int *a, size_t n) {
  XTI_API;
  xt_quicksort_int(a, n);
}

void xt_quicksort_xt_int(Xt_int *a, size_t n) {
  XTI_API;
  sort_indices(a, NULL, (int64_t)n, KEEP_TIES);
}

void xt_mergesort_xt_int(Xt_int *a, size_t n) {
  XTI_API;
  xt_quicksort_xt_int(a, n);
}

void xt_quicksort_int_permutation(int *a, size_t n, int *permutation) {
  XTI_API;
  const int64_t count = (int64_t)n;
  if (xti_check_array(a, count, "a") || xti_check_array(permutation, count, "permutation")) return;
  /* The sort is stable, so the minor key goes first. */
  if (!xti_sort_int(permutation, a, count)) xti_sort_int(a, permutation, count);
}

void xt_quicksort_xt_int_permutation(Xt_int *a, size_t n, int *permutation) {
  XTI_API;
  if (!xti_check_array(permutation, (int64_t)n, "permutation"))
    sort_indices(a, permutation, (int64_t)n, ORDER_TIES);
}

void xt_mergesort_int_permutation(int *a, size_t n, int *permutation) {
  XTI_API;
  xt_quicksort_int_permutation(a, n, permutation);
}

void xt_mergesort_xt_int_permutation(Xt_int *a, size_t n, int *permutation) {
  XTI_API;
  xt_quicksort_xt_int_permutation(a, n, permutation);
}

void xt_quicksort_index(Xt_int *a, int n, int *idx, int reset_index) {
  XTI_API;
  sort_with_reset(a, n, idx, reset_index, ORDER_TIES);
}

void xt_mergesort_index(Xt_int *a, int n, int *idx, int reset_index) {
  XTI_API;
  sort_with_reset(a, n, idx, reset_index, KEEP_TIES);
}

void xt_quicksort_idxpos(idxpos_type *v, size_t n) {
  XTI_API;
  sort_pairs(v, (int64_t)n, ORDER_TIES);
}

void xt_mergesort_idxpos(idxpos_type *v, size_t n) {
  XTI_API;
  sort_pairs(v, (int64_t)n, KEEP_TIES);
}
