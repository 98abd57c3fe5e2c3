/* Matches whole strands, in time that does not depend on their length. */
#include "base/alloc.h"
#include "base/error.h"
#include "xmap/match.h"

/* The first strand from `at` on that reaches `index`, in time logarithmic in the distance. */
static int64_t gallop(const struct xti_strands *held, int64_t at, int64_t index) {
  if (at == held->count || xti_strand_last(&held->items[at]) >= index) return at;
  int64_t leap = 1;
  for (; at + leap < held->count && held->items[at + leap].first <= index; leap *= 2) at += leap;
  while (leap /= 2)
    if (at + leap < held->count && held->items[at + leap].first <= index) at += leap;
  return at + (xti_strand_last(&held->items[at]) < index);
}

/* Says where the first indices of `want` lie in `strand`, the first that reaches them; or, by
 * giving false, how many of them are not held. */
static bool meet(const struct xti_strand *want, const struct xti_strand *strand,
                 struct xti_progression *held) {
  if (want->first < strand->first) {
    held->count = xti_strand_count_to(want, strand->first - 1);
    return false;
  }
  uint64_t offset = (uint64_t)want->first - (uint64_t)strand->first, step = want->step;
  held->count = xti_strand_count_to(want, xti_strand_last(strand));
  if (strand->step > 1) {
    if (step % strand->step) held->count = 1;
    if (offset % strand->step) return false;
    offset /= strand->step, step /= strand->step;
  }
  held->start = strand->handle + (int)offset * strand->handle_step;
  held->step = held->count > 1 ? (int)step * strand->handle_step : 1;
  return true;
}

static int find_pieces(const struct xti_match *match, const struct xti_column *wanter,
                       const struct xti_strands *held, struct xti_pieces *pieces) {
  pieces->count = 0;
  int64_t at = 0;
  for (int k = 0; k < wanter->count; k++)
    for (struct xti_strand want = xti_column_strand(match, wanter, k); want.count > 0;) {
      at = gallop(held, at, want.first);
      const struct xti_strand *strand = at < held->count ? &held->items[at] : NULL;
      struct xti_progression piece = {.count = want.count};
      int holder = strand && meet(&want, strand, &piece) ? strand->holder : match->num_holders;
      struct xti_progression wanted = {want.handle, want.handle_step, piece.count};
      if (xti_pieces_add(pieces, holder, piece, wanted)) return XT_ERR_MEMORY;
      xti_strand_advance(&want, piece.count);
    }
  return 0;
}

static bool gather_held(const struct xti_match *match, struct xti_strands *held) {
  int64_t total = 0;
  for (int h = 0; h < match->num_holders; h++) total += match->holders[h].count;
  if (xti_reserve(&held->items, &held->capacity, total, sizeof *held->items)) return false;
  for (int h = 0; h < match->num_holders; h++)
    for (int k = 0; k < match->holders[h].count; k++) {
      struct xti_strand strand = xti_column_strand(match, &match->holders[h], k);
      strand.holder = h;
      xti_strands_add(held, strand);
    }
  return xti_strands_untangle(held, true);
}

static int64_t saving(const struct xti_match *match, const struct xti_column *columns, int count) {
  int64_t saved = 0;
  for (int i = 0; i < count; i++)
    saved +=
        xti_column_size(match, &columns[i]) - (int64_t)XTI_POINTS_PER_STRAND * columns[i].count;
  return saved;
}

bool xti_match_strands(struct xti_match *match) {
  if (saving(match, match->holders, match->num_holders) +
          saving(match, match->wanters, match->num_wanters) <
      0)
    return false;
  struct xti_strands held = {0};
  struct xti_pieces pieces = {0};
  bool untangled = gather_held(match, &held);
  struct xti_tally *tally = untangled ? xti_tally_new(match) : NULL;
  for (int w = 0; tally && w < match->num_wanters; w++) {
    if (find_pieces(match, &match->wanters[w], &held, &pieces)) break;
    if (xti_pieces_reply(match, &match->wanters[w], &pieces, 0, pieces.count, tally)) break;
  }
  free(tally);
  xti_pieces_clear(&pieces);
  free(held.items);
  return untangled || xti_status();
}
