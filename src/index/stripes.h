/* A growing array of stripes, from which a list is made. */
#ifndef XTI_INDEX_STRIPES_H
#define XTI_INDEX_STRIPES_H

#include "index/list.h"

/* Starts zeroed. */
struct xti_stripes {
  struct Xt_stripe *items;
  int64_t count, capacity;
};

/* Appends a valid stripe, joining it to the last one where it continues that. The caller keeps the
 * number of indices within an int. */
int xti_stripes_add(struct xti_stripes *stripes, struct Xt_stripe stripe);
int xti_stripes_add_list(struct xti_stripes *stripes, const struct xti_list *list);

/* Makes the list, or only frees the stripes if `status` is not 0. */
Xt_idxlist xti_stripes_finish(struct xti_stripes *stripes, int status);

#endif
