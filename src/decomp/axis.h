/* One dimension of a global array, cut into parts: one for each coordinate of the process grid,
 * or for each column or row of blocks. A point's part takes constant time to find, and a short
 * binary search if the parts' sizes are listed. */
#ifndef XTI_DECOMP_AXIS_H
#define XTI_DECOMP_AXIS_H

#include "decomp/chunks.h"
#include "decomp/distribution.h"

struct xti_axis {
  int kind; /* an XT_DIST_ value, as the user gave it */
  int parts;
  int64_t size;
  int64_t chunk;  /* the size of a full block or chunk; unused if the blocks are uneven */
  int64_t period; /* 0 unless some part has several chunks */
  /* For XT_DIST_SIZES: where each part starts, then the part that holds each multiple of `chunk`,
   * which narrows the search for an owner. Each half ends with one more entry. */
  int64_t *table;
};

static inline struct xti_axis xti_axis_whole(int64_t size) {
  return (struct xti_axis){XT_DIST_WHOLE, 1, size, .chunk = xti_max(size, 1)};
}

static inline int64_t xti_axis_table_length(const struct xti_axis *axis) {
  return axis->kind == XT_DIST_SIZES ? 2 * ((int64_t)axis->parts + 1) : 0;
}

int xti_axis_init(struct xti_axis *axis, int dim, int64_t size, int parts,
                  const struct xti_dim_distribution *dimension);

int xti_axis_owner(const struct xti_axis *axis, int64_t point);
struct xti_chunks xti_axis_chunks(const struct xti_axis *axis, int part);
int64_t xti_axis_extent(const struct xti_axis *axis, int part);
int64_t xti_axis_global(const struct xti_axis *axis, int part, int64_t local);

/* Puts the parts that hold any point of `set` in a growing array, ascending, without visiting the
 * others. Returns their number, or -1. */
int64_t xti_axis_find_parts(const struct xti_axis *axis, struct xti_chunks chunks, int **parts,
                            int64_t *capacity);

#endif
