/* A handshake takes one round with each peer, and up to four more:
 * 1. Hellos (hello.h) carry each message's signature, the traits that decide its order and the
 * address of its link. Both ends check that they agree, and come to the same order for the bytes.
 * 2. Where a scattered message is sorted, its receiver sends the permutation.
 * 3. Where a message between nodes repeats values, its sender says which (repeats.h).
 * 4. Confirmations settle the transports, and pass on any failure so far. They are left out where a
 * failure would end the job, and the transports have connected before.
 * 5. Under an error handler that returns, a rank that has failed only through a confirmation tells
 *    its other peers. They keep their redists without it, so no failure spreads further. */
#include "redist/handshake.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "redist/hello.h"
#include "redist/repeats.h"
#include "redist/usage.h"

static const struct xti_problem peer_has_no_redist = {XT_ERR_PEER, "has a message with rank",
                                                      ", which failed to make the redist"};

#define FOR_EACH_PEER(peer, peers)                                                                 \
  for (struct xti_peer * (peer) = (peers)->list; (peer) < (peers)->list + (peers)->count; (peer)++)

/* Hellos. */

static void summarise(struct xti_peer *peer, int direction, const struct xti_schedule *schedule,
                      bool is_fresh) {
  struct xti_route *route = peer->routes[direction];
  struct xti_message_summary *summary = &peer->own.messages[direction];
  xti_signature_make(route, &summary->signature);
  if (is_fresh) {
    xti_order_describe(route, &summary->traits);
  } else if (schedule->num_arrays == 1 && !schedule->arrays->from_bytes) {
    xti_order_describe_levels(route, &summary->traits);
  }
  xti_link_open(peer->links[direction], route->message.size, &summary->offer);
  summary->repeats = route->repeats;
  summary->finds_repeats = is_fresh && direction == XTI_OUT &&
                           xti_link_packs(peer->links[direction]) &&
                           xti_repeats_suspected(route, &summary->traits);
}

static void write_hellos(struct xti_peers *peers, struct xti_redist_origin origin) {
  const struct Xt_redist_ *redist = peers->redist;
  FOR_EACH_PEER(peer, peers) {
    struct xti_hello *hello = &peer->own;
    hello->identity.map_id = redist->map_id;
    if (origin.parent) {
      struct xti_endpoint *parent = origin.parent->endpoint;
      hello->identity.parent_serial = parent->serial;
      hello->identity.peer_parent_serial =
          xti_connection_to(parent, peer->connection->rank)->peer_serial;
    }
    hello->tag = redist->endpoint->tag;
    hello->serial = redist->endpoint->serial;
    hello->survives = xti_handler_is_set();
    for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
      if (peer->routes[direction] && !xti_status())
        summarise(peer, direction, redist->schedule, origin.is_fresh);
  }
  FOR_EACH_PEER(peer, peers) {
    peer->own.failed = xti_status();
    if (peer->own.failed) peer->own.failure = *xti_failure();
  }
}

static bool agrees(const struct xti_peer *peer) {
  static const struct xti_signature no_message;
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
    if (xti_signature_compare(&peer->own.messages[direction].signature,
                              peer->state == XTI_PEER_SILENT
                                  ? &no_message
                                  : &peer->heard.messages[!direction].signature,
                              direction, peer->rank))
      return false;
  return true;
}

/* The order of the bytes. */

/* An empty permutation stands for a failure, and a sender with no memory receives into nothing. */
static void start_sorting(struct xti_peer *peer, int direction,
                          const struct xti_order_traits *traits) {
  const int count = (int)traits->count;
  if (xti_peer_is_self(peer)) {
    if (direction == XTI_IN)
      peer->permutations[XTI_OUT] = xti_order_sort(peer->routes[XTI_IN], traits);
    return;
  }
  int *permutation = direction == XTI_IN ? xti_order_sort(peer->routes[XTI_IN], traits)
                                         : xti_alloc(count, sizeof *permutation);
  if (direction == XTI_OUT && permutation) permutation[0] = -1;
  peer->permutations[direction] = permutation;
  xti_peer_post(peer, direction == XTI_IN ? XTI_OUT : XTI_IN, permutation, permutation ? count : 0,
                MPI_INT);
}

static void start_ordering(struct xti_peer *peer, enum xti_direction direction, bool keeps_order) {
  struct xti_route *route = peer->routes[direction];
  const struct xti_order_traits *ends[2];
  ends[direction] = &peer->own.messages[direction].traits;
  ends[!direction] = &peer->heard.messages[!direction].traits;
  const enum xti_order order = xti_order_choose(ends);
  if (order != XTI_ORDER_KEEP || !route->repeats ||
      route->repeats != peer->heard.messages[!direction].repeats)
    xti_route_forget_distinct(route);
  peer->links[direction]->sends_distinct = route->distinct;
  if (order == XTI_ORDER_KEEP) return;
  if (keeps_order) route->declared = xti_route_pattern(route);
  if (order == XTI_ORDER_COLUMNS) xti_order_columns(route, ends[direction]);
  if (order == XTI_ORDER_LOOPS) xti_order_loops(route, direction, ends);
  if (order == XTI_ORDER_SORT) start_sorting(peer, (int)direction, ends[direction]);
}

static void finish_ordering(const struct xti_peers *peers, struct xti_peer *peer) {
  int *permutation = peer->permutations[XTI_OUT];
  if (!xti_status() && permutation && permutation[0] >= 0)
    xti_order_apply(peer->routes[XTI_OUT], &peer->own.messages[XTI_OUT].traits, permutation);
  free(permutation);
  if (!peers->has_pending_sends) free(peer->permutations[XTI_IN]);
}

static void negotiate(struct xti_peers *peers, bool keeps_order) {
  FOR_EACH_PEER(peer, peers) {
    if (peer->own.failed || peer->state == XTI_PEER_LATE || peer->state == XTI_PEER_LOST ||
        !agrees(peer) || peer->state != XTI_PEER_ACTIVE)
      continue;
    for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
      if (!peer->routes[direction]) continue;
      start_ordering(peer, direction, keeps_order);
      peer->own_confirmation.connected[direction] =
          xti_link_connect(peer->links[direction], &peer->own.messages[direction].offer,
                           &peer->heard.messages[!direction].offer);
    }
  }
  xti_peers_wait(peers);
  FOR_EACH_PEER(peer, peers) finish_ordering(peers, peer);
}

/* Repeated values. */

static bool finds_repeats(const struct xti_peer *peer, enum xti_direction direction) {
  const struct xti_message_summary *own = &peer->own.messages[direction];
  const struct xti_message_summary *heard = &peer->heard.messages[!direction];
  return peer->state == XTI_PEER_ACTIVE && peer->links[direction] &&
         peer->links[direction]->both_pack && (own->finds_repeats || heard->finds_repeats) &&
         own->traits.unit == heard->traits.unit;
}

/* An empty table says that there are none, and a receiver with no memory receives into nothing. */
static void post_repeats(struct xti_peer *peer, enum xti_direction direction) {
  const struct xti_order_traits *traits = &peer->own.messages[direction].traits;
  struct xti_place_table *table = NULL;
  if (direction == XTI_IN && (table = xti_place_table_new(traits->count))) table->values[0] = -1;
  if (direction == XTI_OUT && !xti_status())
    table = xti_repeats_find(peer->routes[XTI_OUT], traits);
  peer->repeats[direction] = table;
  xti_peer_post(peer, direction, table ? table->values : NULL, table ? (int)traits->count : 0,
                MPI_INT);
}

static void swap_repeats(struct xti_peers *peers) {
  bool any = false;
  FOR_EACH_PEER(peer, peers) {
    for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
      if (finds_repeats(peer, direction)) {
        post_repeats(peer, direction);
        any = true;
      }
  }
  if (!any) return;
  xti_peers_wait(peers);
  FOR_EACH_PEER(peer, peers) {
    struct xti_place_table *heard = peer->repeats[XTI_IN];
    if (!xti_status() && heard && heard->values[0] >= 0)
      xti_repeats_accept(peer->routes[XTI_IN], &peer->own.messages[XTI_IN].traits, heard);
    else
      xti_place_table_release(heard);
    if (!peers->has_pending_sends) xti_place_table_release(peer->repeats[XTI_OUT]);
    for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
      if (peer->repeats[direction])
        peer->links[direction]->sends_distinct = peer->routes[direction]->distinct;
  }
}

/* Confirmations. */

/* Both ends come to the same answer. If it is no, the peer's confirmation is filled in. */
static bool needs_confirmation(struct xti_peer *peer) {
  bool connects[2];
  if (peer->own.survives || peer->heard.survives) return true;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    if (!xti_link_is_predictable(&peer->own.messages[direction].offer,
                                 &peer->heard.messages[!direction].offer, &connects[direction]))
      return true;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    peer->heard_confirmation.connected[!direction] = connects[direction];
    if (peer->routes[direction] &&
        peer->own_confirmation.connected[direction] != connects[direction])
      xti_record(XT_ERR_SYSTEM, "could not connect to rank %d, as it could before", peer->rank);
  }
  return false;
}

static void swap_confirmations(struct xti_peers *peers) {
  const int size = xti_status() ? sizeof(struct xti_confirmation)
                                : offsetof(struct xti_confirmation, failure.cause);
  FOR_EACH_PEER(peer, peers) {
    /* One that is given up may have connected without this rank hearing of it. */
    const bool may_have_connected = peer->state != XTI_PEER_LATE && peer->state != XTI_PEER_DONE &&
                                    !peer->own.failed && !peer->heard.failed;
    peer->heard_confirmation.connected[XTI_OUT] = may_have_connected;
    peer->heard_confirmation.connected[XTI_IN] = may_have_connected;
    if (peer->state != XTI_PEER_ACTIVE || !needs_confirmation(peer)) continue;
    if (size == sizeof(struct xti_confirmation)) peer->own_confirmation.failure = *xti_failure();
    xti_peer_post(peer, XTI_IN, &peer->heard_confirmation, sizeof peer->heard_confirmation,
                  MPI_BYTE);
    xti_peer_post(peer, XTI_OUT, &peer->own_confirmation, size, MPI_BYTE);
  }
  xti_peers_wait(peers);
  FOR_EACH_PEER(peer, peers) {
    if (peer->heard_confirmation.failure.status) xti_fail_like(&peer->heard_confirmation.failure);
    if (peer->heard_confirmation.failure.status || peer->own_confirmation.failure.status)
      peer->state = XTI_PEER_LOST;
  }
}

static void swap_outcomes(struct xti_peers *peers) {
  FOR_EACH_PEER(peer, peers) {
    if (peer->state != XTI_PEER_ACTIVE || !(peer->own.survives || peer->heard.survives)) continue;
    peer->own_confirmation.failure.status = xti_status();
    xti_peer_post(peer, XTI_IN, &peer->heard_confirmation.failure.status, 1, MPI_INT);
    xti_peer_post(peer, XTI_OUT, &peer->own_confirmation.failure.status, 1, MPI_INT);
  }
  xti_peers_wait(peers);
  FOR_EACH_PEER(peer, peers) {
    if (peer->heard_confirmation.failure.status) peer->state = XTI_PEER_LOST;
  }
}

/* The outcome. */

static void conclude(Xt_redist redist, const struct xti_peer *peer) {
  const struct xti_connection *connection = peer->connection;
  const bool is_lost = peer->state == XTI_PEER_LOST || peer->state == XTI_PEER_SILENT;
  const uint64_t own_end = xti_hash((uint64_t)redist->comm->rank, redist->endpoint->serial);
  const uint64_t other_end = xti_hash((uint64_t)connection->rank, connection->peer_serial);
  const bool is_collection = peer->own.identity.turn && !peer->own.identity.parent_serial;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    struct xti_route *route = peer->routes[direction];
    if (!peer->links[direction]) continue;
    if (is_lost) peer->links[direction]->problem = &peer_has_no_redist;
    route->lost = peer->state == XTI_PEER_LOST;
    if (is_lost || peer->state == XTI_PEER_LATE) continue;
    if (route->message.size > 0 && !(is_collection && route->members.power))
      route->members = xti_sequence_of(own_end + other_end);
    if (peer->own.messages[direction].signature.segments !=
        peer->heard.messages[!direction].signature.segments)
      redist->unlike_peer = peer->rank;
  }
}

/* Senders count, except that a peer that made its side earlier did not know this rank's node. */
static void count_fallbacks(struct xti_usage *usage, const struct xti_peer *peer) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    if (peer->links[direction] && peer->routes[direction]->message.size > 0 &&
        (peer->state == XTI_PEER_DONE || (peer->state == XTI_PEER_ACTIVE && direction == XTI_OUT)))
      usage->num_fallbacks +=
          xti_link_fell_back(peer->links[direction], &peer->own.messages[direction].offer,
                             &peer->heard.messages[!direction].offer);
}

static int64_t size_in_transit(const struct xti_peer *peer, int direction) {
  const struct xti_route *route = peer->routes[direction];
  if (!peer->links[direction]->sends_distinct || xti_status()) return route->message.size;
  return xti_distinct_size(route->distinct, (enum xti_direction)direction);
}

void xti_handshake(Xt_redist redist, struct xti_redist_origin origin) {
  struct xti_peers *peers = xti_peers_new(redist);
  redist->usage = xti_usage_new(redist, &origin);
  write_hellos(peers, origin);
  xti_swap_hellos(peers, origin.unmatched);
  negotiate(peers, origin.keeps_order);
  swap_repeats(peers);
  if (!xti_status() && origin.is_fresh)
    xti_schedule_find_footprints(redist->schedule, origin.distinct);
  if (!xti_status()) xti_schedule_seal(redist->schedule);
  swap_confirmations(peers);
  swap_outcomes(peers);

  FOR_EACH_PEER(peer, peers) {
    for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
      if (peer->links[direction])
        xti_link_settle(peer->links[direction], size_in_transit(peer, direction),
                        peer->own_confirmation.connected[direction],
                        peer->heard_confirmation.connected[!direction]);
    if (redist->usage && !xti_status()) count_fallbacks(redist->usage, peer);
    conclude(redist, peer);
    if (peer->state == XTI_PEER_LATE) redist->late = peers;
  }
  if (!xti_status()) xti_endpoint_establish(redist->endpoint);
  if (!redist->late) xti_peers_free(peers);
}

void xti_handshake_await_late(Xt_redist redist) {
  struct xti_peers *peers = redist->late;
  xti_peers_wait(peers);
  FOR_EACH_PEER(peer, peers) {
    if (peer->state == XTI_PEER_LATE) {
      xti_accept_hello(peer, XTI_PEER_DONE);
      if (peer->state == XTI_PEER_DONE && !agrees(peer)) peer->state = XTI_PEER_LOST;
    }
    conclude(redist, peer);
  }
  xti_handshake_forget_late(redist);
}

void xti_handshake_forget_late(Xt_redist redist) {
  if (!redist->late) return;
  FOR_EACH_PEER(peer, redist->late) xti_peer_cancel(redist->late, peer);
  xti_peers_free(redist->late);
  redist->late = NULL;
}
