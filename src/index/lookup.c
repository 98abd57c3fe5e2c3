#include "index/lookup.h"

#include <string.h>

#include "base/alloc.h"
#include "base/sort.h"
#include "index/range.h"

enum { SMALL_BUCKET = 24 };

static void insertion_sort(Xt_int *keys, int *origins, int count) {
  for (int i = 1; i < count; i++) {
    Xt_int key = keys[i];
    int origin = origins[i], slot = i;
    for (; slot > 0 && keys[slot - 1] > key; slot--) {
      keys[slot] = keys[slot - 1];
      origins[slot] = origins[slot - 1];
    }
    keys[slot] = key;
    origins[slot] = origin;
  }
}

static int sort_buckets(struct xti_lookup *table) {
  for (int slot = 1; slot < table->count; slot++) {
    if (table->keys[slot - 1] <= table->keys[slot]) continue;
    const int *bucket = &table->buckets[xti_lookup_bucket(table, table->keys[slot])];
    const int first = bucket[0], count = bucket[1] - first;
    if (count <= SMALL_BUCKET)
      insertion_sort(table->keys + first, table->origins + first, count);
    else if (xti_sort_int64(table->keys + first, table->origins + first, count))
      return XT_ERR_MEMORY;
    slot = bucket[1] - 1;
  }
  return 0;
}

/* A counting sort fills the buckets, and leaves little or nothing to sort within each. The keys lie
 * between the list's lowest and highest index, and include the highest. */
static struct xti_lookup *new_table(const struct xti_list *list, const Xt_int *keys, int count) {
  struct xti_lookup head = {.base = list->min, .count = count};
  while (xti_lookup_bucket(&head, list->max) > 2 * (uint64_t)count) head.shift++;
  const size_t num_buckets = xti_lookup_bucket(&head, list->max) + 1;
  const size_t bytes =
      sizeof head + (size_t)count * (sizeof *keys + sizeof(int)) + (num_buckets + 1) * sizeof(int);
  struct xti_lookup *table = xti_alloc((int64_t)bytes, 1);
  if (!table) return NULL;
  head.origins = (int *)(table->keys + count);
  head.buckets = memset(head.origins + count, 0, (num_buckets + 1) * sizeof(int));
  *table = head;
  for (int i = 0; i < count; i++) head.buckets[xti_lookup_bucket(&head, keys[i])]++;
  int end = 0;
  for (size_t b = 0; b <= num_buckets; b++) head.buckets[b] = end += head.buckets[b];
  for (int i = count - 1; i >= 0; i--) {
    int slot = --head.buckets[xti_lookup_bucket(&head, keys[i])];
    table->keys[slot] = keys[i];
    head.origins[slot] = i;
  }
  if (head.shift == 0 || !sort_buckets(table)) return table;
  free(table);
  return NULL;
}

const struct xti_lookup *xti_lookup_of_indices(struct xti_list *list) {
  if (list->index_table) return list->index_table;
  const Xt_int *flat = list->flat;
  Xt_int *expanded = flat ? NULL : xti_alloc(list->count, sizeof *expanded);
  if (!flat && !expanded) return NULL;
  if (expanded) xti_list_expand(list, expanded);
  struct xti_lookup *table = new_table(list, flat ? flat : expanded, list->count);
  free(expanded);
  return xti_cache_publish(&list->index_table, table);
}

const struct xti_lookup *xti_lookup_of_stripes(struct xti_list *list) {
  if (list->row_table) return list->row_table;
  Xt_int *highs = xti_alloc(list->num_rows, sizeof *highs);
  if (!highs) return NULL;
  for (int i = 0; i < list->num_rows; i++) highs[i] = xti_range_of(list->stripes[i], 0).high;
  struct xti_lookup *table = new_table(list, highs, list->num_rows);
  free(highs);
  if (!table) return NULL;
  table->disjoint = true;
  for (int i = 0; i < table->count && table->disjoint; i++) {
    struct xti_range range = xti_range_of(list->stripes[table->origins[i]], 0);
    table->disjoint = range.step > 0 && (i == 0 || range.low > table->keys[i - 1]);
  }
  return xti_cache_publish(&list->row_table, table);
}
