#include "decomp/geometry.h"

#include "base/alloc.h"
#include "base/error.h"

/* Leaves room to add borders, periods and mirror images to a coordinate. */
static const int64_t MAX_SIZE = INT64_C(1) << 56;

int xti_geometry_block_id(const struct xti_geometry *geometry, const int *parts) {
  int block_id = 0;
  for (int d = geometry->ndims - 1; d >= 0; d--)
    block_id = block_id * geometry->axes[d].parts + parts[d];
  return block_id;
}

void xti_geometry_parts(const struct xti_geometry *geometry, int block_id, int *parts) {
  for (int d = 0; d < geometry->ndims; block_id /= geometry->axes[d++].parts)
    parts[d] = block_id % geometry->axes[d].parts;
}

int64_t xti_geometry_extents(const struct xti_geometry *geometry, int block_id, int64_t *extents) {
  int parts[XT_MAX_DIMS];
  int64_t points = 1;
  xti_geometry_parts(geometry, block_id, parts);
  for (int d = 0; d < geometry->ndims; d++)
    points *= extents[d] = xti_axis_extent(&geometry->axes[d], parts[d]);
  return points;
}

int xti_geometry_find_held(struct xti_geometry *geometry, int rank) {
  int first = 0, end = geometry->num_blocks;
  if (!geometry->owners) {
    first = rank;
    end = (int)xti_min(rank + 1, end);
  }
  int64_t capacity = 0;
  for (int block_id = first; block_id < end; block_id++) {
    if (xti_geometry_owner(geometry, block_id) != rank) continue;
    if (xti_reserve(&geometry->held, &capacity, geometry->num_held + 1, sizeof(int)))
      return XT_ERR_MEMORY;
    geometry->held[geometry->num_held++] = block_id;
  }
  return 0;
}

void xti_geometry_free(struct xti_geometry *geometry) {
  for (int d = 0; d < geometry->ndims; d++) free(geometry->axes[d].table);
  free(geometry->owners);
  free(geometry->held);
}

uint64_t xti_geometry_hash(const struct xti_geometry *geometry) {
  uint64_t hash = 0;
  for (int d = 0; d < geometry->ndims; d++) {
    const struct xti_axis *axis = &geometry->axes[d];
    const int64_t fields[] = {axis->kind, axis->parts, axis->size, axis->chunk};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
      hash = xti_hash(hash, (uint64_t)fields[i]);
    for (int p = 0; axis->table && p < axis->parts; p++)
      hash = xti_hash(hash, (uint64_t)axis->table[p]);
  }
  for (int block_id = 0; geometry->owners && block_id < geometry->num_blocks; block_id++)
    hash = xti_hash(hash, (uint64_t)geometry->owners[block_id]);
  return hash;
}

int xti_check_sizes(int ndims, const Xt_int *sizes) {
  if (xti_check_ndims(ndims) || xti_check_pointer(sizes, "the sizes")) return xti_status();
  bool overflow = false;
  int64_t points = 1;
  for (int d = 0; d < ndims; d++) {
    if (xti_check_count(sizes[d], "size")) return xti_status();
    points = xti_mul(points, xti_max(sizes[d], 1), &overflow);
    if (overflow || points > MAX_SIZE)
      return xti_fail(XT_ERR_RANGE,
                      "passed a size (%" PRId64 ") that takes the array beyond 2^56 points",
                      sizes[d]);
  }
  return 0;
}
