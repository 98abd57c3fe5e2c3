/* A message is described in two parts, both in its owner's arena. Its serialised layout is written
 * once, and decoded once by the peer, which keeps the latest. The addresses of its arrays may
 * change with every exchange, and cost a word for each segment. */
#include "shm/layout.h"

#include <string.h>

#include "base/alloc.h"
#include "plan/serialize.h"
#include "shm/allocator.h"

enum { MAX_WORDS = 1 << 17 };

struct serialised_layout {
  uint64_t serial; /* never reused in its process */
  int64_t words[];
};

struct xti_layouts {
  uint64_t *own_addresses; /* in the arena, one for each segment */
  int64_t own_capacity;
  uint64_t peer_serial; /* of the layout that `peer_message` was decoded from, or 0 */
  struct xti_message peer_message;
  char **peer_bases;
  int64_t peer_capacity;
};

static void free_addresses(const struct xti_layouts *layouts) {
  if (layouts->own_addresses)
    xti_arena_free(layouts->own_addresses, layouts->own_capacity * (int64_t)sizeof(uint64_t));
}

void xti_layouts_delete(struct xti_layouts *layouts) {
  if (!layouts) return;
  free_addresses(layouts);
  xti_message_clear(&layouts->peer_message);
  free(layouts->peer_bases);
  free(layouts);
}

bool xti_view_is_in_arena(const struct xti_view *view) {
  for (int i = 0; i < view->message->num_segments; i++) {
    const struct xti_segment *segment = &view->message->segments[i];
    const uintptr_t base = (uintptr_t)view->bases[segment->array];
    if (!xti_arena_holds(base + (uintptr_t)segment->pattern->low,
                         base + (uintptr_t)segment->pattern->high))
      return false;
  }
  return true;
}

/* Describing. */

struct cache {
  struct xti_message_cache base;
  struct serialised_layout *layout; /* NULL for a message that is too irregular */
  int64_t bytes;
};

static void free_cache(struct xti_message_cache *base) {
  struct cache *cache = (struct cache *)base;
  if (cache->layout) xti_arena_free(cache->layout, cache->bytes);
  free(cache);
}

/* Made on first need, and kept with the message. */
static const struct serialised_layout *serialise(struct xti_message *message, int reader) {
  static _Atomic uint64_t serial;
  struct cache *cache = xti_message_find_cache(message, free_cache);
  if (cache) return cache->layout;
  cache = malloc(sizeof *cache);
  if (!cache) return NULL;
  xti_message_add_cache(message, &cache->base, free_cache);
  const int64_t num_words = xti_message_serialize(message, NULL);
  cache->bytes = (int64_t)sizeof *cache->layout + num_words * (int64_t)sizeof(int64_t);
  cache->layout = num_words <= MAX_WORDS ? xti_arena_alloc(cache->bytes, reader) : NULL;
  if (!cache->layout) return NULL;
  cache->layout->serial = ++serial;
  xti_message_serialize(message, cache->layout->words);
  return cache->layout;
}

static bool make_room_for_addresses(struct xti_layouts *layouts, int64_t count, int reader) {
  if (count <= layouts->own_capacity) return true;
  uint64_t *addresses = xti_arena_alloc(count * (int64_t)sizeof *addresses, reader);
  if (!addresses) return false;
  free_addresses(layouts);
  layouts->own_addresses = memset(addresses, 0, (size_t)count * sizeof *addresses);
  layouts->own_capacity = count;
  return true;
}

unsigned xti_layout_describe(struct xti_layouts **layouts, const struct xti_view *view, int reader,
                             struct xti_descriptor *descriptor) {
  struct xti_message *message = view->message;
  if (message->converts) return 0;
  if (!*layouts) *layouts = calloc(1, sizeof **layouts);
  const struct serialised_layout *layout = *layouts ? serialise(message, reader) : NULL;
  if (!layout || !make_room_for_addresses(*layouts, message->num_segments, reader)) return 0;
  uint64_t *addresses = (*layouts)->own_addresses;
  for (int i = 0; i < message->num_segments; i++) {
    const uint64_t address = (uintptr_t)view->bases[message->segments[i].array];
    /* Storing only what has changed lets the peer keep the cache line. */
    if (addresses[i] != address) addresses[i] = address;
  }
  descriptor->layout = xti_offset_of(layout);
  descriptor->addresses = xti_offset_of(addresses);
  return XTI_HAS_LAYOUT | (xti_view_is_in_arena(view) ? XTI_IN_ARENA : 0);
}

/* Reading. */

static bool decode(struct xti_layouts *layouts, const struct serialised_layout *layout) {
  if (layouts->peer_serial == layout->serial) return true;
  struct xti_message *message = &layouts->peer_message;
  xti_message_clear(message);
  layouts->peer_serial = 0;
  if (xti_message_deserialize(layout->words, message) ||
      xti_reserve(&layouts->peer_bases, &layouts->peer_capacity, message->num_segments,
                  sizeof *layouts->peer_bases))
    return false;
  layouts->peer_serial = layout->serial;
  return true;
}

bool xti_layout_read(struct xti_layouts **layouts, struct xti_neighbour *neighbour,
                     const struct xti_descriptor *descriptor, bool in_arena,
                     struct xti_view *view) {
  xti_neighbour_update(neighbour);
  if (!*layouts) *layouts = xti_alloc_zeroed(1, sizeof **layouts);
  if (!*layouts || !decode(*layouts, xti_at(neighbour->base, descriptor->layout))) return false;
  struct xti_message *message = &(*layouts)->peer_message;
  char **bases = (*layouts)->peer_bases;
  const uint64_t *addresses = xti_at(neighbour->base, descriptor->addresses);
  const uint64_t shift = in_arena ? (uintptr_t)neighbour->base - neighbour->id.address : 0;
  for (int i = 0; i < message->num_segments; i++)
    bases[i] = (char *)(uintptr_t)(addresses[i] + shift);
  *view = (struct xti_view){.message = message, .bases = bases};
  return true;
}
