/* A section: the box as it was given, and the nested loops that list its indices. */
#ifndef XTI_INDEX_SECTION_H
#define XTI_INDEX_SECTION_H

#include "index/piece.h"

/* Every loop but a lone one runs at least twice, and a list is shorter than 2^31. */
enum { XTI_MAX_LOOPS = 30 };

struct xti_dimension {
  Xt_int global_size, local_start, local_size;
};

struct xti_loop {
  Xt_int stride;
  int count;
  int points;    /* in one turn of this loop */
  uint64_t span; /* from the lowest to the highest index of one turn; less than |stride| */
};

struct xti_box {
  Xt_int start; /* the grid's lowest index */
  Xt_int first; /* the index at position 0 */
  int lowest_position;
  int num_loops, num_dims;
  struct xti_loop *loops; /* innermost first, in the same allocation; a row is one whole loop 0 */
  struct xti_dimension dims[];
};

/* The caller fills in `dims` and passes the box to xti_section_adopt, which checks them. */
struct xti_box *xti_box_new(Xt_int start, int num_dims);
Xt_idxlist xti_section_adopt(struct xti_box *box);

/* The index after `turns` turns of loop `loop`, counted on through the loops around it. */
static inline Xt_int xti_box_index(const struct xti_box *box, int loop, unsigned turns) {
  Xt_int index = box->first;
  for (; loop < box->num_loops - 1; loop++) {
    unsigned count = (unsigned)box->loops[loop].count;
    index += box->loops[loop].stride * (turns % count);
    turns /= count;
  }
  return loop < box->num_loops ? index + box->loops[loop].stride * turns : index;
}

/* The position of any index, or -1. It takes no branch that depends on the index. */
static inline int xti_section_position(const struct xti_list *list, Xt_int index) {
  const struct xti_box *box = list->box;
  uint64_t rest = xti_distance(list->min, index), position = (uint64_t)box->lowest_position;
  bool inside = true;
  for (int depth = box->num_loops - 1; depth >= 0; depth--) {
    const struct xti_loop *loop = &box->loops[depth];
    uint64_t step = xti_magnitude(loop->stride), turns = step == 1 ? rest : rest / step;
    rest -= turns * step;
    inside &= turns < (uint64_t)loop->count;
    position += turns * (uint64_t)(loop->stride < 0 ? -loop->points : loop->points);
  }
  return (int)position | -!(inside & (rest == 0));
}

/* The lowest row that reaches `index`, which is at most the list's highest. */
void xti_section_piece_from(const struct xti_list *list, Xt_int index, struct xti_piece *piece);

/* Whether two boxes lie in grids that are numbered alike, and what such boxes have in common. */
bool xti_box_same_grid(const struct xti_box *a, const struct xti_box *b);
Xt_idxlist xti_box_intersect(const struct xti_box *a, const struct xti_box *b);

#endif
