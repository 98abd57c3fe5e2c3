/* The C side of api/exchange.api: arrays go to the engine where they lie. */
#include "fortran/glue/exchange.h"

enum { NO_LEVELS = -1 };

/* The bytes in all dimensions but the last. */
static int64_t level_size(Array array) {
  if (!array || xtf_size(array) == 0) return 0;
  if (array->rank < 2 || array->type == XTF_ADDRESS) return NO_LEVELS;
  int64_t bytes = array->shape.element_size;
  for (int d = 0; d < array->rank - 1; d++) bytes *= array->shape.dims[d].extent;
  return bytes;
}

/* The source or the destination of one exchange. */
struct side {
  int count;
  void **addresses;
  const struct Xt_shape *shapes;
  int64_t level_size; /* of the general exchanges' arrays, if all have the same */
};

static inline void take_array(struct side *side, Array array) {
  static void *no_address;
  side->count = 1;
  side->addresses = array ? (void **)&array->address : &no_address;
  side->shapes = array ? &array->shape : NULL;
}

/* An argument is the data itself or, as in YAXT, the address of an array or a vector of them. */
static inline void take(struct call *call, struct side *side, Array data, const char *name) {
  if (!data || data->type != XTF_ADDRESS) {
    take_array(side, data);
    return;
  }
  side->count = xtf_count(call, data, NULL, name);
  side->addresses = xtf_data(call, data, side->count, READ, name);
  side->shapes = NULL;
}

static void take_fields(struct call *call, struct side *side, Array fields, const char *name) {
  take_array(side, NULL);
  side->level_size = 0;
  if (!fields) return;
  side->count = xtf_count(call, fields, NULL, name);
  Array each = xtf_data(call, fields, side->count, READ, name);
  side->addresses = xtf_scratch(call, side->count, sizeof *side->addresses);
  struct Xt_shape *shapes = xtf_scratch(call, side->count, sizeof *shapes);
  side->shapes = shapes;
  for (int i = 0; !call->failed && i < side->count; i++) {
    side->addresses[i] = each[i].address;
    shapes[i] = each[i].shape;
    const int64_t size = level_size(&each[i]);
    if (size == 0) continue;
    side->level_size = side->level_size == 0 || side->level_size == size ? size : NO_LEVELS;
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

static inline void run_plain(struct call *call, Xt_redist redist, Array src_data, Array dst_data,
                             Xt_request *request) {
  struct side src, dst;
  take(call, &src, src_data, "src_data");
  take(call, &dst, dst_data, "dst_data");
  run(call, redist, &(struct Xt_exchange){0}, &src, &dst, request);
}

void f_xt_redist_s_exchange(Xt_redist redist, Array src_data, Array dst_data) {
  BINDING;
  run_plain(call, redist, src_data, dst_data, NULL);
}

void f_xt_redist_a_exchange(Xt_redist redist, Array src_data, Array dst_data, Xt_request *request) {
  BINDING;
  run_plain(call, redist, src_data, dst_data, request);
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
    return xtf_integer(stride);
  if (side->level_size == NO_LEVELS)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed no %s, and the arrays' shapes do not give it", name);
  return side->level_size;
}

/* Fastest levels must fill a dimension: the engine would take spare ones for the next point's. */
static void check_columns(struct call *call, Array data, int num_levels) {
  if (level_size(data) <= 0 || num_levels <= 1) return;
  for (int d = 0; d < data->rank - 1; d++)
    if (data->shape.dims[d].extent == num_levels) return;
  xtf_fail(call, XT_ERR_ARGUMENT, "passed an array with no leading dimension of %d levels",
           num_levels);
}

static void run_general(struct call *call, Xt_redist redist, Array src_data, Array dst_data,
                        const struct side *src, const struct side *dst, struct choices choices,
                        Xt_request *request) {
  struct Xt_exchange exchange = {.halves = !dst_data  ? XT_PUT_ONLY
                                           : src_data ? XT_PUT_AND_GET
                                                      : XT_GET_ONLY,
                                 .num_levels = choices.num_levels ? *choices.num_levels : 0,
                                 .level_order =
                                     choices.level_order ? *choices.level_order : XT_LEVELS_SLOWEST,
                                 .op = choices.op ? xtf_op(*choices.op) : NULL};
  if (!src_data && !dst_data) xtf_fail(call, XT_ERR_ARGUMENT, "passed no array");
  if (choices.op && !exchange.op) xtf_fail(call, XT_ERR_ARGUMENT, "passed a null operator");
  if (choices.num_levels && exchange.num_levels < 1)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %d for num_levels", exchange.num_levels);
  exchange.src_level_stride =
      level_stride(call, &exchange, src, choices.src_level_stride, "src_level_stride");
  exchange.dst_level_stride =
      level_stride(call, &exchange, dst, choices.dst_level_stride, "dst_level_stride");
  const int arrays_a_field = xt_redist_get_num_arrays(redist);
  if (arrays_a_field > 0) exchange.num_fields = (src_data ? src : dst)->count / arrays_a_field;
  run(call, redist, &exchange, src, dst, request);
}

static bool is_one_address(Array data) {
  return data && data->rank == 0 && data->type == XTF_ADDRESS;
}

void f_xt_redist_exchange(Xt_redist redist, Array src_data, Array dst_data, Xt_request *request,
                          const Xt_op *op, const int *num_levels, const int *level_order,
                          Array src_level_stride, Array dst_level_stride) {
  BINDING;
  struct side src, dst;
  /* gfortran passes a c_ptr variable by its address, but c_loc(a) by its value. */
  if (is_one_address(src_data) || is_one_address(dst_data))
    xtf_fail(call, XT_ERR_ARGUMENT, "passed a scalar c_ptr: pass a vector of them");
  take(call, &src, call->failed ? NULL : src_data, "src_data");
  take(call, &dst, call->failed ? NULL : dst_data, "dst_data");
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

void f_xt_request_wait_all(Array requests) {
  BINDING;
  const int count = COUNT(requests, NULL);
  xt_request_wait_all(count, DATA_OUT(requests, count));
}
