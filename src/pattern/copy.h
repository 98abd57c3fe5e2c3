/* Copying a stretch of a stream between two layouts, with the kernel that fits each part. */
#ifndef XTI_PATTERN_COPY_H
#define XTI_PATTERN_COPY_H

#include "pattern/pattern.h"

/* A point in the stream of an array. Without a pattern, the stream lies at `base` as it is. */
struct xti_cursor {
  char *base;
  const struct xti_pattern *pattern;
  int64_t position;
};

/* The two sides must not overlap. */
void xti_copy(struct xti_cursor to, struct xti_cursor from, int64_t bytes);

#endif
