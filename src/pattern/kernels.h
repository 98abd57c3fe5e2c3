/* The copy loops. kernels.c is compiled once for the baseline and once for each vector unit. */
#ifndef XTI_PATTERN_KERNELS_H
#define XTI_PATTERN_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

/* Run i of row r starts at base + r * row_stride + (list ? list[i] : i) * stride. */
struct xti_operand {
  char *base;
  int64_t stride, row_stride;
  const int *list;
};

struct xti_grid {
  struct xti_operand to, from;
  int64_t run, count, rows;
  bool past_cache; /* as in xti_cursor */
};

/* Run i starts at base + starts[i] * unit, and is ends[i] - ends[i - 1] units long. */
struct xti_uneven {
  char *base, *stream;
  const int *starts, *ends;
  int64_t count, unit;
  bool to_stream, past_cache;
};

struct xti_kernels {
  void (*copy_grid)(const struct xti_grid *grid);
  /* Copies the whole runs that fit in `limit` bytes, and returns their size. Reads ends[-1]. */
  int64_t (*copy_uneven)(const struct xti_uneven *runs, int64_t limit);
};

extern const struct xti_kernels xti_baseline_kernels, xti_avx2_kernels;

#endif
