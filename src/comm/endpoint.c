#include "comm/endpoint.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/search.h"
#include "comm/label.h"
#include "comm/request.h"

enum { LEAST_TAG_BOUND = 32767 };

static int max_tags(void) {
  int *bound;
  int found;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
  return (found ? *bound : LEAST_TAG_BOUND) - XTI_TAG_FIRST_FREE;
}

static int grow_tags(struct xti_comm *comm) {
  const int most = max_tags();
  if (comm->tag_capacity == most)
    return xti_fail(XT_ERR_RANGE, "has %d live redists, which is all that MPI has tags for", most);
  const int capacity = (int)xti_min(most, 2 * (int64_t)comm->tag_capacity + 8);
  struct xti_endpoint **endpoints = xti_alloc(capacity, sizeof *endpoints);
  int *free_tags = endpoints ? xti_alloc(capacity, sizeof *free_tags) : NULL;
  if (!free_tags) {
    free(endpoints);
    return XT_ERR_MEMORY;
  }
  for (int i = 0; i < comm->num_tags; i++) endpoints[i] = comm->endpoints[i];
  free(comm->endpoints);
  free(comm->free_tags);
  comm->endpoints = endpoints;
  comm->free_tags = free_tags;
  comm->tag_capacity = capacity;
  return 0;
}

static void take_tag(struct xti_endpoint *endpoint) {
  struct xti_comm *comm = endpoint->comm;
  if (comm->num_free_tags == 0 && comm->num_tags == comm->tag_capacity && grow_tags(comm)) return;
  const int slot = comm->num_free_tags ? comm->free_tags[--comm->num_free_tags] : comm->num_tags++;
  comm->endpoints[slot] = endpoint;
  comm->num_endpoints++;
  endpoint->tag = XTI_TAG_FIRST_FREE + slot;
}

static void return_tag(struct xti_endpoint *endpoint) {
  struct xti_comm *comm = endpoint->comm;
  const int slot = endpoint->tag - XTI_TAG_FIRST_FREE;
  comm->endpoints[slot] = NULL;
  comm->num_endpoints--;
  if (!endpoint->keeps_tag) comm->free_tags[comm->num_free_tags++] = slot;
  endpoint->tag = -1;
}

struct xti_endpoint *xti_endpoint_new(struct xti_comm *comm, int count, const int *ranks) {
  static uint64_t num_made;
  const size_t size = sizeof(struct xti_endpoint) + (size_t)count * sizeof(struct xti_connection);
  struct xti_endpoint *endpoint = memset(xti_resize_vital(NULL, 1, size), 0, size);
  endpoint->comm = comm;
  endpoint->kind = "redist";
  endpoint->tag = -1;
  endpoint->count = count;
  for (int i = 0; i < count; i++)
    endpoint->connections[i] = (struct xti_connection){.rank = ranks[i], .endpoint = endpoint};
  xti_lock(&xti_twins_lock);
  endpoint->serial = ++num_made;
  take_tag(endpoint);
  xti_unlock(&xti_twins_lock);
  return endpoint;
}

void xti_endpoint_set_hello_tag(struct xti_endpoint *endpoint, int tag) {
  xti_lock(&xti_twins_lock);
  endpoint->hello_tag = tag;
  xti_unlock(&xti_twins_lock);
}

void xti_endpoint_establish(struct xti_endpoint *endpoint) {
  xti_lock(&xti_twins_lock);
  endpoint->is_established = true;
  xti_unlock(&xti_twins_lock);
}

/* Connecting. */

void xti_connection_set_state(struct xti_connection *connection, enum xti_connection_state state) {
  xti_lock(&xti_twins_lock);
  connection->state = state;
  xti_unlock(&xti_twins_lock);
}

struct withdrawal {
  struct xti_memo memo;
  struct xti_closing closing;
};

/* Removes the peer's withdrawal of that hello, if it has been heard, and gives what it said. */
static bool take_withdrawal(const struct xti_connection *connection, uint64_t serial,
                            bool only_if_void, struct xti_closing *closing) {
  struct xti_memo **link = &connection->endpoint->comm->withdrawn_hellos;
  while (*link && ((*link)->rank != connection->rank || (*link)->serial != serial))
    link = &(*link)->next;
  struct withdrawal *withdrawal = (struct withdrawal *)*link;
  if (!withdrawal || (only_if_void && withdrawal->closing.was_deferred)) return false;
  *closing = withdrawal->closing;
  *link = withdrawal->memo.next;
  free(withdrawal);
  return true;
}

bool xti_hello_is_void(const struct xti_connection *connection, uint64_t serial) {
  struct xti_closing closing;
  xti_lock(&xti_twins_lock);
  const bool is_void = take_withdrawal(connection, serial, true, &closing);
  xti_unlock(&xti_twins_lock);
  return is_void;
}

void xti_connection_accept(struct xti_connection *connection, int tag, uint64_t serial) {
  xti_lock(&xti_twins_lock);
  connection->peer_has_closed |= take_withdrawal(connection, serial, false, &connection->peer);
  connection->peer_tag = tag;
  connection->peer_serial = serial;
  connection->state = XTI_CONNECTED;
  xti_unlock(&xti_twins_lock);
}

struct xti_connection *xti_connection_to(struct xti_endpoint *endpoint, int rank) {
  if (!endpoint) return NULL;
  const int64_t i = XTI_LOWER_BOUND_BY(endpoint->connections, endpoint->count, rank, rank);
  return i < endpoint->count && endpoint->connections[i].rank == rank ? &endpoint->connections[i]
                                                                      : NULL;
}

struct xti_connection *xti_connection_find(const struct xti_comm *comm, int rank,
                                           const struct xti_control_message *message) {
  const int slot = message->tag - XTI_TAG_FIRST_FREE;
  struct xti_endpoint *endpoint = slot >= 0 && slot < comm->num_tags ? comm->endpoints[slot] : NULL;
  return endpoint && endpoint->serial == message->serial ? xti_connection_to(endpoint, rank) : NULL;
}

static struct xti_connection *find_by_peer(const struct xti_comm *comm, int rank, uint64_t serial) {
  for (int slot = 0; slot < comm->num_tags; slot++) {
    struct xti_connection *connection = xti_connection_to(comm->endpoints[slot], rank);
    if (connection && connection->peer_serial == serial) return connection;
  }
  return NULL;
}

bool xti_hello_is_answered(const struct xti_comm *comm, int rank, int hello_tag, uint64_t serial) {
  for (int slot = 0; slot < comm->num_tags; slot++) {
    const struct xti_connection *connection = xti_connection_to(comm->endpoints[slot], rank);
    if (!connection) continue;
    const bool is_on_its_way =
        connection->state == XTI_CONNECTING && connection->endpoint->hello_tag == hello_tag;
    if (is_on_its_way || connection->peer_serial == serial) return true;
  }
  return false;
}

/* The order of levels. */

struct xti_change {
  struct xti_change *next;
  struct xti_arranging word;
};

void xti_connection_set_arrangement(struct xti_connection *connection, uint64_t number,
                                    int arrangement) {
  if (arrangement == connection->arrangements[XTI_OUT]) return;
  connection->arrangements[XTI_OUT] = arrangement;
  struct xti_control_message message = {XTI_CONTROL_ARRANGED, connection->peer_tag,
                                        connection->peer_serial,
                                        .arranging = {number, arrangement}};
  xti_control_send(connection->endpoint->comm, connection->rank, &message);
}

static void queue_change(struct xti_connection *connection, struct xti_arranging word) {
  struct xti_change *change = xti_resize_vital(NULL, 1, sizeof *change);
  *change = (struct xti_change){NULL, word};
  *(connection->first_change ? &connection->last_change->next : &connection->first_change) = change;
  connection->last_change = change;
}

static void apply_changes(struct xti_connection *connection, uint64_t number) {
  while (connection->first_change && connection->first_change->word.number <= number) {
    struct xti_change *change = connection->first_change;
    connection->arrangements[XTI_IN] = change->word.arrangement;
    connection->first_change = change->next;
    free(change);
  }
}

int xti_connection_get_arrangement(struct xti_connection *connection, uint64_t number) {
  xti_lock(&xti_twins_lock);
  apply_changes(connection, number);
  xti_unlock(&xti_twins_lock);
  return connection->arrangements[XTI_IN];
}

/* Closing. */

static void hear_closing(struct xti_connection *connection, int kind, struct xti_closing closing) {
  if (connection->peer_has_closed) return;
  connection->peer = closing;
  connection->peer_has_closed = kind != XTI_CONTROL_PAUSED;
}

static void tell_peer(struct xti_connection *connection, int kind, enum xti_close_reason reason) {
  const struct xti_comm *comm = connection->endpoint->comm;
  struct xti_control_message message;
  memset(&message, 0, offsetof(struct xti_control_message, closing) + sizeof message.closing);
  message.kind = kind;
  message.tag = connection->peer_tag;
  message.serial =
      kind == XTI_CONTROL_WITHDRAWN ? connection->endpoint->serial : connection->peer_serial;
  message.closing.reason = (int)reason;
  message.closing.was_deferred = connection->state == XTI_DEFERRED;
  message.closing.finalizations = comm->finalizations;
  message.closing.started[XTI_OUT] = connection->started[XTI_OUT];
  message.closing.started[XTI_IN] = connection->started[XTI_IN];
  message.closing.mpi_sends =
      connection->has_abandoned_send ? -1 : connection->mpi_messages[XTI_OUT];
  if (connection->rank == comm->rank)
    hear_closing(connection, kind, message.closing);
  else
    xti_control_send(comm, connection->rank, &message);
}

static void close_connection(struct xti_connection *connection, enum xti_close_reason reason) {
  if (connection->state == XTI_CONNECTING || connection->state == XTI_DEFERRED) {
    tell_peer(connection, XTI_CONTROL_WITHDRAWN, reason);
    /* A late peer will still answer and then close, as any other does. */
    const bool will_close = connection->state == XTI_DEFERRED && reason == XTI_DELETED;
    connection->endpoint->keeps_tag |= !will_close;
    connection->state = will_close ? XTI_CLOSED : XTI_UNUSED;
  } else if (connection->state == XTI_CONNECTED) {
    tell_peer(connection, XTI_CONTROL_CLOSED, reason);
    connection->endpoint->comm->has_unmatched_sends |= connection->has_abandoned_send;
    connection->state = XTI_CLOSED;
  }
}

static void close_all(struct xti_endpoint *endpoint, enum xti_close_reason reason) {
  if (!endpoint->is_established) reason = XTI_FAILED;
  for (int i = 0; i < endpoint->count; i++) close_connection(&endpoint->connections[i], reason);
}

void xti_connection_abort(struct xti_connection *connection) {
  xti_lock(&xti_twins_lock);
  close_connection(connection, XTI_FAILED);
  xti_unlock(&xti_twins_lock);
}

void xti_endpoint_close(struct xti_endpoint *endpoint) {
  xti_lock(&xti_twins_lock);
  close_all(endpoint, XTI_DELETED);
  xti_unlock(&xti_twins_lock);
}

bool xti_connection_is_lost(const struct xti_connection *connection, enum xti_direction direction,
                            uint64_t number) {
  const bool has_stopped =
      connection->peer_has_closed ||
      connection->peer.finalizations > connection->endpoint->comm->finalizations;
  return has_stopped && connection->peer.started[!direction] <= number;
}

/* Settling, once both ends have closed. */

static void report_unreceived(const struct xti_connection *connection) {
  const struct xti_endpoint *endpoint = connection->endpoint;
  const int64_t count = (int64_t)(connection->peer.started[XTI_OUT] - connection->started[XTI_IN]);
  if (count <= 0 || !endpoint->is_established || connection->peer.reason == XTI_FAILED) return;
  char label[XTI_LABEL_SIZE];
  xti_endpoint_label(endpoint, label);
  xti_warn("never received %" PRId64 " message%s that rank %d sent on %s", count,
           count == 1 ? "" : "s", xti_world_rank(endpoint->comm, connection->rank), label);
}

static void settle(struct xti_connection *connection) {
  struct xti_endpoint *endpoint = connection->endpoint;
  int64_t *received = &connection->mpi_messages[XTI_IN];
  if (connection->has_deferred_receives) *received -= xti_deferred_cancel(connection);
  apply_changes(connection, UINT64_MAX);
  if (connection->state == XTI_CLOSED) {
    report_unreceived(connection);
    while (*received < connection->peer.mpi_sends &&
           xti_discard_message(endpoint->comm, connection->rank, endpoint->tag))
      ++*received;
    endpoint->keeps_tag |= *received != connection->peer.mpi_sends;
    endpoint->comm->has_unmatched_sends |= connection->peer.mpi_sends < 0;
  }
  connection->state = XTI_UNUSED;
  endpoint->num_unsettled--;
}

/* Frees an orphan. */
static void retire_if_settled(struct xti_endpoint *endpoint) {
  if (endpoint->num_unsettled > 0) return;
  if (endpoint->tag >= 0) return_tag(endpoint);
  if (endpoint->is_orphan) free(endpoint);
}

static void start_draining(struct xti_endpoint *endpoint, enum xti_close_reason reason) {
  if (endpoint->is_draining) return;
  close_all(endpoint, reason);
  endpoint->is_draining = true;
  endpoint->num_unsettled = endpoint->count;
  for (int i = 0; i < endpoint->count; i++) {
    struct xti_connection *connection = &endpoint->connections[i];
    if (connection->state == XTI_UNUSED || connection->peer_has_closed) settle(connection);
  }
}

void xti_endpoint_release(struct xti_endpoint *endpoint) {
  xti_lock(&xti_twins_lock);
  endpoint->is_orphan = true;
  start_draining(endpoint, XTI_DELETED);
  retire_if_settled(endpoint);
  xti_unlock(&xti_twins_lock);
}

static void remember_withdrawal(struct xti_comm *comm, int rank,
                                const struct xti_control_message *message) {
  struct withdrawal *withdrawal = malloc(sizeof *withdrawal);
  if (!withdrawal) return;
  *withdrawal =
      (struct withdrawal){{comm->withdrawn_hellos, rank, message->serial}, message->closing};
  comm->withdrawn_hellos = &withdrawal->memo;
}

void xti_endpoints_handle(struct xti_comm *comm, int rank,
                          const struct xti_control_message *message) {
  const bool is_withdrawal = message->kind == XTI_CONTROL_WITHDRAWN;
  struct xti_connection *connection = is_withdrawal ? find_by_peer(comm, rank, message->serial)
                                                    : xti_connection_find(comm, rank, message);
  if (!connection) {
    if (is_withdrawal) remember_withdrawal(comm, rank, message);
    return;
  }
  if (message->kind == XTI_CONTROL_ARRANGED) {
    if (connection->state != XTI_UNUSED) queue_change(connection, message->arranging);
    return;
  }
  hear_closing(connection, message->kind, message->closing);
  struct xti_endpoint *endpoint = connection->endpoint;
  if (!endpoint->is_draining || connection->state != XTI_CLOSED || !connection->peer_has_closed)
    return;
  settle(connection);
  retire_if_settled(endpoint);
}

void xti_endpoints_forget_unanswered(struct xti_comm *comm) {
  for (int slot = 0; slot < comm->num_tags; slot++) {
    struct xti_endpoint *endpoint = comm->endpoints[slot];
    if (!endpoint) continue;
    for (int i = 0; i < endpoint->count; i++) {
      struct xti_connection *connection = &endpoint->connections[i];
      if (connection->state != XTI_CLOSED || connection->peer_serial) continue;
      comm->has_unmatched_sends = true;
      connection->state = XTI_UNUSED;
      settle(connection);
    }
    retire_if_settled(endpoint);
  }
}

void xti_endpoints_pause(struct xti_comm *comm) {
  for (int slot = 0; slot < comm->num_tags; slot++) {
    struct xti_endpoint *endpoint = comm->endpoints[slot];
    for (int i = 0; endpoint && i < endpoint->count; i++)
      if (endpoint->connections[i].state == XTI_CONNECTED)
        tell_peer(&endpoint->connections[i], XTI_CONTROL_PAUSED, XTI_FINALIZED);
  }
}

void xti_endpoints_close(struct xti_comm *comm) {
  for (int slot = 0; slot < comm->num_tags; slot++) {
    struct xti_endpoint *endpoint = comm->endpoints[slot];
    if (!endpoint) continue;
    start_draining(endpoint, XTI_FINALIZED);
    retire_if_settled(endpoint);
  }
}
