#include "comm/comm.h"

#include <limits.h>
#include <string.h>
#include <time.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/lifecycle.h"
#include "comm/agree.h"

enum { LEAST_TAG_BOUND = 32767 };

/* The user's communicator carries a counted reference to its twin, and `handle` an uncounted one,
 * so that it too is valid input. The key outlives xt_finalize, as objects may. */
static int twin_key = MPI_KEYVAL_INVALID;
static struct xti_comm *attached; /* all whose `user` is set */
static pthread_mutex_t attached_lock = PTHREAD_MUTEX_INITIALIZER;
static int tag_bound;

uint64_t xti_comm_next_id(struct xti_comm *comm) {
  return xti_hash(xti_hash(0, (uint64_t)comm->birth), comm->num_ids++) | 1;
}

struct xti_comm *xti_comm_retain(struct xti_comm *comm) {
  atomic_fetch_add_explicit(&comm->references, 1, memory_order_relaxed);
  return comm;
}

/* A mistake can leave a message that nobody receives. It must not match a later user of its tag,
 * or of the context that MPI recycles. */
static void discard_strays(MPI_Comm wire, int tag) {
  MPI_Message message;
  MPI_Status status;
  for (int found, bytes;
       MPI_Improbe(MPI_ANY_SOURCE, tag, wire, &found, &message, &status) == MPI_SUCCESS && found;) {
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    void *room = bytes > 0 ? malloc((size_t)bytes) : NULL;
    MPI_Mrecv(room, room ? bytes : 0, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    free(room);
  }
}

static void free_communicators(struct xti_comm *comm) {
  if (comm->wire != comm->handle && comm->wire != MPI_COMM_NULL) MPI_Comm_free(&comm->wire);
  if (comm->handle != MPI_COMM_NULL) MPI_Comm_free(&comm->handle);
}

void xti_comm_release(struct xti_comm *comm) {
  if (!comm || atomic_fetch_sub(&comm->references, 1) > 1) return;
  discard_strays(comm->wire, MPI_ANY_TAG);
  /* While a request is pending, MPI would put off the callback until `comm` is gone. */
  MPI_Comm_delete_attr(comm->handle, twin_key);
  free_communicators(comm);
  pthread_mutex_destroy(&comm->lock);
  free(comm->lent_tags);
  free(comm);
}

static int on_comm_free(MPI_Comm freed, int key, void *value, void *state) {
  (void)key, (void)state;
  struct xti_comm *comm = value;
  if (freed != comm->user) return MPI_SUCCESS;
  pthread_mutex_lock(&attached_lock);
  *(comm->previous ? &comm->previous->next : &attached) = comm->next;
  if (comm->next) comm->next->previous = comm->previous;
  comm->user = MPI_COMM_NULL;
  pthread_mutex_unlock(&attached_lock);
  xti_comm_release(comm);
  return MPI_SUCCESS;
}

static void detach_all(void) {
  while (attached) MPI_Comm_delete_attr(attached->user, twin_key);
}

static void create_key(void) {
  int *bound, found;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
  tag_bound = found ? *bound : LEAST_TAG_BOUND;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_comm_free, &twin_key, NULL);
}

static int find_node(struct xti_comm *comm) {
  MPI_Comm node;
  if (xti_mpi(MPI_Comm_split_type(comm->wire, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)))
    return xti_status();
  int ends[] = {-comm->rank, comm->rank};
  int status = xti_mpi(MPI_Allreduce(MPI_IN_PLACE, ends, 2, MPI_INT, MPI_MAX, node));
  comm->node = -ends[0], comm->node_last = ends[1];
  MPI_Comm_free(&node);
  return status;
}

static int duplicate(struct xti_comm *comm, MPI_Comm user) {
  int is_inter, local_rank;
  if (xti_mpi(MPI_Comm_dup(user, &comm->handle))) return xti_status();
  MPI_Comm_test_inter(user, &is_inter);
  MPI_Comm_rank(user, &local_rank);
  MPI_Comm_size(user, &comm->local_size);
  comm->is_inter = is_inter;
  if (!is_inter)
    comm->wire = comm->handle;
  else if (xti_mpi(MPI_Intercomm_merge(comm->handle, 0, &comm->wire)))
    return xti_status();
  MPI_Comm_set_errhandler(comm->wire, MPI_ERRORS_RETURN);
  MPI_Comm_rank(comm->wire, &comm->rank);
  MPI_Comm_size(comm->wire, &comm->size);
  comm->local_base = comm->rank - local_rank;
  comm->num_peers = is_inter ? comm->size - comm->local_size : comm->size;
  comm->peer_base = is_inter && comm->local_base == 0 ? comm->local_size : 0;
  return find_node(comm);
}

static void attach(struct xti_comm *comm, MPI_Comm user) {
  static struct xti_finalizer finalizer = {.run = detach_all};
  xti_at_finalize(&finalizer);
  pthread_mutex_lock(&attached_lock);
  comm->user = user;
  comm->next = attached;
  if (attached) attached->previous = comm;
  attached = comm;
  pthread_mutex_unlock(&attached_lock);
  MPI_Comm_set_attr(user, twin_key, xti_comm_retain(comm));
}

/* Only this function's own failure counts: the caller may already have one to tell its peers. */
static struct xti_comm *meet(MPI_Comm user) {
  struct xti_comm draft = {.handle = MPI_COMM_NULL, .wire = MPI_COMM_NULL};
  struct xti_comm *comm = NULL;
  if (!duplicate(&draft, user)) {
    comm = xti_duplicate(&draft, 1, sizeof draft);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t birth = comm ? now.tv_sec * INT64_C(1000000000) + now.tv_nsec : -1;
    MPI_Allreduce(MPI_IN_PLACE, &birth, 1, MPI_INT64_T, MPI_MIN, draft.wire);
    if (comm) comm->birth = birth;
    if (birth < 0) {
      xti_agree(draft.wire);
      free(comm);
      comm = NULL;
    }
  }
  if (!comm) {
    free_communicators(&draft);
    return NULL;
  }
  atomic_init(&comm->references, 1);
  pthread_mutex_init(&comm->lock, NULL);
  comm->user = MPI_COMM_NULL;
  MPI_Comm_set_attr(comm->handle, twin_key, comm);
  return comm;
}

static int check_user(MPI_Comm user) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (xti_check_running()) return xti_status();
  if (user == MPI_COMM_NULL || user == (MPI_Comm)0)
    return xti_fail(XT_ERR_ARGUMENT, "passed MPI_COMM_NULL");
  pthread_once(&once, create_key);
  return 0;
}

struct xti_comm *xti_comm_new_private(MPI_Comm user) {
  return check_user(user) ? NULL : meet(user);
}

struct xti_comm *xti_comm_acquire(MPI_Comm user) {
  if (check_user(user)) return NULL;
  struct xti_comm *comm;
  int found;
  if (xti_mpi(MPI_Comm_get_attr(user, twin_key, &comm, &found))) return NULL;
  if (found) return xti_comm_retain(comm);
  comm = meet(user);
  if (comm) attach(comm, user);
  return comm;
}

/* Keeps at least half of the tags in circulation free, as far as MPI's bound allows. */
static int make_room_for_tag(struct xti_comm *comm) {
  const int old = comm->num_tags, most = tag_bound - XTI_TAG_FIRST_FREE;
  if (comm->num_lent_tags == most)
    return xti_fail(XT_ERR_RANGE, "has %d live redists, which is all that MPI has tags for", most);
  if (old == most || comm->num_lent_tags < old / 2) return 0;
  int count = (int)xti_min(most, xti_max(2 * (int64_t)old, LEAST_TAG_BOUND));
  uint8_t *lent = xti_alloc_zeroed(count / 8 + 1, 1);
  if (!lent) return XT_ERR_MEMORY;
  if (old > 0) memcpy(lent, comm->lent_tags, (size_t)old / 8 + 1);
  free(comm->lent_tags);
  comm->lent_tags = lent, comm->num_tags = count;
  return 0;
}

/* Tags are lent in a circle, so that one rests as long as it can between two redists. */
int xti_comm_take_tag(struct xti_comm *comm) {
  int tag = -1;
  pthread_mutex_lock(&comm->lock);
  for (bool has_room = !make_room_for_tag(comm); has_room && tag < 0;) {
    int number = comm->last_tag = (comm->last_tag + 1) % comm->num_tags;
    if (comm->lent_tags[number / 8] >> number % 8 & 1) continue;
    comm->lent_tags[number / 8] ^= (uint8_t)(1 << number % 8), comm->num_lent_tags++;
    tag = XTI_TAG_FIRST_FREE + number;
  }
  pthread_mutex_unlock(&comm->lock);
  if (tag >= 0) discard_strays(comm->wire, tag);
  return tag;
}

void xti_comm_return_tag(struct xti_comm *comm, int tag) {
  int number = tag - XTI_TAG_FIRST_FREE;
  pthread_mutex_lock(&comm->lock);
  comm->lent_tags[number / 8] ^= (uint8_t)(1 << number % 8), comm->num_lent_tags--;
  pthread_mutex_unlock(&comm->lock);
}
