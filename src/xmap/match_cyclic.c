/* Matches runs that come from a cyclic distribution: all holders' runs have the same step, above
 * 1, and no two share an index. Such runs interleave, so sorting them would cut them into single
 * indices. Instead each requester's runs are merged with each holder's, which costs the number
 * of runs times the number of ranks. It is used where that is far less than the number of
 * indices, and every wanted index is held. */
#include "base/alloc.h"
#include "base/error.h"
#include "xmap/match.h"

/* The step of the held runs, if it is the same for all and above 1; otherwise 0. A run of a single
 * index fits any step. */
static uint64_t common_step(const struct xti_match *match) {
  uint64_t step = 0;
  for (int h = 0; h < match->num_holders; h++)
    for (int k = 0; k < match->holders[h].count; k++) {
      struct xti_index_run run = xti_slice_run(match, &match->holders[h], k);
      if (match->holders[h].points) return 0;
      if (run.count > 1 && (run.step == 1 || (step && run.step != step))) return 0;
      if (run.count > 1) step = run.step;
    }
  return step;
}

static bool is_worthwhile(const struct xti_match *match) {
  double points = 0, visits = 0;
  for (int h = 0; h < match->num_holders; h++) {
    points += xti_slice_size(match, &match->holders[h]);
    visits += (double)match->holders[h].count * match->num_requesters;
  }
  for (int w = 0; w < match->num_requesters; w++)
    visits += (double)match->requesters[w].count * match->num_holders;
  return visits * XTI_POINTS_PER_RUN <= points;
}

/* Runs with one step can share an index only if they leave the same remainder. */
struct interval {
  uint64_t remainder;
  int64_t first, last;
};

static int by_remainder(const void *left, const void *right) {
  const struct interval *a = left, *b = right;
  if (a->remainder != b->remainder) return a->remainder < b->remainder ? -1 : 1;
  return (a->first > b->first) - (a->first < b->first);
}

static bool are_disjoint(const struct xti_match *match, uint64_t step) {
  int64_t count = 0;
  for (int h = 0; h < match->num_holders; h++) count += match->holders[h].count;
  struct interval *intervals = xti_alloc(count, sizeof *intervals);
  if (!intervals) return false;
  count = 0;
  for (int h = 0; h < match->num_holders; h++)
    for (int k = 0; k < match->holders[h].count; k++) {
      struct xti_index_run run = xti_slice_run(match, &match->holders[h], k);
      uint64_t remainder = ((uint64_t)run.first - (uint64_t)match->below) % step;
      if (run.count)
        intervals[count++] = (struct interval){remainder, run.first, xti_index_run_last(&run)};
    }
  qsort(intervals, (size_t)count, sizeof *intervals, by_remainder);
  bool disjoint = true;
  for (int64_t i = 1; i < count; i++)
    disjoint &= intervals[i].remainder != intervals[i - 1].remainder ||
                intervals[i].first > intervals[i - 1].last;
  free(intervals);
  return disjoint;
}

/* Gives the number of indices found. */
static int match_with_holder(const struct xti_match *match, const struct xti_slice *requester,
                             int h, struct xti_run_matches *matches) {
  const struct xti_slice *holder = &match->holders[h];
  int found = 0;
  for (int k = 0, first = 0; k < requester->count; k++) {
    struct xti_index_run want = xti_slice_run(match, requester, k);
    for (int at = first; want.count && at < holder->count; at++) {
      struct xti_index_run held = xti_slice_run(match, holder, at);
      struct xti_progression held_ids, wanted_ids;
      if (held.count == 0 || xti_index_run_last(&held) < want.first)
        first = at + 1;
      else if (held.first > xti_index_run_last(&want))
        break;
      else if (xti_index_run_intersect(&held, &want, &held_ids, &wanted_ids) &&
               !xti_run_matches_add(matches, h, held_ids, wanted_ids))
        found += wanted_ids.count;
    }
  }
  return found;
}

bool xti_match_cyclic(struct xti_match *match) {
  uint64_t step = common_step(match);
  if (step == 0 || !is_worthwhile(match) || !are_disjoint(match, step)) return xti_status();
  struct xti_run_matches matches = {0};
  int64_t *starts = xti_alloc_zeroed((int64_t)match->num_requesters + 1, sizeof *starts);
  bool complete = starts;
  for (int w = 0; complete && w < match->num_requesters; w++) {
    int missing = xti_slice_size(match, &match->requesters[w]);
    for (int h = 0; h < match->num_holders; h++)
      missing -= match_with_holder(match, &match->requesters[w], h, &matches);
    starts[w + 1] = matches.count;
    complete = missing == 0 && !xti_status();
  }
  struct xti_reply_cursor *cursors = complete ? xti_reply_cursors_new(match) : NULL;
  for (int w = 0; cursors && w < match->num_requesters; w++)
    if (xti_run_matches_reply(match, &match->requesters[w], &matches, starts[w], starts[w + 1],
                              cursors))
      break;
  free(cursors);
  free(starts);
  xti_run_matches_clear(&matches);
  return complete || xti_status();
}
