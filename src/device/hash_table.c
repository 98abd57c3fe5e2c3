/* Open addressing with linear probing, in a table that is at most half full. */
#include "device/hash_table.h"

#include "base/alloc.h"
#include "base/arith.h"

struct xti_hash_table_entry {
  uint64_t first, second;
  const void *value; /* NULL in a free entry */
};

static struct xti_hash_table_entry *entry_for(const struct xti_hash_table *table, uint64_t first,
                                              uint64_t second) {
  for (uint64_t at = xti_hash(xti_hash(0, first), second) >> 16;; at++) {
    struct xti_hash_table_entry *entry = &table->entries[at % (uint64_t)table->capacity];
    if (!entry->value || (entry->first == first && entry->second == second)) return entry;
  }
}

const void *xti_hash_table_get(const struct xti_hash_table *table, uint64_t first,
                               uint64_t second) {
  return table->capacity > 0 ? entry_for(table, first, second)->value : NULL;
}

static bool grow(struct xti_hash_table *table) {
  struct xti_hash_table grown = {.count = table->count,
                                 .capacity = xti_max(16, 2 * table->capacity)};
  grown.entries = xti_alloc_zeroed(grown.capacity, sizeof *grown.entries);
  if (!grown.entries) return false;
  for (int64_t i = 0; i < table->capacity; i++) {
    const struct xti_hash_table_entry *old = &table->entries[i];
    if (old->value) *entry_for(&grown, old->first, old->second) = *old;
  }
  free(table->entries);
  *table = grown;
  return true;
}

const void *xti_hash_table_set(struct xti_hash_table *table, uint64_t first, uint64_t second,
                               const void *value) {
  if (!value || (2 * table->count >= table->capacity && !grow(table))) return NULL;
  *entry_for(table, first, second) = (struct xti_hash_table_entry){first, second, value};
  table->count++;
  return value;
}
