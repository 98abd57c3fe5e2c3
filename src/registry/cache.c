/* Each entry is in two of the C library's balanced trees (tsearch): one ordered by source first,
 * and one by destination first. So the redists from or to one name are found without a scan. */
#include "registry/cache.h"

#include <crosstide/redist.h>
#include <search.h>

#include "base/alloc.h"
#include "base/error.h"

static int compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int by_src_only(const void *left, const void *right) {
  const struct xti_cached_redist *a = left, *b = right;
  return compare((uintptr_t)a->src, (uintptr_t)b->src);
}

static int by_dst_only(const void *left, const void *right) {
  const struct xti_cached_redist *a = left, *b = right;
  return compare((uintptr_t)a->dst, (uintptr_t)b->dst);
}

static int by_src(const void *left, const void *right) {
  const struct xti_cached_redist *a = left, *b = right;
  if (a->src != b->src) return by_src_only(a, b);
  if (a->dst != b->dst) return by_dst_only(a, b);
  if (a->element != b->element) return compare(a->element, b->element);
  return compare((uint64_t)a->num_levels, (uint64_t)b->num_levels);
}

static int by_dst(const void *left, const void *right) {
  const int order = by_dst_only(left, right);
  return order ? order : by_src(left, right);
}

static struct xti_cached_redist *entry_of(struct xti_cached_redist *const *node) {
  return node ? *node : NULL;
}

struct xti_cached_redist *xti_redist_cache_find(const struct xti_redist_cache *cache,
                                                const struct xti_cached_redist *key) {
  return entry_of(tfind(key, &cache->by_src, by_src));
}

struct xti_cached_redist *xti_redist_cache_add(struct xti_redist_cache *cache,
                                               const struct xti_cached_redist *key) {
  if (xti_reserve(&cache->entries, &cache->capacity, cache->count + 1, sizeof *cache->entries))
    return NULL;
  struct xti_cached_redist *entry = xti_duplicate(key, 1, sizeof *entry);
  if (!entry) return NULL;
  entry->number = cache->count++;
  cache->entries[entry->number] = entry;
  if (tsearch(entry, &cache->by_src, by_src) && tsearch(entry, &cache->by_dst, by_dst))
    return entry;
  xti_record(XT_ERR_MEMORY, "has no memory for another redist in the registry");
  xti_redist_cache_remove(cache, entry);
  return NULL;
}

void xti_redist_cache_remove(struct xti_redist_cache *cache, struct xti_cached_redist *entry) {
  tdelete(entry, &cache->by_src, by_src);
  tdelete(entry, &cache->by_dst, by_dst);
  struct xti_cached_redist *last = cache->entries[--cache->count];
  last->number = entry->number;
  cache->entries[last->number] = last;
  xt_redist_delete(entry->redist);
  free(entry);
}

void xti_redist_cache_remove_name(struct xti_redist_cache *cache,
                                  const struct xti_named_decomp *named) {
  const struct xti_cached_redist key = {.src = named, .dst = named};
  struct xti_cached_redist *entry;
  while ((entry = entry_of(tfind(&key, &cache->by_src, by_src_only))))
    xti_redist_cache_remove(cache, entry);
  while ((entry = entry_of(tfind(&key, &cache->by_dst, by_dst_only))))
    xti_redist_cache_remove(cache, entry);
}

void xti_redist_cache_clear(struct xti_redist_cache *cache) {
  while (cache->count > 0) xti_redist_cache_remove(cache, cache->entries[cache->count - 1]);
  free(cache->entries);
  *cache = (struct xti_redist_cache){0};
}
