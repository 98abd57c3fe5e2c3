#include "redist/schedule.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "op/combine.h"
#include "plan/weigh.h"
#include "redist/alias.h"

static int by_rank(const void *a, const void *b) {
  int x = *(const int *)a, y = *(const int *)b;
  return (x > y) - (x < y);
}

static struct xti_schedule *new_schedule(int num_arrays) {
  struct xti_schedule *schedule = xti_resize_vital(NULL, 1, sizeof *schedule);
  *schedule = (struct xti_schedule){.references = 1};
  schedule->arrays = xti_alloc_zeroed(num_arrays, sizeof *schedule->arrays);
  if (schedule->arrays) schedule->num_arrays = num_arrays;
  return schedule;
}

/* Makes an empty route for each distinct rank, and frees the ranks. */
static void set_ranks(struct xti_schedule *schedule, int direction, int *ranks, int64_t count) {
  qsort(ranks, (size_t)count, sizeof *ranks, by_rank);
  int distinct = 0;
  for (int64_t i = 0; i < count; i++)
    if (i == 0 || ranks[i] != ranks[i - 1]) ranks[distinct++] = ranks[i];
  struct xti_route *routes = xti_resize_vital(NULL, distinct, sizeof *routes);
  for (int i = 0; i < distinct; i++) routes[i] = (struct xti_route){.rank = ranks[i]};
  schedule->routes[direction] = routes, schedule->count[direction] = distinct;
  free(ranks);
}

const struct xti_route *xti_schedule_find(const struct xti_schedule *schedule,
                                          enum xti_direction direction, int rank) {
  return bsearch(&rank, schedule->routes[direction], (size_t)schedule->count[direction],
                 sizeof(struct xti_route), by_rank);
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

/* Neighbouring segments of one array and no weight become one, so that a repeat is one loop. */
static void merge_segments(struct xti_message *message) {
  struct xti_segment *segments = message->segments;
  int kept = 0;
  for (int first = 0, end; first < message->num_segments; first = end) {
    for (end = first + 1; end < message->num_segments; end++)
      if (xti_is_weighted(segments[first].weight) || xti_is_weighted(segments[end].weight)) break;
    struct xti_segment merged = segments[end - 1];
    if (end - first > 1) {
      merged.pattern = join_segments(segments + first, end - first);
      for (int i = first; i < end; i++) xti_pattern_release(segments[i].pattern);
    }
    segments[kept++] = merged;
  }
  message->num_segments = kept;
}

/* Gives each route room for as many segments as `num_segments` has counted up to. */
static int allocate_segments(struct xti_schedule *schedule, int direction) {
  for (int i = 0; i < schedule->count[direction]; i++) {
    struct xti_message *message = &schedule->routes[direction][i].message;
    message->segments = xti_alloc(message->num_segments, sizeof *message->segments);
    message->num_segments = 0;
  }
  return xti_status();
}

static struct xti_route *route_to(struct xti_schedule *schedule, int direction, int rank) {
  return (struct xti_route *)xti_schedule_find(schedule, (enum xti_direction)direction, rank);
}

static void add_pieces(struct xti_schedule *schedule, int direction,
                       const struct xti_message_part *pieces, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    route_to(schedule, direction, pieces[i].rank)->message.num_segments++;
  if (allocate_segments(schedule, direction)) return;
  for (int weighted = 0; weighted < 2; weighted++)
    for (const struct xti_message_part *piece = pieces; piece < pieces + count; piece++) {
      if (xti_is_weighted(piece->weight) != weighted) continue;
      struct xti_route *route = route_to(schedule, direction, piece->rank);
      xti_message_append(&route->message, 0, piece->weight, xti_pattern_retain(piece->bytes));
      route->block_sizes += piece->block_sizes;
      if (piece->weight.sum > schedule->last_sum) schedule->last_sum = piece->weight.sum;
    }
  for (int i = 0; i < schedule->count[direction]; i++)
    merge_segments(&schedule->routes[direction][i].message);
}

struct xti_schedule *xti_schedule_from_builder(struct xti_builder *builder) {
  struct xti_schedule *schedule = new_schedule(1);
  if (schedule->arrays) schedule->arrays->from_bytes = builder->from_bytes;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    if (schedule->arrays) schedule->arrays->forms[direction] = builder->forms[direction];
    struct xti_message_part *pieces = builder->pieces[direction];
    int64_t count = builder->count[direction];
    int *ranks = xti_resize_vital(NULL, count, sizeof *ranks);
    for (int64_t i = 0; i < count; i++) ranks[i] = pieces[i].rank;
    set_ranks(schedule, direction, ranks, count);
    add_pieces(schedule, direction, pieces, count);
    for (int64_t i = 0; i < count; i++) xti_pattern_release(pieces[i].bytes);
    free(pieces);
    builder->pieces[direction] = NULL;
    builder->count[direction] = builder->capacity[direction] = 0;
  }
  return schedule;
}

static struct xti_pattern *rewrite(const struct xti_recipe *recipe, const struct xti_pattern *old,
                                   int direction, int array) {
  if (!recipe->rewrite) return xti_pattern_retain(old);
  return recipe->rewrite(old, (enum xti_direction)direction, array, recipe->data);
}

static void derive_ranks(struct xti_schedule *schedule, const struct xti_recipe *recipe,
                         int direction) {
  int64_t count = 0;
  for (int m = 0; m < recipe->num_members; m++)
    if (recipe->members[m]) count += recipe->members[m]->count[direction];
  int *ranks = xti_resize_vital(NULL, count, sizeof *ranks);
  count = 0;
  for (int m = 0; m < recipe->num_members; m++) {
    const struct xti_schedule *member = recipe->members[m];
    if (!member || (m > 0 && member == recipe->members[m - 1])) continue;
    for (int i = 0; i < member->count[direction]; i++) {
      const struct xti_route *route = &member->routes[direction][i];
      if (route->lost)
        xti_record(XT_ERR_PEER, "uses a redist with rank %d, which failed to make it", route->rank);
      else
        ranks[count++] = route->rank;
    }
  }
  set_ranks(schedule, direction, ranks, count);
}

static void add_route(struct xti_route *route, const struct xti_route *old,
                      const struct xti_recipe *recipe, int direction, int first_array,
                      uint64_t earlier_sums) {
  struct xti_message *message = &route->message;
  int64_t size_before = message->size;
  if (recipe->one_array && (old->declared || route->declared)) {
    struct xti_pattern *added = xti_route_pattern(old);
    struct xti_pattern *parts[] = {xti_route_pattern(route),
                                   added ? rewrite(recipe, added, direction, first_array) : NULL};
    xti_pattern_release(added), xti_pattern_release(route->declared);
    route->declared = xti_pattern_concat(2, parts);
  }
  for (int i = 0; i < old->message.num_segments; i++) {
    const struct xti_segment *segment = &old->message.segments[i];
    int array = first_array + segment->array;
    struct xti_weight weight = segment->weight;
    if (weight.sum) weight.sum += earlier_sums;
    xti_message_append(message, recipe->one_array ? 0 : array, weight,
                       rewrite(recipe, segment->pattern, direction, array));
  }
  /* A repeat and a collection of as many members may meet, so they must come to the same sum. */
  if (old->message.size > 0)
    route->order += old->order * (uint64_t)((message->size - size_before) / old->message.size);
}

static void derive_routes(struct xti_schedule *schedule, const struct xti_recipe *recipe,
                          int direction) {
  for (int pass = 0; pass < 2; pass++) {
    if (pass == 1 && allocate_segments(schedule, direction)) return;
    schedule->last_sum = 0;
    for (int m = 0, first_array = 0; m < recipe->num_members; m++) {
      const struct xti_schedule *member = recipe->members[m];
      if (!member) continue;
      for (int i = 0; i < member->count[direction]; i++) {
        const struct xti_route *old = &member->routes[direction][i];
        struct xti_route *route = route_to(schedule, direction, old->rank);
        if (pass == 0)
          route->message.num_segments += old->message.num_segments;
        else if (!xti_status())
          add_route(route, old, recipe, direction, first_array, schedule->last_sum);
      }
      schedule->last_sum += member->last_sum;
      first_array += member->num_arrays;
    }
  }
  for (int i = 0; recipe->one_array && i < schedule->count[direction]; i++)
    merge_segments(&schedule->routes[direction][i].message);
}

/* Rewriting the footprints, rather than joining the new messages, keeps the levels outermost, where
 * the search for overlaps can step over them. */
static void derive_footprints(struct xti_schedule *schedule, const struct xti_recipe *recipe,
                              int direction, int num_arrays) {
  struct xti_pattern **parts = xti_alloc(num_arrays, sizeof *parts);
  if (!parts) return;
  for (int m = 0, array = 0; m < recipe->num_members; m++)
    for (int a = 0; a < recipe->members[m]->num_arrays; a++, array++) {
      const struct xti_array_use *old = &recipe->members[m]->arrays[a];
      parts[array] = rewrite(recipe, old->footprint[direction], direction, array);
      schedule->arrays[recipe->one_array ? 0 : array].from_bytes |= old->from_bytes;
      if (!recipe->rewrite && (!recipe->one_array || num_arrays == 1))
        schedule->arrays[array].forms[direction] = old->forms[direction];
      if (!recipe->one_array) schedule->arrays[array].footprint[direction] = parts[array];
    }
  if (recipe->one_array)
    schedule->arrays->footprint[direction] = xti_pattern_concat(num_arrays, parts);
  free(parts);
}

struct xti_schedule *xti_schedule_derive(const struct xti_recipe *recipe) {
  int64_t num_arrays = 0;
  for (int m = 0; m < recipe->num_members; m++)
    if (recipe->members[m]) num_arrays += recipe->members[m]->num_arrays;
  if (num_arrays > INT32_MAX)
    xti_record(XT_ERR_RANGE, "joins %" PRId64 " arrays, which overflows an int", num_arrays);
  struct xti_schedule *schedule =
      new_schedule(recipe->one_array || xti_status() ? 1 : (int)num_arrays);
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    derive_ranks(schedule, recipe, direction);
    if (!xti_status()) derive_routes(schedule, recipe, direction);
    if (!xti_status()) derive_footprints(schedule, recipe, direction, (int)num_arrays);
  }
  return schedule;
}

static struct xti_pattern *footprint_of(const struct xti_schedule *schedule, int direction) {
  int64_t count = 0;
  for (int i = 0; i < schedule->count[direction]; i++)
    count += schedule->routes[direction][i].message.num_segments;
  struct xti_pattern **parts = xti_alloc(count, sizeof *parts);
  if (!parts) return NULL;
  count = 0;
  for (int i = 0; i < schedule->count[direction]; i++) {
    const struct xti_message *message = &schedule->routes[direction][i].message;
    for (int s = 0; s < message->num_segments; s++)
      if (!message->segments[s].weight.repeats_places)
        parts[count++] = xti_pattern_retain(message->segments[s].pattern);
  }
  struct xti_pattern *footprint = xti_pattern_concat(count, parts);
  free(parts);
  return footprint;
}

int xti_schedule_trace(struct xti_schedule *schedule, bool distinct) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    if (!(schedule->arrays->footprint[direction] = footprint_of(schedule, direction)))
      return xti_status();
  if (distinct) schedule->arrays->footprint[XTI_IN]->known_distinct = true;
  return 0;
}

static int plan_staging(struct xti_schedule *schedule) {
  const int count = schedule->count[XTI_IN];
  struct xti_message **messages = xti_alloc(count, sizeof *messages);
  if (!messages) return XT_ERR_MEMORY;
  for (int i = 0; i < count; i++) messages[i] = &schedule->routes[XTI_IN][i].message;
  schedule->weighing = xti_weighing_new(messages, count, schedule->num_arrays);
  free(messages);
  return xti_status();
}

int xti_schedule_seal(struct xti_schedule *schedule) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < schedule->count[direction]; i++) {
      struct xti_message *message = &schedule->routes[direction][i].message;
      xti_message_measure(message);
      schedule->bytes[direction] = xti_min(schedule->bytes[direction], INT64_MAX / 4) +
                                   xti_min(message->size, INT64_MAX / 8);
      schedule->largest = xti_max(schedule->largest, message->size);
    }
  if (plan_staging(schedule)) return xti_status();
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
    }
    free(schedule->routes[direction]);
    for (int a = 0; a < schedule->num_arrays; a++)
      xti_pattern_release(schedule->arrays[a].footprint[direction]);
  }
  xti_weighing_free(schedule->weighing);
  xti_alias_cache_free(schedule->aliases);
  xti_op_release(schedule->checked_op);
  free(schedule->arrays);
  free(schedule);
}
