/* The copy loops. kernels.c is compiled once for the baseline and once for each vector unit. */
#ifndef XTI_PLAN_KERNELS_H
#define XTI_PLAN_KERNELS_H

#include <stdbool.h>

#include "pattern/block.h"

/* Without optimisation the branches for other sizes stay, and draw warnings. */
#ifdef __OPTIMIZE__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif

/* One side of a copy. Its runs lie as in xti_block, except that row r takes its list from
 * `list + r * list_pitch`. */
struct xti_operand {
  char *base;
  int64_t stride, row_stride;
  const int *list, *row_list;
  int64_t list_pitch;
};

ALWAYS_INLINE char *xti_operand_row(const struct xti_operand *operand, int64_t row) {
  return xti_place(operand->base,
                   (operand->row_list ? operand->row_list[row] : row) * operand->row_stride);
}

/* A copy of `rows` rows of `count` runs of `run` bytes. */
struct xti_grid {
  struct xti_operand to, from;
  int64_t run, count, rows;
  bool past_cache; /* use non-temporal stores where they pay */
};

struct xti_copy_kernels {
  void (*copy_grid)(const struct xti_grid *grid);
  /* Packs or unpacks an uneven block of the array at `base`. */
  void (*copy_uneven)(char *base, const struct xti_block *block, char *packed, bool packing,
                      bool past_cache);
  /* Copies between the first rows of any two blocks, until one ends or `limit` bytes are done.
   * Gives how many. */
  int64_t (*copy_run_by_run)(char *to_base, const struct xti_block *to, const char *from_base,
                             const struct xti_block *from, int64_t limit, bool past_cache);
};

extern const struct xti_copy_kernels xti_baseline_kernels, xti_avx2_kernels;

#endif
