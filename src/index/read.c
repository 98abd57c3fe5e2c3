/* Finds the indices at positions: directly in a vector, by binary search among stripes, and by
 * one division a loop in a section. */
#include <string.h>

#include "base/alloc.h"
#include "base/search.h"
#include "index/section.h"

struct Xt_stripe xti_list_row(const struct xti_list *list, int row) {
  if (list->kind == XTI_STRIPES) return list->stripes[row];
  const struct xti_subarray *box = list->box;
  return (struct Xt_stripe){xti_subarray_index(box, 1, (unsigned)row), box->loops[0].stride,
                            box->loops[0].count};
}

void xti_stripe_expand(struct Xt_stripe stripe, Xt_int *indices) {
  typedef uint64_t pair __attribute__((vector_size(16)));
  uint64_t start = (uint64_t)stripe.start, stride = (uint64_t)stripe.stride;
  pair low = {start, start + stride}, high = low + 2 * stride;
  int done = 0;
  for (; done < stripe.nstrides - 3; done += 4, low += 4 * stride, high += 4 * stride) {
    memcpy(indices + done, &low, sizeof low);
    memcpy(indices + done + 2, &high, sizeof high);
  }
  for (; done < stripe.nstrides; done++) indices[done] = xti_stripe_index(stripe, done);
}

/* Nested loops need no division for each row. */
static void expand_loop(const struct xti_subarray *box, int depth, Xt_int first, Xt_int *indices) {
  struct xti_subarray_loop loop = box->loops[depth];
  if (depth == 0) xti_stripe_expand((struct Xt_stripe){first, loop.stride, loop.count}, indices);
  for (int iteration = 0; depth > 0 && iteration < loop.count; iteration++)
    expand_loop(box, depth - 1, first + iteration * loop.stride, indices + iteration * loop.points);
}

void xti_list_expand(const struct xti_list *list, Xt_int *indices) {
  if (list->count == 0) return;
  switch (list->kind) {
  case XTI_VECTOR: memmove(indices, list->flat, (size_t)list->count * sizeof *indices); break;
  case XTI_SECTION:
    expand_loop(list->box, list->box->num_loops - 1, list->box->first, indices);
    break;
  case XTI_STRIPES:
    for (int i = 0; i < list->num_rows; i++)
      xti_stripe_expand(list->stripes[i], indices + list->stripe_positions[i]);
  }
}

int xt_idxlist_get_indices(Xt_idxlist idxlist, Xt_int *indices) {
  XTI_API;
  if (xti_check_list(idxlist) || xti_check_array(indices, idxlist->list->count, "the indices"))
    return XT_ERR_ARGUMENT;
  xti_list_expand(idxlist->list, indices);
  return 0;
}

const Xt_int *xt_idxlist_get_indices_const(Xt_idxlist idxlist) {
  XTI_API;
  if (xti_check_list(idxlist)) return NULL;
  struct xti_list *list = idxlist->list;
  if (list->flat || list->count == 0) return list->flat;
  Xt_int *indices = xti_alloc(list->count, sizeof *indices);
  if (indices) xti_list_expand(list, indices);
  return xti_cache_publish(&list->flat, indices);
}

/* `*row` is the stripe to try first, and becomes the one that holds the position. */
static inline Xt_int index_in_stripes(const struct xti_list *list, int position, int *row) {
  const int *starts = list->stripe_positions;
  if (position < starts[*row] || position >= starts[*row + 1])
    *row = xti_interval_of(starts, list->num_rows, position);
  return xti_stripe_index(list->stripes[*row], position - starts[*row]);
}

static inline Xt_int index_at(const struct xti_list *list, const Xt_int *flat, int position,
                              int *row) {
  if (flat) return flat[position];
  if (list->kind == XTI_SECTION) return xti_subarray_index(list->box, 0, (unsigned)position);
  return index_in_stripes(list, position, row);
}

int xt_idxlist_get_index_at_position(Xt_idxlist idxlist, int position, Xt_int *index) {
  XTI_API;
  if (xti_check_list(idxlist) || xti_check_pointer(index, "the index")) return -1;
  if (position < 0 || position >= idxlist->list->count) return 1;
  *index = index_at(idxlist->list, idxlist->list->flat, position, &(int){0});
  return 0;
}

int xt_idxlist_get_indices_at_positions(Xt_idxlist idxlist, const int *positions, int num_pos,
                                        Xt_int *indices, Xt_int undef_idx) {
  XTI_API;
  if (xti_check_list(idxlist) || xti_check_array(positions, num_pos, "the positions") ||
      xti_check_array(indices, num_pos, "the indices"))
    return -1;
  const struct xti_list *list = idxlist->list;
  const Xt_int *flat = list->flat;
  const unsigned count = (unsigned)list->count;
  int outside = 0, row = 0;
  int i = 0;
  for (; flat && i < num_pos && (unsigned)positions[i] < count; i++)
    indices[i] = flat[positions[i]];
  for (; i < num_pos; i++) {
    if ((unsigned)positions[i] < count)
      indices[i] = index_at(list, flat, positions[i], &row);
    else {
      indices[i] = undef_idx;
      outside++;
    }
  }
  return outside;
}
