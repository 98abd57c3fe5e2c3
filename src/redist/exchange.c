/* The exchange calls: they check their arguments and start a flight. */
#include "base/error.h"
#include "op/combine.h"
#include "redist/alias.h"
#include "redist/flight.h"
#include "redist/variant.h"

/* No array lies lower, so with byte displacements from here up, NULL is MPI_BOTTOM. */
enum { LOWEST_ADDRESS = 4 << 20 };

static const char *side_name(int direction) {
  return direction == XTI_OUT ? "source" : "destination";
}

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

static int take_addresses(struct xti_flight *flight, int direction, void *const *given) {
  const struct xti_schedule *schedule = flight->schedule;
  char **bases = flight->bases + direction * schedule->num_arrays;
  for (int a = 0; a < schedule->num_arrays; a++) {
    bases[a] = given && flight->runs[direction] ? given[a] : NULL;
    if (bases[a] || !flight->runs[direction]) continue;
    const struct xti_array_use *use = &schedule->arrays[a];
    const struct xti_pattern *used = use->footprint[direction];
    if (used->size > 0 && !(given && use->from_bytes && used->low >= LOWEST_ADDRESS))
      return xti_fail(XT_ERR_ARGUMENT, "passed NULL for %s array %d of %d", side_name(direction),
                      a + 1, schedule->num_arrays);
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

static int plan(struct xti_flight *flight, const struct Xt_exchange *call) {
  bool is_plain = !call->num_fields && !call->num_levels && !call->src_shapes && !call->dst_shapes;
  struct xti_schedule *schedule =
      is_plain ? flight->schedule : xti_variant_for(flight->redist, call, flight->runs);
  if (!schedule) return xti_status();
  flight->schedule = schedule;
  flight->op = flight->runs[XTI_IN] ? call->op : NULL;
  if (take_addresses(flight, XTI_OUT, (void *const *)call->src_data) ||
      take_addresses(flight, XTI_IN, call->dst_data) ||
      (flight->op && check_op(schedule, flight->op)))
    return xti_status();
  int aliases = xti_alias_check(schedule, flight->bases, flight->runs);
  if (aliases < 0) return xti_status();
  flight->overlaps = aliases & XTI_READ_MEETS_WRITE;
  flight->ordered = flight->runs[XTI_IN] && (schedule->collides || aliases & XTI_WRITES_MEET);
  if (!flight->ordered || flight->op) return 0;
  return xti_fail(XT_ERR_COLLISION, "would put two values in one place of %s",
                  schedule->collides ? "its destination; only an operator can combine them"
                                     : "two destination arrays that overlap");
}

static int run(Xt_redist redist, const struct Xt_exchange *call, Xt_request *request) {
  if (request) *request = XT_REQUEST_NULL;
  if (!redist || !xti_running) return xti_redist_check(redist);
  bool counts_right = !check_choices(call, redist->schedule->num_arrays);
  struct xti_flight *flight = xti_flight_take(redist, counts_right ? call->num_arrays : 0);
  flight->schedule = redist->schedule;
  flight->runs[XTI_OUT] = call->halves != XT_GET_ONLY;
  flight->runs[XTI_IN] = call->halves != XT_PUT_ONLY;
  if (!xti_status() && !plan(flight, call)) return xti_flight_start(flight, request);
  xti_flight_abandon(flight);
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

static bool finish(Xt_request *request, bool wait) {
  if (*request && !(*request)->finish(*request, wait)) return false;
  *request = XT_REQUEST_NULL;
  return true;
}

int xt_request_wait(Xt_request *request) {
  XTI_API;
  if (!xti_check_pointer(request, "request")) finish(request, true);
  return xti_status();
}

int xt_request_test(Xt_request *request, int *flag) {
  XTI_API;
  if (!xti_check_pointer(request, "request") && !xti_check_pointer(flag, "flag"))
    *flag = finish(request, false);
  return xti_status();
}
