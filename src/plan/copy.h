/* Copies a range of a stream between an array and a packed buffer, or between two arrays. The two
 * sides must not overlap. */
#ifndef XTI_PLAN_COPY_H
#define XTI_PLAN_COPY_H

#include "plan/plan.h"

/* A point in the stream of an array. Its pattern must have a plan (see xti_plan_of). */
struct xti_cursor {
  char *base;
  const struct xti_pattern *pattern;
  int64_t position;
};

/* With `past_cache`, these write with non-temporal stores where they can. Other cores are then sure
 * to see the bytes only after xti_copy_fence. */
void xti_pack(char *packed, const struct xti_cursor *from, int64_t bytes, bool past_cache);
void xti_unpack(const struct xti_cursor *to, const char *packed, int64_t bytes, bool past_cache);
void xti_copy_bytes(char *to, const char *from, int64_t bytes, bool past_cache);
/* This one advances its cursors. */
void xti_copy_arrays(struct xti_cursor *to, struct xti_cursor *from, int64_t bytes,
                     bool past_cache);

/* Many small fields would spend their time on a kernel call each. If they have one plan, and lie
 * near enough for ints to tell their distances, the same calls can serve them all. */
enum { XTI_SMALL_SEGMENT = 2048, XTI_MAX_ARRAYS = 64 };

struct xti_arrays {
  const struct xti_plan *plan;
  char *first;
  int count;
  int distances[XTI_MAX_ARRAYS]; /* in bytes from the first */
};

/* Whether that saves calls for so many arrays. */
bool xti_suits_many_arrays(const struct xti_plan *plan, int count);
/* Packs or unpacks the whole stream of each array, one after another. The plan must suit. */
void xti_copy_many_arrays(const struct xti_arrays *arrays, char *packed, bool packing,
                          bool past_cache);

static inline void xti_copy_fence(void) {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

#endif
