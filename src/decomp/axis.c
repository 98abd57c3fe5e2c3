#include "decomp/axis.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/search.h"
#include "base/sort.h"

static int tabulate(struct xti_axis *axis, int dim, const int *block_sizes) {
  int64_t *starts = axis->table = xti_alloc(xti_axis_table_length(axis), sizeof *axis->table);
  if (!starts) return XT_ERR_MEMORY;
  starts[0] = 0;
  for (int p = 0; p < axis->parts; p++) starts[p + 1] = starts[p] + block_sizes[p];
  if (starts[axis->parts] != axis->size)
    return xti_fail(XT_ERR_ARGUMENT,
                    "passed block sizes that add up to %" PRId64
                    " for dimension %d, which has %" PRId64 " points",
                    starts[axis->parts], dim, axis->size);
  int64_t *guide = starts + axis->parts + 1;
  for (int64_t i = 0, part = 0; i <= axis->parts; guide[i++] = part)
    while (part + 1 < axis->parts && starts[part + 1] <= i * axis->chunk) part++;
  return 0;
}

int xti_axis_init(struct xti_axis *axis, int dim, int64_t size, int parts,
                  const struct xti_dim_distribution *dimension) {
  *axis = (struct xti_axis){dimension->kind, parts, size, xti_max(1, xti_ceil_div(size, parts)),
                            .period = 0};
  if (axis->kind == XT_DIST_SIZES) return tabulate(axis, dim, dimension->block_sizes);
  if (dimension->chunk && parts > 1) axis->chunk = dimension->chunk;
  if (axis->chunk * parts < size) axis->period = axis->chunk * parts;
  int64_t longest = xti_axis_extent(axis, 0);
  if (longest <= INT_MAX) return 0;
  return xti_fail(XT_ERR_RANGE,
                  "asked for %" PRId64
                  " points of dimension %d on one rank, which overflows an int",
                  longest, dim);
}

/* Where a part's first chunk starts. `part` may be one past the last. */
static int64_t start_of(const struct xti_axis *axis, int64_t part) {
  if (axis->kind == XT_DIST_SIZES) return axis->table[part];
  if (axis->kind == XT_DIST_BALANCED)
    return part * (axis->size / axis->parts) + xti_min(part, axis->size % axis->parts);
  return xti_min(part * axis->chunk, axis->size);
}

int xti_axis_owner(const struct xti_axis *axis, int64_t point) {
  if (axis->kind == XT_DIST_SIZES) {
    const int64_t *guide = axis->table + axis->parts + 1 + point / axis->chunk;
    return (int)(guide[0] +
                 xti_lower_bound(axis->table + guide[0] + 1, guide[1] - guide[0], point + 1));
  }
  if (axis->kind != XT_DIST_BALANCED) return (int)(point / axis->chunk % axis->parts);
  int64_t shorter = axis->size / axis->parts, num_longer = axis->size % axis->parts;
  return (int)(point < num_longer * (shorter + 1) ? point / (shorter + 1)
                                                  : (point - num_longer) / shorter);
}

struct xti_chunks xti_axis_chunks(const struct xti_axis *axis, int part) {
  int64_t start = start_of(axis, part);
  if (!axis->period) return xti_chunks_contiguous(start, start_of(axis, part + 1), start);
  return (struct xti_chunks){start, axis->size, start, axis->chunk, axis->period};
}

int64_t xti_axis_extent(const struct xti_axis *axis, int part) {
  struct xti_chunks chunks = xti_axis_chunks(axis, part);
  return xti_chunks_local(&chunks, chunks.high);
}

int64_t xti_axis_global(const struct xti_axis *axis, int part, int64_t local) {
  if (axis->period) local = local / axis->chunk * axis->period + local % axis->chunk;
  return start_of(axis, part) + local;
}

static int64_t sort_distinct(int *values, int64_t count) {
  if (xti_sort_int(values, NULL, count)) return -1;
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i++)
    if (!kept || values[i] != values[kept - 1]) values[kept++] = values[i];
  return kept;
}

int64_t xti_axis_find_parts(const struct xti_axis *axis, struct xti_chunks chunks, int **parts,
                            int64_t *capacity) {
  chunks = xti_chunks_clip(chunks, 0, axis->size);
  if (axis->period)
    chunks.high =
        chunks.low + xti_common_period(axis->period, chunks.period, chunks.high - chunks.low);
  int64_t count = 0, end = chunks.low;
  /* The search can stop after `parts` consecutive chunks, which cover every part. */
  for (int neighbours = 0; neighbours < axis->parts;) {
    int64_t point = xti_chunks_next(&chunks, end);
    if (point >= chunks.high) break;
    if (xti_reserve(parts, capacity, count + 1, sizeof **parts)) return -1;
    int part = (*parts)[count++] = xti_axis_owner(axis, point);
    neighbours = point - end < axis->chunk ? neighbours + 1 : 1;
    end = axis->period ? (point / axis->chunk + 1) * axis->chunk : start_of(axis, part + 1);
  }
  return axis->period ? sort_distinct(*parts, count) : count;
}
