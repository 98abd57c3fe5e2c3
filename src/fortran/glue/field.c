/* The C side of api/field.api. */
#include "fortran/glue/call.h"

void *f_xt_field_alloc(Array bytes) {
  BINDING;
  const int64_t size = xtf_integer(bytes);
  if (size < 0) xtf_fail(call, XT_ERR_ARGUMENT, "asked for %" PRId64 " bytes", size);
  return call->failed ? NULL : xt_field_alloc((size_t)size);
}

enum { MAX_RANK = 7 };

/* The memory and the bounds of a new array: xtf_block in support.f90. */
struct block {
  void *address;
  int64_t size, lower[MAX_RANK], upper[MAX_RANK];
};

void f_xt_field_allocate(int rank, int element_size, Array shape, Array lower,
                         struct block *block) {
  BINDING;
  if (xtf_size(shape) != rank)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %" PRId64 " extents for an array of rank %d",
             xtf_size(shape), rank);
  const Xt_int *extents = INDICES(shape, rank);
  const Xt_int *starts = INDICES(lower, rank);
  int64_t bytes = element_size;
  for (int d = 0; d < rank && !call->failed; d++) {
    block->lower[d] = starts ? starts[d] : 1;
    if (extents[d] < 0 || __builtin_mul_overflow(bytes, extents[d], &bytes) ||
        __builtin_add_overflow(block->lower[d], extents[d] - 1, &block->upper[d]))
      xtf_fail(call, XT_ERR_RANGE, "passed an extent of %" PRId64 ", which no array has",
               extents[d]);
  }
  block->size = bytes / element_size;
  block->address = call->failed ? NULL : xt_field_alloc((size_t)bytes);
}

void f_xt_field_deallocate(Array field) {
  BINDING;
  xt_field_free(field->address);
}
