#include "plan/message.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "op/combine.h"
#include "pattern/element.h"

enum {
  LINE = 64,
  MAX_LOOP_ENTRIES = 64,
  MAX_GRAIN = 32 * 1024,
  THREAD_SHARE = 64 * 1024, /* worth waking a thread for */
  COMBINE_BATCH = 8 * 1024
};

int xti_message_append(struct xti_message *message, int array, struct xti_weight weight,
                       struct xti_pattern *pattern) {
  if (!pattern) return xti_status();
  bool overflow = false;
  int64_t end = xti_add(message->size, pattern->size, &overflow);
  if (overflow || pattern->size == 0) {
    xti_pattern_release(pattern);
    return overflow ? xti_fail(XT_ERR_RANGE, "describes a message of over 2^63 bytes") : 0;
  }
  message->segments[message->num_segments++] = (struct xti_segment){array, weight, end, pattern};
  message->size = end;
  return 0;
}

/* A transpose wants whole bands of rows. */
static int64_t grain_of(const struct xti_pattern *pattern) {
  for (const struct xti_pattern *node = pattern; node;) {
    const struct xti_pattern *row = node->child;
    if (node->kind == XTI_LOOP && row->kind == XTI_LOOP && row->child->kind == XTI_RUN &&
        node->stride == row->child->size && node->stride < LINE && row->size < MAX_GRAIN) {
      int64_t band = row->size * (LINE / xti_gcd(LINE, node->stride));
      if (band <= MAX_GRAIN) return band;
    }
    node = node->kind == XTI_SEQUENCE ? node->parts->pattern : row;
  }
  return LINE;
}

void xti_message_measure(struct xti_message *message) {
  int64_t runs = 0, segment_runs = 0;
  message->whole_lines = true, message->has_weights = message->is_listed = false,
  message->combines_in_chunks = true, message->grain = LINE;
  for (int i = 0; i < message->num_segments; i++) {
    const struct xti_segment *segment = &message->segments[i];
    const struct xti_element *element = segment->pattern->element;
    if (i == 0 || segment->pattern != segment[-1].pattern) {
      segment_runs = xti_pattern_num_runs(segment->pattern);
      message->is_listed |= segment->pattern->entries > MAX_LOOP_ENTRIES;
      message->whole_lines &=
          (segment->pattern->low | xti_pattern_common_divisor(segment->pattern)) % LINE == 0;
    }
    runs += segment_runs;
    if (i == 0) message->grain = grain_of(segment->pattern);
    message->has_weights |= xti_is_weighted(segment->weight);
    message->combines_in_chunks &=
        element && XTI_CUT % element->size == 0 && segment->end % element->size == 0;
  }
  message->mean_run = runs > 0 ? message->size / runs : 0;
}

void xti_message_clear(struct xti_message *message) {
  for (int i = 0; i < message->num_segments; i++) xti_pattern_release(message->segments[i].pattern);
  free(message->segments);
  while (message->caches) {
    struct xti_message_cache *cache = message->caches;
    message->caches = cache->next;
    cache->destroy(cache);
  }
  *message = (struct xti_message){0};
}

char *xti_view_contiguous(const struct xti_view *view) {
  if (view->flat) return view->flat;
  const struct xti_segment *segment = view->message->segments;
  if (view->message->num_segments != 1 || segment->pattern->kind != XTI_RUN) return NULL;
  return (char *)((uintptr_t)view->bases[segment->array] + (uintptr_t)segment->pattern->offset);
}

/* Also lowers `*end` to where the cursor's segment stops. */
static inline struct xti_cursor cursor_at(const struct xti_view *view, int64_t position,
                                          int64_t *end) {
  if (view->flat)
    return (struct xti_cursor){view->flat, NULL, position - view->flat_start, view->past_cache};
  const struct xti_segment *segment = view->message->segments;
  for (int count = view->message->num_segments; count > 1; count -= count / 2)
    if (segment[count / 2 - 1].end <= position) segment += count / 2;
  *end = xti_min(*end, segment->end);
  return (struct xti_cursor){view->bases[segment->array], segment->pattern,
                             position - (segment->end - segment->pattern->size), view->past_cache};
}

static void copy_range(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                       int64_t end) {
  for (int64_t stop; begin < end; begin = stop) {
    stop = end;
    struct xti_cursor target = cursor_at(to, begin, &stop), source = cursor_at(from, begin, &stop);
    xti_copy_on(&target, &source, stop - begin);
  }
  if (to->past_cache) xti_copy_fence();
}

void xti_view_copy(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                   int64_t end, bool threads) {
  if (!threads || end - begin < 2 * THREAD_SHARE) {
    copy_range(to, from, begin, end);
    return;
  }
#ifdef _OPENMP
#pragma omp parallel for schedule(static)
#endif
  for (int64_t first = begin; first < end; first += THREAD_SHARE)
    copy_range(to, from, first, xti_min(first + THREAD_SHARE, end));
}

int xti_view_combine(Xt_op op, const struct xti_view *to, const struct xti_view *from,
                     int64_t begin, int64_t end) {
  _Alignas(LINE) char batch[COMBINE_BATCH];
  for (int64_t stop; begin < end; begin = stop) {
    stop = end;
    struct xti_cursor target = cursor_at(to, begin, &stop);
    const char *stream = batch;
    if (from->flat) {
      stream = from->flat + (begin - from->flat_start);
    } else {
      stop = xti_min(stop, begin + COMBINE_BATCH);
      struct xti_view packed = xti_view_flat(batch, begin);
      copy_range(&packed, from, begin, stop);
    }
    if (xti_combine(op, target, stream, stop - begin)) return xti_status();
  }
  return 0;
}

int xti_view_read_spans(const struct xti_view *view, int64_t *position, int64_t end,
                        struct xti_span *spans, int capacity) {
  int count = 0;
  while (*position < end && count < capacity) {
    int64_t stop = end;
    struct xti_cursor cursor = cursor_at(view, *position, &stop);
    int64_t reached = cursor.position, last = cursor.position + (stop - *position);
    int added = 1;
    if (cursor.pattern)
      added =
          xti_pattern_read_spans(cursor.pattern, &reached, last, spans + count, capacity - count);
    else
      spans[count] = (struct xti_span){cursor.position, last - cursor.position}, reached = last;
    for (; added > 0; added--) spans[count++].start += (intptr_t)cursor.base;
    *position += reached - cursor.position;
  }
  return count;
}
