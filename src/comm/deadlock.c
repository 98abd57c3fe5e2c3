#include "comm/deadlock.h"

#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/lifecycle.h"
#include "comm/departure.h"
#include "comm/label.h"

enum {
  QUICK_ROUNDS = 8,    /* a second apart; the interval then doubles up to a minute */
  MAX_ADDRESSEES = 64, /* of one probe; a wait with more needs takes them in turn */
  FREE_PASSES = 32     /* in a second; beyond these, only a probe of higher priority is passed on */
};

void xti_deadlock_start(struct xti_deadlock_search *search, const struct xti_needs *needs,
                        double now) {
  static uint64_t num_started;
  memset(search, 0, offsetof(struct xti_deadlock_search, passed));
  search->needs = needs;
  search->id =
      xti_hash(xti_hash((uint64_t)getpid(), ++num_started), (uint64_t)xti_own_world_rank());
  search->next_round = now + 1;
}

/* Sending. */

static void add_self(struct xti_probe *probe, const struct xti_needs *needs) {
  char label[XTI_LABEL_SIZE] = "";
  char entry[200];
  if (needs->endpoint) xti_endpoint_label(needs->endpoint, label);
  const int length =
      snprintf(entry, sizeof entry, "%srank %d in %.80s%s%s", probe->num_ranks ? ", " : "",
               xti_own_world_rank(), xti_call_name(), needs->endpoint ? " on " : "", label);
  const size_t used = strlen(probe->path);
  const char *const ellipsis = ", ...";
  if (used + (size_t)length + strlen(ellipsis) < sizeof probe->path)
    memcpy(probe->path + used, entry, (size_t)length + 1);
  else if (probe->path[used - 1] != '.')
    memcpy(probe->path + used, ellipsis, strlen(ellipsis) + 1);
  probe->num_ranks++;
  probe->has_exit |= needs->can_give_up;
  /* Another thread could still make the call that is needed. */
  probe->is_certain &= !xti_thread_multiple;
}

static void send_for(const struct xti_need *need, struct xti_control_message *message) {
  const struct xti_connection *connection = need->connection;
  if (need->rank == need->comm->rank) return;
  message->probe.need = (int)need->kind;
  message->probe.number = need->number;
  if (need->kind == XTI_NEED_HELLO) {
    /* A late peer answers without sending a hello of its own. */
    message->tag = connection->state == XTI_DEFERRED ? -1 : connection->endpoint->hello_tag;
    message->serial = connection->endpoint->serial;
  } else if (connection) {
    message->tag = connection->peer_tag;
    message->serial = connection->peer_serial;
  }
  xti_control_send(need->comm, need->rank, message);
  xti_expect_answer();
}

static void send_to_needed(const struct xti_needs *needs, struct xti_control_message *message) {
  /* Two rounds in a row take the same needs, so that a probe can come back twice. */
  const int64_t first = (int64_t)(message->probe.round / 2) * MAX_ADDRESSEES;
  for (int i = 0, sent = 0; i < needs->count && sent < MAX_ADDRESSEES; i++) {
    struct xti_need need;
    if (!needs->get(needs, (int)((first + i) % needs->count), &need)) continue;
    send_for(&need, message);
    sent++;
  }
}

void xti_deadlock_advance(struct xti_deadlock_search *search, double now) {
  if (now < search->next_round) return;
  const int64_t doublings = xti_min(xti_max(++search->round - QUICK_ROUNDS, 0), 6);
  search->next_round = now + (double)(1 << doublings);
  struct xti_control_message message = {.kind = XTI_CONTROL_PROBE};
  message.probe.origin = search->id;
  message.probe.round = search->round;
  message.probe.is_certain = true;
  add_self(&message.probe, search->needs);
  send_to_needed(search->needs, &message);
}

/* Receiving. */

/* Whether this rank has yet to start what the probe's sender needs. */
static bool holds_up(const struct xti_needs *needs, const struct xti_comm *comm, int rank,
                     const struct xti_control_message *message) {
  const struct xti_probe *probe = &message->probe;
  switch (probe->need) {
  case XTI_NEED_HELLO: return !xti_hello_is_answered(comm, rank, message->tag, message->serial);
  case XTI_NEED_MESSAGE: return true;
  case XTI_NEED_COLLECTIVE: return (uint64_t)comm->collectives < probe->number;
  case XTI_NEED_FIRST_USE: return needs->new_comm == MPI_COMM_NULL;
  default: {
    const struct xti_connection *connection = xti_connection_find(comm, rank, message);
    return connection && connection->state != XTI_CLOSED &&
           connection->started[!probe->need] <= probe->number;
  }
  }
}

/* The ranks in a collective call pass a probe along a tree, until it finds one that is missing. */
static bool is_in_same_collective(const struct xti_needs *needs, const struct xti_comm *comm,
                                  const struct xti_probe *probe) {
  struct xti_need need;
  for (int i = 0; probe->need == XTI_NEED_COLLECTIVE && i < needs->count; i++)
    if (needs->get(needs, i, &need))
      return need.kind == XTI_NEED_COLLECTIVE && need.comm == comm && need.number == probe->number;
  return false;
}

static bool is_member(MPI_Comm new_comm, const struct xti_comm *comm, int rank) {
  MPI_Group own;
  MPI_Group other;
  int translated = MPI_UNDEFINED;
  int is_inter;
  MPI_Comm_test_inter(new_comm, &is_inter);
  MPI_Comm_group(comm->wire, &own);
  for (int remote = 0; remote <= is_inter && translated == MPI_UNDEFINED; remote++) {
    (remote ? MPI_Comm_remote_group : MPI_Comm_group)(new_comm, &other);
    MPI_Group_translate_ranks(own, 1, &rank, other, &translated);
    MPI_Group_free(&other);
  }
  MPI_Group_free(&own);
  return translated != MPI_UNDEFINED;
}

static const struct xti_passed_probe *find_passed(const struct xti_deadlock_search *search,
                                                  const struct xti_probe *probe) {
  for (int i = 0; i < xti_min(search->num_passed, XTI_PROBES_KEPT); i++)
    if (search->passed[i].origin == probe->origin && search->passed[i].round == probe->round)
      return &search->passed[i];
  return NULL;
}

/* The newest wait is the one that closes a circle, so its probes go first. */
static bool may_pass(struct xti_deadlock_search *search, const struct xti_probe *probe) {
  const uint64_t priority = (uint64_t)probe->round << 40 | probe->origin >> 24;
  const double now = MPI_Wtime();
  if (now > search->second_ends) {
    search->second_ends = now + 1;
    search->num_this_second = 0;
    search->best_this_second = UINT64_MAX;
  }
  const bool is_best = priority < search->best_this_second;
  if (is_best) search->best_this_second = priority;
  return ++search->num_this_second <= FREE_PASSES || is_best;
}

static void pass_on(struct xti_deadlock_search *search, const struct xti_comm *comm, int rank,
                    struct xti_control_message *message) {
  struct xti_probe *probe = &message->probe;
  if (find_passed(search, probe) || !may_pass(search, probe)) return;
  search->passed[search->num_passed++ % XTI_PROBES_KEPT] =
      (struct xti_passed_probe){probe->origin, probe->round, rank, comm};
  const struct xti_needs *needs = search->needs;
  add_self(probe, needs);
  send_to_needed(needs, message);
  /* A new communicator has no twin yet, so its ranks can be reached only the way they came. */
  if (needs->new_comm != MPI_COMM_NULL && is_member(needs->new_comm, comm, rank))
    send_for(&(struct xti_need){.kind = XTI_NEED_FIRST_USE, .comm = comm, .rank = rank}, message);
}

/* A wait that cannot be given up may still end, if another on the circle can. */
static void declare_circle(struct xti_deadlock_search *search, const struct xti_probe *probe) {
  if (!search->needs->can_give_up && probe->has_exit && xti_handler_is_set()) return;
  xti_record(XT_ERR_DEADLOCK, "is in a circle of %d ranks, each of which waits for the next: %s",
             probe->num_ranks, probe->path);
  search->found = true;
}

static void handle_return(struct xti_deadlock_search *search, const struct xti_comm *comm, int rank,
                          struct xti_control_message *message) {
  const struct xti_probe *probe = &message->probe;
  if (probe->num_blocking == 0 || probe->round <= search->last_return) return;
  const bool is_second = search->last_return > 0;
  search->last_return = probe->round;
  if (!is_second) return;
  if (probe->is_certain) {
    message->kind = XTI_CONTROL_CIRCLE;
    xti_control_send(comm, rank, message);
    declare_circle(search, probe);
  } else if (!search->has_warned) {
    xti_warn("is in a circle of ranks that only another thread can break: %s", probe->path);
    search->has_warned = true;
  }
}

/* The news of a circle retraces the probe's path, backwards. */
static void handle_circle(struct xti_deadlock_search *search,
                          const struct xti_control_message *message) {
  const struct xti_passed_probe *passed = find_passed(search, &message->probe);
  if (!passed) return;
  if (xti_twin_is_listed(passed->comm)) xti_control_send(passed->comm, passed->rank, message);
  declare_circle(search, &message->probe);
}

void xti_deadlock_handle(struct xti_deadlock_search *search, const struct xti_comm *comm, int rank,
                         struct xti_control_message *message) {
  if (message->kind == XTI_CONTROL_CIRCLE) {
    if (search) handle_circle(search, message);
    return;
  }
  if (xti_tell_if_departed(comm, rank) || !search || search->found) return;
  struct xti_probe *probe = &message->probe;
  if (holds_up(search->needs, comm, rank, message))
    probe->num_blocking++;
  else if (!is_in_same_collective(search->needs, comm, probe))
    return;
  if (probe->origin == search->id)
    handle_return(search, comm, rank, message);
  else
    pass_on(search, comm, rank, message);
}
