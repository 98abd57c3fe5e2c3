#include "base/alloc.h"
#include "base/error.h"
#include "xmap/match.h"

enum { BATCH = 8 };

/* One for each holder and one for nobody. Only those that a wanter meets are touched, so that the
 * work does not grow with the product of holders and wanters. */
struct xti_tally {
  int *held, *wanted; /* the entries of the two records */
  int count;
  int met; /* of the n-th tally: the n-th holder that was met */
};

int xti_column_size(const struct xti_match *match, const struct xti_column *column) {
  if (column->points) return column->count;
  int size = 0;
  for (int k = 0; k < column->count; k++) size += xti_column_strand(match, column, k).count;
  return size;
}

struct xti_tally *xti_tally_new(const struct xti_match *match) {
  return xti_alloc_zeroed((int64_t)match->num_holders + 1, sizeof(struct xti_tally));
}

static int make_room(struct xti_column *column, int64_t ints) {
  return xti_reserve(&column->reply, &column->reply_capacity, column->reply_count + ints,
                     sizeof(int));
}

static int *open_record(struct xti_column *column, int peer, int count, enum xti_width width) {
  int64_t ints = XTI_RECORD_HEAD + (int64_t)count * width;
  if (make_room(column, ints)) return NULL;
  int *record = column->reply + column->reply_count;
  column->reply_count += ints;
  record[0] = peer, record[1] = count;
  return record + XTI_RECORD_HEAD;
}

/* All loads come first, since each may have to wait until the address of every earlier store is
 * known. For nobody the two places are one, and the wanter's entry is written last. */
static inline __attribute__((always_inline)) void deal_handles(struct xti_findings findings,
                                                               int first, int size,
                                                               int first_handle,
                                                               struct xti_tally *tally) {
  const int *held = findings.held, *wanted = findings.wanted;
  struct xti_tally *to[BATCH];
  int handles[BATCH][2], places[BATCH];
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) {
    to[j] = &tally[findings.holders[first + j]];
    handles[j][0] = held[first + j];
    handles[j][1] = wanted ? wanted[first + j] : first_handle + first + j;
  }
  int *to_held[BATCH], *to_wanted[BATCH];
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) {
    places[j] = to[j]->count++;
    to_held[j] = to[j]->held + places[j], to_wanted[j] = to[j]->wanted + places[j];
  }
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) *to_held[j] = handles[j][0], *to_wanted[j] = handles[j][1];
}

static void deal(struct xti_findings findings, int first_handle, enum xti_width width,
                 struct xti_tally *tally) {
  int i = 0;
  if (width == XTI_HANDLES) {
    for (; findings.count - i >= BATCH; i += BATCH)
      deal_handles(findings, i, BATCH, first_handle, tally);
    for (; i < findings.count; i++) deal_handles(findings, i, 1, first_handle, tally);
  }
  for (const struct xti_progression *held = findings.held, *wanted = findings.wanted;
       i < findings.count; i++) {
    struct xti_tally *to = &tally[findings.holders[i]];
    ((struct xti_progression *)to->held)[to->count] = held[i];
    ((struct xti_progression *)to->wanted)[to->count++] = wanted[i];
  }
}

int xti_match_reply(struct xti_match *match, struct xti_column *wanter,
                    const struct xti_findings *findings, enum xti_width width,
                    struct xti_tally *tally) {
  int num_met = 0;
  for (int i = 0, count = findings->count; i < count; i++)
    if (tally[findings->holders[i]].count++ == 0) tally[num_met++].met = findings->holders[i];
  if (make_room(wanter, (int64_t)num_met * XTI_RECORD_HEAD + (int64_t)findings->count * width))
    return XT_ERR_MEMORY;
  for (int m = 0; m < num_met; m++) {
    struct xti_tally *to = &tally[tally[m].met];
    struct xti_column *holder =
        tally[m].met < match->num_holders ? &match->holders[tally[m].met] : NULL;
    to->wanted = open_record(wanter, holder ? holder->rank : XTI_NOBODY, to->count, width);
    to->held = holder ? open_record(holder, wanter->rank, to->count, width) : to->wanted;
    if (!to->held) return XT_ERR_MEMORY;
    to->count = 0;
  }
  deal(*findings, wanter->first_handle, width, tally);
  for (int m = 0; m < num_met; m++) tally[tally[m].met].count = 0;
  return 0;
}

int xti_pieces_add(struct xti_pieces *pieces, int holder, struct xti_progression held,
                   struct xti_progression wanted) {
  int64_t at = pieces->count;
  if (at == pieces->capacities[2] &&
      (xti_reserve(&pieces->holders, &pieces->capacities[0], 2 * at + 64, sizeof holder) ||
       xti_reserve(&pieces->held, &pieces->capacities[1], 2 * at + 64, sizeof held) ||
       xti_reserve(&pieces->wanted, &pieces->capacities[2], 2 * at + 64, sizeof wanted)))
    return XT_ERR_MEMORY;
  pieces->holders[at] = holder, pieces->held[at] = held, pieces->wanted[at] = wanted;
  pieces->count++;
  return 0;
}

void xti_pieces_clear(struct xti_pieces *pieces) {
  free(pieces->holders);
  free(pieces->held);
  free(pieces->wanted);
}

int xti_pieces_reply(struct xti_match *match, struct xti_column *wanter,
                     const struct xti_pieces *pieces, int64_t first, int64_t end,
                     struct xti_tally *tally) {
  if (first == end) return 0;
  struct xti_findings findings = {(int)(end - first), pieces->holders + first, pieces->held + first,
                                  pieces->wanted + first};
  return xti_match_reply(match, wanter, &findings, XTI_PROGRESSIONS, tally);
}
