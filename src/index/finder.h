/* From indices to positions: one search, by the cheapest method that a list allows. */
#ifndef XTI_INDEX_FINDER_H
#define XTI_INDEX_FINDER_H

#include "index/piece.h"

enum xti_method {
  XTI_BY_PIECE, /* sections, and stripes whose ranges do not meet: no index occurs twice */
  XTI_BY_SCAN,  /* stripes that meet, while visiting them all is cheaper than a table */
  XTI_BY_TABLE  /* vectors, and everything else */
};

/* Belongs to one thread, and needs no release. */
struct xti_finder {
  const struct xti_list *list;
  enum xti_method method;
  const struct xti_table *table;
  struct xti_piece piece; /* the last one met: queries tend to stay in it */
};

/* Prepares for about `num_queries` searches. With 0, it does no more than choose a method, and
 * serves only xti_finder_seek and xti_finder_overlap. */
int xti_finder_open(struct xti_finder *finder, struct xti_list *list, int64_t num_queries);

/* The first position of an index from `offset` on, or -1. */
int xti_find(struct xti_finder *finder, Xt_int index, int offset);

/* The first position of each index, or -1. Gives the number that have none. */
int xti_find_all(struct xti_finder *finder, const Xt_int *indices, int count, int *positions);

/* After xti_find_all, moves each repeated query on to its index's next position, or to -1. Gives
 * the number that are left with none by that, or -1 on failure. */
int xti_find_repeats(struct xti_finder *finder, const Xt_int *indices, int count, int *positions);

/* For XTI_BY_PIECE: makes `piece` the lowest one that reaches `index`. False if none does. */
bool xti_finder_seek(struct xti_finder *finder, Xt_int index);

/* For XTI_BY_PIECE: gives the lowest indices that `wanted` shares with one piece, which becomes
 * `piece`, and consumes `wanted` that far. False when nothing more is shared. */
bool xti_finder_overlap(struct xti_finder *finder, struct xti_piece *wanted,
                        struct xti_piece *common);

#endif
