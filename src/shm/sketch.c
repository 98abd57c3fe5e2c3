#include "shm/sketch.h"

#include "base/alloc.h"
#include "plan/serialize.h"
#include "shm/allocator.h"

enum { MAX_WORDS = 1 << 17 };

static int64_t bytes_for(int64_t num_words) {
  return (int64_t)sizeof(struct xti_sketch) + num_words * (int64_t)sizeof(int64_t);
}

struct cache {
  struct xti_message_cache base;
  struct xti_sketch *sketch; /* NULL for a message that is too irregular */
};

static void free_cache(struct xti_message_cache *base) {
  struct xti_sketch *sketch = ((struct cache *)base)->sketch;
  if (sketch && !xti_arena_is_inherited) xti_arena_free(sketch, bytes_for(sketch->num_words));
  free(base);
}

const struct xti_sketch *xti_sketch_of(struct xti_message *message, int reader) {
  static atomic_uint_fast64_t serial;
  struct cache *cache = xti_message_find_cache(message, free_cache);
  if (cache) return cache->sketch;
  if (!(cache = malloc(sizeof *cache))) return NULL;
  xti_message_add_cache(message, &cache->base, free_cache);
  const int64_t count = xti_message_serialize(message, NULL);
  cache->sketch = count <= MAX_WORDS ? xti_arena_alloc(bytes_for(count), reader) : NULL;
  if (!cache->sketch) return NULL;
  cache->sketch->serial = ++serial;
  cache->sketch->num_words = count;
  xti_message_serialize(message, cache->sketch->words);
  return cache->sketch;
}

int xti_sketch_read(const struct xti_sketch *sketch, struct xti_message *message) {
  return xti_message_deserialize(sketch->words, message);
}
