/* Where the points of a layout lie: row by row, or at given positions of its index list. */
#include "array/layout.h"
#include "base/alloc.h"

enum { SPANS_AT_ONCE = 128 };

bool xti_rows_next(struct xti_rows *rows) {
  for (int k = 0; rows->started && k < rows->layout->ndims; k++) {
    int d = rows->order ? rows->order[k] : k;
    if (d == rows->dim) continue;
    if (++rows->at[d] < rows->extents[d]) return true;
    rows->at[d] = 0;
  }
  rows->block += rows->started;
  rows->started = true;
  for (; rows->block < rows->layout->num_blocks; rows->block++)
    if (xti_layout_extents(rows->layout, rows->block, rows->extents)) return true;
  return false;
}

int64_t xti_rows_offset(const struct xti_rows *rows, const int64_t *strides, int64_t block_size) {
  int64_t offset = rows->block * block_size;
  for (int d = 0; d < rows->layout->ndims; d++)
    offset += (rows->at[d] + rows->layout->storage.lower[d]) * strides[d];
  return offset;
}

int64_t xti_layout_mask_strides(const struct Xt_layout_ *layout, int mask_ndims, int64_t *strides) {
  if (mask_ndims < 1 || mask_ndims > layout->ndims) {
    xti_record(XT_ERR_ARGUMENT, "passed a mask of %d dimensions for a field of %d", mask_ndims,
               layout->ndims);
    return -1;
  }
  struct xti_storage mask = layout->storage;
  for (int d = mask_ndims; d < layout->ndims; d++) {
    mask.allocated[d] = 1;
    mask.lower[d] = mask.upper[d] = 0;
  }
  const int64_t block_size =
      xti_storage_strides(&mask, layout->ndims, (const int64_t[XT_MAX_DIMS]){0}, strides);
  for (int d = mask_ndims; d < layout->ndims; d++) strides[d] = 0;
  return block_size;
}

/* Turns positions into offsets. Those are counted in steps of the smallest stride, which divides
 * the others, so that neighbouring points form runs whatever lies between them. */
struct placing {
  const struct Xt_layout_ *layout;
  int64_t step;
  int64_t *block_ends; /* as positions */
  struct xti_span *spans;
  int64_t count, capacity;
};

static int start_placing(struct placing *placing) {
  const struct Xt_layout_ *layout = placing->layout;
  const int grid_ndims = layout->decomp->geometry.ndims;
  placing->step = layout->block_size;
  for (int d = 0; d < grid_ndims; d++) placing->step = xti_min(placing->step, layout->strides[d]);
  placing->block_ends = xti_alloc(layout->num_blocks, sizeof *placing->block_ends);
  if (!placing->block_ends) return XT_ERR_MEMORY;
  int64_t end = 0;
  for (int block = 0; block < layout->num_blocks; block++) {
    int64_t extents[XT_MAX_DIMS];
    int64_t points = xti_layout_extents(layout, block, extents);
    for (int d = 0; d < grid_ndims; d++) points *= extents[d];
    end += points;
    placing->block_ends[block] = end;
  }
  return 0;
}

/* Places as many of the positions as lie side by side, and returns their number, or -1. */
static int64_t place_run(struct placing *placing, struct xti_span positions) {
  const struct Xt_layout_ *layout = placing->layout;
  const int block =
      (int)xti_lower_bound(placing->block_ends, layout->num_blocks, positions.start + 1);
  int64_t extents[XT_MAX_DIMS];
  xti_layout_extents(layout, block, extents);
  int64_t rest = positions.start - (block > 0 ? placing->block_ends[block - 1] : 0);
  const int64_t in_row = layout->strides[0] == placing->step ? extents[0] - rest % extents[0] : 1;
  int64_t offset = block * layout->block_size;
  for (int d = 0; d < layout->decomp->geometry.ndims; rest /= extents[d++])
    offset += (rest % extents[d] + layout->storage.lower[d]) * layout->strides[d];
  if (xti_reserve(&placing->spans, &placing->capacity, placing->count + 1, sizeof positions))
    return -1;
  const int64_t length = xti_min(in_row, positions.length);
  placing->spans[placing->count++] = (struct xti_span){offset / placing->step, length};
  return length;
}

static void place_all(struct placing *placing, const struct xti_pattern *positions) {
  struct xti_span spans[SPANS_AT_ONCE];
  for (int64_t done = 0; done < positions->size;) {
    const int count =
        xti_pattern_read_spans(positions, &done, positions->size, spans, SPANS_AT_ONCE);
    for (struct xti_span *span = spans; span < spans + count; span++)
      while (span->length > 0) {
        const int64_t placed = place_run(placing, *span);
        if (placed < 0) return;
        span->start += placed;
        span->length -= placed;
      }
  }
}

/* Consumes the positions, and sets the distance in elements for which an offset of 1 stands. */
static struct xti_pattern *offsets_of(const struct Xt_layout_ *layout,
                                      struct xti_pattern *positions, int64_t *step) {
  *step = layout->strides[0];
  if (!positions || positions->size == 0) return positions;
  if (layout->decomp->geometry.ndims == 1 && layout->num_blocks == 1)
    return xti_pattern_shift(positions, layout->storage.lower[0]);
  struct placing placing = {.layout = layout};
  if (!start_placing(&placing)) place_all(&placing, positions);
  struct xti_pattern *offsets =
      xti_status() ? NULL : xti_pattern_from_spans(placing.count, placing.spans);
  *step = placing.step;
  free(placing.block_ends);
  free(placing.spans);
  xti_pattern_release(positions);
  return offsets;
}

static struct xti_pattern *repeat_along(const struct Xt_layout_ *layout, int first, int end,
                                        struct xti_pattern *bytes) {
  for (int d = first; d < end; d++)
    bytes = xti_pattern_loop(layout->storage.allocated[d],
                             layout->strides[d] * layout->storage.unit, bytes);
  return bytes;
}

struct xti_pattern *xti_layout_place(const struct Xt_layout_ *layout, struct xti_pattern *positions,
                                     int num_inner) {
  const int first_extra = layout->decomp->geometry.ndims;
  int64_t step;
  struct xti_pattern *offsets = offsets_of(layout, positions, &step);
  struct xti_pattern *column =
      repeat_along(layout, first_extra, first_extra + num_inner, xti_pattern_retain(layout->item));
  return repeat_along(layout, first_extra + num_inner, layout->ndims,
                      xti_pattern_expand(offsets, step * layout->storage.unit, column));
}

struct xti_pattern *xti_layout_interior(const struct Xt_layout_ *layout) {
  return xti_layout_place(layout, xti_pattern_run(0, layout->decomp->num_points),
                          layout->num_inner);
}
