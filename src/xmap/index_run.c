/* Finds the runs in an array, in one pass, and sorts runs. Runs that overlap are merged through
 * a heap, in O(n log n) for n runs. Both give up early if the runs are too short to be worth it. */
#include "xmap/index_run.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/sort.h"

enum { HASTY_STEPS = 32 };

static bool continues(const struct xti_index_run *a, const struct xti_index_run *b) {
  return a->step == 1 && b->step == 1 && a->holder == b->holder && b->first > a->first &&
         b->first - 1 == xti_index_run_last(a) && a->local_id_step == b->local_id_step &&
         b->local_id == a->local_id + (int64_t)a->count * a->local_id_step;
}

static inline __attribute__((always_inline)) int add(struct xti_index_runs *runs,
                                                     struct xti_index_run run) {
  if (run.count == 0) return 0;
  if (run.count == 1) run.step = 1;
  if (runs->count > 0 && continues(&runs->items[runs->count - 1], &run)) {
    runs->items[runs->count - 1].count += run.count;
    return 0;
  }
  if (runs->count == runs->capacity &&
      xti_reserve(&runs->items, &runs->capacity, 2 * runs->count + 16, sizeof run))
    return XT_ERR_MEMORY;
  runs->items[runs->count++] = run;
  return 0;
}

int xti_index_runs_add(struct xti_index_runs *runs, struct xti_index_run run) {
  return add(runs, run);
}

static inline __attribute__((always_inline)) int
add_signed(struct xti_index_runs *runs, int64_t start, int64_t stride, int count, int local_id) {
  struct xti_index_run run = {start, (uint64_t)stride, count, local_id, 1, 0};
  if (stride < 0 && count > 1)
    run = (struct xti_index_run){xti_index_run_last(&run), -run.step, count,
                                 local_id + (count - 1),   -1,        0};
  return add(runs, run);
}

int xti_index_runs_add_signed(struct xti_index_runs *runs, int64_t start, int64_t stride, int count,
                              int local_id) {
  return add_signed(runs, start, stride, count, local_id);
}

/* How many of at least two indices are evenly spaced from the start; -1 if their span overflows. */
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

bool xti_index_runs_find(struct xti_index_runs *runs, const int64_t *indices, int count) {
  /* A list may start with a few short runs. */
  const int allowance = (int)xti_min(32, 2 + count / 4) + count / 256;
  for (int at = 0, length; at < count; at += length) {
    int64_t stride = 1;
    length = count - at > 1 ? even_length(indices + at, count - at, &stride) : 1;
    if (length < 0 || runs->count > allowance + at / XTI_POINTS_PER_RUN) return false;
    /* Any two indices are evenly spaced, but such pairs would only make runs that overlap. */
    if ((stride < -1 || stride > 1) && length < XTI_POINTS_PER_RUN) length = 1;
    if (add_signed(runs, indices[at], stride, length, at)) return false;
  }
  return true;
}

static bool is_ascending(const struct xti_index_runs *runs) {
  for (int64_t i = 1; i < runs->count; i++)
    if (runs->items[i].first <= xti_index_run_last(&runs->items[i - 1])) return false;
  return true;
}

static int sort_by_first(struct xti_index_runs *runs) {
  int64_t count = runs->count, *firsts = xti_alloc(count, sizeof *firsts + sizeof(int));
  struct xti_index_run *sorted = xti_alloc(count, sizeof *sorted);
  if (firsts && sorted) {
    int *order = (int *)(firsts + count);
    for (int i = 0; i < count; i++) {
      firsts[i] = runs->items[i].first;
      order[i] = i;
    }
    xti_sort_int64(firsts, order, count);
    for (int i = 0; i < count; i++) sorted[i] = runs->items[order[i]];
    free(runs->items);
    *runs = (struct xti_index_runs){sorted, count, count};
  } else {
    free(sorted);
  }
  free(firsts);
  return xti_status();
}

static bool precedes(const struct xti_index_run *a, const struct xti_index_run *b) {
  if (a->first != b->first) return a->first < b->first;
  return a->holder != b->holder ? a->holder < b->holder : a->local_id < b->local_id;
}

/* Restores a heap in which the run at `at` has advanced, and removes that if it is used up. */
static void sift_down(struct xti_index_runs *heap, int64_t at) {
  struct xti_index_run *items = heap->items;
  struct xti_index_run moving = items[at].count ? items[at] : items[--heap->count];
  for (int64_t child; (child = 2 * at + 1) < heap->count; at = child) {
    child += child + 1 < heap->count && precedes(&items[child + 1], &items[child]);
    if (!precedes(&items[child], &moving)) break;
    items[at] = items[child];
  }
  items[at] = moving;
}

/* Moves the lowest run to `result`, as far as no other run starts within it. If another starts at
 * the same index and `unique` is set, drops what the other repeats instead. */
static void take_lowest(struct xti_index_runs *heap, bool unique, struct xti_index_runs *result) {
  struct xti_index_run *items = heap->items, lowest = items[0];
  if (heap->count > 1) {
    int second = heap->count > 2 && precedes(&items[2], &items[1]) ? 2 : 1;
    if (items[second].first > lowest.first) {
      lowest.count = xti_index_run_count_to(&lowest, items[second].first - 1);
    } else if (unique) {
      int64_t common =
          lowest.step == items[second].step ? xti_min(lowest.count, items[second].count) : 1;
      xti_index_run_advance(&items[second], (int)common);
      sift_down(heap, second);
      return;
    } else if (lowest.step > 0) {
      lowest.count = 1;
    }
  }
  xti_index_runs_add(result, lowest);
  xti_index_run_advance(&items[0], lowest.count);
  sift_down(heap, 0);
}

bool xti_index_runs_sort(struct xti_index_runs *runs, bool unique, bool is_hasty) {
  int64_t points = 0;
  for (int64_t i = 0; i < runs->count; i++) {
    struct xti_index_run *run = &runs->items[i];
    if (unique && run->step == 0) {
      run->count = 1;
      run->step = 1;
    }
    points += run->count;
  }
  if (is_ascending(runs)) return true;
  if (runs->count > INT_MAX || sort_by_first(runs)) return false;
  if (is_ascending(runs)) return true;
  /* A sorted array is already a heap. Runs that interleave would be cut into single indices, so the
   * number of steps is limited. */
  struct xti_index_runs heap = *runs;
  *runs = (struct xti_index_runs){0};
  const int64_t count = heap.count;
  for (int64_t steps = 0; heap.count && steps < 4 * count + points / 64 && !xti_status(); steps++) {
    if (is_hasty && steps > HASTY_STEPS + points / 1024 + 4 * (count - heap.count)) break;
    take_lowest(&heap, unique, runs);
  }
  free(heap.items);
  return heap.count == 0 && !xti_status();
}
