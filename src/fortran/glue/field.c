/* The C side of field.f90. */
#include "fortran/glue/call.h"

void *f_xt_field_alloc(Array bytes) {
  BINDING;
  const int64_t size = INTEGER(bytes);
  if (size < 0) xtf_fail(call, XT_ERR_ARGUMENT, "asked for %" PRId64 " bytes", size);
  return call->failed ? NULL : xt_field_alloc((size_t)size);
}

void f_xt_field_allocate(CFI_cdesc_t *field, Array shape, Array lower) {
  BINDING;
  if (xtf_size(shape) != field->rank)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %" PRId64 " extents for an array of rank %d",
             xtf_size(shape), field->rank);
  const Xt_int *given = INDICES(shape, field->rank), *starts = INDICES(lower, field->rank);
  CFI_index_t extents[CFI_MAX_RANK] = {0}, lower_bounds[CFI_MAX_RANK] = {0};
  size_t bytes = field->elem_len;
  for (int d = 0; d < field->rank && !call->failed; d++) {
    extents[d] = given[d];
    lower_bounds[d] = starts ? starts[d] : 1;
    if (given[d] < 0 || __builtin_mul_overflow(bytes, given[d], &bytes))
      xtf_fail(call, XT_ERR_RANGE, "passed an extent of %" PRId64 ", which no array has", given[d]);
  }
  void *memory = call->failed ? NULL : xt_field_alloc(bytes);
  CFI_CDESC_T(CFI_MAX_RANK) whole;
  CFI_establish((CFI_cdesc_t *)&whole, memory, CFI_attribute_pointer, field->type, field->elem_len,
                field->rank, extents);
  CFI_setpointer(field, memory ? (CFI_cdesc_t *)&whole : NULL, lower_bounds);
}

void f_xt_field_deallocate(Array field) {
  BINDING;
  xt_field_free(field->base_addr);
}
