/* Open addressing with linear probing, in a table that is at most half full. */
#include "device/lookup.h"

#include "base/alloc.h"
#include "base/arith.h"

struct xti_lookup_entry {
  uint64_t first, second;
  const void *value; /* NULL in a free entry */
};

static struct xti_lookup_entry *entry_for(const struct xti_lookup *lookup, uint64_t first,
                                          uint64_t second) {
  for (uint64_t at = xti_hash(xti_hash(0, first), second) >> 16;; at++) {
    struct xti_lookup_entry *entry = &lookup->entries[at % (uint64_t)lookup->capacity];
    if (!entry->value || (entry->first == first && entry->second == second)) return entry;
  }
}

const void *xti_lookup_get(const struct xti_lookup *lookup, uint64_t first, uint64_t second) {
  return lookup->capacity > 0 ? entry_for(lookup, first, second)->value : NULL;
}

static bool grow(struct xti_lookup *lookup) {
  struct xti_lookup grown = {.count = lookup->count, .capacity = xti_max(16, 2 * lookup->capacity)};
  grown.entries = xti_alloc_zeroed(grown.capacity, sizeof *grown.entries);
  if (!grown.entries) return false;
  for (int64_t i = 0; i < lookup->capacity; i++) {
    const struct xti_lookup_entry *old = &lookup->entries[i];
    if (old->value) *entry_for(&grown, old->first, old->second) = *old;
  }
  free(lookup->entries);
  *lookup = grown;
  return true;
}

const void *xti_lookup_set(struct xti_lookup *lookup, uint64_t first, uint64_t second,
                           const void *value) {
  if (!value || (2 * lookup->count >= lookup->capacity && !grow(lookup))) return NULL;
  *entry_for(lookup, first, second) = (struct xti_lookup_entry){first, second, value};
  lookup->count++;
  return value;
}
