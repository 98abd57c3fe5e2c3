/* An index run is an ascending, evenly spaced stretch of a rank's list. The directory works on
 * runs wherever a list has them, so that its cost does not depend on their length.
 *
 * Each index carries a local id, by which its rank will recognise it in a reply: its position in
 * the list or, if the list had to be sorted index by index, its place in the sorted list. */
#ifndef XTI_XMAP_INDEX_RUN_H
#define XTI_XMAP_INDEX_RUN_H

#include "index/range.h"

struct xti_index_run {
  int64_t first;
  uint64_t step; /* 0 if one index is repeated, and 1 if there is only one */
  int count;
  int local_id, local_id_step; /* of `first`, and 1 or -1 to that of the next index */
  int holder; /* where runs share an index, the lowest holder wins, and then the lowest local id */
};

/* Start from {0}, and free `items`. */
struct xti_index_runs {
  struct xti_index_run *items;
  int64_t count, capacity;
};

/* Runs that are shorter than this on average are slower than single indices. */
enum { XTI_POINTS_PER_RUN = 8 };

static inline int64_t xti_index_run_at(const struct xti_index_run *run, int64_t k) {
  return (int64_t)((uint64_t)run->first + (uint64_t)k * run->step);
}

static inline int64_t xti_index_run_last(const struct xti_index_run *run) {
  return xti_index_run_at(run, run->count - 1);
}

/* How many of its indices are at most `limit`. */
static inline int xti_index_run_count_to(const struct xti_index_run *run, int64_t limit) {
  if (limit < run->first) return 0;
  if (limit >= xti_index_run_last(run)) return run->count;
  uint64_t distance = (uint64_t)limit - (uint64_t)run->first;
  return (int)(run->step <= 1 ? distance : distance / run->step) + 1;
}

/* Drops the first `count` indices, which may be all. */
static inline void xti_index_run_advance(struct xti_index_run *run, int count) {
  run->count -= count;
  if (run->count == 0) return;
  run->first = xti_index_run_at(run, count);
  run->local_id += count * run->local_id_step;
  if (run->count == 1) run->step = 1;
}

/* Intersects two runs, neither empty, of which `held` repeats no index. Gives false if they share
 * none, and otherwise the local ids of the shared indices at both ends. */
static inline bool xti_index_run_intersect(const struct xti_index_run *held,
                                           const struct xti_index_run *wanted,
                                           struct xti_progression *held_ids,
                                           struct xti_progression *wanted_ids) {
  const struct xti_range a = {held->first, xti_index_run_last(held), held->step, held->local_id,
                              held->local_id_step};
  const struct xti_range b = {wanted->first, xti_index_run_last(wanted),
                              wanted->step + !wanted->step, wanted->local_id,
                              wanted->local_id_step};
  struct xti_range common;
  if (!xti_range_intersect(&a, &b, &common)) return false;
  *held_ids = xti_range_positions_of(&a, &common);
  *wanted_ids = xti_range_positions_of(&b, &common);
  if (wanted->step == 0) {
    *held_ids = (struct xti_progression){held_ids->start, 0, wanted->count};
    *wanted_ids = (struct xti_progression){wanted->local_id, wanted->local_id_step, wanted->count};
  }
  return true;
}

/* Appends a run, or lengthens the last one with it. */
int xti_index_runs_add(struct xti_index_runs *runs, struct xti_index_run run);

/* Appends `count` indices `stride` apart, of either sign, whose local ids rise from `local_id`. */
int xti_index_runs_add_signed(struct xti_index_runs *runs, int64_t start, int64_t stride, int count,
                              int local_id);

/* The functions below give false after a failure, and where single indices would be faster. */

/* Finds the runs in an array. The local ids are positions in it. */
bool xti_index_runs_find(struct xti_index_runs *runs, const int64_t *indices, int count);

/* Sorts the runs, and cuts those that overlap, so that all their indices ascend. With `unique`,
 * each index is kept once. The runs must come by ascending holder and local id. With `is_hasty`
 * it gives up as soon as runs interleave, for a caller that has the single indices at hand. */
bool xti_index_runs_sort(struct xti_index_runs *runs, bool unique, bool is_hasty);

#endif
