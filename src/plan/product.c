/* Chooses the kernels for a remap's products. A "plane" is the operands of one copy. Neighbouring
 * products of one matrix, such as a call's fields, are run together, so that their planes share the
 * passes over the matrix.
 *
 * Results go straight to the destination array. Under an operator, or for an array with strides,
 * they go to the work space first, and are then stored or combined like any other stream. */
#include "plan/product.h"

#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "base/lifecycle.h"
#include "plan/combine.h"
#include "plan/multiply.h"

/* Transposing the operands pays once each is used this often, on average. */
enum { USES_TO_TRANSPOSE = 2 };

void xti_matrix_release(struct xti_shared_matrix *matrix) {
  if (matrix && atomic_fetch_sub(&matrix->references, 1) == 1) matrix->destroy(matrix);
}

void xti_products_free(struct xti_product *products, int count) {
  for (int i = 0; i < count; i++) {
    xti_matrix_release(products[i].matrix);
    xti_pattern_release(products[i].origins[0]);
    xti_pattern_release(products[i].origins[1]);
    xti_pattern_release(products[i].places);
  }
  free(products);
}

/* Memory. */

static int64_t whole_lines(int64_t size) {
  return xti_ceil_div(size, XTI_CACHE_LINE) * XTI_CACHE_LINE;
}

static bool runs_with(const struct xti_product *product, const struct xti_product *next) {
  return next->matrix == product->matrix && product->matrix->tables.num_outputs == 1 &&
         next->depth == product->depth && !next->is_scattered && !product->is_scattered &&
         xti_product_copies(next) == xti_product_copies(product);
}

int64_t xti_products_place(struct xti_product *products, int count) {
  int64_t size = 0;
  bool overflow = false;
  for (struct xti_product *product = products; product < products + count; product++) {
    if (product->output > 0) {
      product->operands = product[-1].operands;
      continue;
    }
    if (size > INT64_MAX / 8) return INT64_MAX;
    product->operands =
        product > products && runs_with(product - 1, product) ? size : whole_lines(size);
    const int64_t bytes =
        xti_mul(xti_product_copies(product), xti_product_copy_size(product), &overflow);
    size = xti_add(product->operands, bytes, &overflow);
  }
  return overflow || size > INT64_MAX / 8 ? INT64_MAX : whole_lines(size);
}

static bool transposes(const struct xti_matrix *matrix) {
  return matrix->starts[matrix->num_rows] >= USES_TO_TRANSPOSE * xti_matrix_num_operands(matrix);
}

/* The work space holds a few planes as doubles, their transpose, and then the results. */
static int64_t planes_size(const struct xti_product *product, int64_t planes) {
  const int64_t levels = product->depth > 1 ? product->depth : xti_min(planes, XTI_MAX_PLANES);
  return whole_lines(xti_matrix_num_operands(&product->matrix->tables) * levels *
                     (int64_t)sizeof(double));
}

static int64_t widened_size(const struct xti_product *product, int64_t planes) {
  return product->matrix->tables.src_size == sizeof(float) ? planes_size(product, planes) : 0;
}

static int64_t scratch_size(const struct xti_product *product, int64_t planes) {
  const struct xti_matrix *matrix = &product->matrix->tables;
  if (!xti_matrix_is_linear(matrix)) return 0;
  const bool has_transpose = product->depth == 1 && planes >= XTI_LANES && transposes(matrix);
  return widened_size(product, planes) + (has_transpose ? planes_size(product, planes) : 0);
}

/* How many products, from the first, run together. */
static int group_size(const struct xti_product *products, int count, bool has_op) {
  int size = 1;
  while (!has_op && size < count && runs_with(products, products + size)) size++;
  return size;
}

int64_t xti_products_work_size(const struct xti_product *products, int count, bool has_op) {
  int64_t most = 0;
  for (int i = 0, size; i < count; i += size) {
    const struct xti_product *product = &products[i];
    size = group_size(product, count - i, has_op);
    const int64_t results = has_op || product->is_scattered ? product->places->size : 0;
    most = xti_max(most, scratch_size(product, size * xti_product_copies(product)) + results);
  }
  return most;
}

/* Running. */

static const struct xti_multiply_kernels *kernels(void) {
#ifdef HAVE_AVX2_KERNELS
  if (xti_vectors_allowed && __builtin_cpu_supports("avx2")) return &xti_avx2_multiply;
#endif
  return &xti_baseline_multiply;
}

static void multiply_column(const struct xti_multiplication *whole, int depth) {
  struct xti_multiplication job = *whole;
  job.levels = depth;
  job.column_stride = depth;
  job.level_stride = 1;
  if (depth >= XTI_LANES) {
    kernels()->to_columns(&job);
    return;
  }
  for (int64_t k = 1; k < depth; k++) job.results[k] = job.results[0] + k * job.matrix->dst_size;
  kernels()->scalars(&job);
}

static void multiply_planes(const struct xti_multiplication *whole, double *scratch) {
  struct xti_multiplication job = *whole;
  const int64_t count = xti_matrix_num_operands(job.matrix);
  if (job.levels >= XTI_LANES && transposes(job.matrix)) {
    kernels()->transpose(scratch, job.operands, count, job.levels);
    job.operands = scratch;
    kernels()->to_planes(&job);
    return;
  }
  job.column_stride = 1;
  job.level_stride = count;
  for (int first = 0; first < whole->levels; first += XTI_LANES) {
    job.levels = (int)xti_min(whole->levels - first, XTI_LANES);
    job.operands = whole->operands + first * count;
    for (int k = 0; k < job.levels; k++) job.results[k] = whole->results[first + k];
    kernels()->scalars(&job);
  }
}

static void widen(double *restrict to, const float *restrict from, int64_t count) {
  for (int64_t i = 0; i < count; i++) to[i] = from[i];
}

/* The rows from `first` on, one value at a time: those that the kernels do not serve. */
static void finish_rows(const struct xti_product *product, const struct xti_multiplication *job,
                        struct xti_matrix matrix, const char *operands, int first) {
  for (int plane = 0; plane < job->levels; plane++, operands += xti_product_copy_size(product))
    for (int row = first; row < matrix.num_rows + matrix.num_fixed; row++)
      for (int64_t k = 0; k < product->depth; k++) {
        const double value = row >= matrix.num_rows
                                 ? matrix.fixed_values[row - matrix.num_rows]
                                 : xti_row_value(&matrix, product->output, row,
                                                 operands + k * matrix.src_size, product->depth);
        char *column = job->results[plane] + job->targets[row] * job->row_stride;
        xti_store_result(column + k * matrix.dst_size, value, matrix.dst_size == sizeof(float));
      }
}

/* The stores change nothing, but let the compiler drop most tests from the two commonest cases. */
__attribute__((flatten)) static void run_nonlinear(const struct xti_product *product,
                                                   const struct xti_multiplication *job,
                                                   const char *operands) {
  struct xti_matrix matrix = *job->matrix;
  if (matrix.num_inputs > 1 || matrix.src_size == sizeof(float) ||
      matrix.has_fraction == matrix.has_missing) {
    finish_rows(product, job, matrix, operands, 0);
    return;
  }
  matrix.num_inputs = 1;
  matrix.norms = NULL;
  matrix.src_size = sizeof(double);
  if (matrix.has_fraction) {
    matrix.has_missing = false;
    finish_rows(product, job, matrix, operands, 0);
  } else {
    matrix.has_missing = true;
    finish_rows(product, job, matrix, operands, 0);
  }
}

/* Runs `job->levels` planes, which is 1 if they have a depth. */
static void run_planes(const struct xti_product *product, struct xti_multiplication *job,
                       const char *operands, double *widened, double *transposed) {
  const struct xti_matrix *matrix = job->matrix;
  if (!xti_matrix_is_linear(matrix)) {
    run_nonlinear(product, job, operands);
    return;
  }
  job->operands = (const double *)operands;
  if (matrix->src_size == sizeof(float)) {
    widen(widened, (const float *)operands,
          xti_matrix_num_operands(matrix) * job->levels * product->depth);
    job->operands = widened;
  }
  if (product->depth > 1)
    multiply_column(job, product->depth);
  else
    multiply_planes(job, transposed);
  if (matrix->num_fixed > 0) finish_rows(product, job, *matrix, operands, matrix->num_rows);
}

static char *copy_address(const struct xti_product *product, char *const *bases, int64_t copy) {
  struct xti_span origin;
  xti_pattern_read_spans(product->origins[1], &copy, copy + 1, &origin, 1);
  return xti_place(bases[product->array], origin.start);
}

/* With `results`, they go there in the order of the product's places. */
static void run_group(const struct xti_product *product, int count, char *const *bases,
                      const char *staging, char *work, char *results) {
  const struct xti_matrix *matrix = &product->matrix->tables;
  const int64_t copies = xti_product_copies(product);
  const int64_t planes = count * copies;
  struct xti_multiplication job = {.matrix = matrix,
                                   .weights = matrix->weights +
                                              product->output * matrix->starts[matrix->num_rows],
                                   .targets = results ? matrix->ordinals : matrix->targets,
                                   .row_stride = (int64_t)matrix->dst_size * product->depth};
  for (int64_t first = 0; first < planes; first += job.levels) {
    /* The last pass is left enough planes to fill a vector. */
    const int64_t left = planes - first;
    job.levels = product->depth > 1       ? 1
                 : left <= XTI_MAX_PLANES ? (int)left
                                          : (int)xti_min(left - XTI_LANES, XTI_MAX_PLANES);
    for (int64_t plane = first; plane < first + job.levels; plane++)
      job.results[plane - first] =
          results ? results + plane * (product->places->size / copies)
                  : copy_address(product + plane / copies, bases, plane % copies);
    run_planes(product, &job, staging + product->operands + first * xti_product_copy_size(product),
               (double *)work, (double *)(work + widened_size(product, planes)));
  }
}

int xti_products_run(const struct xti_product *products, int count, char *const *bases,
                     const char *staging, char *work, Xt_op op) {
  for (int i = 0, size; i < count; i += size) {
    const struct xti_product *product = &products[i];
    size = group_size(product, count - i, op);
    if (product->places->size == 0) continue;
    char *results = op || product->is_scattered
                        ? work + scratch_size(product, xti_product_copies(product))
                        : NULL;
    const uint64_t flushing = xti_fp_keep_subnormals();
    run_group(product, size, bases, staging, work, results);
    xti_fp_restore_flushing(flushing);
    if (!results) continue;
    struct xti_cursor target = {.base = bases[product->array], .pattern = product->places};
    if (!op)
      xti_unpack(&target, results, product->places->size, false);
    else if (xti_combine(op, &target, results, product->places->size))
      return xti_status();
  }
  return 0;
}
