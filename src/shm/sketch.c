#include "shm/sketch.h"

#include "base/alloc.h"
#include "base/error.h"
#include "shm/allocator.h"

enum { MAX_WORDS = 1 << 17, BATCH = 64 };

/* With no `words`, it only counts. */
struct writer {
  int64_t *words, count;
};

static void put(struct writer *writer, int64_t word) {
  if (writer->words) writer->words[writer->count] = word;
  writer->count++;
}

/* A node is its kind and its count; then a loop's offset, stride and child, a sequence's offset and
 * parts, or the start and length of each run. */
static void put_pattern(struct writer *writer, const struct xti_pattern *pattern) {
  put(writer, pattern->kind);
  if (pattern->kind == XTI_LOOP || pattern->kind == XTI_SEQUENCE) {
    put(writer, pattern->count), put(writer, pattern->offset);
    if (pattern->child) put(writer, pattern->stride), put_pattern(writer, pattern->child);
    for (int64_t i = 0; !pattern->child && i < pattern->count && writer->count <= MAX_WORDS; i++)
      put_pattern(writer, pattern->parts[i].pattern);
    return;
  }
  put(writer, xti_pattern_num_runs(pattern));
  struct xti_span spans[BATCH];
  for (int64_t position = 0; position < pattern->size && writer->count <= MAX_WORDS;) {
    int count = xti_pattern_read_spans(pattern, &position, pattern->size, spans, BATCH);
    for (int i = 0; i < count; i++) put(writer, spans[i].start), put(writer, spans[i].length);
  }
}

static void put_message(struct writer *writer, const struct xti_message *message) {
  put(writer, message->num_segments);
  for (int i = 0; i < message->num_segments; i++) {
    const struct xti_segment *segment = &message->segments[i];
    bool as_before = i > 0 && segment->pattern == segment[-1].pattern;
    put(writer, as_before);
    if (!as_before) put_pattern(writer, segment->pattern);
  }
}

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
  struct writer counter = {0};
  put_message(&counter, message);
  cache->sketch =
      counter.count <= MAX_WORDS ? xti_arena_alloc(bytes_for(counter.count), reader) : NULL;
  if (!cache->sketch) return NULL;
  cache->sketch->serial = ++serial;
  cache->sketch->num_words = counter.count;
  put_message(&(struct writer){cache->sketch->words, 0}, message);
  return cache->sketch;
}

static struct xti_pattern *get_pattern(const int64_t **words) {
  int64_t kind = *(*words)++, count = *(*words)++;
  if (kind != XTI_LOOP && kind != XTI_SEQUENCE) {
    *words += 2 * count;
    return xti_pattern_from_spans(count, (const struct xti_span *)(*words - 2 * count));
  }
  int64_t offset = *(*words)++;
  if (kind == XTI_LOOP) {
    int64_t stride = *(*words)++;
    return xti_pattern_shift(xti_pattern_loop(count, stride, get_pattern(words)), offset);
  }
  struct xti_pattern **parts = xti_alloc(count, sizeof *parts);
  if (!parts) return NULL;
  for (int64_t i = 0; i < count; i++) parts[i] = i == 0 || parts[i - 1] ? get_pattern(words) : NULL;
  struct xti_pattern *sequence = xti_pattern_concat(count, parts);
  free(parts);
  return xti_pattern_shift(sequence, offset);
}

int xti_sketch_read(const struct xti_sketch *sketch, struct xti_message *message) {
  const int64_t *words = sketch->words;
  int64_t count = *words++;
  if (!(message->segments = xti_alloc(count, sizeof *message->segments))) return xti_status();
  for (int64_t i = 0; i < count; i++) {
    struct xti_pattern *pattern =
        *words++ ? xti_pattern_retain(message->segments[i - 1].pattern) : get_pattern(&words);
    if (xti_message_append(message, (int)i, XTI_NO_WEIGHT, pattern)) return xti_status();
  }
  xti_message_measure(message);
  return 0;
}
