/* The sender sorts its places and numbers the distinct ones, which then travel in the order of its
 * memory. This takes linear time, and one message of an int for each element. */
#include "redist/repeats.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"
#include "pattern/element.h"

enum {
  MAX_UNLISTED = 1 << 20, /* elements that may be listed even if they came as structure */
  LEAST_SAVING = 8        /* one value in this many must be a repeat */
};

bool xti_repeats_suspected(const struct xti_route *route, const struct xti_order_traits *traits) {
  if (traits->unit == 0 || traits->entries < 0) return false;
  if (traits->count > MAX_UNLISTED && traits->entries < traits->count / 16) return false;
  return xti_pattern_repeats(route->message.segments->pattern) > 0;
}

static uint64_t hash_table(const int *values, int64_t count) {
  uint64_t hash = 0;
  for (int64_t i = 0; i < count; i++) hash = xti_hash(hash, (uint64_t)values[i]);
  return hash;
}

/* Gives the route an element at each place of the table, from byte `start`. Consumes the table. */
static void set_distinct(struct xti_route *route, int array, struct xti_place_table *places,
                         int64_t count, int64_t start) {
  const struct xti_segment *whole = route->message.segments;
  struct xti_element *element = whole->pattern->element;
  struct xti_pattern *bytes =
      xti_pattern_expand(xti_pattern_from_table(count, places), element->size,
                         xti_pattern_element_run(start, element->size, element));
  if (xti_route_allocate_distinct(route, 1))
    xti_pattern_release(bytes);
  else
    xti_message_append(route->distinct, array, whole->weight, bytes);
}

struct xti_place_table *xti_repeats_find(struct xti_route *route,
                                         const struct xti_order_traits *traits) {
  const struct xti_pattern *pattern = route->message.segments->pattern;
  const int64_t count = traits->count;
  struct xti_place_table *places = xti_place_table_new(count);
  struct xti_place_table *values = places ? xti_place_table_new(count) : NULL;
  int *origins = values ? xti_alloc(count, sizeof *origins) : NULL;
  int num_distinct = 0;
  if (origins) {
    xti_pattern_to_units(pattern, pattern->low, traits->unit, places->values);
    for (int i = 0; i < count; i++) origins[i] = i;
  }
  if (origins && !xti_sort_int(places->values, origins, count))
    for (int64_t i = 0; i < count; i++) {
      if (i == 0 || places->values[i] != places->values[num_distinct - 1])
        places->values[num_distinct++] = places->values[i];
      values->values[origins[i]] = num_distinct - 1;
    }
  free(origins);
  if (num_distinct == 0 || (count - num_distinct) * LEAST_SAVING < count) {
    xti_place_table_release(places);
    xti_place_table_release(values);
    return NULL;
  }
  set_distinct(route, route->message.segments->array, places, num_distinct, pattern->low);
  route->repeats = hash_table(values->values, count) | 1;
  return values;
}

void xti_repeats_accept(struct xti_route *route, const struct xti_order_traits *traits,
                        struct xti_place_table *values) {
  route->repeats = hash_table(values->values, traits->count) | 1;
  set_distinct(route, 0, values, traits->count, 0);
}
