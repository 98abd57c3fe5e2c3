/* How a list is stored, for builders that are faster when they know. Neither call can fail. */
#ifndef XTI_INDEX_INSPECT_H
#define XTI_INDEX_INSPECT_H

#include <crosstide/idxlist.h>
#include <stdbool.h>

enum { XTI_SECTION_MAX_DIMS = 8 };

/* The arguments of xt_idxsection_new: C's order, and a box that lies within its grid. */
struct xti_section {
  Xt_int start; /* the index of the grid's first point, not of the box's */
  int num_dims;
  Xt_int global_size[XTI_SECTION_MAX_DIMS];
  Xt_int local_start[XTI_SECTION_MAX_DIMS];
  int local_size[XTI_SECTION_MAX_DIMS];
};

/* False for other kinds of list, and for sections that are empty, have a negative size or have
 * more than XTI_SECTION_MAX_DIMS dimensions. */
bool xti_idxlist_as_section(Xt_idxlist list, struct xti_section *section);

/* The stored array, or NULL if the list is empty or is not stored flat. Never expands a list. */
const Xt_int *xti_idxlist_vector(Xt_idxlist list);

#endif
