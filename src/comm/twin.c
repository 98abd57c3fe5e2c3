#include "comm/twin.h"

#include <stdlib.h>

#include "base/lock.h"

struct xti_comm *xti_twins;
pthread_mutex_t xti_twins_lock = PTHREAD_MUTEX_INITIALIZER;

static _Atomic int own_key = MPI_KEYVAL_INVALID;

void xti_twin_add(struct xti_comm *comm) {
  xti_lock(&xti_twins_lock);
  int key = own_key;
  if (key == MPI_KEYVAL_INVALID) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    own_key = key;
  }
  MPI_Comm_set_attr(comm->wire, key, comm);
  if (comm->is_inter) MPI_Comm_set_attr(comm->handle, key, comm);
  comm->next = xti_twins;
  if (xti_twins) xti_twins->previous = comm;
  xti_twins = comm;
  xti_unlock(&xti_twins_lock);
}

static void free_memos(struct xti_memo **list) {
  while (*list) {
    struct xti_memo *memo = *list;
    *list = memo->next;
    free(memo);
  }
}

void xti_twin_remove(struct xti_comm *comm) {
  *(comm->previous ? &comm->previous->next : &xti_twins) = comm->next;
  if (comm->next) comm->next->previous = comm->previous;
  if (comm->wire != comm->handle) MPI_Comm_free(&comm->handle);
  if (!comm->has_unmatched_sends) MPI_Comm_free(&comm->wire);
  free(comm->endpoints);
  free(comm->free_tags);
  free_memos(&comm->early_hellos);
  free_memos(&comm->withdrawn_hellos);
  free_memos(&comm->departures);
  comm->has_ended = true;
}

bool xti_twin_is_listed(const struct xti_comm *comm) {
  const struct xti_comm *listed = xti_twins;
  while (listed && listed != comm) listed = listed->next;
  return listed != NULL;
}

struct xti_comm *xti_twin_of(MPI_Comm own) {
  struct xti_comm *comm = NULL;
  int found = 0;
  if (own_key != MPI_KEYVAL_INVALID) MPI_Comm_get_attr(own, own_key, &comm, &found);
  return found ? comm : NULL;
}

int xti_world_rank(const struct xti_comm *comm, int rank) {
  MPI_Group group;
  MPI_Group world;
  int world_rank = MPI_UNDEFINED;
  MPI_Comm_group(comm->wire, &group);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_translate_ranks(group, 1, &rank, world, &world_rank);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  /* A process from another launch has no rank here. */
  return world_rank == MPI_UNDEFINED ? rank - comm->peer_base : world_rank;
}
