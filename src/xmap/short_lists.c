/* One stable sort of all indices brings those that are equal together, by ascending rank and
 * position. The first that is held then serves all that are wanted. This takes linear time, and
 * saves the directory's two sparse exchanges. */
#include "xmap/short_lists.h"

#include <crosstide/idxlist.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/dense_sort.h"
#include "base/error.h"
#include "base/sort.h"
#include "index/list.h"
#include "xmap/directory.h"
#include "xmap/match.h"

/* A rank's words are its two counts, in one word, and then its two lists. */
enum { COUNT_LIMIT = XTI_SHORT_LIST_WORDS };

int xti_short_lists_write(const Xt_idxlist lists[2], const struct xti_comm *comm, int64_t *words) {
  if (xti_status()) return 0;
  const struct xti_list *src = lists[XTI_OUT]->list;
  const struct xti_list *dst = lists[XTI_IN]->list;
  if ((int64_t)src->count + dst->count >= XTI_SHORT_LIST_WORDS / comm->size) return 0;
  words[0] = src->count * COUNT_LIMIT + dst->count;
  xti_list_expand(src, words + 1);
  xti_list_expand(dst, words + 1 + src->count);
  return 1 + src->count + dst->count;
}

/* Where an index stands. */
struct entry {
  int16_t rank, position;
  int8_t direction, group;
};

/* This rank's positions in one direction, by ascending index, each with the wire rank of its peer.
 */
struct side {
  int count;
  int *peers, *positions;
};

struct tables {
  int count;
  int64_t low, high;
  int64_t *indices, *sorted;
  int *origins; /* of the sorted ones, among `indices` and `entries` */
  struct entry *entries;
  struct side sides[2];
};

static int count_in(int64_t word, enum xti_direction direction) {
  return (int)(direction == XTI_OUT ? word / COUNT_LIMIT : word % COUNT_LIMIT);
}

/* All tables are one allocation, at `indices`. */
static int allocate(struct tables *tables, const struct xti_comm *comm, const int64_t *words) {
  int count = 0;
  for (int rank = 0; rank < comm->size; rank++)
    count += count_in(words[rank + count], XTI_OUT) + count_in(words[rank + count], XTI_IN);
  *tables = (struct tables){.count = count, .low = INT64_MAX, .high = INT64_MIN};
  tables->indices = xti_alloc(count, 2 * sizeof(int64_t) + 5 * sizeof(int) + sizeof(struct entry));
  if (!tables->indices) return XT_ERR_MEMORY;
  tables->sorted = tables->indices + count;
  int *ints = tables->origins = (int *)(tables->sorted + count);
  tables->sides[XTI_OUT] = (struct side){0, ints + count, ints + 2 * count};
  tables->sides[XTI_IN] = (struct side){0, ints + 3 * count, ints + 4 * count};
  tables->entries = (struct entry *)(ints + 5 * count);
  return 0;
}

static void read_lists(struct tables *tables, const struct xti_comm *comm, const int64_t *words) {
  int at = 0;
  for (int rank = 0; rank < comm->size; rank++) {
    const int64_t counts = *words++;
    for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
      struct entry entry = {(int16_t)rank, 0, (int8_t)direction,
                            (int8_t)xti_lookup_group(comm, rank, direction)};
      for (const int count = count_in(counts, direction); entry.position < count;
           entry.position++) {
        const int64_t index = *words++;
        tables->low = xti_min(tables->low, index);
        tables->high = xti_max(tables->high, index);
        tables->indices[at] = index;
        tables->entries[at++] = entry;
      }
    }
  }
}

/* An entry that is not wanted is overwritten by the next, which saves a branch. */
static void add_if(bool is_wanted, struct side *side, int peer, int position) {
  side->peers[side->count] = peer;
  side->positions[side->count] = position;
  side->count += is_wanted;
}

static void match(struct tables *tables, int own_rank) {
  static const struct entry nobody = {.rank = XTI_NOBODY};
  const struct entry *entries = tables->entries;
  const int *origins = tables->origins;
  struct side out = tables->sides[XTI_OUT];
  struct side in = tables->sides[XTI_IN];
  for (int first = 0, end = 0; first < tables->count; first = end) {
    while (end < tables->count && tables->sorted[end] == tables->sorted[first]) end++;
    const struct entry *holders[2][2] = {{&nobody, &nobody}}; /* by direction and group */
    for (int i = end - 1; i >= first; i--) {
      const struct entry *entry = &entries[origins[i]];
      holders[entry->direction][entry->group] = entry;
    }
    for (int i = first; i < end; i++) {
      const struct entry *entry = &entries[origins[i]];
      const struct entry *holder = holders[XTI_OUT][entry->group];
      const bool is_request = entry->direction == XTI_IN;
      add_if(is_request & (holder->rank == own_rank), &out, entry->rank, holder->position);
      add_if(is_request & (entry->rank == own_rank), &in, holder->rank, entry->position);
    }
  }
  tables->sides[XTI_OUT] = out;
  tables->sides[XTI_IN] = in;
}

static void add_messages(struct xti_xmap_messages *map, enum xti_direction direction,
                         struct side side, struct xti_pattern **unowned) {
  xti_sort_int(side.peers, side.positions, side.count);
  for (int first = 0, end = 0; first < side.count && !xti_status(); first = end) {
    const int peer = side.peers[first];
    while (end < side.count && side.peers[end] == peer) end++;
    xti_directory_add_found(map, direction, peer,
                            xti_pattern_from_ints(end - first, side.positions + first), unowned);
  }
}

void xti_short_lists_resolve(struct xti_xmap_messages *map, const int64_t *words,
                             struct xti_pattern **unowned) {
  struct tables tables;
  if (allocate(&tables, map->comm, words)) return;
  read_lists(&tables, map->comm, words);
  if (tables.count > 0 && !xti_sort_dense(tables.indices, tables.count, tables.low, tables.high,
                                          false, tables.sorted, tables.origins))
    xti_sort_copy(tables.indices, tables.count, tables.sorted, tables.origins);
  if (!xti_status()) match(&tables, map->comm->rank);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
    add_messages(map, direction, tables.sides[direction], unowned);
  free(tables.indices);
}
