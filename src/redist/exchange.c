/* An exchange starts a transfer on each link, and advances them all by the same fraction in each
 * step, so that what one has brought into the cache is still there for the others: the same levels,
 * fields and edges. A redist's exchanges receive one after another, which fixes the order of
 * accumulations. A call looks only at its own sends and at the head of that queue, so its cost does
 * not grow with the number of live requests. */
#include "redist/exchange.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "comm/wait.h"
#include "op/combine.h"
#include "plan/weigh.h"
#include "redist/give_up.h"
#include "redist/offload.h"
#include "redist/usage.h"
#include "transport/pool.h"

enum { MAX_SPARE = 8, STATE_ALIGNMENT = 16, SMALL_MESSAGE = 4096 };

static bool is_complete(const struct xti_exchange *exchange) {
  return exchange->open_sends == 0 && !exchange->is_receiving;
}

/* Memory. */

static size_t aligned(size_t size) {
  return (size + STATE_ALIGNMENT - 1) & -(size_t)STATE_ALIGNMENT;
}

static struct xti_exchange *new_exchange(Xt_redist redist) {
  const int *count = redist->schedule->count;
  size_t offset =
      aligned(sizeof(struct xti_exchange) +
              ((size_t)count[XTI_OUT] + (size_t)count[XTI_IN]) * sizeof(struct xti_transfer));
  size_t size = offset;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < count[direction]; i++)
      size += aligned(redist->links[direction][i].transport->transfer_size);
  struct xti_exchange *exchange = xti_resize_vital(NULL, 1, size);
  *exchange = (struct xti_exchange){.redist = redist};
  struct xti_transfer *transfer = exchange->transfers;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < count[direction]; i++) {
      struct xti_link *link = &redist->links[direction][i];
      *transfer++ = (struct xti_transfer){.link = link, .state = (char *)exchange + offset};
      offset += aligned(link->transport->transfer_size);
    }
  return exchange;
}

static void free_exchange(struct xti_exchange *exchange) {
  free(exchange->bases);
  free(exchange);
}

struct xti_exchange *xti_exchange_take(Xt_redist redist, int num_arrays) {
  struct xti_exchange *exchange = redist->spare;
  if (exchange) {
    redist->spare = exchange->next;
    redist->num_spare--;
  } else {
    exchange = new_exchange(redist);
  }
  const int64_t num_bases = 2 * (int64_t)num_arrays + 1;
  if (num_bases > exchange->bases_capacity)
    xti_reserve(&exchange->bases, &exchange->bases_capacity, num_bases, sizeof(char *));
  exchange->refused = false;
  return exchange;
}

static void recycle(struct xti_exchange *exchange) {
  Xt_redist redist = exchange->redist;
  if (exchange->offload) xti_offload_end(exchange);
  if (exchange->op) xti_op_release(exchange->op);
  if (exchange->staging) xti_buffer_return(exchange->staging);
  if (exchange->failure) free(exchange->failure);
  exchange->staging = NULL;
  exchange->failure = NULL;
  xti_schedule_release(exchange->schedule);
  if (redist->num_spare == MAX_SPARE) {
    free_exchange(exchange);
    return;
  }
  exchange->next = redist->spare;
  redist->spare = exchange;
  redist->num_spare++;
}

static void stop_receiving(Xt_redist redist) {
  struct xti_exchange *first = redist->first_receiving;
  redist->first_receiving = first->next;
  first->is_receiving = false;
  if (first->refused) recycle(first);
}

void xti_exchanges_free(Xt_redist redist) {
  while (redist->first_receiving) {
    struct xti_exchange *refused = redist->first_receiving;
    struct xti_transfer *receives = xti_transfers_of(refused, XTI_IN);
    for (int i = 0; i < xti_num_transfers(refused, XTI_IN); i++)
      if (!receives[i].complete) receives[i].link->transport->cancel(&receives[i]);
    stop_receiving(redist);
  }
  while (redist->spare) {
    struct xti_exchange *exchange = redist->spare;
    redist->spare = exchange->next;
    free_exchange(exchange);
  }
}

/* Starting. */

/* Returns whether there is anything to start. */
static bool prepare(struct xti_exchange *exchange, int direction, int index, int64_t work) {
  const struct xti_schedule *schedule = exchange->schedule;
  struct xti_transfer *transfer = &xti_transfers_of(exchange, direction)[index];
  struct xti_message *message = &schedule->routes[direction][index].message;
  const struct xti_problem *problem = transfer->link->problem;
  transfer->view = (struct xti_view){.message = message};
  if (!exchange->refused) transfer->view.bases = exchange->bases + direction * schedule->num_arrays;
  transfer->distinct = schedule->routes[direction][index].distinct;
  transfer->size = message->size;
  transfer->other_work = work - message->size;
  transfer->op = NULL;
  transfer->must_copy = exchange->overlaps;
  transfer->never_waits = exchange->refused || !exchange->runs[XTI_IN];
  transfer->is_blocking = false;
  transfer->own_receive = NULL;
  transfer->done = 0;
  transfer->problem = message->size > 0 ? problem : NULL;
  transfer->failed = exchange->refused || transfer->problem;
  transfer->complete = message->size == 0 || problem;
  if (exchange->offload) xti_offload_redirect(exchange, transfer);
  if (!transfer->complete) transfer->number = transfer->link->connection->started[direction]++;
  return !transfer->complete;
}

static int64_t total_work(const struct xti_exchange *exchange) {
  const struct xti_schedule *schedule = exchange->schedule;
  const int self = exchange->redist->self[XTI_IN];
  return exchange->runs[XTI_OUT] * schedule->bytes[XTI_OUT] +
         exchange->runs[XTI_IN] * schedule->bytes[XTI_IN] -
         (self >= 0 ? schedule->routes[XTI_IN][self].message.size : 0);
}

static bool multiplies(const struct xti_exchange *exchange) {
  return exchange->schedule->num_products > 0 && exchange->runs[XTI_IN] && !exchange->refused &&
         !exchange->gpu_stores;
}

static bool needs_staging(const struct xti_exchange *exchange, const struct xti_message *message) {
  return xti_needs_staging(message, exchange->op) && !exchange->gpu_stores;
}

static bool take_staging(struct xti_exchange *exchange) {
  const struct xti_schedule *schedule = exchange->schedule;
  if (!exchange->staging)
    exchange->staging = xti_buffer_take(xti_weighing_buffer_size(schedule->weighing, exchange->op));
  if (exchange->staging) exchange->bases[2 * schedule->num_arrays] = exchange->staging->data;
  return exchange->staging;
}

static void stage(struct xti_exchange *exchange, int index) {
  const struct xti_schedule *schedule = exchange->schedule;
  struct xti_transfer *receive = &xti_transfers_of(exchange, XTI_IN)[index];
  char **bases = exchange->bases + schedule->num_arrays;
  if (!take_staging(exchange)) {
    xti_transfer_fail(receive, NULL);
    return;
  }
  receive->view = xti_weighing_view(schedule->weighing, index, bases, exchange->op);
}

static void start_receives(struct xti_exchange *exchange, bool is_blocking) {
  struct xti_transfer *receives = xti_transfers_of(exchange, XTI_IN);
  const int64_t work = total_work(exchange);
  for (int i = 0, count = xti_num_transfers(exchange, XTI_IN); i < count; i++) {
    struct xti_transfer *receive = &receives[i];
    if (!prepare(exchange, XTI_IN, i, work)) continue;
    if (!receive->failed && needs_staging(exchange, receive->view.message))
      stage(exchange, i);
    else if (!exchange->gpu_stores)
      receive->op = exchange->op;
    receive->is_blocking = is_blocking;
    receive->link->transport->start[XTI_IN](receive);
  }
}

static inline void start_send(struct xti_exchange *exchange, int index, int64_t work) {
  const int *self = exchange->redist->self;
  struct xti_transfer *send = &exchange->transfers[index];
  if (!prepare(exchange, XTI_OUT, index, work)) return;
  if (index == self[XTI_OUT] && self[XTI_IN] >= 0 && exchange->runs[XTI_IN] && !exchange->overlaps)
    send->own_receive = &xti_transfers_of(exchange, XTI_IN)[self[XTI_IN]];
  send->link->transport->start[XTI_OUT](send);
  exchange->open_sends += !send->complete;
}

/* All but number `left_out`, which may be -1. They start at this rank's own number and wrap around,
 * or all ranks would send to the lowest at once. */
static void start_sends(struct xti_exchange *exchange, int left_out) {
  const int64_t work = total_work(exchange);
  exchange->open_sends = 0;
  const int count = xti_num_transfers(exchange, XTI_OUT);
  for (int left = count, i = exchange->redist->first_send; left > 0; left--) {
    if (i == count) i = 0;
    if (i != left_out) start_send(exchange, i, work);
    i++;
  }
}

/* Has every send finish with the arrays. */
static void read_everything(struct xti_exchange *exchange) {
  for (int i = 0, count = xti_num_transfers(exchange, XTI_OUT); i < count; i++) {
    struct xti_transfer *send = &exchange->transfers[i];
    if (!send->complete) send->link->transport->advance[XTI_OUT](send, send->size);
  }
}

/* Receives come first, so that a large message finds its place ready. Small ones need none, and are
 * sent first so that they travel while the receives are started. */
static void start_transfers(struct xti_exchange *exchange, bool receives_block) {
  if (exchange->overlaps) {
    start_sends(exchange, -1);
    read_everything(exchange);
    start_receives(exchange, receives_block);
  } else if (exchange->schedule->largest <= SMALL_MESSAGE) {
    const int self = exchange->runs[XTI_OUT] ? exchange->redist->self[XTI_OUT] : -1;
    start_sends(exchange, self);
    start_receives(exchange, receives_block);
    if (self >= 0) start_send(exchange, self, total_work(exchange));
  } else {
    start_receives(exchange, receives_block);
    start_sends(exchange, -1);
  }
}

static int64_t count_steps(const struct xti_exchange *exchange) {
  const struct xti_schedule *schedule = exchange->schedule;
  const int64_t chunk = xti_chunk_size(exchange->redist->config.mthread_mode);
  if (schedule->bytes[XTI_OUT] <= chunk && schedule->largest <= chunk) return 1;
  return xti_max(xti_ceil_div(schedule->largest, chunk), schedule->bytes[XTI_OUT] / (2 * chunk));
}

static void prepare_pool(const struct xti_exchange *exchange) {
  Xt_redist redist = exchange->redist;
  int64_t bytes = exchange->schedule->bytes[XTI_OUT] + exchange->schedule->bytes[XTI_IN];
  if (multiplies(exchange))
    bytes += xti_weighing_buffer_size(exchange->schedule->weighing, exchange->op);
  if (xti_num_deferred > 0) xti_deferred_reap();
  if (bytes < XTI_POOL_BOUND / 2) return;
  redist->largest_exchange = xti_max(redist->largest_exchange, bytes);
  xti_pool_expect(bytes);
}

/* An operator has nothing to combine there, so it leaves those places alone. */
static void store_fills(const struct xti_exchange *exchange) {
  const struct xti_schedule *schedule = exchange->schedule;
  if (exchange->runs[XTI_IN] && !exchange->op && !exchange->refused && !exchange->gpu_stores)
    xti_fills_store(&schedule->fills, exchange->bases + schedule->num_arrays);
}

static void launch(struct xti_exchange *exchange, bool blocking) {
  Xt_redist redist = exchange->redist;
  exchange->schedule->references++;
  if (exchange->op) xti_op_retain(exchange->op);
  exchange->receives_applied = 0;
  exchange->staging_failed = false;
  exchange->step = 0;
  exchange->num_steps = count_steps(exchange);
  exchange->next_look = 0;
  prepare_pool(exchange);

  const bool is_first = !redist->first_receiving;
  exchange->is_receiving =
      xti_num_transfers(exchange, XTI_IN) > 0 || multiplies(exchange) || exchange->gpu_stores;
  if (exchange->is_receiving) {
    exchange->next = NULL;
    *(is_first ? &redist->first_receiving : &redist->last_receiving->next) = exchange;
    redist->last_receiving = exchange;
  }
  start_transfers(exchange, blocking && is_first && !exchange->ordered);
  if (exchange->schedule->fills.count > 0) store_fills(exchange);
}

/* Advancing. */

static int64_t limit_of(const struct xti_exchange *exchange, int64_t size) {
  if (exchange->step >= exchange->num_steps) return size;
  return size / exchange->num_steps * exchange->step;
}

static bool advance_sends(struct xti_exchange *exchange, bool is_blocking) {
  bool moved = false;
  int open = 0;
  for (int i = 0, count = xti_num_transfers(exchange, XTI_OUT); i < count; i++) {
    struct xti_transfer *send = &exchange->transfers[i];
    if (send->complete) continue;
    send->is_blocking = is_blocking;
    moved |= send->link->transport->advance[XTI_OUT](send, limit_of(exchange, send->size));
    open += !send->complete && !send->own_receive;
  }
  exchange->open_sends = open;
  return moved;
}

static void apply_staged(struct xti_exchange *exchange, int index) {
  const struct xti_schedule *schedule = exchange->schedule;
  struct xti_transfer *receive = &xti_transfers_of(exchange, XTI_IN)[index];
  if (!needs_staging(exchange, &schedule->routes[XTI_IN][index].message)) return;
  if (!receive->failed && xti_weighing_apply(schedule->weighing, index, receive->view.bases,
                                             exchange->op, !exchange->staging_failed))
    xti_transfer_fail(receive, NULL);
  exchange->staging_failed |= receive->failed;
}

static bool advance_receives(struct xti_exchange *exchange, bool is_blocking) {
  struct xti_transfer *receives = xti_transfers_of(exchange, XTI_IN);
  bool moved = false;
  for (int i = exchange->receives_applied, count = xti_num_transfers(exchange, XTI_IN); i < count;
       i++) {
    struct xti_transfer *receive = &receives[i];
    if (!receive->complete) {
      receive->is_blocking = is_blocking;
      moved |=
          receive->link->transport->advance[XTI_IN](receive, limit_of(exchange, receive->size));
    }
    if (receive->complete && i == exchange->receives_applied) {
      if (exchange->schedule->weighing) apply_staged(exchange, i);
      exchange->receives_applied++;
    } else if (exchange->ordered) {
      break;
    }
  }
  return moved;
}

/* A remap with a failed message leaves its destination alone. */
static void multiply(struct xti_exchange *exchange) {
  const struct xti_schedule *schedule = exchange->schedule;
  if (!exchange->staging_failed && take_staging(exchange))
    xti_weighing_multiply(schedule->weighing, exchange->bases + schedule->num_arrays, exchange->op);
  xti_keep_failure(exchange);
}

/* One step of an exchange, and of the receives that come before its own. */
static bool advance(struct xti_exchange *exchange, bool is_blocking) {
  bool moved = exchange->step < exchange->num_steps;
  exchange->step += moved;
  if (exchange->open_sends > 0) moved |= advance_sends(exchange, is_blocking);
  xti_keep_failure(exchange);
  while (exchange->is_receiving) {
    struct xti_exchange *first = exchange->redist->first_receiving;
    moved |= advance_receives(first, is_blocking);
    xti_keep_failure(first);
    if (first->receives_applied < xti_num_transfers(first, XTI_IN)) break;
    if (multiplies(first)) multiply(first);
    if (first->gpu_stores) xti_offload_unpack(first);
    stop_receiving(exchange->redist);
  }
  return moved;
}

/* Does all that needs no peer. */
static void advance_freely(struct xti_exchange *exchange) {
  do advance(exchange, false);
  while (exchange->step < exchange->num_steps && !is_complete(exchange));
}

static void count_call(const struct xti_exchange *exchange, struct xti_usage *usage) {
  usage->calls++;
  for (int i = 0; i < xti_num_transfers(exchange, XTI_OUT); i++) {
    const struct xti_link *link = &exchange->redist->links[XTI_OUT][i];
    const struct xti_message *message = &exchange->schedule->routes[XTI_OUT][i].message;
    usage->bytes += message->size;
    if (link->connection->rank != exchange->redist->comm->rank)
      usage->transports |= 1U << link->transport->kind(link, message);
  }
}

void xti_exchange_start(struct xti_exchange *exchange, bool blocking) {
  if (exchange->redist->usage) count_call(exchange, exchange->redist->usage);
  launch(exchange, blocking);
  xti_keep_failure(exchange);
  if (!blocking) advance_freely(exchange);
}

void xti_exchange_refuse(struct xti_exchange *exchange) {
  exchange->refused = true;
  exchange->op = NULL;
  exchange->overlaps = exchange->ordered = false;
  launch(exchange, false);
  exchange->step = exchange->num_steps;
  advance_sends(exchange, false);
  if (!exchange->is_receiving) recycle(exchange);
}

/* Waiting. */

/* For the run report. The wait is put down to the peer whose transfer was the last to complete. */
struct idle_time {
  double seconds;
  int first_open; /* among the transfers */
  const struct xti_connection *last_awaited;
};

static void count_idle_time(struct idle_time *idle, const struct xti_needs *needs, double start) {
  struct xti_need need;
  while (idle->first_open < needs->count && !needs->get(needs, idle->first_open, &need))
    idle->first_open++;
  if (idle->first_open < needs->count) idle->last_awaited = need.connection;
  idle->seconds += MPI_Wtime() - start;
}

void xti_exchange_wait(struct xti_exchange *exchange) {
  struct xti_usage *usage = exchange->redist->usage;
  const struct xti_exchange_needs needs = xti_exchange_needs(exchange);
  struct xti_wait wait;
  wait.needs = &needs.needs;
  struct idle_time idle = {0};
  xti_wait_restart(&wait);
  while (!is_complete(exchange)) {
    const double start = usage ? MPI_Wtime() : 0;
    if (advance(exchange, true)) {
      xti_wait_restart(&wait);
    } else if (!is_complete(exchange)) {
      if (xti_wait_idle(&wait)) xti_exchange_give_up(exchange, &wait);
      if (usage) count_idle_time(&idle, &needs.needs, start);
    }
  }
  if (idle.last_awaited) xti_usage_add_wait(usage, idle.last_awaited, idle.seconds);
}

bool xti_exchange_test(struct xti_exchange *exchange) {
  if (!is_complete(exchange)) advance(exchange, false);
  if (is_complete(exchange)) return true;
  const struct xti_exchange_needs needs = xti_exchange_needs(exchange);
  if (xti_look_for_lost_needs(&needs.needs, &exchange->next_look))
    xti_exchange_give_up(exchange, NULL);
  return false;
}

/* Ending. */

static void record_problem(const struct xti_transfer *transfer) {
  const struct xti_problem *problem = transfer->problem;
  const int peer = transfer->link->connection->rank - xti_link_comm(transfer->link)->peer_base;
  if (problem == &xti_size_differs)
    xti_record(problem->status, "expects %" PRId64 " bytes %s %d%s", transfer->size,
               problem->before, peer, problem->after);
  else
    xti_record(problem->status, "%s %d%s", problem->before, peer, problem->after);
}

void xti_exchange_conclude(struct xti_exchange *exchange) {
  if (exchange->failure) xti_fail_like(exchange->failure);
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const struct xti_transfer *transfers = xti_transfers_of(exchange, direction);
    for (int i = 0, count = xti_num_transfers(exchange, direction); i < count; i++)
      if (transfers[i].problem) record_problem(&transfers[i]);
  }
  recycle(exchange);
}
