#include "comm/wait.h"

#include <sched.h>
#include <string.h>

#include "base/error.h"
#include "base/lock.h"
#include "comm/label.h"
#include "comm/request.h"
#include "comm/service.h"

enum {
  SPINS = 400, /* about 10 microseconds: longer than most waits between two running cores */
  RANKS_PRINTED = 8
};

static const double SERVICE_SECONDS = 0.002;
static const double CHECK_SECONDS = 0.05;
static const double LONG_WAIT_SECONDS = 300;

static void relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

/* A wait on shared memory calls no MPI itself, but a peer may be waiting for one of the user's own
 * messages from this rank. */
static void let_mpi_progress(const struct xti_needs *needs) {
  int found;
  if (needs->endpoint)
    MPI_Iprobe(MPI_ANY_SOURCE, XTI_TAG_NEVER_SENT, needs->endpoint->comm->wire, &found,
               MPI_STATUS_IGNORE);
}

static bool record_lost_need(const struct xti_needs *needs) {
  struct xti_need need;
  for (int i = 0; i < needs->count; i++)
    if (needs->get(needs, i, &need) && xti_need_is_lost(&need, true)) return true;
  return false;
}

static void print_long_wait(const struct xti_needs *needs) {
  char whom[RANKS_PRINTED * 20 + 40] = "";
  char label[XTI_LABEL_SIZE] = "";
  int length = 0;
  for (int i = 0, printed = 0; i < needs->count && printed <= RANKS_PRINTED; i++) {
    struct xti_need need;
    char name[20];
    if (!needs->get(needs, i, &need) || need.kind == XTI_NEED_COLLECTIVE) continue;
    const int size = snprintf(name, sizeof name, " rank %d,", xti_world_rank(need.comm, need.rank));
    if (strstr(whom, name)) continue;
    length += snprintf(whom + length, sizeof whom - (size_t)length, "%.*s", size,
                       printed++ < RANKS_PRINTED ? name : " others,");
  }
  if (needs->endpoint) xti_endpoint_label(needs->endpoint, label);
  xti_warn("has waited five minutes in %s%s%s for%s and goes on waiting", xti_call_name(),
           *label ? " on " : "", label, length ? whom : " the other ranks to make the same call,");
}

static bool diagnose(struct xti_wait *wait, double now) {
  const struct xti_needs *needs = wait->needs;
  xti_lock(&xti_twins_lock);
  if (!wait->search.needs) xti_deadlock_start(&wait->search, needs, wait->start);
  xti_service_all(&wait->search);
  xti_deadlock_advance(&wait->search, now);
  bool is_lost = wait->search.found;
  if (!is_lost && now >= wait->next_check) {
    wait->next_check = now + CHECK_SECONDS;
    is_lost = record_lost_need(needs);
  }
  xti_unlock(&xti_twins_lock);
  if (is_lost && !needs->can_give_up) xti_abort();
  if (!wait->has_printed && now > wait->start + LONG_WAIT_SECONDS) {
    print_long_wait(needs);
    wait->has_printed = true;
  }
  return is_lost;
}

bool xti_wait_idle(struct xti_wait *wait) {
  if (wait->spins < SPINS) {
    wait->spins++;
    relax();
    return false;
  }
  const double now = MPI_Wtime();
  if (wait->spins == SPINS) {
    wait->spins++;
    wait->start = wait->next_check = now;
    wait->next_service = now + SERVICE_SECONDS;
    wait->has_printed = false;
    wait->search.needs = NULL;
  }
  let_mpi_progress(wait->needs);
  sched_yield();
  if (now < wait->next_service) return false;
  wait->next_service = now + SERVICE_SECONDS;
  return diagnose(wait, now);
}

bool xti_wait_is_lost(const struct xti_wait *wait, const struct xti_need *need) {
  xti_lock(&xti_twins_lock);
  const bool is_lost = (wait && wait->search.found) || xti_need_is_lost(need, false);
  xti_unlock(&xti_twins_lock);
  return is_lost;
}

bool xti_look_for_lost_needs(const struct xti_needs *needs, double *next_look) {
  let_mpi_progress(needs);
  const double now = MPI_Wtime();
  if (*next_look == 0) *next_look = now + CHECK_SECONDS;
  if (now < *next_look) return false;
  *next_look = now + CHECK_SECONDS;
  xti_lock(&xti_twins_lock);
  xti_service_all(NULL);
  const bool is_lost = record_lost_need(needs);
  xti_unlock(&xti_twins_lock);
  return is_lost;
}

/* Waits for MPI requests. */

void xti_begin_collective(MPI_Comm wire) {
  struct xti_comm *comm = xti_twin_of(wire);
  if (!comm) return;
  const int64_t begun = atomic_load_explicit(&comm->collectives, memory_order_relaxed);
  atomic_store_explicit(&comm->collectives, begun + 1, memory_order_relaxed);
  xti_call.collective = comm;
}

/* A rank in a collective call watches its parent and its children in a binary tree. */
static bool get_tree_neighbour(const struct xti_needs *needs, int index, struct xti_need *need) {
  (void)needs;
  const struct xti_comm *comm = xti_call.collective;
  if (!xti_twin_is_listed(comm) || comm->has_left) return false;
  const int64_t rank = index == 0 ? (comm->rank - 1) / 2 : 2 * (int64_t)comm->rank + index;
  *need =
      (struct xti_need){XTI_NEED_COLLECTIVE, comm, (int)rank, NULL, (uint64_t)comm->collectives};
  return rank < comm->size;
}

static int wait_for_requests(const struct xti_needs *needs, int count, MPI_Request *requests) {
  struct xti_wait wait;
  int status = 0;
  wait.needs = needs;
  for (int i = 0; i < count; i++) {
    int done = 0;
    int result;
    xti_wait_restart(&wait);
    while ((result = xti_test(&requests[i], &done, MPI_STATUS_IGNORE, false)) == MPI_SUCCESS &&
           !done)
      xti_wait_idle(&wait);
    if (!status) status = xti_mpi(result);
  }
  return status;
}

int xti_wait_all(int count, MPI_Request *requests) {
  const struct xti_needs needs = {
      .count = xti_call.collective ? 3 : 0, .get = get_tree_neighbour, .new_comm = MPI_COMM_NULL};
  return wait_for_requests(&needs, count, requests);
}

int xti_wait_for_first_use(MPI_Comm user, MPI_Request *request) {
  return wait_for_requests(&(struct xti_needs){.new_comm = user}, 1, request);
}

/* Waits for one message. */

struct message_need {
  struct xti_needs needs;
  MPI_Comm wire;
  int source;
};

static bool get_message_need(const struct xti_needs *needs, int index, struct xti_need *need) {
  (void)index;
  const struct message_need *message = (const struct message_need *)needs;
  *need = (struct xti_need){XTI_NEED_MESSAGE, xti_twin_of(message->wire), message->source, NULL, 0};
  return need->comm && message->source >= 0;
}

static struct message_need need_message(MPI_Comm wire, int source) {
  return (struct message_need){{1, get_message_need, NULL, MPI_COMM_NULL, true}, wire, source};
}

int xti_probe(const struct xti_comm *comm, MPI_Comm on, int source, int tag, MPI_Message *claimed,
              MPI_Status *status) {
  const struct message_need message = need_message(comm->wire, source);
  struct xti_wait wait;
  wait.needs = &message.needs;
  xti_wait_restart(&wait);
  do {
    int found = 0;
    const int result = claimed ? MPI_Improbe(source, tag, on, &found, claimed, status)
                               : MPI_Iprobe(source, tag, on, &found, status);
    if (result != MPI_SUCCESS || found) return xti_mpi(result);
  } while (!xti_wait_idle(&wait));
  return xti_status();
}

int xti_wait_for_short_message(MPI_Comm wire, int source, MPI_Request *receive) {
  const struct message_need message = need_message(wire, source);
  struct xti_wait wait;
  wait.needs = &message.needs;
  xti_wait_restart(&wait);
  do {
    int done = 0;
    const int result = xti_test(receive, &done, MPI_STATUS_IGNORE, false);
    if (result != MPI_SUCCESS || done) return xti_mpi(result);
  } while (!xti_wait_idle(&wait));
  MPI_Cancel(receive);
  MPI_Wait(receive, MPI_STATUS_IGNORE);
  return xti_status();
}
