/* The correction that conserves a global integral. It is a call of its own because it needs all
 * ranks, whereas an exchange needs only its peers. It costs two small reductions. */
#include <math.h>

#include "base/arith.h"
#include "base/fpenv.h"
#include "comm/agree.h"
#include "plan/multiply.h"
#include "redist/redist.h"
#include "remap/rows.h"
#include "sum/exact.h"

enum { BATCH = 512 };

/* The third is the integral of how much each destination takes of the correction. */
enum { SOURCE, DESTINATION, SHARES, NUM_SUMS };

struct field {
  int64_t count;
  const void *values;
  const double *areas;
  bool are_floats;
};

static double value_at(const struct field *field, int64_t i) {
  return field->are_floats ? ((const float *)field->values)[i] : ((const double *)field->values)[i];
}

static double share_at(const struct field *field, int64_t i, int method) {
  return method == XT_CONSERVE_SCALE ? fabs(value_at(field, i)) : 1;
}

static void integrate(struct xti_exact *sum, const struct field *field, bool of_shares,
                      int method) {
  double products[BATCH];
  for (int64_t first = 0; first < field->count; first += BATCH) {
    struct xti_summands batch = {.values = products, .stride = sizeof *products};
    for (int64_t i = first; i < xti_min(first + BATCH, field->count); i++)
      if (field->areas[i] != 0)
        products[batch.count++] =
            field->areas[i] * (of_shares ? share_at(field, i, method) : value_at(field, i));
    xti_exact_add(sum, &batch);
  }
}

static int correct(const struct field *dst, int method, const double *totals) {
  if (!isfinite(totals[SOURCE]) || !isfinite(totals[DESTINATION]))
    return xti_fail(XT_ERR_RANGE,
                    "cannot make an integral of %g one of %g; missing values need "
                    "an area of 0",
                    totals[DESTINATION], totals[SOURCE]);
  const double lack = totals[SOURCE] - totals[DESTINATION];
  if (lack == 0) return 0;
  if (totals[SHARES] == 0)
    return xti_fail(XT_ERR_RANGE, "cannot give the destination an integral of %g, as it has %s",
                    totals[SOURCE], method == XT_CONSERVE_ADD ? "no area" : "only zeros to scale");
  const double rate = lack / totals[SHARES];
  const int64_t size = dst->are_floats ? sizeof(float) : sizeof(double);
  for (int64_t i = 0; i < dst->count; i++)
    if (dst->areas[i] != 0)
      xti_store_result((char *)dst->values + i * size,
                       value_at(dst, i) + rate * share_at(dst, i, method), dst->are_floats);
  return 0;
}

/* The first remap in a redist, or NULL after a failure. */
static const struct xti_remap *first_remap(Xt_redist redist) {
  if (!redist || !xti_running)
    xti_redist_check(redist);
  else if (redist->schedule->num_products == 0)
    xti_record(XT_ERR_ARGUMENT, "passed a redist that is no remap");
  else
    return (const struct xti_remap *)redist->schedule->products->matrix;
  return NULL;
}

int xt_remap_get_datatypes(Xt_redist remap, MPI_Datatype *src_datatype,
                           MPI_Datatype *dst_datatype) {
  XTI_API;
  const struct xti_remap *first = first_remap(remap);
  if (!first || xti_check_pointer(src_datatype, "src_datatype") ||
      xti_check_pointer(dst_datatype, "dst_datatype"))
    return xti_status();
  *src_datatype = first->datatypes[XTI_OUT];
  *dst_datatype = first->datatypes[XTI_IN];
  return 0;
}

int xt_remap_conserve(Xt_redist remap, int method, int64_t num_src, const void *src_data,
                      const double *src_areas, int64_t num_dst, void *dst_data,
                      const double *dst_areas, double *integrals) {
  XTI_API;
  const struct xti_remap *first = first_remap(remap);
  if (!first) return xti_status();
  const struct xti_matrix *matrix = &first->matrix.tables;
  const struct field src = {num_src, src_data, src_areas, matrix->src_size == sizeof(float)};
  const struct field dst = {num_dst, dst_data, dst_areas, matrix->dst_size == sizeof(float)};
  xti_check_below(method, XT_CONSERVE_SCALE + 1, "method");
  xti_check_array(src_data, num_src, "src_data");
  xti_check_array(src_areas, num_src, "src_areas");
  xti_check_array(dst_data, num_dst, "dst_data");
  xti_check_array(dst_areas, num_dst, "dst_areas");
  xti_check_on_host(integrals, "integrals");
  xti_agree_on_values(remap->comm->wire, 1, &(struct xti_named_value){"method", method});
  if (xti_status()) return xti_status();

  const uint64_t flushing = xti_fp_keep_subnormals();
  struct xti_exact sums[NUM_SUMS];
  double totals[NUM_SUMS];
  for (int i = 0; i < NUM_SUMS; i++) {
    xti_exact_start(&sums[i]);
    integrate(&sums[i], i == SOURCE ? &src : &dst, i == SHARES, method);
  }
  if (!xti_exact_finish(sums, NUM_SUMS, totals, remap->comm->handle)) {
    for (int i = SOURCE; integrals && i <= DESTINATION; i++) integrals[i] = totals[i];
    if (method != XT_CONSERVE_NONE) correct(&dst, method, totals);
  }
  xti_fp_restore_flushing(flushing);
  return xti_status();
}
