/* Matches strands that are dealt to their holders in turn. They interleave, but where all have one
 * step and none shares an index, each holder can be matched on its own. */
#include "base/alloc.h"
#include "base/error.h"
#include "xmap/match.h"

/* The step of all held strands of more than one index, if they share one with gaps; or 0. */
static uint64_t common_step(const struct xti_match *match) {
  uint64_t step = 0;
  for (int h = 0; h < match->num_holders; h++)
    for (int k = 0; k < match->holders[h].count; k++) {
      struct xti_strand strand = xti_column_strand(match, &match->holders[h], k);
      if (match->holders[h].points) return 0;
      if (strand.count > 1 && (strand.step == 1 || (step && strand.step != step))) return 0;
      if (strand.count > 1) step = strand.step;
    }
  return step;
}

static bool pays(const struct xti_match *match) {
  double points = 0, visits = 0;
  for (int h = 0; h < match->num_holders; h++) {
    points += xti_column_size(match, &match->holders[h]);
    visits += (double)match->holders[h].count * match->num_wanters;
  }
  for (int w = 0; w < match->num_wanters; w++)
    visits += (double)match->wanters[w].count * match->num_holders;
  return visits * XTI_POINTS_PER_STRAND <= points;
}

/* A strand as a range among the indices that leave one remainder. */
struct range {
  uint64_t remainder;
  int64_t first, last;
};

static int by_remainder(const void *left, const void *right) {
  const struct range *a = left, *b = right;
  if (a->remainder != b->remainder) return a->remainder < b->remainder ? -1 : 1;
  return (a->first > b->first) - (a->first < b->first);
}

static bool are_disjoint(const struct xti_match *match, uint64_t step) {
  int64_t count = 0;
  for (int h = 0; h < match->num_holders; h++) count += match->holders[h].count;
  struct range *ranges = xti_alloc(count, sizeof *ranges);
  if (!ranges) return false;
  count = 0;
  for (int h = 0; h < match->num_holders; h++)
    for (int k = 0; k < match->holders[h].count; k++) {
      struct xti_strand strand = xti_column_strand(match, &match->holders[h], k);
      uint64_t remainder = ((uint64_t)strand.first - (uint64_t)match->below) % step;
      if (strand.count)
        ranges[count++] = (struct range){remainder, strand.first, xti_strand_last(&strand)};
    }
  qsort(ranges, (size_t)count, sizeof *ranges, by_remainder);
  bool disjoint = true;
  for (int64_t i = 1; i < count; i++)
    disjoint &=
        ranges[i].remainder != ranges[i - 1].remainder || ranges[i].first > ranges[i - 1].last;
  free(ranges);
  return disjoint;
}

/* Adds what two strands share, if the step of one divides the other's, and gives its size. */
static int add_shared(struct xti_strand want, const struct xti_strand *held, int holder,
                      struct xti_pieces *pieces) {
  want.count = xti_strand_count_to(&want, xti_strand_last(held));
  if (want.count) xti_strand_advance(&want, xti_strand_count_to(&want, held->first - 1));
  if (want.count == 0) return 0;
  uint64_t offset = (uint64_t)want.first - (uint64_t)held->first;
  uint64_t gap = (held->step - offset % held->step) % held->step, skipped = 0, every = 1;
  if (want.count == 1 || want.step % held->step == 0) {
    if (gap) return 0;
  } else {
    skipped = gap / want.step, every = held->step / want.step;
    if (held->step % want.step || gap % want.step || skipped >= (uint64_t)want.count) return 0;
  }
  int count = (int)(((uint64_t)want.count - 1 - skipped) / every) + 1;
  int held_step = count > 1 ? (int)(want.step * every / held->step) * held->handle_step : 1;
  int held_start = held->handle + (int)((offset + gap) / held->step) * held->handle_step;
  xti_pieces_add(pieces, holder, (struct xti_progression){held_start, held_step, count},
                 (struct xti_progression){want.handle + (int)skipped * want.handle_step,
                                          count > 1 ? (int)every * want.handle_step : 1, count});
  return count;
}

/* Gives the number of indices found. */
static int add_pieces(const struct xti_match *match, const struct xti_column *wanter, int h,
                      struct xti_pieces *pieces) {
  const struct xti_column *holder = &match->holders[h];
  int found = 0;
  for (int k = 0, first = 0; k < wanter->count; k++) {
    struct xti_strand want = xti_column_strand(match, wanter, k);
    for (int at = first; want.count && at < holder->count; at++) {
      struct xti_strand held = xti_column_strand(match, holder, at);
      if (held.count == 0 || xti_strand_last(&held) < want.first)
        first = at + 1;
      else if (held.first > xti_strand_last(&want))
        break;
      else
        found += add_shared(want, &held, h, pieces);
    }
  }
  return found;
}

bool xti_match_cyclic(struct xti_match *match) {
  uint64_t step = common_step(match);
  if (step == 0 || !pays(match) || !are_disjoint(match, step)) return xti_status();
  struct xti_pieces pieces = {0};
  int64_t *starts = xti_alloc_zeroed((int64_t)match->num_wanters + 1, sizeof *starts);
  bool complete = starts;
  for (int w = 0; complete && w < match->num_wanters; w++) {
    int missing = xti_column_size(match, &match->wanters[w]);
    for (int h = 0; h < match->num_holders; h++)
      missing -= add_pieces(match, &match->wanters[w], h, &pieces);
    starts[w + 1] = pieces.count;
    complete = missing == 0 && !xti_status();
  }
  struct xti_tally *tally = complete ? xti_tally_new(match) : NULL;
  for (int w = 0; tally && w < match->num_wanters; w++)
    if (xti_pieces_reply(match, &match->wanters[w], &pieces, starts[w], starts[w + 1], tally))
      break;
  free(tally);
  free(starts);
  xti_pieces_clear(&pieces);
  return complete || xti_status();
}
