/* Transposes a matrix of elements of 4, 8 or 16 bytes. A tile is what is transposed in registers,
 * and a band is two rows of tiles, which fill whole cache lines of the target. Included by
 * kernels.c alone. */
#ifndef XTI_PLAN_TILES_H
#define XTI_PLAN_TILES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "base/arith.h"
#include "plan/kernels.h"

/* Element (r, c) lies at from + r * from_pitch + c * size and goes to to + c * to_pitch + r * size.
 */
struct matrix {
  char *to;
  const char *from;
  int64_t to_pitch, from_pitch;
};

ALWAYS_INLINE struct matrix submatrix(struct matrix m, int64_t row, int64_t column, int64_t size) {
  m.to += column * m.to_pitch + row * size;
  m.from += row * m.from_pitch + column * size;
  return m;
}

ALWAYS_INLINE void copy_strided(struct matrix m, int64_t count, int64_t to_step, int64_t from_step,
                                int64_t size) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; i++)
    memcpy(m.to + i * to_step, m.from + i * from_step, (size_t)size);
}

/* The longer side is the inner loop. */
ALWAYS_INLINE void transpose_one_by_one(struct matrix m, int64_t rows, int64_t columns,
                                        int64_t size) {
  if (rows < columns)
    for (int64_t r = 0; r < rows; r++)
      copy_strided(submatrix(m, r, 0, size), columns, m.to_pitch, size, size);
  else
    for (int64_t c = 0; c < columns; c++)
      copy_strided(submatrix(m, 0, c, size), rows, size, m.from_pitch, size);
}

#ifdef __AVX2__
/* 16 bytes from each of two rows. Loads place the halves, which spares the shuffles across them. */
ALWAYS_INLINE __m256i load_pair(struct matrix m, int64_t low_row, int64_t high_row) {
  return _mm256_loadu2_m128i((const __m128i *)(m.from + high_row * m.from_pitch),
                             (const __m128i *)(m.from + low_row * m.from_pitch));
}

ALWAYS_INLINE void store_row(struct matrix m, int64_t column, __m256i values) {
  _mm256_storeu_si256((__m256i *)(m.to + column * m.to_pitch), values);
}

/* A tile has 32 / size rows of 16 / size columns. */
ALWAYS_INLINE void transpose_tile(struct matrix m, int64_t size) {
  if (size == 16) {
    store_row(m, 0, load_pair(m, 0, 1));
  } else if (size == 8) {
    __m256i a = load_pair(m, 0, 2), b = load_pair(m, 1, 3);
    store_row(m, 0, _mm256_unpacklo_epi64(a, b));
    store_row(m, 1, _mm256_unpackhi_epi64(a, b));
  } else {
    __m256i a = load_pair(m, 0, 4), b = load_pair(m, 1, 5);
    __m256i c = load_pair(m, 2, 6), d = load_pair(m, 3, 7);
    __m256i ab_low = _mm256_unpacklo_epi32(a, b), ab_high = _mm256_unpackhi_epi32(a, b);
    __m256i cd_low = _mm256_unpacklo_epi32(c, d), cd_high = _mm256_unpackhi_epi32(c, d);
    store_row(m, 0, _mm256_unpacklo_epi64(ab_low, cd_low));
    store_row(m, 1, _mm256_unpackhi_epi64(ab_low, cd_low));
    store_row(m, 2, _mm256_unpacklo_epi64(ab_high, cd_high));
    store_row(m, 3, _mm256_unpackhi_epi64(ab_high, cd_high));
  }
}
#else
ALWAYS_INLINE void transpose_tile(struct matrix m, int64_t size) {
  transpose_one_by_one(m, 32 / size, 16 / size, size);
}
#endif

/* One tile's share of the next band: hardware prefetchers follow neither side of a transpose. */
ALWAYS_INLINE void prefetch_band(struct matrix next, int64_t column, bool has_rows, int64_t size) {
  const int64_t band = 64 / size;
  for (int64_t c = column; c < column + 16 / size; c++) {
    __builtin_prefetch(next.to + c * next.to_pitch + 63, 1);
    if (has_rows) __builtin_prefetch(next.from + c % band * next.from_pitch + c / band * 64 + 63);
  }
}

/* Bands of a cache line's worth of rows: each pass reads few rows and fills whole lines. */
ALWAYS_INLINE void transpose_bands(struct matrix m, int64_t rows, int64_t columns, int64_t size) {
  const int64_t tile_rows = 32 / size;
  const int64_t tile_columns = 16 / size;
  const int64_t band = 2 * tile_rows;
  const int64_t whole_columns = columns - columns % tile_columns;
  int64_t r = 0;
  for (; r + band <= rows; r += band)
    for (int64_t c = 0; c < whole_columns; c += tile_columns) {
      prefetch_band(submatrix(m, r + band, 0, size), c, r + band < rows, size);
      transpose_tile(submatrix(m, r, c, size), size);
      transpose_tile(submatrix(m, r + tile_rows, c, size), size);
    }
  if (r + tile_rows <= rows) {
    for (int64_t c = 0; c < whole_columns; c += tile_columns)
      transpose_tile(submatrix(m, r, c, size), size);
    r += tile_rows;
  }
  if (r < rows) transpose_one_by_one(submatrix(m, r, 0, size), rows - r, whole_columns, size);
  transpose_one_by_one(submatrix(m, 0, whole_columns, size), rows, columns - whole_columns, size);
}

/* A band writes one line in each row of the target. If those lie a multiple of 1 KiB apart, as for
 * an FFT, they share a few sets of the cache and evict each other. So it takes a few at a time. */
ALWAYS_INLINE void transpose_matrix(struct matrix m, int64_t rows, int64_t columns, int64_t size) {
  const int64_t width = m.to_pitch % 1024 == 0 ? 8 : columns;
  for (int64_t c = 0; c < columns; c += width)
    transpose_bands(submatrix(m, 0, c, size), rows, xti_min(columns - c, width), size);
}

#endif
