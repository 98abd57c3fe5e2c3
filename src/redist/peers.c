#include "redist/peers.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "comm/request.h"
#include "comm/wait.h"
#include "redist/match_check.h"

/* A late peer's answer is left pending until an exchange needs it. */
static bool is_awaited(const struct xti_peers *peers, const struct xti_peer *peer, int direction) {
  return peer->state != XTI_PEER_LATE || direction == XTI_OUT || peers->redist->late;
}

/* The wait tests one request at a time, so any other may be complete already. */
static bool is_pending(MPI_Request request) {
  int done = 1;
  if (request != MPI_REQUEST_NULL) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
  return !done;
}

static bool get_need(const struct xti_needs *needs, int index, struct xti_need *need) {
  const struct xti_peers *peers = (const struct xti_peers *)needs;
  const struct xti_peer *peer = &peers->list[index / 2];
  const struct xti_connection *connection = peer->connection;
  const int direction = index % 2;
  if (!is_awaited(peers, peer, direction) || !is_pending(peer->requests[direction])) return false;
  if (connection->state == XTI_CONNECTING || connection->state == XTI_DEFERRED)
    *need = xti_need_of(connection, XTI_NEED_HELLO, 0);
  else
    *need =
        xti_need_of(connection, (enum xti_need_kind)direction, connection->started[direction] - 1);
  return true;
}

/* The next rank of either direction, or INT64_MAX. */
static int64_t rank_at(const struct xti_schedule *schedule, int direction, int index) {
  return index < schedule->count[direction] ? schedule->routes[direction][index].rank : INT64_MAX;
}

static int count_peers(const struct xti_schedule *schedule) {
  int count = schedule->count[XTI_OUT];
  for (int i = 0; i < schedule->count[XTI_IN]; i++)
    count += !xti_schedule_find(schedule, XTI_OUT, schedule->routes[XTI_IN][i].rank);
  return count;
}

static void add_route(Xt_redist redist, struct xti_peer *peer, enum xti_direction direction,
                      int index) {
  peer->routes[direction] = &redist->schedule->routes[direction][index];
  if (direction == XTI_OUT && peer->connection->rank < redist->comm->rank) redist->first_send++;
  if (xti_peer_is_self(peer)) redist->self[direction] = index;
  if (!redist->links[direction]) return;
  struct xti_link *link = peer->links[direction] = &redist->links[direction][index];
  *link = (struct xti_link){.connection = peer->connection,
                            .direction = direction,
                            .opposite = peer->links[!direction],
                            .wanted = redist->config.transport,
                            .cache_size = redist->cache_size,
                            .threads = redist->config.mthread_mode == XT_MT_OPENMP};
  if (link->opposite) link->opposite->opposite = link;
}

struct xti_peers *xti_peers_new(Xt_redist redist) {
  const struct xti_schedule *schedule = redist->schedule;
  const int count = count_peers(schedule);
  struct xti_peers *peers =
      xti_resize_vital(NULL, 1, sizeof *peers + (size_t)count * sizeof *peers->list);
  int *ranks = xti_resize_vital(NULL, count, sizeof *ranks);
  for (int i = 0, next[2] = {0, 0}; i < count; i++) {
    const int64_t rank = xti_min(rank_at(schedule, 0, next[0]), rank_at(schedule, 1, next[1]));
    for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
      next[direction] += rank_at(schedule, direction, next[direction]) == rank;
    ranks[i] = redist->comm->peer_base + (int)rank;
  }
  redist->endpoint = xti_endpoint_new(redist->comm, count, ranks);
  free(ranks);

  *peers = (struct xti_peers){.needs = {2 * count, get_need, redist->endpoint, MPI_COMM_NULL, true},
                              .redist = redist,
                              .count = count};
  for (int i = 0, next[2] = {0, 0}; i < count; i++) {
    struct xti_peer *peer = memset(&peers->list[i], 0, sizeof *peer);
    peer->connection = &redist->endpoint->connections[i];
    peer->rank = peer->connection->rank - redist->comm->peer_base;
    for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
      peer->requests[direction] = MPI_REQUEST_NULL;
      if (rank_at(schedule, (int)direction, next[direction]) == peer->rank)
        add_route(redist, peer, direction, next[direction]++);
    }
  }
  return peers;
}

void xti_peers_free(struct xti_peers *peers) {
  if (!peers->has_pending_sends) free(peers);
}

void xti_peer_post(struct xti_peer *peer, enum xti_direction direction, void *data, int count,
                   MPI_Datatype datatype) {
  struct xti_connection *connection = peer->connection;
  const struct xti_endpoint *endpoint = connection->endpoint;
  MPI_Request *request = &peer->requests[direction];
  MPI_Comm wire = endpoint->comm->wire;
  connection->started[direction]++;
  connection->mpi_messages[direction]++;
  xti_mpi(
      direction == XTI_OUT
          ? MPI_Isend(data, count, datatype, connection->rank, connection->peer_tag, wire, request)
          : MPI_Irecv(data, count, datatype, connection->rank, endpoint->tag, wire, request));
}

static bool is_complete(MPI_Request *request) {
  int done = 0;
  return *request == MPI_REQUEST_NULL ||
         xti_mpi(xti_test(request, &done, MPI_STATUS_IGNORE, false)) || done;
}

void xti_peer_cancel(struct xti_peers *peers, struct xti_peer *peer) {
  if (peer->requests[XTI_IN] != MPI_REQUEST_NULL) {
    MPI_Status status;
    int cancelled = 0;
    MPI_Cancel(&peer->requests[XTI_IN]);
    MPI_Wait(&peer->requests[XTI_IN], &status);
    MPI_Test_cancelled(&status, &cancelled);
    if (peer->connection->mpi_messages[XTI_IN] > 0)
      peer->connection->mpi_messages[XTI_IN] -= cancelled;
  }
  if (!is_complete(&peer->requests[XTI_OUT])) {
    MPI_Request_free(&peer->requests[XTI_OUT]);
    peers->has_pending_sends = true;
  }
}

static void give_up(struct xti_peers *peers, struct xti_peer *peer, enum xti_peer_state state) {
  xti_peer_cancel(peers, peer);
  xti_connection_abort(peer->connection);
  peer->state = state;
}

static void give_up_lost(struct xti_peers *peers, const struct xti_wait *wait) {
  struct xti_need need;
  for (int i = 0; i < peers->needs.count; i++)
    if (get_need(&peers->needs, i, &need) && xti_wait_is_lost(wait, &need))
      give_up(peers, &peers->list[i / 2], XTI_PEER_LOST);
}

void xti_peers_wait(struct xti_peers *peers) {
  struct xti_wait wait;
  wait.needs = &peers->needs;
  for (int i = 0; i < peers->needs.count; i++) {
    struct xti_peer *peer = &peers->list[i / 2];
    const int direction = !(i % 2);
    xti_wait_restart(&wait);
    while (is_awaited(peers, peer, direction) && !is_complete(&peer->requests[direction])) {
      if (peers->match_check && direction == XTI_IN &&
          xti_match_check_has_failed(peers->match_check))
        give_up(peers, peer, XTI_PEER_SILENT);
      else if (xti_wait_idle(&wait))
        give_up_lost(peers, &wait);
    }
  }
}
