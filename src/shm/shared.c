/* The shared transport, which is the default between two ranks of one node. This file connects and
 * closes its links; start reading here.
 *
 * Each link has a channel (channel.h): a queue of cells in the sender's arena (arena.h), which the
 * receiver has mapped (neighbour.h). A message is a series of cells, each of which accounts for its
 * next chunk. For a message of 8 KiB or more the receiver also posts a descriptor, which says where
 * its arrays lie and whether it is blocking. From that the sender (sender.c) chooses, chunk by
 * chunk (choice.c), one of three ways, and the receiver (receiver.c) does as each cell says:
 *
 *   packed        two copies, through a ping-pong block (pingpong.h) or one of the pool (blocks.h)
 *   direct write  one copy, by the sender into the receiver's arrays (direct.c)
 *   direct read   one copy, by the receiver from the sender's arrays
 *
 * The sender relies on the receiver only if that is blocking, and so will stay. Otherwise it writes
 * or packs all of the message at once. That is why neither side needs the other to call again.
 *
 * A small message costs each side two cache misses, and no system call or lock. MPI carries only
 * messages over 1 GiB, and those for which the arena has no room. */
#include "shm/shared.h"

#include <string.h>

#include "shm/receiver.h"
#include "shm/sender.h"
#include "shm/transfer.h"

struct address {
  struct xti_arena_id arena;
  int node;
  xti_offset channel; /* from the sending end only */
};

_Static_assert(sizeof(struct address) <= sizeof(struct xti_link_address), "the address must fit");

static bool open_link(struct xti_link *link, int64_t size, struct xti_link_address *own) {
  (void)size;
  const struct xti_comm *comm = xti_link_comm(link);
  const int rank = link->connection->rank;
  if (link->wanted != XT_TRANSPORT_AUTO && link->wanted != XT_TRANSPORT_SHARED) return false;
  if (rank == comm->rank || !xti_comm_may_share(comm, rank)) return false;
  struct address address = {.arena = xti_arena_open(), .node = comm->node};
  if (address.arena.size == 0) return false;
  if (link->direction == XTI_OUT) {
    struct xti_channel *channel = xti_channel_create(rank);
    if (!channel) return false;
    link->state = channel;
    address.channel = xti_offset_of(channel->header);
  }
  memcpy(own, &address, sizeof address);
  return true;
}

/* The sender maps the receiver's arena too, for direct writes. */
static bool connect_link(struct xti_link *link, const struct xti_link_address *peer) {
  struct address address;
  memcpy(&address, peer, sizeof address);
  if (address.node != xti_link_comm(link)->node) return false;
  struct xti_neighbour *neighbour = xti_neighbour_map(&address.arena);
  if (!neighbour) return false;
  if (link->direction == XTI_IN) {
    link->state = xti_channel_join(neighbour, link->connection->rank, address.channel);
    return link->state != NULL;
  }
  struct xti_channel *channel = link->state;
  channel->neighbour = neighbour;
  return true;
}

static void close_link(struct xti_link *link, bool peer_connected) {
  xti_channel_close(link->state, peer_connected);
  link->state = NULL;
}

static int kind_of(const struct xti_link *link, const struct xti_message *message) {
  (void)link;
  return xti_is_huge(message->size) ? XT_TRANSPORT_DATATYPE : XT_TRANSPORT_SHARED;
}

static bool cancel(struct xti_transfer *transfer) {
  if (xti_refuse_in_child(transfer)) return true;
  return transfer->link->direction == XTI_OUT ? xti_shared_cancel_send(transfer)
                                              : xti_shared_cancel_receive(transfer);
}

const struct xti_transport xti_shared_transport = {
    .transfer_size = sizeof(struct xti_shared_transfer),
    .open = open_link,
    .connect = connect_link,
    .close = close_link,
    .kind = kind_of,
    .start = {xti_shared_start_send, xti_shared_start_receive},
    .advance = {xti_shared_advance_send, xti_shared_advance_receive},
    .cancel = cancel};
