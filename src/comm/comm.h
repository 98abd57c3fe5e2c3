/* The library's private twin of a user's communicator, made once and shared by all objects. */
#ifndef XTI_COMM_COMM_H
#define XTI_COMM_COMM_H

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Tags on `wire`. Those from XTI_TAG_FIRST_FREE upwards are lent to redists. */
enum {
  XTI_TAG_HELLO,
  XTI_TAG_VERDICT,
  XTI_TAG_ORDER,
  XTI_TAG_XMAP, /* eight for the map builders */
  XTI_TAG_ARRAY = XTI_TAG_XMAP + 8,
  XTI_TAG_CONTEXT,
  XTI_TAG_REDUCE,
  XTI_TAG_NEVER_SENT,
  XTI_TAG_CENSUS, /* the hellos of constructors that take a census, in turn */
  XTI_TAG_FIRST_FREE = XTI_TAG_CENSUS + 1024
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

  int64_t censuses; /* counted by the handshake */
  int64_t birth;    /* the same on all ranks, and tells it from earlier communicators */
  uint64_t num_ids; /* given out by xti_comm_next_id */

  /* Private to comm.c. */
  atomic_int references;
  MPI_Comm user;
  struct xti_comm *next, *previous;
  pthread_mutex_t lock;
  uint8_t *lent_tags; /* a bit for each of `num_tags`, counted from XTI_TAG_FIRST_FREE */
  int num_tags, num_lent_tags, last_tag;
};

/* A new reference to the twin of `user`, or NULL. It is collective only the first time that a
 * communicator is met. Refuses MPI_COMM_NULL and calls before xt_initialize. */
struct xti_comm *xti_comm_acquire(MPI_Comm user);
/* Collective: a twin that nothing else shares, so that its collectives have an order of their own
 * and the tags from XTI_TAG_FIRST_FREE up are the caller's. */
struct xti_comm *xti_comm_new_private(MPI_Comm user);
struct xti_comm *xti_comm_retain(struct xti_comm *comm);
void xti_comm_release(struct xti_comm *comm); /* local; accepts NULL */

/* An id, never 0, for an object that all ranks have just agreed to make. All ranks get the same
 * without communicating, as long as each of them calls this once for each such object. */
uint64_t xti_comm_next_id(struct xti_comm *comm);

/* False for most ranks of other nodes, without asking them. */
static inline bool xti_comm_may_share(const struct xti_comm *comm, int rank) {
  return rank >= comm->node && rank <= comm->node_last;
}

/* A tag that this rank receives on for no other purpose, or -1 after a failure. Local. */
int xti_comm_take_tag(struct xti_comm *comm);
void xti_comm_return_tag(struct xti_comm *comm, int tag);

#endif
