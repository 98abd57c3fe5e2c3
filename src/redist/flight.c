#include "redist/flight.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/lifecycle.h"
#include "comm/wait.h"
#include "op/combine.h"
#include "plan/weigh.h"
#include "redist/report.h"
#include "transport/datatype.h"

static bool finish(Xt_request request, bool wait);

static int count_of(const struct xti_flight *flight, int direction) {
  return flight->runs[direction] ? flight->schedule->count[direction] : 0;
}

static struct xti_transfer *transfers_of(struct xti_flight *flight, int direction) {
  return flight->transfers + (direction == XTI_OUT ? 0 : flight->schedule->count[XTI_OUT]);
}

static int64_t num_transfers(const struct Xt_redist_ *redist) {
  return (int64_t)redist->schedule->count[XTI_OUT] + redist->schedule->count[XTI_IN];
}

static struct xti_flight *new_flight(Xt_redist redist) {
  int64_t count = num_transfers(redist);
  struct xti_flight *flight = xti_resize_vital(
      NULL, (int64_t)sizeof *flight + count * (int64_t)sizeof *flight->transfers, 1);
  *flight = (struct xti_flight){.request = {finish}, .redist = redist};
  for (int64_t i = 0, sends = redist->schedule->count[XTI_OUT]; i < count; i++)
    flight->transfers[i] = (struct xti_transfer){
        .link = i < sends ? &redist->links[XTI_OUT][i] : &redist->links[XTI_IN][i - sends],
        .request = MPI_REQUEST_NULL,
        .persistent = MPI_REQUEST_NULL};
  return flight;
}

struct xti_flight *xti_flight_take(Xt_redist redist, int num_arrays) {
  struct xti_flight *flight = redist->spare_flights;
  if (flight)
    redist->spare_flights = flight->next;
  else
    flight = new_flight(redist);
  const int64_t num_bases = 2 * (int64_t)num_arrays + 1;
  if (num_bases > flight->bases_capacity)
    xti_reserve(&flight->bases, &flight->bases_capacity, num_bases, sizeof(char *));
  flight->abandoned = false;
  return flight;
}

static void recycle(struct xti_flight *flight) {
  Xt_redist redist = flight->redist;
  if (flight->op) xti_op_release(flight->op);
  xti_schedule_release(flight->schedule);
  flight->next = redist->spare_flights;
  redist->spare_flights = flight;
}

void xti_flights_free(Xt_redist redist) {
  while (redist->first_active) {
    struct xti_flight *flight = redist->first_active;
    for (int64_t i = 0; i < num_transfers(redist); i++) xti_transfer_cancel(&flight->transfers[i]);
    redist->first_active = flight->next;
    redist->tag = -1; /* a message may still come, so nobody else may have it */
    recycle(flight);
  }
  for (struct xti_flight *flight; (flight = redist->spare_flights); free(flight)) {
    redist->spare_flights = flight->next;
    for (int64_t i = 0; i < num_transfers(redist); i++)
      xti_transfer_free_buffer(&flight->transfers[i]);
    free(flight->staging);
    free(flight->bases);
  }
}

/* Starting. */

static void prepare(struct xti_flight *flight, int direction, int index) {
  const struct xti_schedule *schedule = flight->schedule;
  struct xti_transfer *transfer = &transfers_of(flight, direction)[index];
  struct xti_message *message = &schedule->routes[direction][index].message;
  transfer->view = (struct xti_view){.message = message};
  if (!flight->abandoned) transfer->view.bases = flight->bases + direction * schedule->num_arrays;
  transfer->size = message->size;
  transfer->transport = xti_link_is_bypassed(transfer->link, message) ? &xti_datatype_transport
                                                                      : transfer->link->transport;
  transfer->op = NULL, transfer->twin = NULL;
  transfer->failed = flight->abandoned;
  transfer->must_copy = flight->overlaps;
  transfer->may_wait = false;
  transfer->done = 0, transfer->status = 0;
  transfer->complete = message->size == 0;
}

static int64_t total_work(const struct xti_flight *flight) {
  const struct xti_schedule *schedule = flight->schedule;
  int self = flight->redist->self[XTI_IN];
  return flight->runs[XTI_OUT] * schedule->bytes[XTI_OUT] +
         flight->runs[XTI_IN] * schedule->bytes[XTI_IN] -
         (self >= 0 ? schedule->routes[XTI_IN][self].message.size : 0);
}

static void stage(struct xti_flight *flight, int index) {
  const struct xti_schedule *schedule = flight->schedule;
  struct xti_transfer *receive = &transfers_of(flight, XTI_IN)[index];
  char **bases = flight->bases + schedule->num_arrays;
  if (xti_reserve(&flight->staging, &flight->staging_size,
                  xti_weighing_buffer_size(schedule->weighing, flight->op), 1)) {
    xti_transfer_fail(receive);
    return;
  }
  bases[schedule->num_arrays] = flight->staging;
  receive->view = xti_weighing_view(schedule->weighing, index, bases, flight->op);
}

static void start_receives(struct xti_flight *flight, bool may_wait) {
  struct xti_transfer *receives = transfers_of(flight, XTI_IN);
  int64_t work = total_work(flight);
  for (int i = 0, count = count_of(flight, XTI_IN); i < count; i++) {
    struct xti_transfer *receive = &receives[i];
    prepare(flight, XTI_IN, i);
    if (receive->complete) continue;
    if (!receive->failed && xti_needs_staging(receive->view.message, flight->op))
      stage(flight, i);
    else
      receive->op = flight->op;
    receive->other_work = work - receive->size;
    receive->may_wait = may_wait && !flight->ordered;
    receive->transport->start_receive(receive);
  }
}

static void start_sends(struct xti_flight *flight) {
  const int *self = flight->redist->self;
  int64_t work = total_work(flight);
  flight->open_sends = 0;
  for (int i = 0, count = count_of(flight, XTI_OUT); i < count; i++) {
    struct xti_transfer *send = &flight->transfers[i];
    prepare(flight, XTI_OUT, i);
    if (send->complete) continue;
    if (i == self[XTI_OUT] && self[XTI_IN] >= 0 && flight->runs[XTI_IN] && !flight->overlaps)
      send->twin = &transfers_of(flight, XTI_IN)[self[XTI_IN]];
    send->other_work = work - send->size;
    send->transport->start_send(send);
    flight->open_sends += !send->complete;
  }
}

/* Has every send finish with the arrays. */
static void read_everything(struct xti_flight *flight) {
  for (int i = 0, count = count_of(flight, XTI_OUT); i < count; i++) {
    struct xti_transfer *send = &flight->transfers[i];
    if (send->done < send->size) send->transport->advance_send(send, send->size);
  }
}

static bool has_received(const struct xti_flight *flight) {
  return flight->receives_applied == count_of(flight, XTI_IN);
}

static bool is_first_to_receive(const struct xti_flight *flight) {
  const struct xti_flight *earlier = flight->redist->first_active;
  while (earlier != flight && has_received(earlier)) earlier = earlier->next;
  return earlier == flight;
}

static void launch(struct xti_flight *flight, bool blocking) {
  Xt_redist redist = flight->redist;
  flight->schedule->references++;
  if (flight->op) xti_op_retain(flight->op);
  flight->receives_applied = 0;
  flight->staging_failed = false;
  flight->step = 0;
  const int64_t chunk = xti_chunk_size(redist->config.mthread_mode);
  flight->num_steps =
      flight->schedule->bytes[XTI_OUT] <= chunk && flight->schedule->largest <= chunk
          ? 1
          : xti_max(xti_ceil_div(flight->schedule->largest, chunk),
                    flight->schedule->bytes[XTI_OUT] / (2 * chunk));
  flight->next = NULL, flight->active = true;
  *(redist->first_active ? &redist->last_active->next : &redist->first_active) = flight;
  redist->last_active = flight;

  if (flight->overlaps) start_sends(flight), read_everything(flight);
  start_receives(flight, blocking && is_first_to_receive(flight));
  if (!flight->overlaps) start_sends(flight);
}

/* Advancing. All messages move by the same fraction in each step, so that what one has brought into
 * the cache is still there for the others: the same levels, fields and edges. */

static int64_t quota(const struct xti_flight *flight, int64_t size) {
  if (flight->step >= flight->num_steps) return size;
  return size / flight->num_steps * flight->step;
}

static bool advance_sends(struct xti_flight *flight, bool may_wait) {
  bool moved = false;
  int open = 0;
  for (int i = 0, count = count_of(flight, XTI_OUT); i < count; i++) {
    struct xti_transfer *send = &flight->transfers[i];
    if (send->complete) continue;
    send->may_wait = may_wait;
    moved |= send->transport->advance_send(send, xti_min(send->size, quota(flight, send->size)));
    open += !send->complete && !send->twin;
  }
  flight->open_sends = open;
  return moved;
}

static void apply_staged(struct xti_flight *flight, int index) {
  const struct xti_schedule *schedule = flight->schedule;
  struct xti_transfer *receive = &transfers_of(flight, XTI_IN)[index];
  if (!xti_needs_staging(&schedule->routes[XTI_IN][index].message, flight->op)) return;
  if (!receive->failed && xti_weighing_apply(schedule->weighing, index, receive->view.bases,
                                             flight->op, !flight->staging_failed))
    xti_transfer_fail(receive);
  flight->staging_failed |= receive->failed;
}

static bool advance_receives(struct xti_flight *flight, bool may_wait) {
  struct xti_transfer *receives = transfers_of(flight, XTI_IN);
  const int count = count_of(flight, XTI_IN);
  bool moved = false;
  for (int i = flight->receives_applied; i < count; i++) {
    struct xti_transfer *receive = &receives[i];
    if (!receive->complete) {
      receive->may_wait = may_wait;
      moved |= receive->transport->advance_receive(
          receive, xti_min(receive->size, quota(flight, receive->size)));
    }
    if (receive->complete && i == flight->receives_applied) {
      if (flight->schedule->weighing) apply_staged(flight, i);
      flight->receives_applied++;
    } else if (flight->ordered) {
      break;
    }
  }
  return moved;
}

static void leave_queue(struct xti_flight *flight, struct xti_flight *before) {
  Xt_redist redist = flight->redist;
  *(before ? &before->next : &redist->first_active) = flight->next;
  if (!flight->next) redist->last_active = before;
  flight->active = false;
  if (flight->abandoned) recycle(flight);
}

/* One step of a flight and of those before it, since each link works in order. Receives go one
 * flight at a time, which also fixes the order of accumulations. */
static bool advance(struct xti_flight *target, bool may_wait) {
  bool moved = false, may_receive = target->runs[XTI_IN];
  for (struct xti_flight *flight = target->redist->first_active, *before = NULL, *next; flight;
       flight = next) {
    next = flight == target ? NULL : flight->next;
    if (flight->step < flight->num_steps) flight->step++, moved = true;
    if (flight->open_sends > 0) moved |= advance_sends(flight, may_wait && flight == target);
    if (may_receive && !has_received(flight)) moved |= advance_receives(flight, may_wait);
    may_receive &= has_received(flight);
    if (flight->open_sends == 0 && has_received(flight))
      leave_queue(flight, before);
    else
      before = flight;
  }
  return moved;
}

/* Does all that needs no peer. */
static void advance_freely(struct xti_flight *flight) {
  bool last_step;
  do {
    last_step = flight->step + 1 >= flight->num_steps;
    advance(flight, false);
  } while (!last_step && flight->active);
}

static void wait_for(struct xti_flight *flight) {
  struct xti_usage *usage = flight->redist->usage;
  for (unsigned polls = 0; flight->active;) {
    double start = usage ? MPI_Wtime() : 0;
    if (advance(flight, true)) {
      polls = 0;
    } else if (flight->active) {
      xti_idle(flight->redist->comm, &polls);
      if (usage) usage->waiting += MPI_Wtime() - start;
    }
  }
}

/* Ending. */

static void report_failure(const struct xti_transfer *transfer) {
  int peer = transfer->link->rank - transfer->link->comm->peer_base;
  if (transfer->transport == &xti_lost_transport)
    xti_record(XT_ERR_PEER, "has a message with rank %d, which failed to make the redist", peer);
  else if (transfer->status == XT_ERR_PEER)
    xti_record(XT_ERR_PEER, "got no data from rank %d, whose side of the exchange failed", peer);
  else if (transfer->status == XT_ERR_MISMATCH)
    xti_record(XT_ERR_MISMATCH,
               "expects %" PRId64
               " bytes from rank %d, which sent another number, or its levels in another order",
               transfer->size, peer);
  else if (transfer->status == XT_ERR_SYSTEM && transfer->transport == &xti_shared_transport)
    xti_record(XT_ERR_SYSTEM, "could not read the memory of rank %d, as it could before", peer);
  else if (transfer->status == XT_ERR_STATE)
    xti_record(XT_ERR_STATE, "waits for a message from itself that it has not put");
  else
    xti_record(transfer->status, "failed in its message with rank %d (status %d)", peer,
               transfer->status);
}

static void conclude(struct xti_flight *flight) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const struct xti_transfer *transfers = transfers_of(flight, direction);
    for (int i = 0, count = count_of(flight, direction); i < count; i++)
      if (transfers[i].status) report_failure(&transfers[i]);
  }
  recycle(flight);
}

static bool finish(Xt_request request, bool wait) {
  struct xti_flight *flight = (struct xti_flight *)request;
  Xt_redist redist = flight->redist;
  double start = redist->usage ? MPI_Wtime() : 0;
  if (!wait && flight->active) advance_freely(flight);
  if (wait || xti_status()) wait_for(flight);
  if (redist->usage) redist->usage->seconds += MPI_Wtime() - start;
  if (flight->active) {
    xti_poll(redist->comm);
    return false;
  }
  conclude(flight);
  xti_redist_release(redist);
  return true;
}

int xti_flight_start(struct xti_flight *flight, Xt_request *request) {
  struct xti_usage *usage = flight->redist->usage;
  double start = usage ? MPI_Wtime() : 0;
  launch(flight, !request);
  if (request) advance_freely(flight);
  if (usage) xti_usage_call(flight->redist, flight->schedule, flight->runs[XTI_OUT]);
  if (request && !xti_status()) {
    flight->redist->references++;
    *request = &flight->request;
  } else {
    wait_for(flight);
    conclude(flight);
  }
  if (usage) usage->seconds += MPI_Wtime() - start;
  return xti_status();
}

void xti_flight_abandon(struct xti_flight *flight) {
  flight->abandoned = true;
  flight->op = NULL;
  flight->overlaps = flight->ordered = false;
  launch(flight, false);
  advance_freely(flight);
}

static Xt_redist deleted;
static pthread_mutex_t deleted_lock = PTHREAD_MUTEX_INITIALIZER;

static void release_deleted(void) {
  for (Xt_redist next; deleted; deleted = next) {
    next = deleted->next_deleted;
    xti_redist_release(deleted);
  }
}

bool xti_flights_keep_abandoned(Xt_redist redist) {
  static struct xti_finalizer finalizer = {.run = release_deleted};
  if (redist->references == 1 && redist->first_active) advance_freely(redist->last_active);
  const struct xti_flight *flight = redist->first_active;
  while (flight && !flight->abandoned) flight = flight->next;
  if (!flight || !xti_running) return false;
  xti_at_finalize(&finalizer);
  pthread_mutex_lock(&deleted_lock);
  redist->next_deleted = deleted, deleted = redist;
  pthread_mutex_unlock(&deleted_lock);
  return true;
}
