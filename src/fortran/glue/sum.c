/* The C side of the exact sums in api/context.api. */
#include "fortran/glue/call.h"

static size_t count_values(struct call *call, Array values) {
  const int64_t count = xtf_size(values);
  if (count < 0) xtf_fail(call, XT_ERR_ARGUMENT, "passed an assumed-size array");
  return count < 0 ? 0 : (size_t)count;
}

void f_xt_sum_exact(Array values, double *sum, Handle comm) {
  BINDING;
  const size_t count = count_values(call, values);
  const double *data = DATA(values, 0);
  xt_sum_exact(data, count, call->failed ? NULL : sum, COMM(comm));
}

void f_xt_sum_exact_fields(Array fields, Array sums, Handle comm) {
  BINDING;
  const int num_fields = COUNT(sums, NULL);
  const size_t total = count_values(call, fields),
               each = num_fields > 0 ? total / (size_t)num_fields : 0;
  if (total > 0 && (fields->rank == 0 || fields->shape.dims[fields->rank - 1].extent != num_fields))
    xtf_fail(call, XT_ERR_ARGUMENT, "asked for %d sums, which is not the last extent of fields",
             num_fields);
  const double *data = DATA(fields, 0);
  const double **starts = xtf_scratch(call, num_fields, sizeof *starts);
  size_t *counts = xtf_scratch(call, num_fields, sizeof *counts);
  for (int f = 0; !call->failed && f < num_fields; f++) {
    starts[f] = each > 0 ? data + (size_t)f * each : NULL;
    counts[f] = each;
  }
  xt_sum_exact_fields(num_fields, call->failed ? NULL : starts, counts, DATA_OUT(sums, 0),
                      COMM(comm));
}
