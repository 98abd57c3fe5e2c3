/* How a new redist meets its peers, and waits for nobody else. Hellos check that the ends agree and
 * offer shared memory; a permutation follows where a message is sorted; verdicts settle the
 * transports and pass on any failure. A rank that fails only through a verdict tells its other
 * peers in a last word, and they keep their redists without it: so no failure spreads further. */
#include <stddef.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "comm/wait.h"
#include "pattern/element.h"
#include "redist/greeting.h"
#include "redist/redist.h"

enum { DEFAULT_CACHE_SIZE = 16 };

struct meeting {
  Xt_redist redist;
  struct xti_meeting_terms terms;
  struct xti_peer *peers;
  int count;
};

static struct xti_route *route_of(const struct meeting *meeting, const struct xti_peer *peer,
                                  int direction) {
  int index = peer->index[direction];
  return index < 0 ? NULL : &meeting->redist->schedule->routes[direction][index];
}

static struct xti_link *link_of(const struct meeting *meeting, const struct xti_peer *peer,
                                int direction) {
  int index = peer->index[direction];
  struct xti_link *links = meeting->redist->links[direction];
  return index < 0 || !links ? NULL : &links[index];
}

static int wire_rank(const struct meeting *meeting, const struct xti_peer *peer) {
  return meeting->redist->comm->peer_base + peer->rank;
}

static void list_peers(struct meeting *meeting) {
  const struct xti_schedule *schedule = meeting->redist->schedule;
  meeting->peers = xti_resize_vital(
      NULL, (int64_t)schedule->count[XTI_OUT] + schedule->count[XTI_IN], sizeof *meeting->peers);
  for (int next[2] = {0, 0}; next[0] < schedule->count[0] || next[1] < schedule->count[1];) {
    int64_t ranks[2];
    for (int d = 0; d < 2; d++)
      ranks[d] = next[d] < schedule->count[d] ? schedule->routes[d][next[d]].rank : INT64_MAX;
    struct xti_peer *peer = memset(&meeting->peers[meeting->count++], 0, sizeof *peer);
    peer->rank = (int)xti_min(ranks[0], ranks[1]);
    for (int d = 0; d < 2; d++) peer->index[d] = ranks[d] == peer->rank ? next[d]++ : -1;
    for (int i = 0; i < 2; i++) peer->requests[i] = MPI_REQUEST_NULL;
  }
}

static int64_t scalar_size(const struct xti_message *message) {
  const struct xti_element *element =
      message->num_segments == 1 ? message->segments->pattern->element : NULL;
  int size = 0;
  if (element && element->scalar != MPI_DATATYPE_NULL) MPI_Type_size(element->scalar, &size);
  return size > 1 ? size : 0;
}

static void make_claim(const struct meeting *meeting, struct xti_route *route,
                       struct xti_claim *claim) {
  claim->size = route->message.size;
  claim->order = route->order, claim->block_sizes = route->block_sizes;
  for (int i = 0; i < route->message.num_segments; i++)
    claim->segments = xti_hash(claim->segments, (uint64_t)route->message.segments[i].end);
  if (!meeting->terms.is_fresh) {
    const struct xti_schedule *schedule = meeting->redist->schedule;
    if (schedule->num_arrays == 1 && !schedule->arrays->from_bytes)
      xti_order_outline_levels(route, &claim->outline);
    return;
  }
  claim->scalar_size = scalar_size(&route->message);
  xti_order_outline(route, &claim->outline);
}

static bool wants_shared(int transport) {
  return transport == XT_TRANSPORT_AUTO || transport == XT_TRANSPORT_SHARED;
}

static void write_hello(const struct meeting *meeting, struct xti_peer *peer) {
  const struct Xt_redist_ *redist = meeting->redist;
  struct xti_hello *hello = &peer->said;
  hello->failed = xti_status();
  if (hello->failed) return;
  hello->tag = redist->tag, hello->node = redist->comm->node;
  hello->transport = redist->config.transport;
  hello->survives = xti_handler_is_set();
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    struct xti_route *route = route_of(meeting, peer, direction);
    hello->claims[direction].size = -1;
    if (route) make_claim(meeting, route, &hello->claims[direction]);
  }
  if (!wants_shared(hello->transport) || wire_rank(meeting, peer) == redist->comm->rank ||
      !xti_comm_may_share(redist->comm, wire_rank(meeting, peer)))
    return;
  hello->arena = xti_arena_open();
  struct xti_link *link = link_of(meeting, peer, XTI_OUT);
  if (link && hello->arena.size > 0) link->channel = xti_channel_create(wire_rank(meeting, peer));
  if (link && link->channel) hello->channel = xti_offset_of(link->channel->control);
}

static bool differ(uint64_t a, uint64_t b) { return a && b && a != b; }

/* Both ends come to the same answer. */
static int compare_claims(const struct xti_peer *peer, int direction) {
  const struct xti_claim *mine = &peer->said.claims[direction];
  const struct xti_claim *theirs = &peer->heard.claims[!direction];
  const char *acts = direction == XTI_OUT ? "sends" : "expects";
  const char *way = direction == XTI_OUT ? "to" : "from";
  const char *answers = direction == XTI_OUT ? "expects" : "sends";
  int64_t size = xti_max(mine->size, 0), their_size = peer->silent ? 0 : xti_max(theirs->size, 0);
  if (size != their_size)
    return xti_fail(XT_ERR_MISMATCH, "%s %" PRId64 " bytes %s rank %d, which %s %" PRId64, acts,
                    size, way, peer->rank, answers, their_size);
  if (size == 0) return 0;
  if (differ((uint64_t)mine->scalar_size, (uint64_t)theirs->scalar_size))
    return xti_fail(XT_ERR_MISMATCH,
                    "%s elements of %" PRId64 " bytes %s rank %d, which %s elements of %" PRId64,
                    acts, mine->scalar_size, way, peer->rank, answers, theirs->scalar_size);
  if (differ(mine->block_sizes, theirs->block_sizes))
    return xti_fail(XT_ERR_MISMATCH, "%s blocks %s rank %d, which gives them other sizes", acts,
                    way, peer->rank);
  if (mine->order != theirs->order)
    return xti_fail(XT_ERR_MISMATCH, "%s data %s rank %d, which built on other redists", acts, way,
                    peer->rank);
  return 0;
}

static bool agrees(const struct xti_peer *peer) {
  if (peer->said.failed || (!peer->silent && peer->heard.failed)) return false;
  return !compare_claims(peer, XTI_OUT) && !compare_claims(peer, XTI_IN) && !peer->silent;
}

static void outlines_of(const struct xti_peer *peer, int direction,
                        const struct xti_outline *outlines[2]) {
  outlines[direction] = &peer->said.claims[direction].outline;
  outlines[!direction] = &peer->heard.claims[!direction].outline;
}

/* An empty permutation stands for a failure, and a sender with no memory receives into nothing. */
static void start_ordering(const struct meeting *meeting, struct xti_peer *peer, int direction) {
  struct xti_route *route = route_of(meeting, peer, direction);
  const struct xti_outline *outlines[2];
  outlines_of(peer, direction, outlines);
  enum xti_order order = route ? xti_order_choose(outlines) : XTI_ORDER_KEEP;
  if (order == XTI_ORDER_KEEP) return;
  if (meeting->terms.keeps_order) route->declared = xti_route_pattern(route);
  if (order == XTI_ORDER_COLUMNS) xti_order_columns(route, outlines[direction]);
  if (order == XTI_ORDER_LOOPS) xti_order_loops(route, (enum xti_direction)direction, outlines);
  if (order != XTI_ORDER_SORT) return;
  int count = (int)outlines[direction]->count, rank = wire_rank(meeting, peer);
  MPI_Comm wire = meeting->redist->comm->wire;
  MPI_Request *request = &peer->requests[direction];
  int *permutation = peer->permutations[direction] =
      direction == XTI_IN ? xti_order_sort(route, outlines[XTI_IN]) : xti_alloc(count, sizeof(int));
  if (!permutation) count = 0;
  if (direction == XTI_IN) {
    xti_mpi(MPI_Isend(permutation, count, MPI_INT, rank, XTI_TAG_ORDER, wire, request));
  } else {
    if (permutation) permutation[0] = -1;
    xti_mpi(MPI_Irecv(permutation, count, MPI_INT, rank, XTI_TAG_ORDER, wire, request));
  }
}

static void finish_ordering(const struct meeting *meeting, struct xti_peer *peer) {
  int *permutation = peer->permutations[XTI_OUT];
  if (!xti_status() && permutation && permutation[0] >= 0)
    xti_order_apply(route_of(meeting, peer, XTI_OUT), &peer->said.claims[XTI_OUT].outline,
                    permutation);
  free(permutation), free(peer->permutations[XTI_IN]);
}

static void join_channels(const struct meeting *meeting, struct xti_peer *peer) {
  const struct xti_hello *said = &peer->said, *heard = &peer->heard;
  if (said->arena.size == 0 || heard->arena.size == 0 || said->node != heard->node) return;
  struct xti_neighbour *neighbour = xti_neighbour_map(&heard->arena);
  struct xti_link *out = link_of(meeting, peer, XTI_OUT), *in = link_of(meeting, peer, XTI_IN);
  if (!neighbour) return;
  peer->verdict_said.maps_arena = true;
  if (out && out->channel) out->channel->neighbour = neighbour;
  if (in && heard->channel)
    in->channel = xti_channel_join(neighbour, wire_rank(meeting, peer), heard->channel);
  peer->verdict_said.joined_channel = in && in->channel;
}

static void send_verdict(const struct meeting *meeting, struct xti_peer *peer) {
  MPI_Comm wire = meeting->redist->comm->wire;
  int rank = wire_rank(meeting, peer), size = offsetof(struct xti_verdict, failure.cause);
  if (xti_status()) peer->verdict_said.failure = *xti_failure(), size = sizeof(struct xti_verdict);
  xti_mpi(MPI_Irecv(&peer->verdict_heard, sizeof(struct xti_verdict), MPI_BYTE, rank,
                    XTI_TAG_VERDICT, wire, &peer->requests[0]));
  xti_mpi(MPI_Isend(&peer->verdict_said, size, MPI_BYTE, rank, XTI_TAG_VERDICT, wire,
                    &peer->requests[1]));
}

static void set_link(const struct meeting *meeting, const struct xti_peer *peer, int direction) {
  Xt_redist redist = meeting->redist;
  struct xti_link *link = link_of(meeting, peer, direction);
  if (!link) return;
  bool joined = direction == XTI_OUT ? peer->verdict_heard.joined_channel : link->channel != NULL;
  if (!joined || peer->lost || !peer->verdict_said.maps_arena || !peer->verdict_heard.maps_arena) {
    xti_channel_close(link->channel, joined);
    link->channel = NULL;
  }
  link->comm = redist->comm, link->rank = wire_rank(meeting, peer);
  link->own_tag = redist->tag, link->tag = direction == XTI_OUT ? peer->heard.tag : redist->tag;
  link->cache_size = meeting->terms.cache_size < 0 ? DEFAULT_CACHE_SIZE : meeting->terms.cache_size;
  link->is_automatic = redist->config.transport == XT_TRANSPORT_AUTO;
  link->threads = redist->config.mthread_mode == XT_MT_OPENMP;
  bool is_self = link->rank == redist->comm->rank;
  if (link->channel || (is_self && wants_shared(redist->config.transport)))
    link->kind = XT_TRANSPORT_SHARED, link->transport = &xti_shared_transport;
  else if (redist->config.transport == XT_TRANSPORT_DATATYPE)
    link->kind = XT_TRANSPORT_DATATYPE, link->transport = &xti_datatype_transport;
  else
    link->kind = XT_TRANSPORT_PACKED, link->transport = &xti_packed_transport;
  if (peer->lost) link->transport = &xti_lost_transport;
  route_of(meeting, peer, direction)->lost = peer->lost;
  if (is_self) {
    link->transport = &xti_local_transport, link->parcels = &redist->parcels;
    redist->self[direction] = peer->index[direction];
  }
  if (!peer->silent &&
      peer->said.claims[direction].segments != peer->heard.claims[!direction].segments)
    redist->unlike_peer = peer->rank;
}

static void wait_for_all(const struct meeting *meeting) {
  for (int i = 0; i < meeting->count; i++) xti_wait_all(2, meeting->peers[i].requests);
}

/* A failure that a hello announces is explained only in the verdicts. So that it reaches this
 * rank's other peers too, those verdicts are read first; a rank that said so waits for nobody's. */
static void exchange_verdicts(const struct meeting *meeting) {
  struct xti_peer *const peers = meeting->peers, *const end = peers + meeting->count;
  for (int late = 0; late < 2; late++) {
    for (struct xti_peer *peer = peers; peer < end; peer++)
      if (!peer->silent && (peer->said.failed || peer->heard.failed) != late)
        send_verdict(meeting, peer);
    wait_for_all(meeting);
    for (const struct xti_peer *peer = peers; peer < end; peer++)
      if (peer->verdict_heard.failure.status) xti_fail_like(&peer->verdict_heard.failure);
  }
}

static void exchange_last_words(const struct meeting *meeting) {
  MPI_Comm wire = meeting->redist->comm->wire;
  const bool failed = xti_status();
  for (struct xti_peer *peer = meeting->peers; peer < meeting->peers + meeting->count; peer++) {
    if (peer->silent || !(peer->said.survives || peer->heard.survives) ||
        peer->verdict_said.failure.status || peer->verdict_heard.failure.status)
      continue;
    int rank = wire_rank(meeting, peer);
    xti_mpi(MPI_Irecv(&peer->lost, 1, MPI_C_BOOL, rank, XTI_TAG_VERDICT, wire, &peer->requests[0]));
    xti_mpi(MPI_Isend(&failed, 1, MPI_C_BOOL, rank, XTI_TAG_VERDICT, wire, &peer->requests[1]));
  }
  wait_for_all(meeting);
}

void xti_handshake(Xt_redist redist, struct xti_meeting_terms terms) {
  struct meeting meeting = {.redist = redist, .terms = terms};
  list_peers(&meeting);
  struct xti_peer *const peers = meeting.peers, *const end = peers + meeting.count;
  if (!xti_status() && !terms.is_fresh) xti_schedule_seal(redist->schedule);
  for (struct xti_peer *peer = peers; peer < end; peer++) write_hello(&meeting, peer);
  xti_greet(redist->comm, peers, meeting.count, terms.unmatched);

  for (struct xti_peer *peer = peers; peer < end; peer++) {
    if (!agrees(peer)) continue;
    start_ordering(&meeting, peer, XTI_OUT), start_ordering(&meeting, peer, XTI_IN);
    join_channels(&meeting, peer);
  }
  wait_for_all(&meeting);
  for (struct xti_peer *peer = peers; peer < end; peer++) finish_ordering(&meeting, peer);
  if (!xti_status() && terms.is_fresh && !xti_schedule_trace(redist->schedule, terms.distinct))
    xti_schedule_seal(redist->schedule);

  exchange_verdicts(&meeting);
  exchange_last_words(&meeting);
  for (const struct xti_peer *peer = peers; peer < end; peer++)
    set_link(&meeting, peer, XTI_OUT), set_link(&meeting, peer, XTI_IN);
  free(peers);
}
