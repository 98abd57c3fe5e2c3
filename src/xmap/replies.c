/* The last step of the directory. Several parts of it may each have sent a record about one
 * peer. This sorts the records by peer, turns their local ids into positions, and makes one
 * pattern for each peer, in time linear in the entries. */
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"
#include "xmap/directory.h"
#include "xmap/match.h"

enum { LONG_RUN = 8 };

struct record {
  const int *entries;
  int count, width;
};

struct records_by_peer {
  struct record *records;
  int *peers, *order; /* sorted by peer */
  int count;
  const int *positions;
  struct xti_progression *scratch;
  int64_t scratch_capacity;
};

/* Lists the records. While `records` is NULL, it only counts them. */
static void list_records(const struct xti_sparse_list *replies, enum xti_direction direction,
                         struct records_by_peer *all) {
  all->count = 0;
  for (int64_t p = 0; p < replies->count; p++) {
    const struct xti_sparse_message *message = &replies->messages[p];
    int width = message->label / 2;
    if (message->label != xti_reply_label(direction, width)) continue;
    const int *at = message->data, *end = at + message->bytes / (int64_t)sizeof(int);
    for (; at < end; at += XTI_RECORD_HEAD + (int64_t)at[1] * width) {
      int i = all->count++;
      if (!all->records) continue;
      all->records[i] = (struct record){at + XTI_RECORD_HEAD, at[1], width};
      all->peers[i] = at[0];
      all->order[i] = i;
    }
  }
}

static struct xti_progression progression_at(const struct record *record, int i) {
  const int *entry = record->entries + (int64_t)i * record->width;
  if (record->width == XTI_SINGLE_IDS) return (struct xti_progression){entry[0], 1, 1};
  return (struct xti_progression){entry[0], entry[1], entry[2]};
}

static int *write_positions(const struct record *record, const int *positions, int *to) {
  const int *entries = record->entries, count = record->count;
  if (record->width == XTI_SINGLE_IDS) {
    if (!positions) memcpy(to, entries, (size_t)count * sizeof *to);
    for (int i = 0; positions && i < count; i++) to[i] = positions[entries[i]];
    return to + count;
  }
  for (int i = 0; i < count; i++) {
    struct xti_progression local_ids = progression_at(record, i);
    if (positions && local_ids.step == 1 && local_ids.count >= LONG_RUN)
      memcpy(to, positions + local_ids.start, (size_t)local_ids.count * sizeof *to);
    else
      for (int k = 0; k < local_ids.count; k++) {
        const int local_id = local_ids.start + k * local_ids.step;
        to[k] = positions ? positions[local_id] : local_id;
      }
    to += local_ids.count;
  }
  return to;
}

static struct xti_pattern *join(struct records_by_peer *all, int first, int end) {
  int64_t entries = 0, points = 0;
  for (int r = first; r < end; r++) {
    const struct record *record = &all->records[all->order[r]];
    entries += record->count;
    points += record->count;
    for (int i = 0; record->width == XTI_PROGRESSIONS && i < record->count; i++)
      points += progression_at(record, i).count - 1;
  }
  if (all->positions || points <= XTI_PROGRESSIONS * entries) {
    struct xti_place_table *table = xti_place_table_new(points);
    if (!table) return NULL;
    int *next = table->values;
    for (int r = first; r < end; r++)
      next = write_positions(&all->records[all->order[r]], all->positions, next);
    return xti_pattern_from_table(points, table);
  }
  if (xti_reserve(&all->scratch, &all->scratch_capacity, entries, sizeof *all->scratch))
    return NULL;
  struct xti_progression *next = all->scratch;
  for (int r = first; r < end; r++) {
    const struct record *record = &all->records[all->order[r]];
    for (int i = 0; i < record->count; i++) *next++ = progression_at(record, i);
  }
  return xti_pattern_from_progressions(entries, all->scratch);
}

void xti_directory_add_found(struct xti_xmap_messages *map, enum xti_direction direction, int peer,
                             struct xti_pattern *positions, struct xti_pattern **unowned) {
  if (peer == XTI_NOBODY)
    *unowned = positions;
  else
    xti_xmap_add_message(map, direction, peer - map->comm->peer_base, positions);
}

void xti_directory_read_replies(const struct xti_sparse_list *replies, enum xti_direction direction,
                                const int *positions, struct xti_xmap_messages *map,
                                struct xti_pattern **unowned) {
  struct records_by_peer all = {.positions = positions};
  list_records(replies, direction, &all);
  int count = all.count;
  all.records = xti_alloc(count, sizeof(struct record) + 2 * sizeof(int));
  if (!all.records) return;
  all.peers = (int *)(all.records + count);
  all.order = all.peers + count;
  list_records(replies, direction, &all);
  xti_sort_int(all.peers, all.order, count);
  for (int first = 0, end = 0; first < count && !xti_status(); first = end) {
    int peer = all.peers[first];
    while (end < count && all.peers[end] == peer) end++;
    xti_directory_add_found(map, direction, peer, join(&all, first, end), unowned);
  }
  free(all.scratch);
  free(all.records);
}
