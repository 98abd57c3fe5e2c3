/* The arithmetic of frame.h. */
#include "mosaic/frame.h"

#include <string.h>

#include "base/alloc.h"

void xti_patches_add(struct xti_patches *patches, struct xti_patch patch) {
  if (!xti_reserve(&patches->list, &patches->capacity, patches->count + 1, sizeof patch))
    patches->list[patches->count++] = patch;
}

bool xti_rectangle_clip(struct xti_rectangle *rectangle, const struct xti_rectangle *bounds) {
  for (int d = 0; d < 2; d++) {
    rectangle->low[d] = xti_max(rectangle->low[d], bounds->low[d]);
    rectangle->high[d] = xti_min(rectangle->high[d], bounds->high[d]);
  }
  return rectangle->low[0] <= rectangle->high[0] && rectangle->low[1] <= rectangle->high[1];
}

bool xti_rectangle_has_area(const struct xti_rectangle *rectangle) {
  return rectangle->low[0] < rectangle->high[0] && rectangle->low[1] < rectangle->high[1];
}

bool xti_rectangles_equal(const struct xti_rectangle *a, const struct xti_rectangle *b) {
  return memcmp(a, b, sizeof *a) == 0;
}

struct xti_frame xti_frame_identity(int tile) {
  return (struct xti_frame){tile, .axes = {0, 1}, .signs = {1, 1}};
}

struct xti_frame xti_frame_compose(const struct xti_frame *first, const struct xti_frame *second) {
  struct xti_frame both = {.tile = second->tile};
  for (int d = 0; d < 2; d++) {
    const int between = first->axes[d];
    both.axes[d] = second->axes[between];
    both.signs[d] = second->signs[between] * first->signs[d];
    both.shifts[d] = second->signs[between] * first->shifts[d] + second->shifts[between];
  }
  return both;
}

bool xti_frames_parallel(const struct xti_frame *a, const struct xti_frame *b) {
  return a->axes[0] == b->axes[0] && a->signs[0] == b->signs[0] && a->signs[1] == b->signs[1];
}

bool xti_frames_equal(const struct xti_frame *a, const struct xti_frame *b) {
  return a->tile == b->tile && xti_frames_parallel(a, b) && a->shifts[0] == b->shifts[0] &&
         a->shifts[1] == b->shifts[1];
}

static void set_ends(struct xti_rectangle *rectangle, int dim, int64_t one, int64_t other) {
  rectangle->low[dim] = xti_min(one, other);
  rectangle->high[dim] = xti_max(one, other);
}

struct xti_rectangle xti_frame_apply(const struct xti_frame *frame,
                                     struct xti_rectangle rectangle) {
  struct xti_rectangle image = {{0}, {0}};
  for (int d = 0; d < 2; d++)
    set_ends(&image, frame->axes[d], frame->signs[d] * rectangle.low[d] + frame->shifts[d],
             frame->signs[d] * rectangle.high[d] + frame->shifts[d]);
  return image;
}

struct xti_rectangle xti_frame_undo(const struct xti_frame *frame, struct xti_rectangle image) {
  struct xti_rectangle rectangle = {{0}, {0}};
  for (int d = 0; d < 2; d++)
    set_ends(&rectangle, d, frame->signs[d] * (image.low[frame->axes[d]] - frame->shifts[d]),
             frame->signs[d] * (image.high[frame->axes[d]] - frame->shifts[d]));
  return rectangle;
}
