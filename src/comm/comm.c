#include "comm/comm.h"

#include <sched.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/lock.h"
#include "comm/departure.h"
#include "comm/node.h"
#include "comm/request.h"
#include "comm/service.h"
#include "comm/wait.h"

/* The user's communicator carries a reference to its twin. The key outlives xt_finalize. */
static int twin_key = MPI_KEYVAL_INVALID;

uint64_t xti_comm_next_id(struct xti_comm *comm) { return xti_hash(0, comm->num_ids++) | 1; }

struct xti_comm *xti_comm_retain(struct xti_comm *comm) {
  atomic_fetch_add_explicit(&comm->references, 1, memory_order_relaxed);
  return comm;
}

void xti_comm_release(struct xti_comm *comm) {
  if (!comm) return;
  xti_lock(&xti_twins_lock);
  const bool is_last = atomic_fetch_sub(&comm->references, 1) == 1;
  const bool has_ended = comm->has_ended;
  if (is_last && !has_ended) xti_leave(comm);
  xti_unlock(&xti_twins_lock);
  if (is_last && has_ended) free(comm);
  if (is_last && !has_ended) xti_service_leavers();
}

static int on_comm_free(MPI_Comm freed, int key, void *value, void *state) {
  (void)key;
  (void)state;
  (void)freed;
  struct xti_comm *comm = value;
  comm->user = MPI_COMM_NULL;
  xti_comm_release(comm);
  return MPI_SUCCESS;
}

static void create_key(void) {
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &twin_key, NULL);
}

static int check_user(MPI_Comm user) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (xti_check_running()) return xti_status();
  if (user == MPI_COMM_NULL || user == (MPI_Comm)0)
    return xti_fail(XT_ERR_ARGUMENT, "passed MPI_COMM_NULL");
  pthread_once(&once, create_key);
  return 0;
}

/* It gives only its own failure: the caller may already have one to tell its peers. */
static int duplicate(struct xti_comm *comm, MPI_Comm user, bool nodes_are_known) {
  int is_inter;
  int local_rank;
  MPI_Comm_test_inter(user, &is_inter);
  MPI_Comm_rank(user, &local_rank);
  MPI_Comm_size(user, &comm->local_size);
  comm->is_inter = is_inter;
  int status = xti_mpi(MPI_Comm_dup(user, &comm->handle));
  if (!is_inter) comm->wire = comm->handle;
  if (!status && is_inter) status = xti_mpi(MPI_Intercomm_merge(comm->handle, 0, &comm->wire));
  if (status) return status;
  MPI_Comm_set_errhandler(comm->wire, MPI_ERRORS_RETURN);
  MPI_Comm_rank(comm->wire, &comm->rank);
  MPI_Comm_size(comm->wire, &comm->size);
  comm->local_base = comm->rank - local_rank;
  comm->num_peers = is_inter ? comm->size - comm->local_size : comm->size;
  comm->peer_base = is_inter && comm->local_base == 0 ? comm->local_size : 0;
  return xti_find_node(comm, nodes_are_known);
}

static struct xti_comm *new_twin(MPI_Comm user) {
  int is_inter;
  MPI_Request request;
  MPI_Comm_test_inter(user, &is_inter);
  const int knows_nodes = !is_inter && xti_nodes_are_known(user);
  int all_know_nodes;
  /* This also makes sure that all ranks have come, since MPI_Comm_dup would block where no hang can
   * be diagnosed. */
  if (xti_mpi(
          MPI_Iallreduce(&knows_nodes, &all_know_nodes, 1, MPI_INT, MPI_LAND, user, &request)) ||
      xti_wait_for_first_use(user, &request))
    return NULL;
  xti_service_leavers();
  struct xti_comm *comm = xti_resize_vital(NULL, 1, sizeof *comm);
  *comm = (struct xti_comm){.handle = MPI_COMM_NULL, .wire = MPI_COMM_NULL, .user = MPI_COMM_NULL};
  if (!duplicate(comm, user, all_know_nodes)) {
    atomic_init(&comm->references, 1);
    xti_twin_add(comm);
    return comm;
  }
  if (comm->wire != comm->handle && comm->wire != MPI_COMM_NULL) MPI_Comm_free(&comm->wire);
  if (comm->handle != MPI_COMM_NULL) MPI_Comm_free(&comm->handle);
  free(comm);
  return NULL;
}

struct xti_comm *xti_comm_new_private(MPI_Comm user) {
  return check_user(user) ? NULL : new_twin(user);
}

struct xti_comm *xti_comm_acquire(MPI_Comm user) {
  struct xti_comm *comm;
  int found;
  if (check_user(user) || xti_mpi(MPI_Comm_get_attr(user, twin_key, &comm, &found))) return NULL;
  /* The communicator that a getter has handed out is valid input too. */
  if (!found) comm = xti_twin_of(user);
  if (comm) return xti_comm_retain(comm);
  comm = new_twin(user);
  if (!comm) return NULL;
  comm->user = user;
  MPI_Comm_set_attr(user, twin_key, xti_comm_retain(comm));
  return comm;
}

/* Deleting the attribute may end twins, so the list is not walked meanwhile. */
static void detach_all(void) {
  for (struct xti_comm *comm = xti_twins; comm;) {
    if (comm->user == MPI_COMM_NULL) {
      comm = comm->next;
      continue;
    }
    MPI_Comm_delete_attr(comm->user, twin_key);
    comm = xti_twins;
  }
}

void xti_comms_finalize(void) {
  detach_all();
  xti_lock(&xti_twins_lock);
  for (struct xti_comm *comm = xti_twins; comm; comm = comm->next) {
    comm->finalizations++;
    xti_endpoints_pause(comm);
    xti_announce_finalize(comm);
  }
  xti_service_all(NULL);
  xti_unlock(&xti_twins_lock);
}

/* A request that a mistake has left without a partner must not hold up the job's end. */
static void complete_deferred(void) {
  const double patience = 20;
  double deadline = 0;
  for (int64_t before = 0; xti_num_deferred > 0; sched_yield()) {
    if (xti_num_deferred != before) deadline = MPI_Wtime() + patience;
    if (MPI_Wtime() > deadline) return;
    before = xti_num_deferred;
    xti_deferred_reap();
  }
}

void xti_comms_end(void) {
  xti_lock(&xti_twins_lock);
  for (struct xti_comm *comm = xti_twins; comm; comm = comm->next) {
    xti_endpoints_close(comm);
    xti_leave(comm);
  }
  xti_unlock(&xti_twins_lock);
  while (xti_service_leavers() > 0) sched_yield();
  complete_deferred();
  xti_forget_nodes();
}
