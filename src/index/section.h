/* A section is a box within a grid. It is stored as it was given, and as the nested loops that
 * list its indices, so that a query takes one step a loop whatever the section's size. */
#ifndef XTI_INDEX_SECTION_H
#define XTI_INDEX_SECTION_H

#include "index/range.h"

/* A list is shorter than 2^31, and each loop runs at least twice unless it is the only one. */
enum { XTI_MAX_SUBARRAY_LOOPS = 30 };

struct xti_dimension {
  Xt_int global_size, local_start, local_size;
};

struct xti_subarray_loop {
  Xt_int stride;
  int count;
  int points;    /* in one iteration of this loop */
  uint64_t span; /* from the lowest to the highest index of one iteration; less than |stride| */
};

struct xti_subarray {
  Xt_int start; /* the grid's lowest index */
  Xt_int first; /* the index at position 0 */
  int lowest_position;
  int num_loops, num_dims;
  struct xti_subarray_loop
      *loops; /* innermost first, in the same allocation; a row is one whole loop 0 */
  struct xti_dimension dims[];
};

/* The caller fills in `dims`. xti_section_adopt checks them, and takes the box over. */
struct xti_subarray *xti_subarray_new(Xt_int start, int num_dims);
Xt_idxlist xti_section_adopt(struct xti_subarray *box);

/* The index after that many iterations of `loop`, which carry over into the loops around it. */
static inline Xt_int xti_subarray_index(const struct xti_subarray *box, int loop,
                                        unsigned iterations) {
  Xt_int index = box->first;
  for (; loop < box->num_loops - 1; loop++) {
    unsigned count = (unsigned)box->loops[loop].count;
    index += box->loops[loop].stride * (iterations % count);
    iterations /= count;
  }
  return loop < box->num_loops ? index + box->loops[loop].stride * iterations : index;
}

/* The position of any index, or -1. It takes no branch that depends on the index. */
static inline int xti_section_position(const struct xti_list *list, Xt_int index) {
  const struct xti_subarray *box = list->box;
  uint64_t rest = xti_distance(list->min, index), position = (uint64_t)box->lowest_position;
  bool inside = true;
  for (int depth = box->num_loops - 1; depth >= 0; depth--) {
    const struct xti_subarray_loop *loop = &box->loops[depth];
    uint64_t step = xti_magnitude(loop->stride), iterations = step == 1 ? rest : rest / step;
    rest -= iterations * step;
    inside &= iterations < (uint64_t)loop->count;
    position += iterations * (uint64_t)(loop->stride < 0 ? -loop->points : loop->points);
  }
  return (int)position | -!(inside & (rest == 0));
}

/* The lowest row that ends at or above `index`, which is at most the list's highest. */
void xti_section_row_from(const struct xti_list *list, Xt_int index, struct xti_range *range);

/* Whether two boxes lie in grids that are numbered alike, and what such boxes have in common. */
bool xti_subarray_same_grid(const struct xti_subarray *a, const struct xti_subarray *b);
Xt_idxlist xti_subarray_intersect(const struct xti_subarray *a, const struct xti_subarray *b);

#endif
