#include "xmap/build.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"

static bool is_empty(const struct xti_pattern *positions) { return positions && !positions->size; }

void xti_xmap_add_message(struct xti_xmap_messages *map, enum xti_direction direction, int rank,
                          struct xti_pattern *positions) {
  enum { FIRST_CAPACITY = 8 };
  /* The capacity is not stored: it is the next power of two. */
  int64_t count = map->count[direction], capacity = count;
  bool full = count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
  if (is_empty(positions) ||
      (full && xti_reserve(&map->list[direction], &capacity, count ? 2 * count : FIRST_CAPACITY,
                           sizeof(struct xti_xmap_message)))) {
    xti_pattern_release(positions);
    return;
  }
  map->list[direction][map->count[direction]++] = (struct xti_xmap_message){rank, positions};
}

static void drop_marked(struct xti_xmap_messages *map, enum xti_direction direction) {
  struct xti_xmap_message *list = map->list[direction];
  int kept = 0;
  for (int i = 0; i < map->count[direction]; i++)
    if (list[i].rank >= 0) list[kept++] = list[i];
  map->count[direction] = kept;
}

static void join_sorted(struct xti_xmap_message *list, int count, const int *ranks,
                        const int *order, struct xti_pattern **parts) {
  for (int first = 0, end; first < count; first = end) {
    for (end = first; end < count && ranks[end] == ranks[first]; end++) {
      parts[end - first] = list[order[end]].positions;
      if (end > first) list[order[end]].rank = -1;
    }
    if (end - first > 1)
      list[order[first]].positions =
          xti_checked_positions(xti_pattern_concat(end - first, parts), "in a message");
  }
}

void xti_xmap_join_messages(struct xti_xmap_messages *map, enum xti_direction direction) {
  struct xti_xmap_message *list = map->list[direction];
  int count = map->count[direction], ascending = 1;
  while (ascending < count && list[ascending - 1].rank < list[ascending].rank) ascending++;
  if (ascending >= count) return;
  int *ranks = xti_alloc(count, 2 * sizeof(int));
  struct xti_pattern **parts = xti_alloc(count, sizeof *parts);
  if (ranks && parts) {
    int *order = ranks + count;
    for (int i = 0; i < count; i++) {
      ranks[i] = list[i].rank;
      order[i] = i;
    }
    if (!xti_sort_int(ranks, order, count)) join_sorted(list, count, ranks, order, parts);
    drop_marked(map, direction);
  }
  free(ranks);
  free(parts);
}

void xti_xmap_transform(struct xti_xmap_messages *map, enum xti_direction direction,
                        xti_positions_transform *change, const void *data) {
  for (int i = 0; i < map->count[direction] && !xti_status(); i++) {
    struct xti_xmap_message *message = &map->list[direction][i];
    message->positions = change(*message, data);
    if (!is_empty(message->positions)) continue;
    xti_pattern_release(message->positions);
    message->rank = -1;
  }
  drop_marked(map, direction);
}

struct xti_pattern *xti_checked_positions(struct xti_pattern *positions, const char *what) {
  if (!positions || !positions->size) return positions;
  if (positions->low < 0)
    xti_record(XT_ERR_ARGUMENT, "has a position %s that is negative (%" PRId64 ")", what,
               positions->low);
  else if (positions->high - 1 > INT_MAX)
    xti_record(XT_ERR_RANGE, "has a position %s that overflows an int (%" PRId64 ")", what,
               positions->high - 1);
  else if (positions->size > INT_MAX)
    xti_record(XT_ERR_RANGE, "has a message of %" PRId64 " positions, which overflows an int",
               positions->size);
  else
    return positions;
  xti_pattern_release(positions);
  return NULL;
}

int *xti_positions_array(const struct xti_pattern *positions) {
  int *array = positions ? xti_alloc(positions->size, sizeof *array) : NULL;
  if (array) xti_pattern_to_ints(positions, array);
  return array;
}

struct xti_pattern *xti_positions_pick(struct xti_pattern *positions, int64_t count,
                                       const int *places) {
  int *all = xti_positions_array(positions), *picked = xti_alloc(count, sizeof *picked);
  xti_pattern_release(positions);
  positions = NULL;
  if (all && picked) {
    for (int64_t i = 0; i < count; i++) picked[i] = all[places[i]];
    positions = xti_pattern_from_ints(count, picked);
  }
  free(all);
  free(picked);
  return positions;
}
