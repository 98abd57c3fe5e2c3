/* The queries for the positions of indices. */
#include "index/finder.h"
#include "index/section.h"

static int open_query(struct xti_finder *finder, Xt_idxlist idxlist, const Xt_int *indices,
                      int count, const int *positions) {
  return xti_check_list(idxlist) || xti_check_array(indices, count, "the indices") ||
         xti_check_array(positions, count, "the positions") ||
         xti_finder_open(finder, idxlist->list, count);
}

static inline int find_one(Xt_idxlist idxlist, Xt_int index, int *position, int offset) {
  struct xti_finder finder;
  if (idxlist && position && idxlist->list->kind == XTI_SECTION && offset <= 0)
    *position = xti_section_position(idxlist->list, index); /* quicker than opening a finder */
  else if (!open_query(&finder, idxlist, &index, 1, position))
    *position = xti_find(&finder, index, offset);
  else
    return -1;
  return *position < 0;
}

int xt_idxlist_get_position_of_index_off(Xt_idxlist idxlist, Xt_int index, int *position,
                                         int offset) {
  XTI_API;
  return find_one(idxlist, index, position, offset);
}

int xt_idxlist_get_position_of_index(Xt_idxlist idxlist, Xt_int index, int *position) {
  XTI_API;
  return find_one(idxlist, index, position, 0);
}

int xt_idxlist_get_positions_of_indices(Xt_idxlist idxlist, const Xt_int *indices, int num_indices,
                                        int *positions, int single_match_only) {
  XTI_API;
  struct xti_finder finder;
  if (open_query(&finder, idxlist, indices, num_indices, positions)) return -1;
  int missing = xti_find_all(&finder, indices, num_indices, positions);
  int surplus = single_match_only ? xti_find_repeats(&finder, indices, num_indices, positions) : 0;
  return surplus < 0 ? -1 : missing + surplus;
}

int xt_idxlist_get_positions_of_indices_off(Xt_idxlist idxlist, const Xt_int *indices,
                                            int num_indices, int *positions, int *offsets) {
  XTI_API;
  struct xti_finder finder;
  if (xti_check_on_host(offsets, "offsets") ||
      open_query(&finder, idxlist, indices, num_indices, positions))
    return -1;
  bool missing = false;
  for (int i = 0; i < num_indices; i++) {
    positions[i] = xti_find(&finder, indices[i], offsets ? offsets[i] : 0);
    missing |= positions[i] < 0;
  }
  return missing;
}
