#include "index/table.h"

#include <string.h>

#include "base/alloc.h"
#include "base/sort.h"
#include "index/piece.h"

/* For keys within the list's range, with up to two buckets a key. The caller fills in the keys. */
static struct xti_table *new_table(const struct xti_list *list, int count) {
  uint64_t range = xti_distance(list->min, list->max);
  int shift = 0;
  while (range >> shift > 2 * (uint64_t)count) shift++;
  uint64_t ints = (uint64_t)count + (range >> shift) + 2;
  struct xti_table *table =
      xti_alloc((int64_t)(sizeof *table + (size_t)count * sizeof(Xt_int) + ints * sizeof(int)), 1);
  if (!table) return NULL;
  *table = (struct xti_table){.count = count, .shift = shift};
  table->origins = (int *)(table->keys + count);
  table->buckets = table->origins + count;
  return table;
}

/* Frees the table if it fails. */
static struct xti_table *sort_table(struct xti_table *table) {
  const int count = table->count, shift = table->shift;
  int *buckets = table->buckets;
  for (int i = 0; i < count; i++) table->origins[i] = i;
  if (xti_sort_int64(table->keys, table->origins, count)) {
    free(table);
    return NULL;
  }
  /* Marks where each bucket ends; an empty one ends where the one before it does. */
  const Xt_int lowest = table->keys[0];
  const uint64_t used = (xti_distance(lowest, table->keys[count - 1]) >> shift) + 1;
  memset(buckets, 0, (used + 1) * sizeof *buckets);
  for (int i = 0; i < count; i++)
    buckets[(xti_distance(lowest, table->keys[i]) >> shift) + 1] = i + 1;
  int end = 0;
  for (uint64_t b = 1; b <= used; b++) buckets[b] = end = buckets[b] > end ? buckets[b] : end;
  return table;
}

const struct xti_table *xti_index_table(struct xti_list *list) {
  if (list->index_table) return list->index_table;
  struct xti_table *table = new_table(list, list->count);
  if (!table) return NULL;
  xti_list_expand(list, table->keys);
  return xti_cache_publish(&list->index_table, sort_table(table));
}

const struct xti_table *xti_row_table(struct xti_list *list) {
  if (list->row_table) return list->row_table;
  struct xti_table *table = new_table(list, list->num_rows);
  if (!table) return NULL;
  for (int i = 0; i < table->count; i++) table->keys[i] = xti_piece_of(list->stripes[i], 0).high;
  table = sort_table(table);
  if (!table) return NULL;
  table->disjoint = true;
  for (int i = 0; i < table->count && table->disjoint; i++) {
    struct xti_piece piece = xti_piece_of(list->stripes[table->origins[i]], 0);
    table->disjoint = piece.step > 0 && (i == 0 || piece.low > table->keys[i - 1]);
  }
  return xti_cache_publish(&list->row_table, table);
}
