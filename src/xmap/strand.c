#include "xmap/strand.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"

static bool continues(const struct xti_strand *a, const struct xti_strand *b) {
  return a->step == 1 && b->step == 1 && a->holder == b->holder && b->first > a->first &&
         b->first - 1 == xti_strand_last(a) && a->handle_step == b->handle_step &&
         b->handle == a->handle + (int64_t)a->count * a->handle_step;
}

int xti_strands_add(struct xti_strands *strands, struct xti_strand strand) {
  if (strand.count == 0) return 0;
  if (strand.count == 1) strand.step = 1;
  if (strands->count > 0 && continues(&strands->items[strands->count - 1], &strand)) {
    strands->items[strands->count - 1].count += strand.count;
    return 0;
  }
  if (strands->count == strands->capacity &&
      xti_reserve(&strands->items, &strands->capacity, 2 * strands->count + 16, sizeof strand))
    return XT_ERR_MEMORY;
  strands->items[strands->count++] = strand;
  return 0;
}

int xti_strands_add_signed(struct xti_strands *strands, int64_t start, int64_t stride, int count,
                           int handle) {
  struct xti_strand strand = {start, (uint64_t)stride, count, handle, 1, 0};
  if (stride < 0 && count > 1)
    strand = (struct xti_strand){xti_strand_last(&strand), -strand.step, count,
                                 handle + (count - 1),     -1,           0};
  return xti_strands_add(strands, strand);
}

/* How many of `count` indices, at least two, keep the distance of the first two. */
static int even_length(const int64_t *indices, int count, int64_t *stride) {
  if (__builtin_sub_overflow(indices[1], indices[0], stride)) return 1;
  uint64_t step = (uint64_t)*stride;
  const uint64_t *at = (const uint64_t *)indices;
  int length = 2;
  for (; count - length >= 4; length += 4) {
    uint64_t last = at[length - 1];
    if ((at[length] ^ (last + step)) | (at[length + 1] ^ (last + 2 * step)) |
        (at[length + 2] ^ (last + 3 * step)) | (at[length + 3] ^ (last + 4 * step)))
      break;
  }
  while (length < count && at[length] == at[length - 1] + step) length++;
  bool wraps = false;
  xti_add(indices[0], xti_mul(*stride, length - 1, &wraps), &wraps);
  return wraps ? -1 : length;
}

bool xti_strands_find(struct xti_strands *strands, const int64_t *indices, int count) {
  enum { ALLOWANCE = 32 };
  for (int at = 0, length; at < count; at += length) {
    int64_t stride = 1;
    length = count - at > 1 ? even_length(indices + at, count - at, &stride) : 1;
    if (length < 0 || strands->count > ALLOWANCE + count / 256 + at / XTI_POINTS_PER_STRAND)
      return false;
    /* Any two indices are evenly spaced, and pairing them would tangle the strands. */
    if ((stride < -1 || stride > 1) && length < XTI_POINTS_PER_STRAND) length = 1;
    if (xti_strands_add_signed(strands, indices[at], stride, length, at)) return false;
  }
  return true;
}

static bool is_untangled(const struct xti_strands *strands) {
  for (int64_t i = 1; i < strands->count; i++)
    if (strands->items[i].first <= xti_strand_last(&strands->items[i - 1])) return false;
  return true;
}

static int sort_by_first(struct xti_strands *strands) {
  int64_t count = strands->count, *firsts = xti_alloc(count, sizeof *firsts + sizeof(int));
  struct xti_strand *sorted = xti_alloc(count, sizeof *sorted);
  if (firsts && sorted) {
    int *order = (int *)(firsts + count);
    for (int i = 0; i < count; i++) firsts[i] = strands->items[i].first, order[i] = i;
    xti_sort_int64(firsts, order, count);
    for (int i = 0; i < count; i++) sorted[i] = strands->items[order[i]];
    free(strands->items);
    *strands = (struct xti_strands){sorted, count, count};
  } else {
    free(sorted);
  }
  free(firsts);
  return xti_status();
}

static bool precedes(const struct xti_strand *a, const struct xti_strand *b) {
  if (a->first != b->first) return a->first < b->first;
  return a->holder != b->holder ? a->holder < b->holder : a->handle < b->handle;
}

/* Restores a heap in which the strand at `at` has advanced, and removes that if it is used up. */
static void settle(struct xti_strands *heap, int64_t at) {
  struct xti_strand *items = heap->items;
  struct xti_strand moving = items[at].count ? items[at] : items[--heap->count];
  for (int64_t child; (child = 2 * at + 1) < heap->count; at = child) {
    child += child + 1 < heap->count && precedes(&items[child + 1], &items[child]);
    if (!precedes(&items[child], &moving)) break;
    items[at] = items[child];
  }
  items[at] = moving;
}

/* Moves the longest piece that nothing interrupts to `result`, or drops what has lost to it. */
static void take_piece(struct xti_strands *heap, bool unique, struct xti_strands *result) {
  struct xti_strand *items = heap->items, piece = items[0];
  if (heap->count > 1) {
    int rival = heap->count > 2 && precedes(&items[2], &items[1]) ? 2 : 1;
    if (items[rival].first > piece.first) {
      piece.count = xti_strand_count_to(&piece, items[rival].first - 1);
    } else if (unique) {
      int64_t common =
          piece.step == items[rival].step ? xti_min(piece.count, items[rival].count) : 1;
      xti_strand_advance(&items[rival], (int)common);
      settle(heap, rival);
      return;
    } else if (piece.step > 0) {
      piece.count = 1;
    }
  }
  xti_strands_add(result, piece);
  xti_strand_advance(&items[0], piece.count);
  settle(heap, 0);
}

bool xti_strands_untangle(struct xti_strands *strands, bool unique) {
  int64_t points = 0;
  for (int64_t i = 0; i < strands->count; i++) {
    struct xti_strand *strand = &strands->items[i];
    if (unique && strand->step == 0) strand->count = 1, strand->step = 1;
    points += strand->count;
  }
  if (is_untangled(strands)) return true;
  if (strands->count > INT_MAX || sort_by_first(strands)) return false;
  if (is_untangled(strands)) return true;
  /* Strands that interleave fall apart into points. Sorted, they are already a heap. */
  struct xti_strands heap = *strands;
  *strands = (struct xti_strands){0};
  for (int64_t budget = 4 * heap.count + points / 64; heap.count && budget && !xti_status();
       budget--)
    take_piece(&heap, unique, strands);
  free(heap.items);
  return heap.count == 0 && !xti_status();
}
