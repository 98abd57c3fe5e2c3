/* Sparse matrix times a few levels. The order of each sum is fixed, so the lanes of a vector hold
 * levels and never terms. Each kernel is one loop that is inlined for each number of levels or
 * vectors, which keeps the sums in registers, and reads a weight and a column once for all of them.
 * Where the levels do not fill the last vector, that overlaps the one before.
 *
 * The file is compiled once for the baseline and once for AVX2. */
#include "plan/multiply.h"

#include "base/fpenv.h"

#ifndef KERNELS
#define KERNELS xti_baseline_multiply
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

#ifdef __AVX2__
enum { WIDTH = 4 };
#else
enum { WIDTH = 2 };
#endif
enum { MAX_VECTORS = 4 };

typedef double vector __attribute__((vector_size(WIDTH * sizeof(double))));
typedef float narrow_vector __attribute__((vector_size(WIDTH * sizeof(float))));

INLINE vector load(const double *from) {
  vector value;
  memcpy(&value, from, sizeof value);
  return value;
}

/* The rows from `first` to `end`, which all have `length` entries. */
INLINE void band_of(const struct xti_multiplication *job, const struct xti_matrix *matrix,
                    int first, int end, int64_t length, int levels) {
  const bool as_float = matrix->dst_size == sizeof(float);
  const int *columns = matrix->columns + matrix->starts[first];
  const double *weights = job->weights + matrix->starts[first];
  /* icx drops the addition of a zero that it can see, and a lone product of -0 then stays -0. */
  static const volatile double hidden_zero = 0;
  const double zero = hidden_zero;
  for (int row = first; row < end; row++, columns += length, weights += length) {
    double sums[XTI_LANES];
    UNROLLED
    for (int k = 0; k < XTI_LANES; k++) sums[k] = zero;
#pragma GCC unroll 4
    for (int64_t i = 0; i < length; i++) {
      const double *column = job->operands + columns[i] * job->column_stride;
      UNROLLED
      for (int k = 0; k < levels; k++) sums[k] += weights[i] * column[k * job->level_stride];
    }
    const int64_t place = job->targets[row] * job->row_stride;
    UNROLLED
    for (int k = 0; k < levels; k++) xti_store_result(job->results[k] + place, sums[k], as_float);
  }
}

/* Each kernel works on a copy of its job, which the compiler knows that no store can change. Short
 * rows, as of bilinear maps, need no loop. */
INLINE void scalars_of(struct xti_multiplication job, int levels) {
  const struct xti_matrix matrix = *job.matrix;
  for (int band = 0, first = 0; band < matrix.num_bands; first = matrix.band_ends[band++]) {
    const int end = matrix.band_ends[band];
    const int64_t length = matrix.starts[first + 1] - matrix.starts[first];
    if (length == 1)
      band_of(&job, &matrix, first, end, 1, levels);
    else if (length == 2)
      band_of(&job, &matrix, first, end, 2, levels);
    else if (length == 3)
      band_of(&job, &matrix, first, end, 3, levels);
    else if (length == 4)
      band_of(&job, &matrix, first, end, 4, levels);
    else
      band_of(&job, &matrix, first, end, length, levels);
  }
}

static void scalars(const struct xti_multiplication *job) {
  struct xti_multiplication adjacent = *job;
  adjacent.column_stride = 1;
  if (job->levels == 1 && job->column_stride == 1)
    scalars_of(adjacent, 1);
  else if (job->levels == 4 && job->column_stride == 1)
    scalars_of(adjacent, 4);
  else if (job->levels == 1)
    scalars_of(*job, 1);
  else if (job->levels == 2)
    scalars_of(*job, 2);
  else if (job->levels == 3)
    scalars_of(*job, 3);
  else
    scalars_of(*job, 4);
}

/* The first level in vector `v` of the `count` that cover `levels`. */
INLINE int level_of(int v, int count, int levels) {
  return v == count - 1 ? levels - WIDTH : v * WIDTH;
}

INLINE void sum_row(const struct xti_multiplication *job, const struct xti_matrix *matrix, int row,
                    const double *operands, int levels, int count, vector *sums) {
  UNROLLED
  for (int v = 0; v < count; v++) sums[v] = (vector){0};
  for (int64_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++) {
    const double *column = operands + matrix->columns[entry] * job->column_stride;
    UNROLLED
    for (int v = 0; v < count; v++)
      sums[v] += job->weights[entry] * load(column + level_of(v, count, levels));
  }
}

/* Some levels of one row, from level `first`. */
INLINE void part_of_column(const struct xti_multiplication *job, const struct xti_matrix *matrix,
                           int row, int first, int levels, int count) {
  vector sums[MAX_VECTORS];
  sum_row(job, matrix, row, job->operands + first, levels, count, sums);
  char *column = job->results[0] + job->targets[row] * job->row_stride;
  UNROLLED
  for (int v = 0; v < count; v++) {
    const int64_t level = first + level_of(v, count, levels);
    if (matrix->dst_size == sizeof(float)) {
      const narrow_vector rounded = __builtin_convertvector(sums[v], narrow_vector);
      memcpy(column + level * (int64_t)sizeof(float), &rounded, sizeof rounded);
    } else {
      memcpy(column + level * (int64_t)sizeof(double), &sums[v], sizeof sums[v]);
    }
  }
}

/* The last `rest` levels take `count` vectors. */
INLINE void columns_of(struct xti_multiplication job, int rest, int count) {
  const struct xti_matrix matrix = *job.matrix;
  for (int row = 0; row < matrix.num_rows; row++) {
    for (int first = 0; first < job.levels - rest; first += MAX_VECTORS * WIDTH)
      part_of_column(&job, &matrix, row, first, MAX_VECTORS * WIDTH, MAX_VECTORS);
    part_of_column(&job, &matrix, row, job.levels - rest, rest, count);
  }
}

static void to_columns(const struct xti_multiplication *job) {
  const int rest = (job->levels - 1) % (MAX_VECTORS * WIDTH) + 1;
  if (rest <= WIDTH)
    columns_of(*job, rest, 1);
  else if (rest <= 2 * WIDTH)
    columns_of(*job, rest, 2);
  else if (rest <= 3 * WIDTH)
    columns_of(*job, rest, 3);
  else
    columns_of(*job, rest, 4);
}

INLINE void planes_of(struct xti_multiplication job, int levels) {
  const struct xti_matrix matrix = *job.matrix;
  const bool as_float = matrix.dst_size == sizeof(float);
  const int count = (levels + WIDTH - 1) / WIDTH;
  job.column_stride = levels;
  for (int row = 0; row < matrix.num_rows; row++) {
    vector sums[MAX_VECTORS];
    sum_row(&job, &matrix, row, job.operands, levels, count, sums);
    const int64_t place = job.targets[row] * job.row_stride;
    UNROLLED
    for (int k = 0; k < levels; k++) {
      const int v = k / WIDTH;
      xti_store_result(job.results[k] + place, sums[v][k - level_of(v, count, levels)], as_float);
    }
  }
}

static void to_planes(const struct xti_multiplication *job) {
  if (job->levels == 4)
    planes_of(*job, 4);
  else if (job->levels == 5)
    planes_of(*job, 5);
  else if (job->levels == 6)
    planes_of(*job, 6);
  else if (job->levels == 7)
    planes_of(*job, 7);
  else
    planes_of(*job, 8);
}

/* A square of WIDTH by WIDTH values. Compilers make shuffles of it. */
INLINE void transpose_square(double *columns, const double *planes, int64_t count, int levels) {
  vector rows[WIDTH];
  UNROLLED
  for (int k = 0; k < WIDTH; k++) rows[k] = load(planes + k * count);
  UNROLLED
  for (int64_t i = 0; i < WIDTH; i++) {
    vector column;
    UNROLLED
    for (int k = 0; k < WIDTH; k++) column[k] = rows[k][i];
    memcpy(columns + i * levels, &column, sizeof column);
  }
}

static void transpose(double *columns, const double *planes, int64_t count, int levels) {
  const int num_vectors = (levels + WIDTH - 1) / WIDTH;
  int64_t i = 0;
  for (; i + WIDTH <= count; i += WIDTH)
    for (int v = 0; v < num_vectors; v++) {
      const int level = level_of(v, num_vectors, levels);
      transpose_square(columns + i * levels + level, planes + level * count + i, count, levels);
    }
  for (; i < count; i++)
    for (int k = 0; k < levels; k++) columns[i * levels + k] = planes[k * count + i];
}

const struct xti_multiply_kernels KERNELS = {scalars, to_columns, to_planes, transpose};
