/* A lookup table: sorted keys, cut into buckets by their leading bits. There are up to two
 * buckets a key, so a query usually takes one step. Where keys cluster, it adds a binary search
 * in one bucket. Building it takes linear time, and at most 20 bytes a key. A list builds its
 * tables on first need, and keeps them. */
#ifndef XTI_INDEX_LOOKUP_H
#define XTI_INDEX_LOOKUP_H

#include "base/search.h"
#include "index/list.h"

/* One allocation. */
struct xti_lookup {
  Xt_int base; /* the list's lowest index */
  int count, shift;
  bool disjoint; /* of a table of stripes: no two overlap, and none repeats an index */
  int *origins;  /* the position, or the stripe, of each key; ascending where keys are equal */
  int *buckets;  /* the first slot for each value of (key - base) >> shift, and `count` */
  Xt_int keys[];
};

/* The table of all indices, and that of each stripe's highest index. The list must not be empty.
 * NULL after a failure. */
const struct xti_lookup *xti_lookup_of_indices(struct xti_list *list);
const struct xti_lookup *xti_lookup_of_stripes(struct xti_list *list);

static inline uint64_t xti_lookup_bucket(const struct xti_lookup *table, Xt_int key) {
  return xti_distance(table->base, key) >> table->shift;
}

/* The first slot whose key is at least `key`, which lies in the list's range. */
static inline int xti_lookup_slot(const struct xti_lookup *table, Xt_int key) {
  uint64_t bucket = xti_lookup_bucket(table, key);
  int slot = table->buckets[bucket];
  if (table->shift == 0) return slot;
  return slot + (int)xti_lower_bound(table->keys + slot, table->buckets[bucket + 1] - slot, key);
}

#endif
