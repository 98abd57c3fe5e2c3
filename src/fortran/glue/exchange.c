/* The C side of exchange.f90 and start.f90: arrays go to the engine where they lie. */
#include "fortran/glue/call.h"

/* The Fortran type xt_field. */
struct field {
  void *address;
  int64_t level_size; /* as in struct side */
  struct Xt_shape shape;
};
_Static_assert(sizeof(struct field) == 36 * sizeof(int64_t), "see xt_field in exchange.f90");

enum { NO_LEVELS = -1 };

/* The bytes in all dimensions but the last. */
static int64_t level_size(Array array) {
  if (!array || xtf_size(array) == 0) return 0;
  if (array->rank < 2 || array->type == CFI_type_cptr) return NO_LEVELS;
  int64_t bytes = (int64_t)array->elem_len;
  for (int d = 0; d < array->rank - 1; d++) bytes *= array->dim[d].extent;
  return bytes;
}

static inline void describe(Array array, struct Xt_shape *shape) {
  const int64_t size = xtf_size(array);
  /* gfortran 12 loses the length of a string expression that passes through a procedure. */
  shape->size = size < 0 || array->elem_len == 0 ? -1 : size * (int64_t)array->elem_len;
  shape->element_size = (int64_t)array->elem_len;
  shape->type = XT_TYPE_UNKNOWN;
  shape->ndims = size > 0 && !xtf_is_contiguous(array) ? array->rank : 0;
  for (int d = 0; d < shape->ndims; d++) {
    shape->dims[d].extent = array->dim[d].extent;
    shape->dims[d].stride = array->dim[d].sm;
  }
}

struct field f_xt_field_of(Array array) {
  struct field field = {.address = array->base_addr, .level_size = level_size(array)};
  describe(array, &field.shape);
  return field;
}

/* The source or the destination of one exchange. */
struct side {
  int count;
  void **addresses;
  struct Xt_shape *shapes;
  int64_t level_size; /* of the general exchanges' arrays, if all have the same */
  void *address;      /* room for those of a single array */
  struct Xt_shape shape;
};

static inline void take_array(struct side *side, Array array) {
  side->count = 1;
  side->address = array ? array->base_addr : NULL;
  side->addresses = &side->address;
  side->shapes = array ? &side->shape : NULL;
  if (array) describe(array, &side->shape);
}

/* An argument is the data itself or, as in YAXT, a vector of the addresses of several arrays. */
static inline void take(struct call *call, struct side *side, Array data, const char *name) {
  if (!data || data->type != CFI_type_cptr) {
    take_array(side, data);
    return;
  }
  /* gfortran 12 describes a variable by its address and an expression by its value. */
  if (data->rank == 0)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed a scalar c_ptr for %s: pass a vector of them", name);
  side->count = data->rank == 0 ? 0 : xtf_count(call, data, NULL, name);
  side->addresses = xtf_data(call, data, side->count, READ, name);
  side->shapes = NULL;
}

static void take_fields(struct call *call, struct side *side, Array fields, const char *name) {
  take_array(side, NULL);
  side->level_size = 0;
  if (!fields) return;
  side->count = xtf_count(call, fields, NULL, name);
  const struct field *each = xtf_data(call, fields, side->count, READ, name);
  side->addresses = xtf_scratch(call, side->count, sizeof *side->addresses);
  side->shapes = xtf_scratch(call, side->count, sizeof *side->shapes);
  for (int i = 0; !call->failed && i < side->count; i++) {
    side->addresses[i] = each[i].address;
    side->shapes[i] = each[i].shape;
    if (each[i].level_size == 0) continue;
    const bool agrees = side->level_size == 0 || side->level_size == each[i].level_size;
    side->level_size = agrees ? each[i].level_size : NO_LEVELS;
  }
}

/* After a failure the sides have no arrays, which the engine refuses and tells the peers of. */
static inline void run(struct call *call, Xt_redist redist, struct Xt_exchange *exchange,
                       const struct side *src, const struct side *dst, Xt_request *request) {
  if (exchange->halves == XT_PUT_AND_GET && src->count != dst->count)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %d source and %d destination arrays", src->count,
             dst->count);
  exchange->num_arrays = exchange->halves == XT_GET_ONLY ? dst->count : src->count;
  if (!call->failed) {
    exchange->src_data = (const void **)src->addresses;
    exchange->dst_data = dst->addresses;
    exchange->src_shapes = src->shapes;
    exchange->dst_shapes = dst->shapes;
  }
  xt_redist_exchange(redist, exchange, request);
}

void xtf_exchange_in_place(struct call *call, Xt_redist redist, Array field) {
  struct side side;
  take_array(&side, field);
  run(call, redist, &(struct Xt_exchange){0}, &side, &side, NULL);
}

/* The bytes of the commonest argument, a contiguous array of known size; at most 0 for any other.
 */
static inline int64_t solid_bytes(Array array) {
  if (!array->base_addr || array->type == CFI_type_cptr) return 0;
  int64_t bytes = (int64_t)array->elem_len;
  for (int d = 0; d < array->rank; bytes *= array->dim[d++].extent)
    if (array->dim[d].sm != bytes || bytes <= 0) return 0;
  return bytes;
}

/* Such arrays have nothing to convert or refuse, so the engine takes them as they are. */
static inline void run_plain(struct call *call, Xt_redist redist, Array src_data, Array dst_data,
                             Xt_request *request) {
  struct side src, dst;
  src.shape.size = solid_bytes(src_data), dst.shape.size = solid_bytes(dst_data);
  if (src.shape.size > 0 && dst.shape.size > 0) {
    src.shape.ndims = dst.shape.ndims = 0;
    const struct Xt_exchange exchange = {1, (const void **)&src_data->base_addr,
                                         (void **)&dst_data->base_addr, .src_shapes = &src.shape,
                                         .dst_shapes = &dst.shape};
    xt_redist_exchange(redist, &exchange, request);
    return;
  }
  take(call, &src, src_data, "src_data");
  take(call, &dst, dst_data, "dst_data");
  run(call, redist, &(struct Xt_exchange){0}, &src, &dst, request);
}

void f_xt_redist_a_exchange(Xt_redist redist, Array src_data, Array dst_data, Xt_request *request) {
  BINDING;
  run_plain(call, redist, src_data, dst_data, request);
}

int xtf_describes_pointer_by_value(void); /* in exchange.f90 */

static bool is_scalar_pointer(Array data) { return data->rank == 0 && data->type == CFI_type_cptr; }

static void *pointee(Array pointer) {
  return xtf_describes_pointer_by_value() ? pointer->base_addr : *(void **)pointer->base_addr;
}

/* This one is called through a Fortran procedure, where all scalar pointers look alike. */
void f_xt_redist_s_exchange(Xt_redist redist, Array src_data, Array dst_data) {
  BINDING;
  if (is_scalar_pointer(src_data) && is_scalar_pointer(dst_data))
    xt_redist_s_exchange1(redist, pointee(src_data), pointee(dst_data));
  else
    run_plain(call, redist, src_data, dst_data, NULL);
}

void f_xt_redist_s_exchange_n(Xt_redist redist, Array num_ptr, Array src_data, Array dst_data) {
  BINDING_FOR("xt_redist_s_exchange");
  const int count = COUNT(src_data, num_ptr);
  xt_redist_s_exchange(redist, count, DATA(src_data, count), DATA(dst_data, count));
}

void f_xt_redist_a_exchange_n(Xt_redist redist, Array num_ptr, Array src_data, Array dst_data,
                              Xt_request *request) {
  BINDING_FOR("xt_redist_a_exchange");
  const int count = COUNT(src_data, num_ptr);
  xt_redist_a_exchange(redist, count, DATA(src_data, count), DATA(dst_data, count), request);
}

/* The optional arguments of the general exchanges. */
struct choices {
  const Xt_op *op;
  const int *num_levels, *level_order;
  Array src_level_stride, dst_level_stride;
};

/* Slowest levels are an array's last dimension, unless a stride says otherwise. */
static int64_t level_stride(struct call *call, const struct Xt_exchange *exchange,
                            const struct side *side, Array stride, const char *name) {
  if (stride || exchange->num_levels <= 1 || exchange->level_order != XT_LEVELS_SLOWEST)
    return xtf_integer(call, stride, name);
  if (side->level_size == NO_LEVELS)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed no %s, and the arrays' shapes do not give it", name);
  return side->level_size;
}

/* Fastest levels must fill a dimension: the engine would take spare ones for the next point's. */
static void check_columns(struct call *call, Array data, int num_levels) {
  if (level_size(data) <= 0 || num_levels <= 1) return;
  for (int d = 0; d < data->rank - 1; d++)
    if (data->dim[d].extent == num_levels) return;
  xtf_fail(call, XT_ERR_ARGUMENT, "passed an array with no leading dimension of %d levels",
           num_levels);
}

static void run_general(struct call *call, Xt_redist redist, Array src_data, Array dst_data,
                        const struct side *src, const struct side *dst, struct choices choices,
                        Xt_request *request) {
  struct Xt_exchange exchange = {.halves = !dst_data  ? XT_PUT_ONLY
                                           : src_data ? XT_PUT_AND_GET
                                                      : XT_GET_ONLY,
                                 .num_levels = choices.num_levels ? *choices.num_levels : 1,
                                 .level_order =
                                     choices.level_order ? *choices.level_order : XT_LEVELS_SLOWEST,
                                 .op = choices.op ? xtf_op(*choices.op) : NULL};
  if (!src_data && !dst_data) xtf_fail(call, XT_ERR_ARGUMENT, "passed no array");
  if (choices.op && !exchange.op) xtf_fail(call, XT_ERR_ARGUMENT, "passed a null operator");
  if (exchange.num_levels < 1)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %d for num_levels", exchange.num_levels);
  exchange.src_level_stride =
      level_stride(call, &exchange, src, choices.src_level_stride, "src_level_stride");
  exchange.dst_level_stride =
      level_stride(call, &exchange, dst, choices.dst_level_stride, "dst_level_stride");
  const int arrays_a_field = xt_redist_get_num_arrays(redist);
  if (arrays_a_field > 0) exchange.num_fields = (src_data ? src : dst)->count / arrays_a_field;
  run(call, redist, &exchange, src, dst, request);
}

void f_xt_redist_exchange(Xt_redist redist, Array src_data, Array dst_data, Xt_request *request,
                          const Xt_op *op, const int *num_levels, const int *level_order,
                          Array src_level_stride, Array dst_level_stride) {
  BINDING;
  struct side src, dst;
  take(call, &src, src_data, "src_data");
  take(call, &dst, dst_data, "dst_data");
  src.level_size = level_size(src_data);
  dst.level_size = level_size(dst_data);
  if (num_levels && level_order && *level_order == XT_LEVELS_FASTEST) {
    check_columns(call, src_data, *num_levels);
    check_columns(call, dst_data, *num_levels);
  }
  run_general(call, redist, src_data, dst_data, &src, &dst,
              (struct choices){op, num_levels, level_order, src_level_stride, dst_level_stride},
              request);
}

void f_xt_redist_exchange_fields(Xt_redist redist, Array src_fields, Array dst_fields,
                                 Xt_request *request, const Xt_op *op, const int *num_levels,
                                 const int *level_order, Array src_level_stride,
                                 Array dst_level_stride) {
  BINDING;
  struct side src, dst;
  take_fields(call, &src, src_fields, "src_fields");
  take_fields(call, &dst, dst_fields, "dst_fields");
  run_general(call, redist, src_fields, dst_fields, &src, &dst,
              (struct choices){op, num_levels, level_order, src_level_stride, dst_level_stride},
              request);
}

void f_xt_redist_accumulate(Xt_redist redist, Array src_data, Array dst_data, Xt_op op,
                            Xt_request *request) {
  BINDING;
  f_xt_redist_exchange(redist, src_data, dst_data, request, &op, NULL, NULL, NULL, NULL);
}

void f_xt_redist_put(Xt_redist redist, Array src_data, Xt_request *request) {
  BINDING;
  f_xt_redist_exchange(redist, src_data, NULL, request, NULL, NULL, NULL, NULL, NULL);
}

void f_xt_redist_get(Xt_redist redist, Array dst_data, Xt_request *request) {
  BINDING;
  f_xt_redist_exchange(redist, NULL, dst_data, request, NULL, NULL, NULL, NULL, NULL);
}
