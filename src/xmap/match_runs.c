/* Matches whole runs. The holders' runs are sorted into one ascending list without repeats, and
 * each requester's runs are merged with that. The time is O(n log n) for n runs, whatever their
 * length. It is used where runs hold XTI_POINTS_PER_RUN indices on average, and few interleave. */
#include "base/alloc.h"
#include "base/error.h"
#include "base/search.h"
#include "xmap/match.h"

/* The first run from `at` on that ends at or above `index`. An exponential search takes time
 * logarithmic in the distance. */
static int64_t seek(const struct xti_index_runs *held, int64_t at, int64_t index) {
  if (at == held->count || xti_index_run_last(&held->items[at]) >= index) return at;
  int64_t reach = 1;
  while (at + reach < held->count && held->items[at + reach].first < index) {
    at += reach;
    reach *= 2;
  }
  const int64_t between = xti_min(reach, held->count - at) - 1;
  at += XTI_LOWER_BOUND_BY(held->items + at + 1, between, first, index);
  return at + (xti_index_run_last(&held->items[at]) < index);
}

/* `held` is the first run that ends at or above the start of `wanted`. Gives whether it holds that
 * start. `ids->count` becomes the number of leading indices for which the answer is the same. */
static bool match_start(const struct xti_index_run *held, const struct xti_index_run *wanted,
                        struct xti_progression *ids) {
  struct xti_progression wanted_ids;
  if (!xti_index_run_intersect(held, wanted, ids, &wanted_ids)) {
    ids->count = xti_index_run_count_to(wanted, xti_index_run_last(held));
    return false;
  }
  const int missed = (wanted_ids.start - wanted->local_id) * wanted->local_id_step;
  if (missed > 0)
    ids->count = missed;
  else if (wanted_ids.step != wanted->local_id_step) /* the second index is not shared */
    *ids = (struct xti_progression){ids->start, 1, 1};
  return missed == 0;
}

static int match_requester(const struct xti_match *match, const struct xti_slice *requester,
                           const struct xti_index_runs *held, struct xti_run_matches *matches) {
  matches->count = 0;
  int64_t at = 0;
  for (int k = 0; k < requester->count; k++)
    for (struct xti_index_run want = xti_slice_run(match, requester, k); want.count > 0;) {
      at = seek(held, at, want.first);
      struct xti_progression held_ids = {.count = want.count};
      const bool is_held = at < held->count && match_start(&held->items[at], &want, &held_ids);
      const int holder = is_held ? held->items[at].holder : match->num_holders;
      const struct xti_progression wanted_ids = {want.local_id, want.local_id_step, held_ids.count};
      if (xti_run_matches_add(matches, holder, held_ids, wanted_ids)) return XT_ERR_MEMORY;
      xti_index_run_advance(&want, held_ids.count);
    }
  return 0;
}

static bool gather_held(const struct xti_match *match, struct xti_index_runs *held) {
  int64_t total = 0;
  for (int h = 0; h < match->num_holders; h++) total += match->holders[h].count;
  if (xti_reserve(&held->items, &held->capacity, total, sizeof *held->items)) return false;
  for (int h = 0; h < match->num_holders; h++)
    for (int k = 0; k < match->holders[h].count; k++) {
      struct xti_index_run run = xti_slice_run(match, &match->holders[h], k);
      run.holder = h;
      xti_index_runs_add(held, run);
    }
  return xti_index_runs_sort(held, true, false);
}

/* The work that runs save over single indices, in units of one index. It may be negative. */
static int64_t saving(const struct xti_match *match, const struct xti_slice *slices, int count) {
  int64_t saved = 0;
  for (int i = 0; i < count; i++)
    saved += xti_slice_size(match, &slices[i]) - (int64_t)XTI_POINTS_PER_RUN * slices[i].count;
  return saved;
}

bool xti_match_runs(struct xti_match *match) {
  if (saving(match, match->holders, match->num_holders) +
          saving(match, match->requesters, match->num_requesters) <
      0)
    return false;
  struct xti_index_runs held = {0};
  struct xti_run_matches matches = {0};
  bool sorted = gather_held(match, &held);
  struct xti_reply_cursor *cursors = sorted ? xti_reply_cursors_new(match) : NULL;
  for (int w = 0; cursors && w < match->num_requesters; w++) {
    if (match_requester(match, &match->requesters[w], &held, &matches)) break;
    if (xti_run_matches_reply(match, &match->requesters[w], &matches, 0, matches.count, cursors))
      break;
  }
  free(cursors);
  xti_run_matches_clear(&matches);
  free(held.items);
  return sorted || xti_status();
}
