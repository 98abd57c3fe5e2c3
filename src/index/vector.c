/* Lists that are stored as a flat array. */
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "index/inspect.h"
#include "index/list.h"

/* Copies `source`, which may be `indices` itself, and finds its range in the same pass. */
static Xt_idxlist fill_vector(Xt_int *indices, const char *source, int count) {
  Xt_int min[2] = {XT_INT_MAX, XT_INT_MAX}, max[2] = {XT_INT_MIN, XT_INT_MIN};
  for (int64_t i = 0; i < count; i += 2) { /* two chains of comparisons overlap */
    int64_t next = xti_min(i + 1, count - 1);
    Xt_int a, b;
    memcpy(&a, source + (size_t)i * sizeof a, sizeof a);
    memcpy(&b, source + (size_t)next * sizeof b, sizeof b);
    indices[i] = a, indices[next] = b;
    min[0] = xti_min(min[0], a), max[0] = xti_max(max[0], a);
    min[1] = xti_min(min[1], b), max[1] = xti_max(max[1], b);
  }
  struct xti_list list = {.kind = XTI_VECTOR,
                          .count = count,
                          .min = xti_min(min[0], min[1]),
                          .max = xti_max(max[0], max[1]),
                          .flat = indices};
  if (list.min >= -XT_INT_MAX) return xti_list_new(&list);
  int position = 0;
  while (position < count && indices[position] != list.min) position++;
  xti_record(XT_ERR_RANGE, "passed %" XT_INT_FMT " (position %d), which is below -XT_INT_MAX",
             list.min, position);
  free(indices);
  return NULL;
}

Xt_idxlist xti_vector_adopt(Xt_int *indices, int count) {
  return fill_vector(indices, (const char *)indices, count);
}

Xt_idxlist xti_vector_copy(const void *indices, int count) {
  Xt_int *copy = xti_alloc(count, sizeof *copy);
  return copy ? fill_vector(copy, indices, count) : NULL;
}

Xt_idxlist xt_idxvec_new(const Xt_int *indices, int num_indices) {
  XTI_API;
  if (xti_check_running() || xti_check_array(indices, num_indices, "the indices")) return NULL;
  return xti_vector_copy(indices, num_indices);
}

const Xt_int *xti_idxlist_vector(Xt_idxlist list) {
  return list->list->kind == XTI_VECTOR ? list->list->flat : NULL;
}
