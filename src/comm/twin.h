/* A twin is the library's private duplicate of a user's communicator, made once and shared by all
 * objects on it. This is its state; comm.h makes and releases twins. */
#ifndef XTI_COMM_TWIN_H
#define XTI_COMM_TWIN_H

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum xti_direction { XTI_OUT, XTI_IN };

/* Tags on `wire`. Those from XTI_TAG_FIRST_FREE upwards are lent to redists. */
enum {
  XTI_TAG_HELLO,
  XTI_TAG_CONTROL,
  XTI_TAG_NEVER_SENT,
  XTI_TAG_XMAP, /* eight for the map builders */
  XTI_TAG_ARRAY = XTI_TAG_XMAP + 8,
  XTI_TAG_CONTEXT,
  XTI_TAG_REDUCE,
  XTI_TAG_CHECKED_HELLO, /* for constructors that all ranks call, in turn */
  XTI_TAG_FIRST_FREE = XTI_TAG_CHECKED_HELLO + 1024
};

enum { XTI_MAX_BARRIER_ROUNDS = 11, XTI_CONNECTED_RANKS_KEPT = 64 };

/* Something that a rank has said, and that is kept until it matters. It starts a heap block. */
struct xti_memo {
  struct xti_memo *next;
  int rank; /* on the wire */
  uint64_t serial;
};

/* A communicator's first and last rank, as MPI_COMM_WORLD counts them, and its size. */
struct xti_rank_span {
  int first, last, size;
};

struct xti_comm {
  MPI_Comm handle; /* congruent with the user's, and what the getters hand out */
  /* All traffic runs on this intracommunicator, which returns MPI errors. It is `handle`, or both
   * groups of an intercommunicator merged. */
  MPI_Comm wire;
  int rank, size; /* on `wire` */
  bool is_inter;
  /* The user's peer p is rank `peer_base + p` on `wire`, and this rank's own group starts at
   * `local_base`. Both are 0 on an intracommunicator. */
  int peer_base, num_peers, local_base, local_size;
  int node, node_last; /* the lowest and the highest rank that shares memory with this one */

  /* Counts that are the same on all ranks. */
  _Atomic int64_t collectives; /* declared with xti_begin_collective */
  int64_t checked_constructors;
  uint64_t num_ids;      /* given out by xti_comm_next_id */
  int64_t finalizations; /* calls of xt_finalize since it was made */

  struct xti_memo *early_hellos; /* for redists that this rank has yet to make, oldest first */

  /* For the redist layer: ranks with which a transport has connected before, at `rank` modulo the
   * length, and that transport's row in redist/links.c. */
  struct xti_connected_rank {
    int rank, row;
  } connected[XTI_CONNECTED_RANKS_KEPT];

  /* For label.c, from the first redist on. Twins with equal spans share the count. */
  struct xti_rank_span span;
  int64_t *num_redists, last_number;
  uint64_t last_stage_of;

  /* The rest is private to this folder, and guarded by xti_twins_lock. */
  atomic_int references;
  MPI_Comm user; /* carries a reference to it, or is MPI_COMM_NULL */
  struct xti_comm *next, *previous;

  struct xti_endpoint **endpoints; /* by tag, counted from XTI_TAG_FIRST_FREE */
  int *free_tags;
  int num_tags, num_free_tags, tag_capacity, num_endpoints;
  struct xti_memo *withdrawn_hellos;

  struct xti_memo *departures;
  bool has_left, has_ended;
  double read_at;           /* when its control messages were last read, once it has left */
  bool has_unmatched_sends; /* so MPI must never reuse its context */
  int barrier_round, barrier_arrivals[XTI_MAX_BARRIER_ROUNDS];
};

/* All twins that have not ended, newest first. */
extern struct xti_comm *xti_twins;
extern pthread_mutex_t xti_twins_lock;

/* These two need the lock. Removing frees the twin's communicators and tables, but not the twin. */
void xti_twin_remove(struct xti_comm *comm);
bool xti_twin_is_listed(const struct xti_comm *comm);

void xti_twin_add(struct xti_comm *comm);

/* The twin with this wire or handle, or NULL. */
struct xti_comm *xti_twin_of(MPI_Comm own);

/* The rank in MPI_COMM_WORLD, by which errors name a rank of the wire. */
int xti_world_rank(const struct xti_comm *comm, int rank);

/* False for most ranks of other nodes, without asking them. */
static inline bool xti_comm_may_share(const struct xti_comm *comm, int rank) {
  return rank >= comm->node && rank <= comm->node_last;
}

#endif
