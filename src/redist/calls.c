/* The exchange calls: they check their arguments and start an exchange. */
#include "base/error.h"
#include "op/combine.h"
#include "redist/alias.h"
#include "redist/exchange.h"
#include "redist/handshake.h"
#include "redist/offload.h"
#include "redist/usage.h"
#include "redist/variant.h"

/* No array lies lower, so with byte displacements from here up, NULL is MPI_BOTTOM. */
enum { LOWEST_ADDRESS = 4 << 20 };

static int check_choices(const struct Xt_exchange *call, int num_arrays) {
  if (xti_check_below(call->halves, XT_GET_ONLY + 1, "halves") ||
      xti_check_below(call->level_order, XT_LEVELS_FASTEST + 1, "level_order") ||
      xti_check_count(call->num_fields, "number of fields") ||
      xti_check_count(call->num_levels, "number of levels"))
    return xti_status();
  int64_t needed = (int64_t)num_arrays * (call->num_fields ? call->num_fields : 1);
  if (call->num_arrays == needed) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed %d arrays to a redist that takes %" PRId64,
                  call->num_arrays, needed);
}

static int take_addresses(struct xti_exchange *exchange, int direction, void *const *given) {
  const struct xti_schedule *schedule = exchange->schedule;
  char **bases = exchange->bases + direction * schedule->num_arrays;
  const int count = schedule->num_arrays;
  const bool runs = exchange->runs[direction];
  bool has_null = false;
  for (int a = 0; a < count; a++) {
    char *base = given && runs ? given[a] : NULL;
    bases[a] = base;
    has_null |= !base;
  }
  for (int a = 0; runs && has_null && a < count; a++) {
    if (bases[a]) continue;
    const struct xti_array_use *use = &schedule->arrays[a];
    const struct xti_pattern *used = use->footprint[direction];
    if (used->size > 0 && !(given && use->from_bytes && used->low >= LOWEST_ADDRESS))
      return xti_fail(XT_ERR_ARGUMENT, "passed NULL for %s array %d of %d",
                      xti_side_name(direction), a + 1, schedule->num_arrays);
  }
  return 0;
}

static int check_op(struct xti_schedule *schedule, Xt_op op) {
  if (op == schedule->checked_op) return 0;
  for (int a = 0; a < schedule->num_arrays; a++)
    if (xti_op_check(op, schedule->arrays[a].footprint[XTI_IN])) return xti_status();
  xti_op_release(schedule->checked_op);
  schedule->checked_op = xti_op_retain(op);
  return 0;
}

static int prepare(struct xti_exchange *exchange, const struct Xt_exchange *call) {
  bool is_plain = !call->num_fields && !call->num_levels && !call->src_shapes && !call->dst_shapes;
  struct xti_schedule *schedule =
      is_plain ? exchange->schedule : xti_variant_for(exchange->redist, call, exchange->runs);
  if (!schedule) return xti_status();
  exchange->schedule = schedule;
  exchange->op = exchange->runs[XTI_IN] ? call->op : NULL;
  if (take_addresses(exchange, XTI_OUT, (void *const *)call->src_data) ||
      take_addresses(exchange, XTI_IN, call->dst_data) ||
      (exchange->op && check_op(schedule, exchange->op)))
    return xti_status();
  int aliases = xti_alias_check(schedule, exchange->bases, exchange->runs);
  if (aliases < 0) return xti_status();
  exchange->overlaps = aliases & XTI_READ_MEETS_WRITE;
  exchange->ordered = exchange->runs[XTI_IN] && (schedule->collides || aliases & XTI_WRITES_MEET);
  if (!exchange->ordered || exchange->op)
    return xti_may_have_gpu() ? xti_offload_begin(exchange, aliases & XTI_WRITES_MEET) : 0;
  if (schedule->collides && !exchange->redist->schedule->collides && call->num_levels > 1 &&
      call->level_order == XT_LEVELS_SLOWEST)
    return xti_fail(XT_ERR_COLLISION,
                    "passed destination levels %" PRId64 " bytes apart, which overlap; "
                    "dst_level_stride is the bytes of a whole level, and levels that are the "
                    "fastest dimension need XT_LEVELS_FASTEST",
                    call->dst_level_stride);
  return xti_fail(XT_ERR_COLLISION, "would put two values in one place of %s",
                  schedule->collides ? "its destination; only an operator can combine them"
                                     : "two destination arrays that overlap");
}

static bool finish(Xt_request request, bool wait) {
  struct xti_exchange *exchange = (struct xti_exchange *)request;
  Xt_redist redist = exchange->redist;
  const double start = redist->usage ? MPI_Wtime() : 0;
  if (wait) xti_exchange_wait(exchange);
  const bool is_complete = wait || xti_exchange_test(exchange);
  if (redist->usage) redist->usage->seconds += MPI_Wtime() - start;
  if (!is_complete) return false;
  xti_exchange_conclude(exchange);
  xti_redist_release(redist);
  return true;
}

static void start(struct xti_exchange *exchange, Xt_request *request) {
  Xt_redist redist = exchange->redist;
  const double begin = redist->usage ? MPI_Wtime() : 0;
  xti_exchange_start(exchange, !request);
  if (request) {
    redist->references++;
    exchange->request.finish = finish;
    *request = &exchange->request;
  } else {
    xti_exchange_wait(exchange);
    xti_exchange_conclude(exchange);
  }
  if (redist->usage) redist->usage->seconds += MPI_Wtime() - begin;
}

static int run(Xt_redist redist, const struct Xt_exchange *call, Xt_request *request) {
  if (request) *request = XT_REQUEST_NULL;
  if (!redist || !xti_running) return xti_redist_check(redist);
  if (redist->late) xti_handshake_await_late(redist);
  const bool counts_right = !check_choices(call, redist->schedule->num_arrays);
  struct xti_exchange *exchange = xti_exchange_take(redist, counts_right ? call->num_arrays : 0);
  exchange->schedule = redist->schedule;
  exchange->runs[XTI_OUT] = call->halves != XT_GET_ONLY;
  exchange->runs[XTI_IN] = call->halves != XT_PUT_ONLY;
  if (xti_status() || prepare(exchange, call))
    xti_exchange_refuse(exchange);
  else
    start(exchange, request);
  return xti_status();
}

int xt_redist_exchange(Xt_redist redist, const struct Xt_exchange *exchange, Xt_request *request) {
  XTI_API;
  static const struct Xt_exchange nothing;
  return run(redist, xti_check_pointer(exchange, "exchange") ? &nothing : exchange, request);
}

static struct Xt_exchange plain(int num_arrays, const void **src_data, void **dst_data) {
  return (struct Xt_exchange){.num_arrays = num_arrays, .src_data = src_data, .dst_data = dst_data};
}

int xt_redist_s_exchange(Xt_redist redist, int num_arrays, const void **src_data, void **dst_data) {
  XTI_API;
  struct Xt_exchange call = plain(num_arrays, src_data, dst_data);
  return run(redist, &call, NULL);
}

int xt_redist_s_exchange1(Xt_redist redist, const void *src_data, void *dst_data) {
  XTI_API;
  struct Xt_exchange call = plain(1, &src_data, &dst_data);
  return run(redist, &call, NULL);
}

int xt_redist_a_exchange(Xt_redist redist, int num_arrays, const void **src_data, void **dst_data,
                         Xt_request *request) {
  XTI_API;
  struct Xt_exchange call = plain(num_arrays, src_data, dst_data);
  xti_check_pointer(request, "request");
  return run(redist, &call, request);
}

int xt_redist_a_exchange1(Xt_redist redist, const void *src_data, void *dst_data,
                          Xt_request *request) {
  XTI_API;
  return xt_redist_a_exchange(redist, 1, &src_data, &dst_data, request);
}

int xt_redist_accumulate(Xt_redist redist, int num_arrays, const void **src_data, void **dst_data,
                         Xt_op op, Xt_request *request) {
  XTI_API;
  struct Xt_exchange call = plain(num_arrays, src_data, dst_data);
  xti_check_pointer(call.op = op, "op");
  return run(redist, &call, request);
}

int xt_redist_put(Xt_redist redist, int num_arrays, const void **src_data, Xt_request *request) {
  XTI_API;
  struct Xt_exchange call = plain(num_arrays, src_data, NULL);
  call.halves = XT_PUT_ONLY;
  return run(redist, &call, request);
}

int xt_redist_get(Xt_redist redist, int num_arrays, void **dst_data, Xt_request *request) {
  XTI_API;
  struct Xt_exchange call = plain(num_arrays, NULL, dst_data);
  call.halves = XT_GET_ONLY;
  return run(redist, &call, request);
}
