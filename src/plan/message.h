/* Where one message lies in the arrays of an exchange, and the copies that transports make of it.
 *
 * A message is a list of segments, each a pattern in one array. Their bytes, in order, are its
 * "stream". Append the segments, and measure the message before making any view of it. */
#ifndef XTI_PLAN_MESSAGE_H
#define XTI_PLAN_MESSAGE_H

#include <crosstide/op.h>

#include "pattern/pattern.h"
#include "plan/weight.h"

struct xti_segment {
  int array;
  struct xti_weight weight;
  int64_t end; /* in the message's stream */
  struct xti_pattern *pattern;
};

/* The length of a segment in the stream. */
static inline int64_t xti_segment_size(const struct xti_segment *segment) {
  return segment->weight.converts ? segment->pattern->size / 2 : segment->pattern->size;
}

struct xti_message {
  int num_segments;
  struct xti_segment *segments;
  int64_t size;
  /* 0 unless the call has levels or fields, else a small number for their order. The transport
   * checks that both ends have the same. */
  int arrangement;

  /* Set by xti_message_measure. */
  int64_t mean_run; /* in bytes */
  int64_t grain;    /* chunks are copied fastest if they are multiples of this many bytes */
  bool has_weights;
  bool converts;           /* some of its doubles travel as floats */
  bool is_listed;          /* its patterns have tables, or more than a few loops */
  bool whole_lines;        /* its runs fill cache lines, if its arrays start at one */
  bool combines_in_chunks; /* no element straddles a multiple of XTI_CUT bytes */

  struct xti_message_cache *caches;
};

/* The first member of whatever a transport derives from a message and keeps until the message is
 * cleared. The `destroy` function also tells the kinds of cache apart. */
struct xti_message_cache {
  void (*destroy)(struct xti_message_cache *cache);
  struct xti_message_cache *next;
};

static inline void *xti_message_find_cache(const struct xti_message *message,
                                           void (*destroy)(struct xti_message_cache *)) {
  struct xti_message_cache *cache = message->caches;
  while (cache && cache->destroy != destroy) cache = cache->next;
  return cache;
}

static inline void xti_message_add_cache(struct xti_message *message,
                                         struct xti_message_cache *cache,
                                         void (*destroy)(struct xti_message_cache *)) {
  *cache = (struct xti_message_cache){destroy, message->caches};
  message->caches = cache;
}

/* Every chunk of a message starts at a multiple of this. */
enum { XTI_CUT = 32 };

/* Consumes `pattern`. The caller has made room for the segment. */
int xti_message_append(struct xti_message *message, int array, struct xti_weight weight,
                       struct xti_pattern *pattern);
/* Also makes the plan of each segment (plan/plan.h), which may fail. */
int xti_message_measure(struct xti_message *message);
void xti_message_clear(struct xti_message *message);

/* A message at the addresses of one call, or, with `flat` set, packed at that address. */
struct xti_view {
  struct xti_message *message;
  char *const *bases;
  char *flat;
  int64_t flat_start; /* the point of the stream that lies at `flat` */
  bool past_cache;    /* write it with non-temporal stores; xti_view_copy ends with a fence */
};

static inline struct xti_view xti_view_flat(char *flat, int64_t start) {
  return (struct xti_view){.flat = flat, .flat_start = start};
}

/* If so, the stream's bytes are not those in the arrays. Only xti_view_copy and xti_view_combine
 * can then move them: neither MPI, the kernel nor another process. */
static inline bool xti_view_converts(const struct xti_view *view) {
  return !view->flat && view->message->converts;
}

/* The address of the whole message if it is one run, else NULL. */
char *xti_view_contiguous(const struct xti_view *view);

/* These work on the stream from `begin` to `end`. With `threads`, long copies use OpenMP. */
void xti_view_copy(const struct xti_view *to, const struct xti_view *from, int64_t begin,
                   int64_t end, bool threads);
int xti_view_combine(Xt_op op, const struct xti_view *to, const struct xti_view *from,
                     int64_t begin, int64_t end);

/* As xti_pattern_read_spans, giving addresses. Neighbouring runs are joined. */
int xti_view_read_spans(const struct xti_view *view, int64_t *position, int64_t end,
                        struct xti_span *spans, int capacity);

#endif
