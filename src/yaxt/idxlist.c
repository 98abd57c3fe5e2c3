/* YAXT's questions about the order of an index list. A list of stripes is read stripe by stripe, so
 * that it is expanded to an array only where it has to be sorted. */
#include <yaxt.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"
#include "index/list.h"

/* The values that xt_idxlist_get_sorting returns. */
enum { DESCENDING = -1, UNSORTED, ASCENDING, EMPTY, CONSTANT };

static int get_sorting(const struct xti_list *list) {
  if (list->count == 0) return EMPTY;
  bool rises = false;
  bool falls = false;
  if (list->kind == XTI_VECTOR) {
    const Xt_int *indices = list->flat;
    for (int i = 1; i < list->count && !(rises && falls); i++) {
      rises |= indices[i] > indices[i - 1];
      falls |= indices[i] < indices[i - 1];
    }
  } else {
    Xt_int previous = xti_list_row(list, 0).start;
    for (int row = 0; row < list->num_rows && !(rises && falls); row++) {
      const struct Xt_stripe stripe = xti_list_row(list, row);
      const Xt_int last = xti_stripe_index(stripe, stripe.nstrides - 1);
      rises |= stripe.start > previous || last > stripe.start;
      falls |= stripe.start < previous || last < stripe.start;
      previous = last;
    }
  }
  if (rises) return falls ? UNSORTED : ASCENDING;
  return falls ? DESCENDING : CONSTANT;
}

int xt_idxlist_get_sorting(Xt_idxlist idxlist) {
  XTI_API;
  return xti_check_list(idxlist) ? UNSORTED : get_sorting(idxlist->list);
}

Xt_idxlist xt_idxlist_sorted_copy(Xt_idxlist idxlist) {
  XTI_API;
  if (xti_check_running() || xti_check_list(idxlist)) return NULL;
  const struct xti_list *list = idxlist->list;
  if (get_sorting(list) >= ASCENDING) return xt_idxlist_copy(idxlist);
  Xt_int *indices = xti_alloc(list->count, sizeof *indices);
  if (!indices) return NULL;
  xti_list_expand(list, indices);
  if (!xti_sort_int64(indices, NULL, list->count)) return xti_vector_adopt(indices, list->count);
  free(indices);
  return NULL;
}

Xt_idxlist xt_idxlist_sorted_copy_custom(Xt_idxlist idxlist, Xt_config config) {
  XTI_API;
  (void)config;
  return xt_idxlist_sorted_copy(idxlist);
}

int xt_idxlist_get_num_index_stripes(Xt_idxlist idxlist) {
  XTI_API;
  struct Xt_stripe *stripes;
  int count;
  if (xt_idxlist_get_index_stripes(idxlist, &stripes, &count)) return -1;
  free(stripes);
  return count;
}

int xt_idxlist_is_stripe_conversion_profitable(Xt_idxlist idxlist, Xt_config config) {
  XTI_API;
  if (xti_check_list(idxlist)) return -1;
  const struct xti_list *list = idxlist->list;
  if (list->kind != XTI_VECTOR || list->count <= xt_config_get_idxvec_autoconvert_size(config))
    return 0;
  const int count = xt_idxlist_get_num_index_stripes(idxlist);
  if (count < 0) return -1;
  return (size_t)count * sizeof(struct Xt_stripe) < (size_t)list->count * sizeof(Xt_int);
}
