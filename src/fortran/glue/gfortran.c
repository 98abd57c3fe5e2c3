/* Arguments of any type and rank in module crosstide, under gfortran only.
 *
 * gfortran mishandles class(*) arrays, so the portable way in any.f90.in is closed to it. Its own
 * descriptors give each stride as a multiple of a "span", which it forgets to set when pack,
 * reshape and the like allocate an array that has no target attribute. There are two ways in:
 *
 * - Through a Fortran procedure. The compiler then copies any array whose span is not the size of
 *   its elements, such as cells%mass, so the span is not needed. All blocking calls come this way.
 * - Straight to C, with a C descriptor, for the calls that keep an address and so cannot take a
 *   copy. Those strides have been multiplied by the span already. */
#include DESCRIPTOR_HEADER

#include "fortran/glue/exchange.h"

/* The descriptor of gfortran 8 and later. */
struct descriptor {
  void *address;
  size_t offset, element_size;
  int version;
  signed char rank, type;
  short attribute;
  ptrdiff_t span;
  struct {
    ptrdiff_t stride, lower, upper;
  } dims[];
};

/* gfortran's codes for types. C descriptors have the same in their low byte, but for c_ptr. */
enum { INTEGER = 1, LOGICAL, REAL, COMPLEX, DERIVED, CHARACTER, C_PTR = 10 };

static inline int type_from(int code) {
  switch (code) {
  case INTEGER: return XT_TYPE_INTEGER;
  case LOGICAL: return XT_TYPE_LOGICAL;
  case REAL: return XT_TYPE_REAL;
  case COMPLEX: return XT_TYPE_COMPLEX;
  case CHARACTER: return XTF_CHARACTER;
  case C_PTR: return XTF_ADDRESS;
  default: return XT_TYPE_OTHER;
  }
}

/* Where its bounds cross, an empty dimension has a negative extent; a(3:1) looks assumed-size. */
static inline int64_t extent_from(int64_t extent, bool is_last) {
  return extent >= 0 || (extent == -1 && is_last) ? extent : 0;
}

void xtf_describe_gfortran(const struct descriptor *array, struct xtf_array *view,
                           const int *is_assumed_shape) {
  const int64_t size = (int64_t)array->element_size;
  /* A pointer to a component can arrive without a copy, so use the span where it is reliable. */
  const int64_t span =
      GFORTRAN_SETS_SPAN && !is_assumed_shape && array->rank > 0 ? array->span : size;
  for (int d = 0; d < array->rank; d++) {
    const int64_t extent = array->address ? array->dims[d].upper - array->dims[d].lower + 1 : 0;
    view->shape.dims[d].extent = extent_from(extent, d == array->rank - 1);
    view->shape.dims[d].stride = array->address ? array->dims[d].stride * span : 0;
  }
  xtf_complete(view, type_from(array->type), size, array->rank, array->address);
  if (array->rank > 0) return;
  /* A scalar c_ptr is given by its value, and a string expression as one character or none. */
  if (view->type == XTF_ADDRESS) {
    view->pointer = array->address;
    view->address = &view->pointer;
  }
  if (size <= 1) {
    /* The shape is for exchanges, which then check nothing. */
    view->address = array->address;
    view->shape.size = -1;
    view->shape.ndims = 0;
  }
}

/* No array has such strides, so they come from a span that was never set. */
static bool has_unset_span(const CFI_cdesc_t *array) {
  const int64_t size = (int64_t)array->elem_len;
  const int64_t alignment =
      size % 4 == 0 && type_from(array->type & CFI_type_mask) < XT_TYPE_OTHER ? 4 : 1;
  const int64_t stride = array->dim[0].sm;
  const int64_t limit = INT64_C(1) << 36;
  return (stride > -size && stride < size) || stride > limit || stride < -limit ||
         stride % alignment != 0;
}

static Array describe(const CFI_cdesc_t *array, struct xtf_array *view) {
  if (!array) return NULL;
  const bool is_whole = array->rank > 0 && array->base_addr && has_unset_span(array);
  int64_t packed = (int64_t)array->elem_len;
  for (int d = 0; d < array->rank; d++) {
    const int64_t extent = array->base_addr ? array->dim[d].extent : 0;
    view->shape.dims[d].extent = extent_from(extent, d == array->rank - 1);
    view->shape.dims[d].stride = is_whole ? packed : array->dim[d].sm;
    packed *= view->shape.dims[d].extent;
  }
  const int type = array->type == CFI_type_cptr     ? XTF_ADDRESS
                   : array->type == CFI_type_struct ? XT_TYPE_OTHER
                                                    : type_from(array->type & CFI_type_mask);
  xtf_complete(view, type, (int64_t)array->elem_len, array->rank, array->base_addr);
  return view;
}

void xtf_direct_a_exchange(const Xt_redist *redist, const CFI_cdesc_t *src_data,
                           const CFI_cdesc_t *dst_data, Xt_request *request) {
  BINDING_FOR("xt_redist_a_exchange");
  struct xtf_array src, dst;
  if (dst_data->rank == 0 && dst_data->type == CFI_type_cptr)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed a scalar c_ptr for dst_data only");
  f_xt_redist_a_exchange(*redist, describe(src_data, &src),
                         call->failed ? NULL : describe(dst_data, &dst), request);
}

void xtf_direct_exchange(const Xt_redist *redist, const CFI_cdesc_t *src_data,
                         const CFI_cdesc_t *dst_data, Xt_request *request, const Xt_op *op,
                         const int *num_levels, const int *level_order,
                         const CFI_cdesc_t *src_level_stride, const CFI_cdesc_t *dst_level_stride) {
  struct xtf_array src, dst, src_stride, dst_stride;
  f_xt_redist_exchange(*redist, describe(src_data, &src), describe(dst_data, &dst), request, op,
                       num_levels, level_order, describe(src_level_stride, &src_stride),
                       describe(dst_level_stride, &dst_stride));
}

void xtf_direct_accumulate(const Xt_redist *redist, const CFI_cdesc_t *src_data,
                           const CFI_cdesc_t *dst_data, const Xt_op *op, Xt_request *request) {
  struct xtf_array src, dst;
  f_xt_redist_accumulate(*redist, describe(src_data, &src), describe(dst_data, &dst), *op, request);
}

void xtf_direct_put(const Xt_redist *redist, const CFI_cdesc_t *src_data, Xt_request *request) {
  struct xtf_array src;
  f_xt_redist_put(*redist, describe(src_data, &src), request);
}

void xtf_direct_get(const Xt_redist *redist, const CFI_cdesc_t *dst_data, Xt_request *request) {
  struct xtf_array dst;
  f_xt_redist_get(*redist, describe(dst_data, &dst), request);
}

struct xtf_array xtf_direct_field_of(const CFI_cdesc_t *array) {
  struct xtf_array view = {0};
  describe(array, &view);
  return view;
}
