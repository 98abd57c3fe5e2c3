#include "redist/links.h"

#include "shm/shared.h"
#include "transport/datatype.h"
#include "transport/distinct.h"
#include "transport/packed.h"
#include "transport/pipelined.h"
#include "transport/self.h"

/* In order of preference. The last serves any link. */
static const struct xti_transport *const transports[] = {
    &xti_self_transport,
    &xti_shared_transport,
    &xti_datatype_transport,
    &xti_packed_transport,
};

static void open_first(struct xti_link *link, int64_t size, bool may_connect,
                       struct xti_link_offer *own) {
  for (int row = 0; !link->transport; row++) {
    *own = (struct xti_link_offer){.row = row + 1};
    if ((may_connect || !transports[row]->connect) &&
        transports[row]->open(link, size, &own->address))
      link->transport = transports[row];
  }
}

static struct xti_connected_rank *memory_of(const struct xti_link *link) {
  const struct xti_connection *connection = link->connection;
  return &connection->endpoint->comm->connected[connection->rank % XTI_CONNECTED_RANKS_KEPT];
}

void xti_link_open(struct xti_link *link, int64_t size, struct xti_link_offer *own) {
  open_first(link, size, true, own);
  own->may_pack = link->wanted != XT_TRANSPORT_DATATYPE;
  own->has_connected =
      memory_of(link)->rank == link->connection->rank && memory_of(link)->row == own->row;
  if (link->wanted == XT_TRANSPORT_AUTO || link->wanted == XT_TRANSPORT_SHARED)
    own->node = xti_link_comm(link)->node + 1;
}

bool xti_link_packs(const struct xti_link *link) {
  return link->transport == &xti_packed_transport;
}

bool xti_link_sends_distinct(const struct xti_link *link) {
  return link->transport == &xti_distinct_transport;
}

bool xti_link_hands_buffers_to_mpi(const struct xti_link *link) {
  return (link->transport == &xti_packed_transport || link->transport == &xti_pipelined_transport ||
          link->transport == &xti_datatype_transport) &&
         !xti_mpi_may_overrun(link->connection);
}

bool xti_link_connect(struct xti_link *link, const struct xti_link_offer *own,
                      const struct xti_link_offer *peer) {
  link->both_pack = own->may_pack && peer->may_pack;
  if (!link->transport->connect || own->row != peer->row) return false;
  const bool connects = link->transport->connect(link, &peer->address);
  *memory_of(link) = (struct xti_connected_rank){link->connection->rank, connects ? own->row : 0};
  return connects;
}

bool xti_link_is_predictable(const struct xti_link_offer *own, const struct xti_link_offer *peer,
                             bool *connects) {
  *connects = own->row && own->row == peer->row && transports[own->row - 1]->connect;
  return !*connects || (own->has_connected && peer->has_connected);
}

void xti_link_settle(struct xti_link *link, int64_t size, bool connected, bool peer_connected) {
  struct xti_link_offer unused;
  if (!link->transport || (link->transport->connect && !(connected && peer_connected))) {
    xti_link_close(link, peer_connected);
    open_first(link, size, false, &unused);
  }
  if (link->transport != &xti_packed_transport) return;
  if (xti_pipelined_transport.open(link, size, &unused.address))
    link->transport = &xti_pipelined_transport;
  if (link->both_pack && link->sends_distinct) link->transport = &xti_distinct_transport;
}

bool xti_link_fell_back(const struct xti_link *link, const struct xti_link_offer *own,
                        const struct xti_link_offer *peer) {
  return own->node > 0 && own->node == peer->node && !link->transport->connect &&
         link->connection->rank != xti_link_comm(link)->rank;
}

void xti_link_close(struct xti_link *link, bool peer_connected) {
  if (link->transport && link->transport->close) link->transport->close(link, peer_connected);
  link->transport = NULL;
  link->state = NULL;
}
