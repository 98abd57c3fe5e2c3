/* Sorted keys, with a directory that leads close to any key in one step. */
#ifndef XTI_INDEX_TABLE_H
#define XTI_INDEX_TABLE_H

#include "index/list.h"

/* One allocation. */
struct xti_table {
  Xt_int base; /* the list's lowest index */
  int count, shift;
  bool disjoint; /* of a row table: no two stripes' ranges meet, and none repeats an index */
  int *origins;  /* the position, or the stripe, of each key; ascending where keys are equal */
  int *buckets;  /* the first slot for each value of (key - base) >> shift, and `count` */
  Xt_int keys[];
};

/* Built on first use, for a list that is not empty; NULL if that fails. */
const struct xti_table *xti_index_table(struct xti_list *list);
const struct xti_table *xti_row_table(struct xti_list *list);

static inline uint64_t xti_table_bucket(const struct xti_table *table, Xt_int key) {
  return xti_distance(table->base, key) >> table->shift;
}

/* The first slot whose key is at least `key`, which lies in the list's range. */
static inline int xti_table_slot(const struct xti_table *table, Xt_int key) {
  uint64_t bucket = xti_table_bucket(table, key);
  int slot = table->buckets[bucket];
  if (table->shift == 0) return slot;
  for (int count = table->buckets[bucket + 1] - slot; count > 0; count /= 2)
    slot += table->keys[slot + count / 2] < key ? count - count / 2 : 0;
  return slot;
}

#endif
