/* Choosing the transport of a link. This is the only file of the redist layer that names any. */
#ifndef XTI_REDIST_LINKS_H
#define XTI_REDIST_LINKS_H

#include "transport/transport.h"

/* What one end has opened. It is plain data, for the hello. */
struct xti_link_offer {
  int row;            /* in the table of transports, counted from 1 */
  int node;           /* 1 more than xti_comm's, or 0 if this end does not want to share memory */
  bool has_connected; /* this transport has done so before, between the same two ranks */
  bool may_pack;      /* this end does not want the datatype transport */
  struct xti_link_address address;
};

/* Opens the first transport of the table that can serve the link. */
void xti_link_open(struct xti_link *link, int64_t size, struct xti_link_offer *own);

/* Whether what this end has opened packs the messages for MPI, as between nodes. */
bool xti_link_packs(const struct xti_link *link);

/* For a settled link: whether it carries only the distinct values of a message, and whether the
 * host leaves a flat view's bytes to MPI, unless its send has to be copied. */
bool xti_link_sends_distinct(const struct xti_link *link);
bool xti_link_hands_buffers_to_mpi(const struct xti_link *link);

/* Returns whether this end can use what it has opened, if the other end can too. */
bool xti_link_connect(struct xti_link *link, const struct xti_link_offer *own,
                      const struct xti_link_offer *peer);

/* Whether the offers alone show what xti_link_connect gives on both ends, unless the system fails.
 * If so, `*connects` is that. */
bool xti_link_is_predictable(const struct xti_link_offer *own, const struct xti_link_offer *peer,
                             bool *connects);

/* Keeps the transport if both ends can use it. Otherwise takes the first that needs nothing of the
 * other end. If that is the packed one on both ends, they pipeline large messages, and send
 * repeated values once if `sends_distinct` is set. `size` is what then travels. */
void xti_link_settle(struct xti_link *link, int64_t size, bool connected, bool peer_connected);

/* Whether a settled link uses MPI, although both ends are on one node and wanted shared memory. */
bool xti_link_fell_back(const struct xti_link *link, const struct xti_link_offer *own,
                        const struct xti_link_offer *peer);

void xti_link_close(struct xti_link *link, bool peer_connected);

#endif
