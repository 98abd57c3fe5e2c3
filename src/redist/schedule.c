#include "redist/schedule.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/search.h"
#include "device/program.h"
#include "op/combine.h"
#include "plan/weigh.h"
#include "redist/alias.h"

struct xti_schedule *xti_schedule_new(int num_arrays) {
  struct xti_schedule *schedule = xti_resize_vital(NULL, 1, sizeof *schedule);
  *schedule = (struct xti_schedule){.references = 1};
  schedule->arrays = xti_alloc_zeroed(num_arrays, sizeof *schedule->arrays);
  if (schedule->arrays) schedule->num_arrays = num_arrays;
  return schedule;
}

void xti_schedule_set_ranks(struct xti_schedule *schedule, enum xti_direction direction, int *ranks,
                            int64_t count) {
  qsort(ranks, (size_t)count, sizeof *ranks, xti_compare_ranks);
  int distinct = 0;
  for (int64_t i = 0; i < count; i++)
    if (i == 0 || ranks[i] != ranks[i - 1]) ranks[distinct++] = ranks[i];
  struct xti_route *routes = xti_resize_vital(NULL, distinct, sizeof *routes);
  for (int i = 0; i < distinct; i++) routes[i] = (struct xti_route){.rank = ranks[i]};
  schedule->routes[direction] = routes;
  schedule->count[direction] = distinct;
  free(ranks);
}

struct xti_route *xti_schedule_find(const struct xti_schedule *schedule,
                                    enum xti_direction direction, int rank) {
  return bsearch(&rank, schedule->routes[direction], (size_t)schedule->count[direction],
                 sizeof(struct xti_route), xti_compare_ranks);
}

static struct xti_pattern *join_segments(const struct xti_segment *segments, int count) {
  struct xti_pattern **parts = xti_alloc(count, sizeof *parts);
  if (!parts) return NULL;
  for (int i = 0; i < count; i++) parts[i] = xti_pattern_retain(segments[i].pattern);
  struct xti_pattern *whole = xti_pattern_concat(count, parts);
  free(parts);
  return whole;
}

struct xti_pattern *xti_route_pattern(const struct xti_route *route) {
  if (route->declared) return xti_pattern_retain(route->declared);
  return join_segments(route->message.segments, route->message.num_segments);
}

int xti_route_allocate_distinct(struct xti_route *route, int num_segments) {
  route->distinct = xti_alloc_zeroed(1, sizeof *route->distinct);
  if (route->distinct)
    route->distinct->segments = xti_alloc(num_segments, sizeof *route->distinct->segments);
  return xti_status();
}

void xti_route_forget_distinct(struct xti_route *route) {
  if (route->distinct) xti_message_clear(route->distinct);
  free(route->distinct);
  route->distinct = NULL;
  route->repeats = 0;
}

static void merge_segments(struct xti_message *message) {
  struct xti_segment *segments = message->segments;
  int kept = 0;
  for (int first = 0, end; first < message->num_segments; first = end) {
    for (end = first + 1; end < message->num_segments; end++)
      if (xti_is_weighted(segments[first].weight) || xti_is_weighted(segments[end].weight) ||
          segments[first].weight.converts != segments[end].weight.converts ||
          segments[first].array != segments[end].array)
        break;
    struct xti_segment merged = segments[end - 1];
    if (end - first > 1) {
      merged.pattern = join_segments(segments + first, end - first);
      for (int i = first; i < end; i++) xti_pattern_release(segments[i].pattern);
    }
    segments[kept++] = merged;
  }
  message->num_segments = kept;
}

void xti_schedule_merge_segments(struct xti_schedule *schedule, enum xti_direction direction) {
  for (int i = 0; i < schedule->count[direction]; i++) {
    struct xti_route *route = &schedule->routes[direction][i];
    merge_segments(&route->message);
    if (route->distinct) merge_segments(route->distinct);
  }
}

int xti_schedule_allocate_segments(struct xti_schedule *schedule, enum xti_direction direction) {
  for (int i = 0; i < schedule->count[direction]; i++) {
    struct xti_message *message = &schedule->routes[direction][i].message;
    message->segments = xti_alloc(message->num_segments, sizeof *message->segments);
    message->num_segments = 0;
  }
  return xti_status();
}

static bool is_in_footprint(const struct xti_segment *segment, int direction) {
  return !segment->weight.repeats_places && !(segment->weight.product && direction == XTI_IN);
}

static struct xti_pattern *footprint_of(const struct xti_schedule *schedule, int direction,
                                        int array) {
  int64_t count = schedule->num_products;
  for (int i = 0; i < schedule->count[direction]; i++)
    count += schedule->routes[direction][i].message.num_segments;
  const struct xti_fills *fills = &schedule->fills;
  struct xti_pattern **parts = xti_alloc(count + fills->count, sizeof *parts);
  if (!parts) return NULL;
  count = 0;
  for (int64_t i = 0; direction == XTI_IN && i < fills->count; i++)
    if (fills->list[i].array == array) parts[count++] = xti_pattern_retain(fills->list[i].places);
  for (int i = 0; i < schedule->count[direction]; i++) {
    const struct xti_message *message = &schedule->routes[direction][i].message;
    for (int s = 0; s < message->num_segments; s++)
      if (message->segments[s].array == array && is_in_footprint(&message->segments[s], direction))
        parts[count++] = xti_pattern_retain(message->segments[s].pattern);
  }
  for (int i = 0; direction == XTI_IN && i < schedule->num_products; i++)
    if (schedule->products[i].array == array)
      parts[count++] = xti_pattern_retain(schedule->products[i].places);
  struct xti_pattern *footprint = xti_pattern_concat(count, parts);
  free(parts);
  return footprint;
}

int xti_schedule_find_footprints(struct xti_schedule *schedule, bool distinct) {
  for (int a = 0; a < schedule->num_arrays; a++) {
    struct xti_pattern **footprint = schedule->arrays[a].footprint;
    for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
      if (!(footprint[direction] = footprint_of(schedule, direction, a))) return xti_status();
    if (distinct) footprint[XTI_IN]->known_distinct = true;
  }
  return 0;
}

static int plan_staging(struct xti_schedule *schedule) {
  const int count = schedule->count[XTI_IN];
  struct xti_message **messages = xti_alloc(count, sizeof *messages);
  if (!messages) return XT_ERR_MEMORY;
  for (int i = 0; i < count; i++) messages[i] = &schedule->routes[XTI_IN][i].message;
  schedule->weighing = xti_weighing_new(messages, count, schedule->num_arrays, schedule->products,
                                        schedule->num_products);
  free(messages);
  return xti_status();
}

int xti_schedule_seal(struct xti_schedule *schedule) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < schedule->count[direction]; i++) {
      struct xti_message *message = &schedule->routes[direction][i].message;
      struct xti_message *distinct = schedule->routes[direction][i].distinct;
      xti_message_measure(message);
      if (distinct) xti_message_measure(distinct);
      schedule->bytes[direction] = xti_min(schedule->bytes[direction], INT64_MAX / 4) +
                                   xti_min(message->size, INT64_MAX / 8);
      schedule->largest = xti_max(schedule->largest, message->size);
    }
  if (plan_staging(schedule) || xti_fills_plan(&schedule->fills)) return xti_status();
  for (int a = 0; a < schedule->num_arrays && !schedule->collides; a++)
    schedule->collides = xti_pattern_repeats(schedule->arrays[a].footprint[XTI_IN]) > 0;
  return xti_status();
}

void xti_schedule_release(struct xti_schedule *schedule) {
  if (!schedule || --schedule->references > 0) return;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (int i = 0; i < schedule->count[direction]; i++) {
      xti_message_clear(&schedule->routes[direction][i].message);
      xti_pattern_release(schedule->routes[direction][i].declared);
      xti_route_forget_distinct(&schedule->routes[direction][i]);
    }
    free(schedule->routes[direction]);
    for (int a = 0; a < schedule->num_arrays; a++)
      xti_pattern_release(schedule->arrays[a].footprint[direction]);
  }
  xti_weighing_free(schedule->weighing);
  xti_fills_clear(&schedule->fills);
  xti_products_free(schedule->products, schedule->num_products);
  xti_programs_free(schedule->programs);
  xti_alias_cache_free(schedule->aliases);
  xti_op_release(schedule->checked_op);
  free(schedule->arrays);
  free(schedule);
}
