#include "redist/greeting.h"

#include <sched.h>

#include "base/arith.h"
#include "comm/census.h"
#include "comm/wait.h"

/* When a census is complete, every hello is on its way. This is how long one may still take. */
static const double GRACE_SECONDS = 2;

enum { HEARING, SAYING };

/* Each pair of ranks that know of each other cancels out. */
static uint64_t balance_of(const struct xti_comm *comm, const struct xti_peer *peers, int count) {
  uint64_t balance = 0;
  for (int i = 0; i < count; i++) {
    int64_t peer = comm->peer_base + peers[i].rank;
    if (peer != comm->rank)
      balance ^= xti_hash(xti_hash(0, (uint64_t)xti_min(peer, comm->rank)),
                          (uint64_t)xti_max(peer, comm->rank));
  }
  return balance;
}

static void listen_to(const struct xti_comm *comm, struct xti_peer *peer, int tag) {
  xti_mpi(MPI_Irecv(&peer->heard, sizeof peer->heard, MPI_BYTE, comm->peer_base + peer->rank, tag,
                    comm->wire, &peer->requests[HEARING]));
}

static void await_with_census(const struct xti_comm *comm, struct xti_peer *peers, int count,
                              int tag) {
  struct xti_census *census = xti_census_start(comm, balance_of(comm, peers, count));
  double deadline = 0;
  for (struct xti_peer *peer = peers; peer < peers + count;) {
    int done = 0;
    if (xti_mpi(MPI_Test(&peer->requests[HEARING], &done, MPI_STATUS_IGNORE))) break;
    if (done && peer->heard.occasion == peer->said.occasion) {
      peer++;
    } else if (done) {
      listen_to(comm, peer, tag);
    } else if (deadline > 0 && MPI_Wtime() > deadline) {
      MPI_Cancel(&peer->requests[HEARING]);
      MPI_Wait(&peer->requests[HEARING], MPI_STATUS_IGNORE);
      peer->silent = peer->heard.occasion != peer->said.occasion;
      peer++;
    } else {
      if (deadline == 0 && xti_census_is_uneven(census)) deadline = MPI_Wtime() + GRACE_SECONDS;
      sched_yield();
    }
  }
  xti_census_leave(census);
}

void xti_greet(struct xti_comm *comm, struct xti_peer *peers, int count, bool unmatched) {
  int tag = XTI_TAG_HELLO;
  uint64_t occasion = 0;
  if (unmatched) {
    tag = XTI_TAG_CENSUS + (int)(comm->censuses % (XTI_TAG_FIRST_FREE - XTI_TAG_CENSUS));
    occasion = xti_hash((uint64_t)comm->birth, (uint64_t)comm->censuses++) | 1;
  }
  for (struct xti_peer *peer = peers; peer < peers + count; peer++) {
    peer->said.occasion = occasion;
    listen_to(comm, peer, tag);
    xti_mpi(MPI_Isend(&peer->said, sizeof peer->said, MPI_BYTE, comm->peer_base + peer->rank, tag,
                      comm->wire, &peer->requests[SAYING]));
  }
  if (unmatched) await_with_census(comm, peers, count, tag);
  for (int i = 0; i < count; i++) xti_wait_all(2, peers[i].requests);
}
