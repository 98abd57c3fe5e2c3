#include "decomp/geometry.h"

#include "base/alloc.h"
#include "base/error.h"

/* Leaves room to add borders, periods and mirror images to a coordinate. */
static const int64_t MAX_SIZE = INT64_C(1) << 56;

int xti_geometry_block_id(const struct xti_geometry *geometry, const int *parts) {
  if (geometry->listed) return parts[0];
  int block_id = 0;
  for (int d = geometry->ndims - 1; d >= 0; d--)
    block_id = block_id * geometry->axes[d].parts + parts[d];
  return block_id;
}

/* A layout appends its extra dimensions as whole axes, which the list does not have. */
static bool is_listed(const struct xti_geometry *geometry, int dim) {
  return geometry->listed && dim < geometry->listed->ndims;
}

void xti_geometry_parts(const struct xti_geometry *geometry, int block_id, int *parts) {
  for (int d = 0; d < geometry->ndims; block_id /= geometry->axes[d++].parts)
    parts[d] = is_listed(geometry, d) ? block_id : block_id % geometry->axes[d].parts;
}

struct xti_chunks xti_geometry_chunks(const struct xti_geometry *geometry, int dim, int part) {
  if (!is_listed(geometry, dim)) return xti_axis_chunks(&geometry->axes[dim], part);
  const struct xti_region *box = &geometry->listed->blocks[part].region;
  return xti_chunks_contiguous(box->low[dim], box->high[dim], box->low[dim]);
}

int64_t xti_geometry_extents(const struct xti_geometry *geometry, int block_id, int64_t *extents) {
  int parts[XT_MAX_DIMS];
  int64_t points = 1;
  xti_geometry_parts(geometry, block_id, parts);
  for (int d = 0; d < geometry->ndims; d++) {
    const struct xti_chunks chunks = xti_geometry_chunks(geometry, d, parts[d]);
    points *= extents[d] = xti_chunks_local(&chunks, chunks.high);
  }
  return points;
}

int xti_geometry_find_held(struct xti_geometry *geometry, int rank) {
  int first = 0;
  int end = geometry->listed ? geometry->listed->count : geometry->num_blocks;
  if (!geometry->owners && !geometry->listed) {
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
  xti_block_list_free(geometry->listed);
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
