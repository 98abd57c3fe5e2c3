/* Finds the positions of the indices of stripes, and gives them as extents. Where the list's
 * rows do not overlap, whole rows are intersected, in time proportional to the number of rows.
 * Otherwise each index is looked up. */
#include "base/alloc.h"
#include "base/arith.h"
#include "index/finder.h"

enum { CHUNK = 1024 };

struct extents {
  struct Xt_pos_ext *items;
  int64_t count, capacity;
  int positions;
};

static inline int add_position(struct extents *extents, int position) {
  extents->positions++;
  if (extents->count > 0) {
    struct Xt_pos_ext *last = &extents->items[extents->count - 1];
    if (last->size == 1 && position == last->start - 1) last->size = -1;
    if (position == last->start + last->size) {
      last->size += last->size > 0 ? 1 : -1;
      return 0;
    }
  }
  if (extents->count == extents->capacity &&
      xti_reserve(&extents->items, &extents->capacity, extents->count + 1, sizeof *extents->items))
    return XT_ERR_MEMORY;
  extents->items[extents->count++] = (struct Xt_pos_ext){position, 1};
  return 0;
}

static int add_progression(struct extents *extents, struct xti_progression match) {
  for (int i = 0; i < match.count; i++) {
    if (add_position(extents, match.start + i * match.step)) return XT_ERR_MEMORY;
    struct Xt_pos_ext *last = &extents->items[extents->count - 1];
    if (xti_abs(match.step) == 1 && last->size * match.step > 0) { /* the rest continues it */
      int rest = match.count - 1 - i;
      last->size += rest * match.step;
      extents->positions += rest;
      break;
    }
  }
  return 0;
}

/* Matches are found by ascending index, so those of a stripe with a negative stride are stacked
 * and added in reverse. */
static int match_by_ranges(struct xti_finder *finder, const struct xti_list *wanted,
                           struct extents *extents) {
  struct xti_progression *stack = NULL;
  int64_t capacity = 0, depth = 0;
  int status = 0;
  for (int row = 0; row < wanted->num_rows && !status; row++) {
    struct Xt_stripe stripe = wanted->stripes[row];
    struct xti_range range = xti_range_of(stripe, 0), common;
    if (stripe.stride == 0) {
      int position = xti_find(finder, stripe.start, 0);
      if (position >= 0)
        status = add_progression(extents, (struct xti_progression){position, 0, stripe.nstrides});
    }
    while (!status && xti_finder_next_shared(finder, &range, &common)) {
      struct xti_progression match = xti_range_positions_of(&finder->range, &common);
      status = stripe.stride > 0 ? add_progression(extents, match)
                                 : xti_reserve(&stack, &capacity, depth + 1, sizeof *stack);
      if (stripe.stride < 0 && !status)
        stack[depth++] = (struct xti_progression){match.start + (match.count - 1) * match.step,
                                                  -match.step, match.count};
    }
    while (!status && depth > 0) status = add_progression(extents, stack[--depth]);
  }
  free(stack);
  return status;
}

/* Indices that were found, with their first positions. */
struct hits {
  Xt_int *indices;
  int *positions;
  int64_t index_capacity, position_capacity;
  int count;
};

static int add_hits(struct xti_finder *finder, struct Xt_stripe stripe, struct hits *hits) {
  int64_t needed = hits->count + stripe.nstrides;
  if (needed > hits->position_capacity &&
      (xti_reserve(&hits->indices, &hits->index_capacity, needed, sizeof *hits->indices) ||
       xti_reserve(&hits->positions, &hits->position_capacity, needed, sizeof *hits->positions)))
    return XT_ERR_MEMORY;
  Xt_int *indices = hits->indices + hits->count;
  int *positions = hits->positions + hits->count, kept = stripe.nstrides;
  xti_stripe_expand(stripe, indices);
  if (xti_find_all(finder, indices, stripe.nstrides, positions) > 0) {
    kept = 0;
    for (int i = 0; i < stripe.nstrides; i++)
      if (positions[i] >= 0) {
        indices[kept] = indices[i];
        positions[kept++] = positions[i];
      }
  }
  hits->count += kept;
  return 0;
}

static int flush_hits(struct hits *hits, struct extents *extents) {
  for (int i = 0; i < hits->count; i++)
    if (hits->positions[i] >= 0 && add_position(extents, hits->positions[i])) return XT_ERR_MEMORY;
  hits->count = 0;
  return 0;
}

/* Works in chunks, so that indices which are not found take no memory. */
static int match_by_indices(struct xti_finder *finder, const struct xti_list *wanted,
                            bool move_repeats, struct extents *extents) {
  struct hits hits = {0};
  int status = 0;
  for (int row = 0; row < wanted->num_rows && !status; row++) {
    struct Xt_stripe stripe = wanted->stripes[row];
    for (int64_t done = 0; done < stripe.nstrides && !status; done += CHUNK) {
      struct Xt_stripe chunk = {xti_stripe_index(stripe, done), stripe.stride,
                                (int)xti_min(CHUNK, stripe.nstrides - done)};
      status = add_hits(finder, chunk, &hits) || (!move_repeats && flush_hits(&hits, extents));
    }
  }
  if (!status && move_repeats)
    status = xti_find_repeats(finder, hits.indices, hits.count, hits.positions) < 0 ||
             flush_hits(&hits, extents);
  free(hits.indices);
  free(hits.positions);
  return status;
}

static int match_all(struct xti_list *list, struct xti_list *wanted, bool single_match_only,
                     struct extents *extents) {
  struct xti_finder finder, among_wanted;
  if (xti_finder_open(&finder, list, 0) ||
      (single_match_only && xti_finder_open(&among_wanted, wanted, 0)))
    return XT_ERR_MEMORY;
  bool move_repeats = single_match_only && among_wanted.method != XTI_BY_RANGE;
  if (finder.method == XTI_BY_RANGE && !move_repeats)
    return match_by_ranges(&finder, wanted, extents);
  if (xti_finder_open(&finder, list, wanted->count)) return XT_ERR_MEMORY;
  return match_by_indices(&finder, wanted, move_repeats, extents);
}

int xt_idxlist_get_pos_exts_of_index_stripes(Xt_idxlist idxlist, int num_stripes,
                                             const struct Xt_stripe *stripes, int *num_ext,
                                             struct Xt_pos_ext **pos_ext, int single_match_only) {
  XTI_API;
  if (xti_check_pointer(num_ext, "num_ext") || xti_check_pointer(pos_ext, "pos_ext")) return -1;
  *num_ext = 0;
  *pos_ext = NULL;
  Xt_idxlist wanted = xti_check_list(idxlist) ? NULL : xt_idxstripes_new(stripes, num_stripes);
  if (!wanted) return -1;
  struct extents extents = {0};
  int status = match_all(idxlist->list, wanted->list, single_match_only, &extents);
  int missing = wanted->list->count - extents.positions;
  xt_idxlist_delete(wanted);
  if (status) {
    free(extents.items);
    return -1;
  }
  *num_ext = (int)extents.count;
  *pos_ext = extents.items;
  return missing;
}
