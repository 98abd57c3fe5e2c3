/* A fill unpacks a buffer of copies of its value, over and over. So it costs about as much as
 * storing a message of that size, and does no arithmetic. */
#include "plan/fill.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "plan/copy.h"

enum { BUFFER_SIZE = 8 * 1024 };

/* Consumes the fill's places and its value, either of which is NULL after a failure. */
static int append(struct xti_fills *fills, struct xti_fill fill) {
  if (fill.places && fill.value && fill.places->size > 0 &&
      !xti_reserve(&fills->list, &fills->capacity, fills->count + 1, sizeof fill)) {
    fills->list[fills->count++] = fill;
    return 0;
  }
  xti_pattern_release(fill.places);
  free(fill.value);
  return xti_status();
}

int xti_fills_add(struct xti_fills *fills, int array, struct xti_pattern *places,
                  const struct xti_pattern *item, const void *element) {
  char *value = item->size > 0 && xti_plan_of(item) ? xti_alloc(item->size, 1) : NULL;
  if (value) xti_pack(value, &(struct xti_cursor){(char *)element, item, 0}, item->size, false);
  return append(fills, (struct xti_fill){array, places, value, item->size});
}

int xti_fills_add_like(struct xti_fills *fills, int array, struct xti_pattern *places,
                       const struct xti_fill *other) {
  char *value = xti_duplicate(other->value, other->value_size, 1);
  return append(fills, (struct xti_fill){array, places, value, other->value_size});
}

void xti_fills_clear(struct xti_fills *fills) {
  for (int64_t i = 0; i < fills->count; i++) {
    xti_pattern_release(fills->list[i].places);
    free(fills->list[i].value);
  }
  free(fills->list);
  *fills = (struct xti_fills){0};
}

int xti_fills_plan(const struct xti_fills *fills) {
  for (int64_t i = 0; i < fills->count; i++)
    if (!xti_plan_of(fills->list[i].places)) return xti_status();
  return 0;
}

static void store(const struct xti_fill *fill, char *base) {
  _Alignas(XTI_CACHE_LINE) char buffer[BUFFER_SIZE];
  const int64_t total = fill->places->size;
  const char *values = fill->value;
  int64_t size = fill->value_size;
  if (2 * size <= BUFFER_SIZE) {
    values = memcpy(buffer, fill->value, (size_t)size);
    for (; 2 * size <= BUFFER_SIZE && size < total; size *= 2)
      memcpy(buffer + size, buffer, (size_t)size);
  }
  struct xti_cursor target = {.base = base, .pattern = fill->places};
  for (; target.position < total; target.position += size)
    xti_unpack(&target, values, xti_min(size, total - target.position), false);
}

void xti_fills_store(const struct xti_fills *fills, char *const *bases) {
  for (int64_t i = 0; i < fills->count; i++) store(&fills->list[i], bases[fills->list[i].array]);
}
