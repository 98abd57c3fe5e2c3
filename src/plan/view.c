/* Moves a range of a message between two views, by running the plan of each segment in the range.
 */
#include "base/arith.h"
#include "base/error.h"
#include "plan/combine.h"
#include "plan/convert.h"
#include "plan/message.h"
#include "plan/seek.h"

enum {
  THREAD_SHARE = 64 * 1024, /* bytes that are worth waking a thread for */
  BUFFER_SIZE = 8 * 1024,
  SHORT_RUN = 256,
  FEW_SEGMENTS = 3
};

char *xti_view_contiguous(const struct xti_view *view) {
  if (view->flat) return view->flat;
  const struct xti_segment *segment = view->message->segments;
  if (view->message->num_segments != 1 || segment->pattern->kind != XTI_RUN ||
      segment->weight.converts)
    return NULL;
  return xti_place(view->bases[segment->array], segment->pattern->offset);
}

static char *flat_at(const struct xti_view *view, int64_t position) {
  return view->flat + (position - view->flat_start);
}

static inline const struct xti_segment *segment_at(const struct xti_message *message,
                                                   int64_t position) {
  const struct xti_segment *segments = message->segments;
  if (position < segments->end) return segments;
  return segments + XTI_LOWER_BOUND_BY(segments, message->num_segments - 1, end, position + 1);
}

/* For a view of arrays. Also lowers `*end` to where the cursor's segment stops. */
static inline struct xti_cursor cursor_at(const struct xti_view *view, int64_t position,
                                          int64_t *end) {
  const struct xti_segment *segment = segment_at(view->message, position);
  *end = xti_min(*end, segment->end);
  return (struct xti_cursor){view->bases[segment->array], segment->pattern,
                             position - (segment->end - xti_segment_size(segment))};
}

static inline void copy_range(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                              int64_t end) {
  for (int64_t stop; begin < end; begin = stop) {
    stop = end;
    if (to->flat && from->flat) {
      xti_copy_bytes(flat_at(to, begin), flat_at(from, begin), stop - begin, to->past_cache);
    } else if (to->flat) {
      const struct xti_cursor source = cursor_at(from, begin, &stop);
      xti_pack(flat_at(to, begin), &source, stop - begin, to->past_cache);
    } else if (from->flat) {
      const struct xti_cursor target = cursor_at(to, begin, &stop);
      xti_unpack(&target, flat_at(from, begin), stop - begin, to->past_cache);
    } else {
      struct xti_cursor target = cursor_at(to, begin, &stop);
      struct xti_cursor source = cursor_at(from, begin, &stop);
      xti_copy_arrays(&target, &source, stop - begin, to->past_cache);
    }
  }
}

/* Copies between two views, of which at least one is flat. */
typedef void flat_copy(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                       int64_t end);

static __attribute__((noinline)) void copy_in_two_passes(const struct xti_view *to,
                                                         const struct xti_view *from, int64_t begin,
                                                         int64_t end, flat_copy *copy) {
  _Alignas(XTI_CACHE_LINE) char buffer[BUFFER_SIZE];
  for (int64_t stop; begin < end; begin = stop) {
    const struct xti_view packed = xti_view_flat(buffer, begin);
    stop = xti_min(end, begin + BUFFER_SIZE);
    copy(&packed, from, begin, stop);
    copy(to, &packed, begin, stop);
  }
}

/* Small segments. */

static inline bool has_small_segments(const struct xti_view *view) {
  const struct xti_message *message = view->message;
  return view->flat || (message->num_segments > FEW_SEGMENTS &&
                        message->size <= (int64_t)message->num_segments * XTI_SMALL_SEGMENT);
}

/* Takes the segments from `first` on that have its pattern, lie near it and stop by `end`. */
static void collect_arrays(const struct xti_view *view, const struct xti_segment *first,
                           int64_t end, struct xti_arrays *arrays) {
  const int64_t size = first->pattern->size;
  const int64_t left = view->message->segments + view->message->num_segments - first;
  const int64_t whole = end == view->message->size ? left : (end - (first->end - size)) / size;
  const int64_t most = xti_min(xti_min(left, whole), XTI_MAX_ARRAYS);
  const struct xti_pattern *pattern = first->pattern;
  char *const *bases = view->bases;
  const intptr_t origin = (intptr_t)bases[first->array];
  int count = 0;
  for (; count < most && first[count].pattern == pattern; count++) {
    const int64_t distance = (intptr_t)bases[first[count].array] - origin;
    if (distance != (int)distance) break;
    arrays->distances[count] = (int)distance;
  }
  arrays->plan = pattern->plan;
  arrays->first = bases[first->array];
  arrays->count = count;
}

static void copy_small_segments(const struct xti_view *to, const struct xti_view *from,
                                int64_t begin, int64_t end) {
  if (to->flat && from->flat) {
    copy_range(to, from, begin, end);
    return;
  }
  const bool packing = to->flat;
  const struct xti_view *view = packing ? from : to;
  for (int64_t stop; begin < end; begin = stop) {
    const struct xti_segment *segment = segment_at(view->message, begin);
    struct xti_arrays arrays;
    arrays.count = 0;
    if (begin == segment->end - segment->pattern->size) collect_arrays(view, segment, end, &arrays);
    stop = arrays.count > 1 ? segment[arrays.count - 1].end : xti_min(end, segment->end);
    if (arrays.count > 1 && xti_suits_many_arrays(arrays.plan, arrays.count))
      xti_copy_many_arrays(&arrays, flat_at(packing ? to : from, begin), packing, to->past_cache);
    else
      copy_range(to, from, begin, stop);
  }
}

/* Takes two passes between arrays, and where short rows could not be written past the cache. */
static void copy_small(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                       int64_t end) {
  if (from->flat || (to->flat && !to->past_cache))
    copy_small_segments(to, from, begin, end);
  else
    copy_in_two_passes(to, from, begin, end, copy_small_segments);
}

/* Short runs of odd lengths would be written past the cache a few bytes at a time. Packing them
 * first lets a contiguous target take whole vectors. */
static bool needs_packing_first(const struct xti_view *to, const struct xti_view *from) {
  if (from->flat || (!to->flat && to->message->mean_run < BUFFER_SIZE)) return false;
  const int64_t run = from->message->mean_run;
  return run > 8 && run < SHORT_RUN && run % 16 != 0;
}

/* Conversion. */

/* One of the views is flat. */
static void convert_segments(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                             int64_t end) {
  const struct xti_view *arrays = to->flat ? from : to;
  for (int64_t stop; begin < end; begin = stop) {
    stop = end;
    const struct xti_cursor cursor = cursor_at(arrays, begin, &stop);
    if (!segment_at(arrays->message, begin)->weight.converts)
      copy_range(to, from, begin, stop);
    else if (to->flat)
      xti_pack_floats(flat_at(to, begin), &cursor, stop - begin, to->past_cache);
    else
      xti_unpack_floats(&cursor, flat_at(from, begin), stop - begin);
  }
}

static void convert_range(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                          int64_t end) {
  if (to->flat || from->flat)
    convert_segments(to, from, begin, end);
  else
    copy_in_two_passes(to, from, begin, end, convert_segments);
}

/* The parts of a float that is cut in two must be stored in order. */
static bool may_share_out(const struct xti_view *to) {
  return !xti_view_converts(to) || to->message->combines_in_chunks;
}

void xti_view_copy(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                   int64_t end, bool threads) {
  if (!threads || end - begin < 2 * THREAD_SHARE || !may_share_out(to)) {
    if (xti_view_converts(to) || xti_view_converts(from))
      convert_range(to, from, begin, end);
    else if (has_small_segments(to) && has_small_segments(from))
      copy_small(to, from, begin, end);
    else if (to->past_cache && needs_packing_first(to, from))
      copy_in_two_passes(to, from, begin, end, copy_range);
    else
      copy_range(to, from, begin, end);
    if (to->past_cache) xti_copy_fence();
    return;
  }
#ifdef _OPENMP
#pragma omp parallel for schedule(static)
#endif
  for (int64_t first = begin; first < end; first += THREAD_SHARE)
    xti_view_copy(to, from, first, xti_min(first + THREAD_SHARE, end), false);
}

int xti_view_combine(Xt_op op, const struct xti_view *to, const struct xti_view *from,
                     int64_t begin, int64_t end) {
  _Alignas(XTI_CACHE_LINE) char buffer[BUFFER_SIZE];
  for (int64_t stop; begin < end; begin = stop) {
    stop = end;
    struct xti_cursor target = cursor_at(to, begin, &stop);
    if (!from->flat) {
      const struct xti_view packed = xti_view_flat(buffer, begin);
      stop = xti_min(stop, begin + BUFFER_SIZE);
      xti_view_copy(&packed, from, begin, stop, false);
    }
    const char *values = from->flat ? flat_at(from, begin) : buffer;
    if (to->message->converts && segment_at(to->message, begin)->weight.converts
            ? xti_combine_floats(op, &target, values, stop - begin)
            : xti_combine(op, &target, values, stop - begin))
      return xti_status();
  }
  return 0;
}

struct span_list {
  struct xti_span *spans;
  int count, capacity;
};

/* Adds runs while there is room, joining neighbours. Gives how many bytes it took. */
static int64_t add_block(struct span_list *list, const char *base, const struct xti_block *block) {
  int64_t taken = 0;
  for (int64_t row = 0; row < block->rows; row++)
    for (int64_t i = 0; i < block->count; i++) {
      const struct xti_span span = {(intptr_t)base + xti_block_row_start(block, row) +
                                        xti_block_run_start(block, i),
                                    xti_block_run_length(block, i)};
      struct xti_span *next = list->spans + list->count;
      if (list->count > 0 && next[-1].start + next[-1].length == span.start)
        next[-1].length += span.length;
      else if (list->count < list->capacity)
        list->spans[list->count++] = span;
      else
        return taken;
      taken += span.length;
    }
  return taken;
}

int xti_view_read_spans(const struct xti_view *view, int64_t *position, int64_t end,
                        struct xti_span *spans, int capacity) {
  struct span_list list = {spans, 0, capacity};
  while (*position < end && list.count < capacity) {
    struct xti_block block = {.run = end - *position, .count = 1, .rows = 1};
    if (view->flat) {
      *position += add_block(&list, flat_at(view, *position), &block);
    } else {
      int64_t stop = end;
      const struct xti_cursor cursor = cursor_at(view, *position, &stop);
      xti_plan_next(cursor.pattern->plan, cursor.position, stop - *position, &block);
      *position += add_block(&list, cursor.base, &block);
    }
  }
  return list.count;
}
