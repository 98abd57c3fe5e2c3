#include "redist/alias.h"

#include <string.h>

#include "base/alloc.h"

enum { MEMORIES = 8, FEW_ARRAYS = 16 };

/* The bounds of one array's footprint in memory. */
struct stretch {
  int64_t low, high, base;
  const struct xti_pattern *footprint;
  bool written;
};

struct xti_alias_cache {
  int answer; /* -1: none */
  bool with_sources;
  char **bases;
  struct stretch *stretches;
  /* Fields come and go, but a halo's two sides are always the same distance apart. */
  struct memory {
    const struct xti_pattern *a, *b;
    int64_t distance;
    int meet;
  } memories[MEMORIES];
  int next_memory;
};

void xti_alias_cache_free(struct xti_alias_cache *cache) {
  if (cache) free(cache->bases), free(cache->stretches), free(cache);
}

static struct xti_alias_cache *new_cache(int64_t count) {
  struct xti_alias_cache *cache = xti_alloc_zeroed(1, sizeof *cache);
  if (!cache) return NULL;
  cache->answer = -1;
  cache->bases = xti_alloc(count, sizeof *cache->bases);
  cache->stretches = xti_alloc(count, sizeof *cache->stretches);
  if (cache->bases && cache->stretches) return cache;
  xti_alias_cache_free(cache);
  return NULL;
}

static int meet(struct xti_alias_cache *cache, const struct stretch *a, const struct stretch *b) {
  struct memory question = {a->footprint, b->footprint, b->base - a->base, 0};
  for (const struct memory *memory = cache->memories; memory < cache->memories + MEMORIES; memory++)
    if (memory->a == question.a && memory->b == question.b && memory->distance == question.distance)
      return memory->meet;
  question.meet = xti_pattern_intersects(question.a, question.b, question.distance);
  if (question.meet >= 0)
    cache->memories[cache->next_memory = (cache->next_memory + 1) % MEMORIES] = question;
  return question.meet;
}

static int by_low(const void *a, const void *b) {
  int64_t x = ((const struct stretch *)a)->low, y = ((const struct stretch *)b)->low;
  return (x > y) - (x < y);
}

static int search(struct xti_alias_cache *cache, int64_t count) {
  struct stretch *stretches = cache->stretches, *end = stretches + count;
  bool sorted = count > FEW_ARRAYS;
  if (sorted) qsort(stretches, (size_t)count, sizeof *stretches, by_low);
  int answer = 0;
  for (const struct stretch *a = stretches; a < end; a++)
    for (const struct stretch *b = a + 1; b < end && !(sorted && b->low >= a->high); b++) {
      int kind = a->written && b->written ? XTI_WRITES_MEET : XTI_READ_MEETS_WRITE;
      if ((!a->written && !b->written) || answer & kind || b->low >= a->high || a->low >= b->high)
        continue;
      int met = meet(cache, a, b);
      if (met < 0) return -1;
      if (met) answer |= kind;
    }
  return answer;
}

int xti_alias_check(struct xti_schedule *schedule, char *const *bases, const bool runs[2]) {
  const int64_t num_bases = 2 * (int64_t)schedule->num_arrays;
  if (!runs[XTI_IN]) return 0;
  if (!schedule->aliases && !(schedule->aliases = new_cache(num_bases))) return -1;
  struct xti_alias_cache *cache = schedule->aliases;
  bool same = cache->answer >= 0 && cache->with_sources == runs[XTI_OUT];
  for (int64_t i = 0; same && i < num_bases; i++) same = cache->bases[i] == bases[i];
  if (same) return cache->answer;

  int64_t count = 0;
  for (int64_t i = runs[XTI_OUT] ? 0 : schedule->num_arrays; i < num_bases; i++) {
    bool written = i >= schedule->num_arrays;
    const struct xti_pattern *footprint =
        schedule->arrays[written ? i - schedule->num_arrays : i].footprint[written];
    int64_t base = (intptr_t)bases[i];
    if (footprint->size > 0)
      cache->stretches[count++] =
          (struct stretch){base + footprint->low, base + footprint->high, base, footprint, written};
  }
  if (num_bases > 0) memcpy(cache->bases, bases, (size_t)num_bases * sizeof *bases);
  cache->with_sources = runs[XTI_OUT];
  return cache->answer = search(cache, count);
}
