/* Lists that are stored as a flat array. */
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/lifecycle.h"
#include "index/inspect.h"
#include "index/list.h"

#ifdef __x86_64__
#include <immintrin.h>

/* Does the work of fill_vector for whole blocks, and gives how many indices it has done. */
__attribute__((target("avx2"))) static int fill_blocks(struct xti_list *list, const char *source) {
  enum { LANES = 4, CHAINS = 4, BLOCK = LANES * CHAINS };
  __m256i min[CHAINS], max[CHAINS];
  for (int c = 0; c < CHAINS; c++) min[c] = max[c] = _mm256_loadu_si256((const __m256i *)source);
  _mm256_storeu_si256(list->flat, min[0]);
  /* That has done the indices before the first aligned store. */
  const int head = (int)(-(uintptr_t)list->flat % sizeof(__m256i) / sizeof(Xt_int));
  __m256i *out = (__m256i *)((Xt_int *)list->flat + head);
  const __m256i *in = (const __m256i *)(source + (size_t)head * sizeof(Xt_int));
  const int blocks = (list->count - head) / BLOCK;
  for (int b = 0; b < blocks; b++)
#pragma GCC unroll 4
    for (int c = 0; c < CHAINS; c++) {
      __m256i values = _mm256_loadu_si256(in++);
      _mm256_storeu_si256(out++, values);
      min[c] = _mm256_blendv_epi8(min[c], values, _mm256_cmpgt_epi64(min[c], values));
      max[c] = _mm256_blendv_epi8(max[c], values, _mm256_cmpgt_epi64(values, max[c]));
    }
  for (int i = 0; i < BLOCK; i++) {
    list->min = xti_min(list->min, min[i / LANES][i % LANES]);
    list->max = xti_max(list->max, max[i / LANES][i % LANES]);
  }
  return head + blocks * BLOCK;
}
#endif

/* Copies `source`, which may be `indices` itself, and finds its range in the same pass. */
static Xt_idxlist fill_vector(Xt_int *indices, const char *source, int count) {
  struct xti_list list = {
      .kind = XTI_VECTOR, .count = count, .min = XT_INT_MAX, .max = XT_INT_MIN, .flat = indices};
  int done = 0;
#ifdef __x86_64__
  if (count >= 64 && xti_vectors_allowed && __builtin_cpu_supports("avx2"))
    done = fill_blocks(&list, source);
#endif
  Xt_int min = list.min, max = list.max;
  for (Xt_int index; done < count; done++) {
    memcpy(&index, source + (size_t)done * sizeof index, sizeof index);
    indices[done] = index;
    min = xti_min(min, index);
    max = xti_max(max, index);
  }
  list.min = min;
  list.max = max;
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
