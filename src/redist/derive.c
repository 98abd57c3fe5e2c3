#include "redist/derive.h"

#include "base/alloc.h"
#include "base/error.h"
#include "transport/transport.h"

static struct xti_pattern *rewrite(const struct xti_derivation *derivation,
                                   const struct xti_pattern *old, enum xti_direction direction,
                                   int array) {
  if (!derivation->rewrite) return xti_pattern_retain(old);
  return derivation->rewrite(old, direction, array, derivation->data);
}

/* How many places the rewrite makes of one; 0 after a failure. */
static int64_t growth_of(const struct xti_derivation *derivation, int array) {
  struct xti_pattern *one = xti_pattern_run(0, 1);
  struct xti_pattern *grown = one ? rewrite(derivation, one, XTI_IN, array) : NULL;
  const int64_t growth = grown ? grown->size : 0;
  xti_pattern_release(one);
  xti_pattern_release(grown);
  return growth;
}

static struct xti_product derive_product(const struct xti_derivation *derivation,
                                         const struct xti_product *old, int first_array) {
  const int array = first_array + old->array;
  struct xti_product product = *old;
  atomic_fetch_add(&product.matrix->references, 1);
  product.array = derivation->one_array ? 0 : array;
  product.places = rewrite(derivation, old->places, XTI_IN, array);
  product.is_scattered |= derivation->kind == XTI_MOVES_PLACES && product.places != old->places;
  const int64_t levels = derivation->kind == XTI_DEEPENS ? growth_of(derivation, array) : 1;
  if (levels > INT32_MAX / product.depth)
    xti_record(XT_ERR_RANGE, "asks for columns of a remap whose levels overflow an int");
  else
    product.depth *= (int)levels;
  for (enum xti_direction side = XTI_OUT; side <= XTI_IN; side++)
    product.origins[side] = derivation->kind == XTI_COPIES_WHOLE
                                ? rewrite(derivation, old->origins[side], side, array)
                                : xti_pattern_expand(xti_pattern_retain(old->origins[side]), levels,
                                                     xti_pattern_run(0, 1));
  return product;
}

static void derive_products(struct xti_schedule *schedule,
                            const struct xti_derivation *derivation) {
  int64_t count = 0;
  for (int m = 0; m < derivation->num_members; m++) count += derivation->members[m]->num_products;
  if (count == 0 || !(schedule->products = xti_alloc(count, sizeof *schedule->products))) return;
  for (int m = 0, first_array = 0; m < derivation->num_members; m++) {
    const struct xti_schedule *member = derivation->members[m];
    for (int i = 0; i < member->num_products; i++)
      schedule->products[schedule->num_products++] =
          derive_product(derivation, &member->products[i], first_array);
    first_array += member->num_arrays;
  }
}

/* A remap's operands stay side by side, wherever its results go. */
static struct xti_pattern *rewrite_operands(const struct xti_derivation *derivation,
                                            const struct xti_pattern *old,
                                            const struct xti_product *product, int array) {
  if (derivation->kind == XTI_DEEPENS) return rewrite(derivation, old, XTI_IN, array);
  if (derivation->kind == XTI_MOVES_PLACES) return xti_pattern_retain(old);
  return xti_pattern_loop(growth_of(derivation, array),
                          xti_product_copies(product) * xti_product_copy_size(product),
                          xti_pattern_retain(old));
}

/* Repeated values; see repeats.h. A route's `distinct` has a segment for each of its message's. */

static bool is_plain(const struct xti_message *message) {
  for (int i = 0; i < message->num_segments; i++)
    if (xti_is_weighted(message->segments[i].weight) || message->segments[i].weight.converts)
      return false;
  return true;
}

/* Where a receiver finds a segment's values, once a rewrite has made `growth` of each. */
static struct xti_pattern *grow_values(const struct xti_derivation *derivation,
                                       const struct xti_pattern *old, int64_t growth) {
  struct xti_pattern *values = xti_pattern_shift(xti_pattern_retain(old), -old->low);
  if (derivation->kind == XTI_DEEPENS)
    return xti_pattern_expand(values, growth, xti_pattern_run(0, growth));
  return xti_pattern_loop(growth, old->high - old->low, values);
}

/* For a member's route whose segments have just been added, from number `first` on. */
static void add_distinct(struct xti_route *route, const struct xti_route *old,
                         const struct xti_derivation *derivation, enum xti_direction direction,
                         int first, int first_array) {
  for (int i = 0; first + i < route->message.num_segments && !xti_status(); i++) {
    const struct xti_segment *whole = &route->message.segments[first + i];
    const struct xti_segment *before = &old->message.segments[i];
    const struct xti_pattern *known = old->distinct ? old->distinct->segments[i].pattern : NULL;
    struct xti_pattern *pattern;
    if (direction == XTI_OUT) {
      pattern = known ? rewrite(derivation, known, direction, first_array + before->array)
                      : xti_pattern_retain(whole->pattern);
    } else {
      const int64_t size = whole->pattern->size;
      pattern = known ? grow_values(derivation, known, size / before->pattern->size)
                      : xti_pattern_run(0, size);
      pattern = xti_pattern_shift(pattern, xti_distinct_size(route->distinct, direction));
    }
    xti_message_append(route->distinct, direction == XTI_OUT ? whole->array : 0, whole->weight,
                       pattern);
  }
}

/* Gives `distinct` to the routes that join one with it. Their segments are counted, not yet made.
 */
static void allocate_distinct(struct xti_schedule *schedule,
                              const struct xti_derivation *derivation,
                              enum xti_direction direction) {
  for (int m = 0; m < derivation->num_members; m++) {
    const struct xti_schedule *member = derivation->members[m];
    for (int i = 0; member && i < member->count[direction]; i++) {
      const struct xti_route *old = &member->routes[direction][i];
      if (!old->distinct) continue;
      struct xti_route *route = xti_schedule_find(schedule, direction, old->rank);
      if (!route->distinct) xti_route_allocate_distinct(route, route->message.num_segments);
    }
  }
}

/* Routes. */

/* What comes before a member, in the numbers of arrays, sums and products. */
struct member_start {
  const struct xti_schedule *member;
  int array, product;
  uint64_t sum;
};

static void derive_ranks(struct xti_schedule *schedule, const struct xti_derivation *derivation,
                         enum xti_direction direction) {
  int64_t count = 0;
  for (int m = 0; m < derivation->num_members; m++)
    if (derivation->members[m]) count += derivation->members[m]->count[direction];
  int *ranks = xti_resize_vital(NULL, count, sizeof *ranks);
  count = 0;
  for (int m = 0; m < derivation->num_members; m++) {
    const struct xti_schedule *member = derivation->members[m];
    if (!member || (m > 0 && member == derivation->members[m - 1])) continue;
    for (int i = 0; i < member->count[direction]; i++) {
      const struct xti_route *route = &member->routes[direction][i];
      if (route->lost)
        xti_record(XT_ERR_PEER, "uses a redist with rank %d, which failed to make it", route->rank);
      else
        ranks[count++] = route->rank;
    }
  }
  xti_schedule_set_ranks(schedule, direction, ranks, count);
}

static void add_route(struct xti_route *route, const struct xti_route *old,
                      const struct xti_derivation *derivation, enum xti_direction direction,
                      struct member_start start) {
  struct xti_message *message = &route->message;
  int64_t size_before = message->size;
  const int segments_before = message->num_segments;
  if (derivation->one_array && (old->declared || route->declared)) {
    struct xti_pattern *added = xti_route_pattern(old);
    struct xti_pattern *parts[] = {xti_route_pattern(route),
                                   added ? rewrite(derivation, added, direction, start.array)
                                         : NULL};
    xti_pattern_release(added);
    xti_pattern_release(route->declared);
    route->declared = xti_pattern_concat(2, parts);
  }
  for (int i = 0; i < old->message.num_segments; i++) {
    const struct xti_segment *segment = &old->message.segments[i];
    int array = start.array + segment->array;
    struct xti_weight weight = segment->weight;
    struct xti_pattern *pattern =
        weight.product && direction == XTI_IN
            ? rewrite_operands(derivation, segment->pattern,
                               &start.member->products[weight.product - 1], array)
            : rewrite(derivation, segment->pattern, direction, array);
    if (weight.sum) weight.sum += start.sum;
    if (weight.product) weight.product += start.product;
    xti_message_append(message, derivation->one_array ? 0 : array, weight, pattern);
  }
  route->members = xti_sequence_join(route->members, old->members);
  /* One end may repeat a member that the other lists many times, so both must come to one sum. */
  if (old->message.size == 0) return;
  const uint64_t copies = (uint64_t)((message->size - size_before) / old->message.size);
  route->order += old->order * copies;
  if (!is_plain(&old->message)) xti_route_forget_distinct(route);
  if (!route->distinct) return;
  add_distinct(route, old, derivation, direction, segments_before, start.array);
  /* Each copy counts with the place where it starts, as ends must agree on that too. */
  route->repeats += old->repeats * copies *
                    (2 + (uint64_t)size_before + (uint64_t)(message->size - old->message.size));
}

static void derive_routes(struct xti_schedule *schedule, const struct xti_derivation *derivation,
                          enum xti_direction direction) {
  for (int pass = 0; pass < 2; pass++) {
    if (pass == 1) allocate_distinct(schedule, derivation, direction);
    if (pass == 1 && xti_schedule_allocate_segments(schedule, direction)) return;
    struct member_start start = {0};
    for (int m = 0; m < derivation->num_members; m++) {
      const struct xti_schedule *member = start.member = derivation->members[m];
      if (!member) continue;
      for (int i = 0; i < member->count[direction]; i++) {
        const struct xti_route *old = &member->routes[direction][i];
        struct xti_route *route = xti_schedule_find(schedule, direction, old->rank);
        if (pass == 0)
          route->message.num_segments += old->message.num_segments;
        else if (!xti_status())
          add_route(route, old, derivation, direction, start);
      }
      start.sum += member->last_sum;
      start.array += member->num_arrays;
      start.product += member->num_products;
    }
    schedule->last_sum = start.sum;
  }
  if (derivation->one_array) xti_schedule_merge_segments(schedule, direction);
}

/* Rewriting the footprints, rather than joining the new messages, keeps the levels outermost, where
 * the search for overlaps can step over them. */
static void derive_footprints(struct xti_schedule *schedule,
                              const struct xti_derivation *derivation, enum xti_direction direction,
                              int num_arrays) {
  struct xti_pattern **parts = xti_alloc(num_arrays, sizeof *parts);
  if (!parts) return;
  for (int m = 0, array = 0; m < derivation->num_members; m++)
    for (int a = 0; a < derivation->members[m]->num_arrays; a++, array++) {
      const struct xti_array_use *old = &derivation->members[m]->arrays[a];
      parts[array] = rewrite(derivation, old->footprint[direction], direction, array);
      schedule->arrays[derivation->one_array ? 0 : array].from_bytes |= old->from_bytes;
      if (!derivation->rewrite && (!derivation->one_array || num_arrays == 1))
        schedule->arrays[array].forms[direction] = old->forms[direction];
      if (!derivation->one_array) schedule->arrays[array].footprint[direction] = parts[array];
    }
  if (derivation->one_array)
    schedule->arrays->footprint[direction] = xti_pattern_concat(num_arrays, parts);
  free(parts);
}

static void derive_fills(struct xti_schedule *schedule, const struct xti_derivation *derivation) {
  for (int m = 0, first_array = 0; m < derivation->num_members; m++) {
    const struct xti_schedule *member = derivation->members[m];
    for (int64_t i = 0; i < member->fills.count; i++) {
      const struct xti_fill *old = &member->fills.list[i];
      const int array = first_array + old->array;
      xti_fills_add_like(&schedule->fills, derivation->one_array ? 0 : array,
                         rewrite(derivation, old->places, XTI_IN, array), old);
    }
    first_array += member->num_arrays;
  }
}

struct xti_schedule *xti_schedule_derive(const struct xti_derivation *derivation) {
  int64_t num_arrays = 0;
  bool has_all = true;
  for (int m = 0; m < derivation->num_members; m++)
    if (derivation->members[m])
      num_arrays += derivation->members[m]->num_arrays;
    else
      has_all = false;
  if (num_arrays > INT32_MAX)
    xti_record(XT_ERR_RANGE, "joins %" PRId64 " arrays, which overflows an int", num_arrays);
  struct xti_schedule *schedule =
      xti_schedule_new(derivation->one_array || xti_status() ? 1 : (int)num_arrays);
  if (has_all && !xti_status()) derive_fills(schedule, derivation);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    derive_ranks(schedule, derivation, direction);
    if (!xti_status()) derive_routes(schedule, derivation, direction);
    if (has_all && !xti_status())
      derive_footprints(schedule, derivation, direction, (int)num_arrays);
  }
  if (has_all && !xti_status()) derive_products(schedule, derivation);
  return schedule;
}
