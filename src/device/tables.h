/* Copies a program's tables to its GPU. Each function gives the address there. After any failure of
 * the call they do nothing, so one test at the end serves for all. */
#ifndef XTI_DEVICE_TABLES_H
#define XTI_DEVICE_TABLES_H

#include "device/context.h"
#include "device/hash_table.h"
#include "plan/matrix.h"
#include "plan/plan.h"

/* Start from zeros and a GPU that has been entered. In the end the caller takes the buffers, and
 * frees the entries of `copied`. */
struct xti_tables {
  struct xti_gpu *gpu;
  struct xti_gpu_buffer *buffers; /* the first is being filled */
  int64_t used;                   /* of that one */
  struct xti_hash_table copied;   /* by the address and the size on the host */
};

/* `data` may be freed at once. */
const void *xti_tables_add(struct xti_tables *tables, const void *data, int64_t size);

/* These copy each object once, however many tasks use it. So it must outlive `tables`. */
const void *xti_tables_share(struct xti_tables *tables, const void *data, int64_t size);
const struct xti_step *xti_tables_share_steps(struct xti_tables *tables,
                                              const struct xti_plan *plan);
const struct xti_matrix *xti_tables_share_matrix(struct xti_tables *tables,
                                                 const struct xti_matrix *matrix);
/* The inverse of the matrix's `ordinals`. */
const int *xti_tables_share_rows(struct xti_tables *tables, const struct xti_matrix *matrix);

#endif
