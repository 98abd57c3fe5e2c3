/* Matches index by index, in linear time. It is used for lists without structure.
 *
 * All slices ascend, so the part is swept in windows of consecutive indices. The held indices of
 * a window are entered in a table that is small enough to stay in cache, and the wanted ones are
 * looked up in it. Where indices are dense they address the table directly. Elsewhere the window
 * is wider than the table, and they are hashed. */
#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/search.h"
#include "xmap/match.h"

enum { USUAL_SLOTS = 1024, SLOTS_PER_SLICE = 64, SLOTS_PER_HASHED = 4 };

struct cursor {
  const int64_t *points;
  const int *local_ids; /* NULL if they count up from `first_local_id` */
  int first_local_id, count, at, end;
  int *holders, *held; /* what was found for a requester's points */
  void *memory;
};

/* A slot whose index lies below the window is free, so the table is never cleared. */
struct slot {
  int64_t index;
  int holder, local_id;
};

struct window {
  int64_t low, last;
  uint64_t width, mask;
  struct slot *slots;
};

static int open_cursor(const struct xti_match *match, const struct xti_slice *slice, bool requester,
                       struct cursor *cursor) {
  int count = xti_slice_size(match, slice);
  *cursor = (struct cursor){slice->points, .first_local_id = slice->first_local_id, .count = count};
  size_t expansion = slice->points ? 0 : sizeof(int64_t) + sizeof(int);
  cursor->memory = xti_alloc(count, expansion + (requester ? 2 * sizeof(int) : 0));
  if (!cursor->memory) return XT_ERR_MEMORY;
  if (requester) {
    cursor->holders = (int *)((char *)cursor->memory + (size_t)count * expansion);
    cursor->held = cursor->holders + count;
  }
  if (slice->points) return 0;
  int64_t *points = cursor->memory;
  int *local_ids = (int *)(points + count);
  cursor->points = points;
  cursor->local_ids = local_ids;
  for (int k = 0; k < slice->count; k++) {
    struct xti_index_run run = xti_slice_run(match, slice, k);
    for (int i = 0; i < run.count; i++) {
      *points++ = xti_index_run_at(&run, i);
      *local_ids++ = run.local_id + i * run.local_id_step;
    }
  }
  return 0;
}

/* The first place from `at` on with an index above `limit`, looking at most `reach` ahead. */
static int seek_above(const struct cursor *cursor, int64_t limit, int64_t reach) {
  int64_t count = xti_min(cursor->count - cursor->at, reach);
  if (count == 0 || cursor->points[cursor->at] > limit) return cursor->at;
  if (cursor->points[cursor->at + count - 1] <= limit) return cursor->at + (int)count;
  return cursor->at + (int)xti_lower_bound(cursor->points + cursor->at, count, limit + 1);
}

static bool is_direct(const struct window *window) { return window->width <= window->mask + 1; }

/* Starts the window at `low`, as wide as the table allows. */
static void place_window(struct window *window, int64_t low, struct cursor *holders, int count) {
  int64_t slots = (int64_t)window->mask + 1;
  for (struct cursor *holder = holders; holder < holders + count; holder++)
    while (holder->at < holder->count && holder->points[holder->at] < low)
      holder->at = seek_above(holder, low - 1, slots);
  for (window->low = low;; window->width /= 2) {
    if (__builtin_add_overflow(low, window->width - 1, &window->last)) window->last = INT64_MAX;
    int64_t total = 0;
    for (struct cursor *holder = holders; holder < holders + count; holder++) {
      holder->end = seek_above(holder, window->last, slots);
      total += holder->end - holder->at;
    }
    if (is_direct(window) || total <= slots / SLOTS_PER_HASHED) return;
  }
}

static inline struct slot *slot_for(struct window window, int64_t index, bool direct) {
  if (direct) return &window.slots[(uint64_t)index & window.mask];
  uint64_t at = xti_hash(0, (uint64_t)index) >> 32 & window.mask;
  while (window.slots[at].index != index && window.slots[at].index >= window.low)
    at = (at + 1) & window.mask;
  return &window.slots[at];
}

/* Gives the number of indices that were held. */
static inline __attribute__((always_inline)) int64_t
sweep(const struct xti_match *match, struct window window, struct cursor *cursors, bool direct) {
  int nobody = match->num_holders;
  int64_t total = 0;
  for (int h = nobody - 1; h >= 0; h--) { /* the lowest rank writes last */
    const struct cursor holder = cursors[h];
    for (int i = holder.at; i < holder.end; i++)
      *slot_for(window, holder.points[i], direct) = (struct slot){
          holder.points[i], h, holder.local_ids ? holder.local_ids[i] : holder.first_local_id + i};
    total += holder.end - holder.at;
    cursors[h].at = holder.end;
  }
  for (int w = 0; w < match->num_requesters; w++) {
    const struct cursor requester = cursors[nobody + w];
    int i = requester.at;
    for (; i < requester.count && requester.points[i] <= window.last; i++) {
      const struct slot *slot = slot_for(window, requester.points[i], direct);
      requester.holders[i] = slot->index == requester.points[i] ? slot->holder : nobody;
      requester.held[i] = slot->local_id;
    }
    cursors[nobody + w].at = i;
  }
  return total;
}

static bool next_wanted(const struct cursor *requesters, int count, int64_t *lowest) {
  bool any = false;
  *lowest = INT64_MAX;
  for (const struct cursor *requester = requesters; requester < requesters + count; requester++)
    if (requester->at < requester->count) {
      any = true;
      *lowest = xti_min(*lowest, requester->points[requester->at]);
    }
  return any;
}

static int look_up_all(const struct xti_match *match, struct cursor *cursors) {
  int64_t held = 0, slices = (int64_t)match->num_holders + match->num_requesters, slots = 16;
  for (int h = 0; h < match->num_holders; h++) held += cursors[h].count;
  while (slots < xti_min(held, xti_max(USUAL_SLOTS, SLOTS_PER_SLICE * slices))) slots *= 2;
  struct window window = {.width = (uint64_t)slots,
                          .mask = (uint64_t)slots - 1,
                          .slots = xti_alloc(slots, sizeof(struct slot))};
  if (!window.slots) return XT_ERR_MEMORY;
  for (int64_t i = 0; i < slots; i++) window.slots[i] = (struct slot){.index = INT64_MIN};
  for (int64_t low; next_wanted(cursors + match->num_holders, match->num_requesters, &low);) {
    place_window(&window, low, cursors, match->num_holders);
    int64_t total = is_direct(&window) ? sweep(match, window, cursors, true)
                                       : sweep(match, window, cursors, false);
    if (total < slots / SLOTS_PER_HASHED / 2 && window.width <= UINT64_MAX / 2) window.width *= 2;
  }
  free(window.slots);
  return 0;
}

void xti_match_points(struct xti_match *match) {
  int num_holders = match->num_holders, num_cursors = num_holders + match->num_requesters;
  struct cursor *cursors = xti_alloc_zeroed(num_cursors, sizeof *cursors);
  if (!cursors) return;
  for (int i = 0; i < num_cursors && !xti_status(); i++)
    open_cursor(match, i < num_holders ? &match->holders[i] : &match->requesters[i - num_holders],
                i >= num_holders, &cursors[i]);
  struct xti_reply_cursor *reply_cursors =
      xti_status() || look_up_all(match, cursors) ? NULL : xti_reply_cursors_new(match);
  for (int i = 0; i < num_cursors; i++) {
    struct xti_matches matches = {cursors[i].count, cursors[i].holders, cursors[i].held,
                                  cursors[i].local_ids};
    if (i >= num_holders && reply_cursors && !xti_status())
      xti_match_reply(match, &match->requesters[i - num_holders], &matches, XTI_SINGLE_IDS,
                      reply_cursors);
    free(cursors[i].memory);
  }
  free(reply_cursors);
  free(cursors);
}
