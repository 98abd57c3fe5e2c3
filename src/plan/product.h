/* A product fills one destination array of a remap: it multiplies a matrix with operands that the
 * incoming messages have left in the staging buffer, as `operands[copy][column][depth]`. The copies
 * are repeats, or levels that lie slowest. The depth is the levels that lie fastest.
 *
 * A matrix with several outputs has a product for each, in a row, and they share their operands. */
#ifndef XTI_PLAN_PRODUCT_H
#define XTI_PLAN_PRODUCT_H

#include <crosstide/op.h>

#include "pattern/pattern.h"
#include "plan/matrix.h"

/* A matrix that products share. The layer that makes it has more to keep, after this. */
struct xti_shared_matrix {
  struct xti_matrix tables;
  atomic_int references;
  void (*destroy)(struct xti_shared_matrix *matrix);
  /* Does the work of xt_redist_reverse, for a redist with products. */
  Xt_redist (*reverse)(Xt_redist redist);
};

struct xti_product {
  struct xti_shared_matrix *matrix;
  int output, array;
  int depth;
  struct xti_pattern *origins[2]; /* by xti_direction: the byte at which each copy starts */
  struct xti_pattern *places;     /* all that it stores to, by copy, ordinal and depth */
  bool is_scattered;              /* only `places` tells where the results go, as in a section */

  int64_t operands; /* their offset in the staging buffer; see xti_products_place */
};

void xti_matrix_release(struct xti_shared_matrix *matrix);
/* Releases what each of them refers to, and frees the array. */
void xti_products_free(struct xti_product *products, int count);

static inline int64_t xti_product_copies(const struct xti_product *product) {
  return product->origins[0]->size;
}

/* The bytes of the operands of one copy. */
static inline int64_t xti_product_copy_size(const struct xti_product *product) {
  const struct xti_matrix *matrix = &product->matrix->tables;
  return xti_matrix_num_operands(matrix) * matrix->src_size * product->depth;
}

/* Gives the operands their places, from 0. Returns where they end, or INT64_MAX. */
int64_t xti_products_place(struct xti_product *products, int count);

/* The bytes of work space that a run needs. */
int64_t xti_products_work_size(const struct xti_product *products, int count, bool has_op);

/* Stores the results, or combines them with `op`. `work` is aligned to a cache line. */
int xti_products_run(const struct xti_product *products, int count, char *const *bases,
                     const char *staging, char *work, Xt_op op);

#endif
