/* A rank's source or destination list in ascending order, for the directory. A list is kept as
 * index runs if it has them. Otherwise it is sorted index by index, in linear time, and searched
 * for runs again. */
#ifndef XTI_XMAP_SORTED_LIST_H
#define XTI_XMAP_SORTED_LIST_H

#include <crosstide/core.h>

#include "xmap/index_run.h"

/* Either `points` or `runs` is used. The local id of a point is its place in `points`. */
struct xti_sorted_list {
  const int64_t *points;
  bool borrows_points; /* from a list that ascends as it is */
  int num_points;
  struct xti_index_runs runs;
  int *positions; /* of each local id; NULL if the local ids are positions */
};

/* Start from {0}. With `unique`, only the first position of each index is kept. */
int xti_sorted_list_init(struct xti_sorted_list *sorted, Xt_idxlist list, bool unique);

/* Frees all but `positions`. */
void xti_sorted_list_drop_indices(struct xti_sorted_list *sorted);

#endif
