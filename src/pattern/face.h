/* The regular stretch of a pattern that starts at some point of its stream: what a kernel runs. */
#ifndef XTI_PATTERN_FACE_H
#define XTI_PATTERN_FACE_H

#include "pattern/pattern.h"

/* `rows` rows of `count` runs of `run` bytes. Run i of row r starts at
 * offset + r * row_stride + (list ? list[i] : i) * stride. */
struct xti_face {
  int64_t offset, run;
  int64_t count, stride;
  int64_t rows, row_stride;
  const int *list;
  /* The node that holds the runs. If its kind is XTI_RUNS, the face is the rest of run `index`
   * alone, and the runs after it can be read from the node, relative to `origin`. */
  const struct xti_pattern *leaf;
  int64_t index, origin;
};

/* Needs 0 <= position < pattern->size. With `whole_items`, an item counts as one run of its stream
 * size that starts at the element's own address; `leaf` is then the item, and the position must lie
 * between elements. */
void xti_face_at(const struct xti_pattern *pattern, int64_t position, bool whole_items,
                 struct xti_face *face);

/* Shortens a face to at most `limit` bytes, which is positive, and returns how many it has. */
static inline int64_t xti_face_clip(struct xti_face *face, int64_t limit) {
  int64_t row = face->run * face->count;
  if (row * face->rows <= limit) return row * face->rows;
  if (row <= limit) return row * (face->rows = limit / row);
  face->rows = 1;
  if (face->run <= limit) return face->run * (face->count = limit / face->run);
  face->count = 1;
  return face->run = limit;
}

#endif
