/* Joins the records that the parts of the directory have sent about each peer. */
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"
#include "xmap/directory.h"
#include "xmap/match.h"

struct record {
  const int *entries;
  int count, width;
};

struct collation {
  struct record *records;
  int *peers, *order; /* sorted by peer */
  int count;
  const int *positions;
  int *scratch;
  int64_t scratch_capacity;
};

/* Lists the records, or only counts them where there is no room yet. */
static void list_records(const struct xti_sparse_list *replies, enum xti_direction direction,
                         struct collation *collation) {
  collation->count = 0;
  for (int64_t p = 0; p < replies->count; p++) {
    const struct xti_sparse_message *parcel = &replies->messages[p];
    int width = parcel->label / 2;
    if (parcel->label != xti_reply_label(direction, width)) continue;
    const int *at = parcel->data, *end = at + parcel->bytes / (int64_t)sizeof(int);
    for (; at < end; at += XTI_RECORD_HEAD + (int64_t)at[1] * width) {
      int i = collation->count++;
      if (!collation->records) continue;
      collation->records[i] = (struct record){at + XTI_RECORD_HEAD, at[1], width};
      collation->peers[i] = at[0], collation->order[i] = i;
    }
  }
}

static struct xti_progression progression_at(const struct record *record, int i) {
  const int *entry = record->entries + (int64_t)i * record->width;
  if (record->width == XTI_HANDLES) return (struct xti_progression){entry[0], 1, 1};
  return (struct xti_progression){entry[0], entry[1], entry[2]};
}

static int *write_positions(const struct record *record, const int *positions, int *to) {
  const int *entries = record->entries, count = record->count;
  if (record->width == XTI_HANDLES) {
    if (!positions) memcpy(to, entries, (size_t)count * sizeof *to);
    for (int i = 0; positions && i < count; i++) to[i] = positions[entries[i]];
    return to + count;
  }
  for (int i = 0; i < count; i++) {
    struct xti_progression handles = progression_at(record, i);
    for (int k = 0; k < handles.count; k++) {
      int handle = handles.start + k * handles.step;
      *to++ = positions ? positions[handle] : handle;
    }
  }
  return to;
}

static struct xti_pattern *join(struct collation *collation, int first, int end) {
  int64_t entries = 0, points = 0;
  for (int r = first; r < end; r++) {
    const struct record *record = &collation->records[collation->order[r]];
    entries += record->count, points += record->count;
    for (int i = 0; record->width == XTI_PROGRESSIONS && i < record->count; i++)
      points += progression_at(record, i).count - 1;
  }
  bool flat = collation->positions || points <= XTI_PROGRESSIONS * entries;
  if (xti_reserve(&collation->scratch, &collation->scratch_capacity,
                  flat ? points : XTI_PROGRESSIONS * entries, sizeof(int)))
    return NULL;
  int *next = collation->scratch;
  struct xti_progression *progressions = (struct xti_progression *)next, *to = progressions;
  for (int r = first; r < end; r++) {
    const struct record *record = &collation->records[collation->order[r]];
    if (flat) next = write_positions(record, collation->positions, next);
    for (int i = 0; !flat && i < record->count; i++) *to++ = progression_at(record, i);
  }
  return flat ? xti_pattern_from_ints(points, collation->scratch)
              : xti_pattern_from_progressions(entries, progressions);
}

void xti_collate(const struct xti_sparse_list *replies, enum xti_direction direction,
                 const int *positions, struct xti_xmap_messages *draft,
                 struct xti_pattern **unowned) {
  struct collation collation = {.positions = positions};
  list_records(replies, direction, &collation);
  int count = collation.count;
  collation.records = xti_alloc(count, sizeof(struct record) + 2 * sizeof(int));
  if (!collation.records) return;
  collation.peers = (int *)(collation.records + count);
  collation.order = collation.peers + count;
  list_records(replies, direction, &collation);
  xti_sort_int(collation.peers, collation.order, count);
  for (int first = 0, end = 0; first < count && !xti_status(); first = end) {
    int peer = collation.peers[first];
    while (end < count && collation.peers[end] == peer) end++;
    struct xti_pattern *joined = join(&collation, first, end);
    if (peer == XTI_NOBODY)
      *unowned = joined;
    else
      xti_draft_add(draft, direction, peer - draft->comm->peer_base, joined);
  }
  free(collation.scratch);
  free(collation.records);
}
