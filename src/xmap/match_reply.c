/* Writes the matches for one requester into the replies. It is a counting sort by holder, in
 * time linear in the number of matches. */
#include "base/alloc.h"
#include "base/error.h"
#include "xmap/match.h"

enum { BATCH = 8 };

/* Where the next entry goes. There is one for each holder, and one for XTI_NOBODY. Only those that
 * a requester needs are touched, so that the work does not grow with holders times requesters. */
struct xti_reply_cursor {
  int *held, *wanted; /* the entries of the two records */
  int count;
  int needed; /* this column of the array lists the holders that the requester needs */
};

int xti_slice_size(const struct xti_match *match, const struct xti_slice *slice) {
  if (slice->points) return slice->count;
  int size = 0;
  for (int k = 0; k < slice->count; k++) size += xti_slice_run(match, slice, k).count;
  return size;
}

struct xti_reply_cursor *xti_reply_cursors_new(const struct xti_match *match) {
  return xti_alloc_zeroed((int64_t)match->num_holders + 1, sizeof(struct xti_reply_cursor));
}

static int make_room(struct xti_slice *slice, int64_t ints) {
  return xti_reserve(&slice->reply, &slice->reply_capacity, slice->reply_count + ints, sizeof(int));
}

static int *open_record(struct xti_slice *slice, int peer, int count, enum xti_reply_width width) {
  int64_t ints = XTI_RECORD_HEAD + (int64_t)count * width;
  if (make_room(slice, ints)) return NULL;
  int *record = slice->reply + slice->reply_count;
  slice->reply_count += ints;
  record[0] = peer;
  record[1] = count;
  return record + XTI_RECORD_HEAD;
}

/* All loads come first, since each may have to wait until the address of every earlier store is
 * known. For XTI_NOBODY the two places are the same, and the requester's entry is written last. */
static inline __attribute__((always_inline)) void distribute_ids(struct xti_matches matches,
                                                                 int first, int size,
                                                                 int first_local_id,
                                                                 struct xti_reply_cursor *cursors) {
  const int *held = matches.held, *wanted = matches.wanted;
  struct xti_reply_cursor *to[BATCH];
  int local_ids[BATCH][2], places[BATCH];
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) {
    to[j] = &cursors[matches.holders[first + j]];
    local_ids[j][0] = held[first + j];
    local_ids[j][1] = wanted ? wanted[first + j] : first_local_id + first + j;
  }
  int *to_held[BATCH], *to_wanted[BATCH];
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) {
    places[j] = to[j]->count++;
    to_held[j] = to[j]->held + places[j];
    to_wanted[j] = to[j]->wanted + places[j];
  }
#pragma GCC unroll 8
  for (int j = 0; j < size; j++) {
    *to_held[j] = local_ids[j][0];
    *to_wanted[j] = local_ids[j][1];
  }
}

static void distribute(struct xti_matches matches, int first_local_id, enum xti_reply_width width,
                       struct xti_reply_cursor *cursors) {
  int i = 0;
  if (width == XTI_SINGLE_IDS) {
    for (; matches.count - i >= BATCH; i += BATCH)
      distribute_ids(matches, i, BATCH, first_local_id, cursors);
    for (; i < matches.count; i++) distribute_ids(matches, i, 1, first_local_id, cursors);
  }
  for (const struct xti_progression *held = matches.held, *wanted = matches.wanted;
       i < matches.count; i++) {
    struct xti_reply_cursor *to = &cursors[matches.holders[i]];
    ((struct xti_progression *)to->held)[to->count] = held[i];
    ((struct xti_progression *)to->wanted)[to->count++] = wanted[i];
  }
}

int xti_match_reply(struct xti_match *match, struct xti_slice *requester,
                    const struct xti_matches *matches, enum xti_reply_width width,
                    struct xti_reply_cursor *cursors) {
  int num_needed = 0;
  for (int i = 0, count = matches->count; i < count; i++)
    if (cursors[matches->holders[i]].count++ == 0)
      cursors[num_needed++].needed = matches->holders[i];
  if (make_room(requester, (int64_t)num_needed * XTI_RECORD_HEAD + (int64_t)matches->count * width))
    return XT_ERR_MEMORY;
  for (int m = 0; m < num_needed; m++) {
    struct xti_reply_cursor *to = &cursors[cursors[m].needed];
    struct xti_slice *holder =
        cursors[m].needed < match->num_holders ? &match->holders[cursors[m].needed] : NULL;
    to->wanted = open_record(requester, holder ? holder->rank : XTI_NOBODY, to->count, width);
    to->held = holder ? open_record(holder, requester->rank, to->count, width) : to->wanted;
    if (!to->held) return XT_ERR_MEMORY;
    to->count = 0;
  }
  distribute(*matches, requester->first_local_id, width, cursors);
  for (int m = 0; m < num_needed; m++) cursors[cursors[m].needed].count = 0;
  return 0;
}

int xti_run_matches_add(struct xti_run_matches *matches, int holder, struct xti_progression held,
                        struct xti_progression wanted) {
  int64_t at = matches->count;
  if (at == matches->capacities[2] &&
      (xti_reserve(&matches->holders, &matches->capacities[0], 2 * at + 64, sizeof holder) ||
       xti_reserve(&matches->held, &matches->capacities[1], 2 * at + 64, sizeof held) ||
       xti_reserve(&matches->wanted, &matches->capacities[2], 2 * at + 64, sizeof wanted)))
    return XT_ERR_MEMORY;
  matches->holders[at] = holder;
  matches->held[at] = held;
  matches->wanted[at] = wanted;
  matches->count++;
  return 0;
}

void xti_run_matches_clear(struct xti_run_matches *matches) {
  free(matches->holders);
  free(matches->held);
  free(matches->wanted);
}

int xti_run_matches_reply(struct xti_match *match, struct xti_slice *requester,
                          const struct xti_run_matches *matches, int64_t first, int64_t end,
                          struct xti_reply_cursor *cursors) {
  if (first == end) return 0;
  struct xti_matches chosen = {(int)(end - first), matches->holders + first, matches->held + first,
                               matches->wanted + first};
  return xti_match_reply(match, requester, &chosen, XTI_PROGRESSIONS, cursors);
}
