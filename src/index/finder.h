/* Finds the positions of indices in a list, by the cheapest method that the list allows. Every
 * query from index to position goes through here. */
#ifndef XTI_INDEX_FINDER_H
#define XTI_INDEX_FINDER_H

#include "index/range.h"

enum xti_finder_method {
  XTI_BY_RANGE, /* compute it from the one row that spans the index: for sections, and for stripes
                   that do not overlap */
  XTI_BY_SCAN,  /* visit all stripes: if they overlap, until a lookup table is cheaper */
  XTI_BY_TABLE  /* use a lookup table of all indices, built once in linear time */
};

/* Belongs to one thread, and needs no release. */
struct xti_finder {
  const struct xti_list *list;
  enum xti_finder_method method;
  const struct xti_lookup *table; /* NULL where ascending stripes are searched as they lie */
  int next_row;                   /* of those: the one after the last found */
  struct xti_range range;         /* the last row found, which is tried first for the next query */
};

/* Prepares for about `num_queries` searches. With 0, it does no more than choose a method, and
 * serves only xti_finder_seek and xti_finder_next_shared. */
int xti_finder_open(struct xti_finder *finder, struct xti_list *list, int64_t num_queries);

/* The first position of an index from `offset` on, or -1. */
int xti_find(struct xti_finder *finder, Xt_int index, int offset);

/* The first position of each index, or -1. Gives the number that have none. */
int xti_find_all(struct xti_finder *finder, const Xt_int *indices, int count, int *positions);

/* After xti_find_all, moves each repeated query on to its index's next position, or to -1. Gives
 * the number that are left with none by that, or -1 on failure. */
int xti_find_repeats(struct xti_finder *finder, const Xt_int *indices, int count, int *positions);

/* For XTI_BY_RANGE: sets `range` to the lowest row that ends at or above `index`, if there is one.
 */
bool xti_finder_seek(struct xti_finder *finder, Xt_int index);

/* For XTI_BY_RANGE: sets `range` to the next row that shares indices with `wanted`, and `common` to
 * those indices. It advances `wanted` past that row. False when nothing more is shared. */
bool xti_finder_next_shared(struct xti_finder *finder, struct xti_range *wanted,
                            struct xti_range *common);

#endif
