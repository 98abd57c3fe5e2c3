/* Copying a stretch of a stream between two layouts, with the kernel that fits each part. */
#ifndef XTI_PATTERN_COPY_H
#define XTI_PATTERN_COPY_H

#include "pattern/pattern.h"

/* A point in the stream of an array. Without a pattern, the stream lies at `base` as it is. */
struct xti_cursor {
  char *base;
  const struct xti_pattern *pattern;
  int64_t position;
  /* For a target: write straight to memory where the processor can. Other cores are sure to see the
   * bytes only after xti_copy_fence. */
  bool past_cache;
};

/* The two sides must not overlap. The first form uses its cursors up, and spares copying them. */
void xti_copy_on(struct xti_cursor *to, struct xti_cursor *from, int64_t bytes);

static inline void xti_copy(struct xti_cursor to, struct xti_cursor from, int64_t bytes) {
  xti_copy_on(&to, &from, bytes);
}

static inline void xti_copy_fence(void) {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

#endif
