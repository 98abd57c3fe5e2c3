/* Reorders a message's elements so that both ends can copy them fast. A constructor does this once,
 * with its peers. A map lists a message by ascending index, which need not suit either end's
 * memory.
 *
 * - LOOPS: both ends are nested loops. They are nested anew, to follow the destination's memory, or
 *   as tiles if the message is a transpose. This takes constant time and no communication.
 * - SORT: the destination is scattered. The receiver sorts its places and sends the permutation, so
 *   that only the reads are scattered, which costs less than scattered writes. This takes linear
 *   time, and one message of an int for each element.
 * - COLUMNS: a repeat's copies lie side by side, at one end or both. Each point then travels with
 *   all its levels. This takes time linear in the points of one level. */
#include "redist/order.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/dense_sort.h"
#include "base/error.h"
#include "pattern/element.h"
#include "plan/plan.h"

enum {
  DENSE_RUN = 256,       /* bytes; a source with such runs gains nothing from another order */
  SMALL_COUNT = 1 << 14, /* elements that may be listed even if they came as structure */
  TILE_ROW = 1024, /* bytes; a chunk then holds enough rows to fill the lines of a transpose */
  CONFLICTING_STRIDE = 512, /* its multiples reach few sets of a first-level cache */
  PLACES_PER_ENTRY = 128,   /* a pattern with so few is a list of blocks, and worth sorting */
  MIN_LEVELS = 4,           /* these three limit COLUMNS where only one end has columns */
  MIN_COLUMNS = 64,
  MAX_COLUMN_UNIT = 16,
  MAX_JOINT_LOOPS = 2 * XTI_ORDER_MAX_LOOPS + 1
};

/* One loop of the nest that both ends share. Its strides are by xti_direction. */
struct joint_loop {
  int64_t count, strides[2];
};

static struct xti_pattern *pattern_of(const struct xti_route *route) {
  return route->message.segments->pattern;
}

static bool has_one_plain_segment(const struct xti_route *route) {
  return route->message.num_segments == 1 && !xti_is_weighted(route->message.segments->weight);
}

/* Bytes in memory for each on the wire. Traits count the latter, which both ends have alike. */
static int widening_of(const struct xti_route *route) {
  return route->message.segments->weight.converts ? 2 : 1;
}

static int64_t mean_run_of(const struct xti_pattern *pattern) {
  return pattern->size / xti_pattern_num_runs(pattern);
}

static bool is_ascending(const struct xti_pattern *pattern) {
  if (pattern->kind == XTI_SEQUENCE) {
    for (const struct xti_part *part = pattern->parts; part < pattern->parts + pattern->count;
         part++)
      if (!is_ascending(part->pattern) ||
          (part > pattern->parts && part[-1].pattern->high > part->pattern->low))
        return false;
    return true;
  }
  for (int64_t i = 1; pattern->table && i < pattern->count; i++)
    if (pattern->table->values[i] < pattern->table->values[i - 1]) return false;
  if (!pattern->child) return true;
  return pattern->stride >= (pattern->table ? 0 : pattern->child->high - pattern->child->low) &&
         is_ascending(pattern->child);
}

/* Writes the loops, innermost first, and gives how many; 0 if it is not a short nest of loops. */
static int list_loops(const struct xti_pattern *pattern, int64_t unit,
                      struct xti_order_loop *loops) {
  if (pattern->kind == XTI_RUN) {
    loops[0] = (struct xti_order_loop){pattern->size / unit, unit};
    return 1;
  }
  int inner = pattern->kind == XTI_LOOP ? list_loops(pattern->child, unit, loops) : 0;
  if (inner == 0 || inner == XTI_ORDER_MAX_LOOPS) return 0;
  if (loops[inner - 1].count == 1) inner--;
  loops[inner] = (struct xti_order_loop){pattern->count, pattern->stride};
  return inner + 1;
}

void xti_order_describe(const struct xti_route *route, struct xti_order_traits *traits) {
  *traits = (struct xti_order_traits){0};
  if (!has_one_plain_segment(route)) return;
  const struct xti_pattern *pattern = pattern_of(route);
  const struct xti_element *element = pattern->element;
  if (!element || !element->dense || xti_pattern_common_divisor(pattern) % element->size != 0)
    return;
  const int widening = widening_of(route);
  traits->unit = element->size / widening;
  traits->count = pattern->size / element->size;
  traits->ndims = list_loops(pattern, element->size, traits->loops);
  for (int d = 0; d < traits->ndims; d++) traits->loops[d].stride /= widening;
  traits->mean_run = mean_run_of(pattern) / widening;
  traits->ascending = is_ascending(pattern);
  bool fits = traits->count <= INT_MAX && (pattern->high - pattern->low) / element->size <= INT_MAX;
  traits->entries = fits ? pattern->entries : -1;
}

void xti_order_describe_levels(const struct xti_route *route, struct xti_order_traits *traits) {
  *traits = (struct xti_order_traits){0};
  if (!has_one_plain_segment(route) || widening_of(route) > 1) return;
  const struct xti_pattern *pattern = pattern_of(route);
  const struct xti_pattern *level = pattern->child;
  if (pattern->kind != XTI_LOOP || pattern->is_item || !pattern->element ||
      !pattern->element->dense)
    return;
  const int64_t unit = pattern->element->size;
  if (xti_pattern_common_divisor(level) % unit != 0 || (level->high - level->low) / unit > INT_MAX)
    return;
  *traits = (struct xti_order_traits){.unit = unit,
                                      .count = level->size / unit,
                                      .mean_run = mean_run_of(pattern),
                                      .levels = pattern->count,
                                      .level_stride = pattern->stride};
}

/* Splits the loops of both ends until they have the same counts. Gives how many, or 0. */
static int split_to_match(const struct xti_order_traits *const ends[2], struct joint_loop *joint) {
  int count = 0, next[2] = {0, 0};
  struct xti_order_loop rest[2] = {{1, 0}, {1, 0}};
  for (;;) {
    for (int end = 0; end < 2; end++)
      while (rest[end].count == 1 && next[end] < ends[end]->ndims)
        rest[end] = ends[end]->loops[next[end]++];
    if (rest[0].count == 1 || rest[1].count == 1) return rest[0].count == rest[1].count ? count : 0;
    int64_t shared = xti_min(rest[0].count, rest[1].count);
    if (rest[0].count % shared || rest[1].count % shared) return 0;
    joint[count++] = (struct joint_loop){shared, {rest[0].stride, rest[1].stride}};
    for (int end = 0; end < 2; end++) {
      rest[end].count /= shared;
      rest[end].stride *= shared;
    }
  }
}

static bool has_columns(const struct xti_order_traits *end) {
  return end->level_stride == end->unit && end->mean_run == end->unit;
}

/* Where only one end has columns, a pass over them for each level would use a sliver of each cache
 * line, and lose the line before the next pass. The other end then reads or writes a few
 * neighbouring points of each level while their lines last. */
static bool columns_pay(const struct xti_order_traits *from, const struct xti_order_traits *to) {
  if (from->levels != to->levels) return false;
  if (has_columns(from) && has_columns(to)) return true;
  return (has_columns(from) || has_columns(to)) && from->levels >= MIN_LEVELS &&
         from->count >= MIN_COLUMNS && from->unit <= MAX_COLUMN_UNIT;
}

enum xti_order xti_order_choose(const struct xti_order_traits *const ends[2]) {
  const struct xti_order_traits *from = ends[XTI_OUT];
  const struct xti_order_traits *to = ends[XTI_IN];
  struct joint_loop joint[MAX_JOINT_LOOPS];
  if (from->unit == 0 || from->unit != to->unit) return XTI_ORDER_KEEP;
  if (from->levels || to->levels) return columns_pay(from, to) ? XTI_ORDER_COLUMNS : XTI_ORDER_KEEP;
  if (from->ndims && to->ndims && split_to_match(ends, joint) > 1) return XTI_ORDER_LOOPS;
  if (to->ascending || from->mean_run >= DENSE_RUN || from->entries < 0 || to->entries < 0)
    return XTI_ORDER_KEEP;
  bool is_listed = xti_max(from->entries, to->entries) >= to->count / PLACES_PER_ENTRY;
  return is_listed || to->count <= SMALL_COUNT ? XTI_ORDER_SORT : XTI_ORDER_KEEP;
}

/* Consumes the pattern, which holds the route's places in the order with that hash. */
static void replace(struct xti_route *route, struct xti_pattern *pattern, uint64_t order) {
  if (!pattern) return;
  xti_pattern_release(pattern_of(route));
  route->message.segments->pattern = pattern;
  route->order = order;
}

/* The places of a pattern, in elements from its lowest. */
static struct xti_place_table *list_places(const struct xti_pattern *pattern,
                                           const struct xti_order_traits *traits) {
  struct xti_place_table *places = xti_place_table_new(traits->count);
  if (places) xti_pattern_to_units(pattern, pattern->low, pattern->element->size, places->values);
  return places;
}

/* Gives the route an element, with its levels if it has any, at each of those places. Consumes the
 * table. */
static void set_places(struct xti_route *route, const struct xti_order_traits *traits,
                       struct xti_place_table *places, uint64_t order) {
  const struct xti_pattern *old = pattern_of(route);
  const int64_t low = traits->levels ? old->offset + old->child->low : old->low;
  const int64_t unit = old->element->size;
  struct xti_pattern *item = xti_pattern_element_run(0, unit, old->element);
  if (traits->levels) item = xti_pattern_loop(traits->levels, traits->level_stride, item);
  struct xti_pattern *bytes =
      xti_pattern_expand(xti_pattern_from_table(traits->count, places), unit, item);
  replace(route, xti_pattern_shift(bytes, low), order);
}

void xti_order_columns(struct xti_route *route, const struct xti_order_traits *traits) {
  set_places(route, traits, list_places(pattern_of(route)->child, traits),
             xti_hash(route->order, (uint64_t)traits->levels));
}

/* Sorts the loops from `first` on by the stride of one end, keeping equals in order. */
static void sort_loops(struct joint_loop *loops, int first, int count, int end) {
  for (int i = first + 1; i < count; i++)
    for (int j = i;
         j > first && xti_abs(loops[j].strides[end]) < xti_abs(loops[j - 1].strides[end]); j--) {
      struct joint_loop held = loops[j];
      loops[j] = loops[j - 1];
      loops[j - 1] = held;
    }
}

static struct xti_pattern *nest(const struct joint_loop *loops, int count, int end, int64_t start,
                                struct xti_element *element) {
  struct xti_pattern *pattern = xti_pattern_element_run(0, element->size, element);
  for (int i = 0; i < count; i++)
    pattern = xti_pattern_loop(loops[i].count, loops[i].strides[end], pattern);
  return xti_pattern_shift(pattern, start);
}

/* Cuts the long rows of a transpose into tiles, and what is left over into a last, narrower one. */
static struct xti_pattern *nest_tiles(struct joint_loop *loops, int count, int end, int64_t start,
                                      struct xti_element *element, int64_t unit) {
  const struct joint_loop row = loops[0];
  int64_t width = xti_max(TILE_ROW / unit, 1);
  int64_t tiles = row.count / width;
  loops[0].count = row.count % width;
  struct xti_pattern *rest =
      nest(loops, count, end, start + tiles * width * row.strides[end], element);
  for (int i = count; i > 2; i--) loops[i] = loops[i - 1];
  loops[0].count = width;
  loops[2] = (struct joint_loop){tiles, {width * row.strides[0], width * row.strides[1]}};
  struct xti_pattern *parts[] = {nest(loops, count + 1, end, start, element), rest};
  return xti_pattern_concat(2, parts);
}

void xti_order_loops(struct xti_route *route, enum xti_direction direction,
                     const struct xti_order_traits *const ends[2]) {
  struct joint_loop loops[MAX_JOINT_LOOPS];
  const int count = split_to_match(ends, loops);
  const struct xti_pattern *old = pattern_of(route);
  struct xti_element *element = old->element;
  const int64_t unit = ends[direction]->unit;
  int64_t start = 0;
  for (const struct xti_pattern *node = old; node; node = node->child) start += node->offset;

  /* The destination's order, unless the source is contiguous along another loop. Then that one goes
   * first and the destination's second, which the kernels know as a transpose. */
  sort_loops(loops, 0, count, XTI_IN);
  int along = 0;
  while (along < count && loops[along].strides[XTI_OUT] != unit) along++;
  bool transposes = along > 0 && along < count && loops[0].strides[XTI_IN] == unit;
  /* Short rows would fill a sliver of each line, which these strides evict before it is full. */
  transposes = transposes && (loops[0].count * unit >= XTI_CACHE_LINE ||
                              loops[along].strides[XTI_IN] % CONFLICTING_STRIDE != 0);
  if (transposes) {
    struct joint_loop row = loops[along];
    for (int i = along; i > 0; i--) loops[i] = loops[i - 1];
    loops[0] = row;
    sort_loops(loops, 2, count, XTI_OUT);
  }
  uint64_t order = 0;
  for (int i = 0; i < count; i++)
    order = xti_hash(xti_hash(order, (uint64_t)loops[i].strides[0]), (uint64_t)loops[i].strides[1]);
  for (int i = 0; i < count; i++) loops[i].strides[direction] *= widening_of(route);
  bool tiled = transposes && loops[0].count * unit > 2 * TILE_ROW;
  replace(route,
          (tiled ? nest_tiles(loops, count, (int)direction, start, element, unit)
                 : nest(loops, count, (int)direction, start, element)),
          order);
}

/* A sample is enough to tell two orders apart. */
static uint64_t hash_permutation(const int *permutation, int64_t count) {
  uint64_t hash = 0;
  for (int64_t i = 0; i < count; i += 1 + count / 256)
    hash = xti_hash(hash, (uint64_t)permutation[i]);
  return hash;
}

int *xti_order_sort(struct xti_route *route, const struct xti_order_traits *traits) {
  int *permutation = xti_alloc(traits->count, sizeof *permutation);
  struct xti_place_table *places = permutation ? list_places(pattern_of(route), traits) : NULL;
  const struct xti_pattern *pattern = pattern_of(route);
  const int high = (int)((pattern->high - pattern->low) / pattern->element->size - 1);
  if (places && !xti_sort_offsets(places->values, (int)traits->count, high, permutation))
    set_places(route, traits, places, hash_permutation(permutation, traits->count));
  else
    xti_place_table_release(places);
  if (!xti_status()) return permutation;
  free(permutation);
  return NULL;
}

void xti_order_apply(struct xti_route *route, const struct xti_order_traits *traits,
                     int *permutation) {
  struct xti_place_table *places = list_places(pattern_of(route), traits);
  if (!places) return;
  const uint64_t order = hash_permutation(permutation, traits->count);
  for (int64_t i = 0; i < traits->count; i++) permutation[i] = places->values[permutation[i]];
  memcpy(places->values, permutation, (size_t)traits->count * sizeof *permutation);
  set_places(route, traits, places, order);
}
