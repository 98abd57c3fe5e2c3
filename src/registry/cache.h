/* The redists that a registry has made. Finding, adding or removing one takes O(log n) for n
 * redists, and is local. */
#ifndef XTI_REGISTRY_CACHE_H
#define XTI_REGISTRY_CACHE_H

#include "registry/names.h"

struct xti_cached_redist {
  /* What it is found by. */
  const struct xti_named_decomp *src, *dst;
  uint64_t element; /* the fingerprint of its datatype */
  int num_levels;

  int64_t element_size;
  Xt_redist redist;
  int64_t number; /* its place in `entries` */
};

/* Start from {0}. */
struct xti_redist_cache {
  struct xti_cached_redist **entries; /* in no particular order */
  int64_t count, capacity;
  void *by_src, *by_dst; /* private to cache.c */
};

/* NULL if there is none. */
struct xti_cached_redist *xti_redist_cache_find(const struct xti_redist_cache *cache,
                                                const struct xti_cached_redist *key);
/* Adds a copy of an entry that is not there yet. NULL after a failure. */
struct xti_cached_redist *xti_redist_cache_add(struct xti_redist_cache *cache,
                                               const struct xti_cached_redist *key);

/* These also delete the redists. */
void xti_redist_cache_remove(struct xti_redist_cache *cache, struct xti_cached_redist *entry);
void xti_redist_cache_remove_name(struct xti_redist_cache *cache,
                                  const struct xti_named_decomp *named);
void xti_redist_cache_clear(struct xti_redist_cache *cache);

#endif
