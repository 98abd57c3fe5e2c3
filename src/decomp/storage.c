/* Where blocks lie in memory, and lists of the boxes found in them. */
#include "base/alloc.h"
#include "base/error.h"
#include "decomp/boxes.h"

struct xti_storage xti_storage_plain(const struct xti_pattern *item, int64_t unit) {
  struct xti_storage storage = {.item = item, .unit = unit, .blocks_at = XT_MAX_DIMS};
  for (int d = 0; d < XT_MAX_DIMS; d++) storage.order[d] = d;
  return storage;
}

int64_t xti_storage_strides(const struct xti_storage *storage, int ndims, const int64_t *extents,
                            int64_t *strides) {
  bool overflow = false;
  int64_t size = 1;
  int64_t block_stride = 0;
  for (int k = 0; k <= ndims; k++) {
    if (k == xti_min(storage->blocks_at, ndims)) {
      block_stride = size;
      size = xti_mul(size, xti_max(storage->num_blocks, 1), &overflow);
    }
    if (k < ndims) {
      const int d = storage->order[k];
      const int64_t needed = extents[d] + storage->lower[d] + storage->upper[d];
      strides[d] = size;
      size = xti_mul(size, xti_max(storage->allocated[d], needed), &overflow);
    }
    if (overflow || size > (INT64_C(1) << 60) / xti_max(storage->unit, 1)) {
      xti_record(XT_ERR_RANGE, "describes an array beyond the limit of 2^60 bytes");
      return -1;
    }
  }
  return block_stride;
}

static int by_message_order(const void *left, const void *right) {
  const struct xti_box *a = left, *b = right;
  const int64_t differences[] = {a->sort_key - b->sort_key,
                                 a->block_ids[XTI_IN] - b->block_ids[XTI_IN],
                                 a->block_ids[XTI_OUT] - b->block_ids[XTI_OUT]};
  for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
    if (differences[i]) return differences[i] < 0 ? -1 : 1;
  return 0;
}

void xti_boxes_sort(struct xti_boxes *boxes) {
  if (boxes->count > 1)
    qsort(boxes->list, (size_t)boxes->count, sizeof *boxes->list, by_message_order);
}

void xti_boxes_free(struct xti_boxes *boxes) {
  for (int64_t i = 0; i < boxes->count; i++) xti_pattern_release(boxes->list[i].places);
  free(boxes->list);
  *boxes = (struct xti_boxes){0};
}

struct xti_pattern *xti_boxes_join(const struct xti_boxes *boxes, int64_t first, int64_t end) {
  struct xti_pattern **parts = xti_alloc(end - first, sizeof *parts);
  if (!parts) return NULL;
  for (int64_t i = first; i < end; i++)
    parts[i - first] = xti_pattern_retain(boxes->list[i].places);
  struct xti_pattern *whole = xti_pattern_concat(end - first, parts);
  free(parts);
  return whole;
}
