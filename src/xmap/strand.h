/* A strand is a stripe that ascends and knows where it came from: the directory's unit for lists
 * with structure. */
#ifndef XTI_XMAP_STRAND_H
#define XTI_XMAP_STRAND_H

#include <stdbool.h>
#include <stdint.h>

/* `count` ascending indices. A handle is the number by which a rank knows one of its indices. */
struct xti_strand {
  int64_t first;
  uint64_t step; /* 1 if `count` is */
  int count, handle, handle_step;
  int holder; /* the lowest wins where strands overlap, and then the lowest handle */
};

/* Start from {0}, and free `items`. */
struct xti_strands {
  struct xti_strand *items;
  int64_t count, capacity;
};

/* Below this many indices a strand, single points are faster. */
enum { XTI_POINTS_PER_STRAND = 8 };

static inline int64_t xti_strand_at(const struct xti_strand *strand, int64_t k) {
  return (int64_t)((uint64_t)strand->first + (uint64_t)k * strand->step);
}

static inline int64_t xti_strand_last(const struct xti_strand *strand) {
  return xti_strand_at(strand, strand->count - 1);
}

/* How many of its indices are at most `limit`. */
static inline int xti_strand_count_to(const struct xti_strand *strand, int64_t limit) {
  if (limit < strand->first) return 0;
  if (limit >= xti_strand_last(strand)) return strand->count;
  uint64_t distance = (uint64_t)limit - (uint64_t)strand->first;
  return (int)(strand->step <= 1 ? distance : distance / strand->step) + 1;
}

/* Drops the first `count` indices, which may be all. */
static inline void xti_strand_advance(struct xti_strand *strand, int count) {
  strand->count -= count;
  if (strand->count == 0) return;
  strand->first = xti_strand_at(strand, count);
  strand->handle += count * strand->handle_step;
  if (strand->count == 1) strand->step = 1;
}

/* Appends a strand, or lengthens the last one with it. */
int xti_strands_add(struct xti_strands *strands, struct xti_strand strand);

/* Appends `count` indices `stride` apart, of either sign, whose handles rise from `handle`. */
int xti_strands_add_signed(struct xti_strands *strands, int64_t start, int64_t stride, int count,
                           int handle);

/* The functions below give false after a failure, and where single points would serve better. */

/* Finds the strands in an array. The handles are positions in it. */
bool xti_strands_find(struct xti_strands *strands, const int64_t *indices, int count);

/* Sorts and cuts strands, given in the order in which they win, until their indices ascend. With
 * `unique`, only the winner of each index is kept. */
bool xti_strands_untangle(struct xti_strands *strands, bool unique);

#endif
