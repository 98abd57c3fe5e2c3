/* Sends an array of ints to the other end of each of a map's messages, in one sparse exchange.
 * The collective operations on maps use it for lengths, positions, masks and orders. */
#ifndef XTI_XMAP_PEERS_H
#define XTI_XMAP_PEERS_H

#include "comm/sparse.h"
#include "xmap/build.h"

/* Start from {.comm = ...}, and end with xti_peer_arrays_clear. */
struct xti_peer_arrays {
  const struct xti_comm *comm;
  struct xti_sparse_list out, in;
};

/* An array for the caller to fill, which will go to the other end of this rank's message in
 * `direction`. NULL after a failure. */
int *xti_peer_array_new(struct xti_peer_arrays *arrays, enum xti_direction direction, int peer,
                        int64_t count);

/* Adds the positions of each message in `direction`, for its other end. */
void xti_peer_arrays_add_positions(struct xti_peer_arrays *arrays,
                                   const struct xti_xmap_messages *messages,
                                   enum xti_direction direction);

/* Collective, with the same status on all ranks. */
int xti_peer_arrays_exchange(struct xti_peer_arrays *arrays);

/* What the other end of this rank's message in `direction` has sent, or NULL. */
const int *xti_peer_array_from(const struct xti_peer_arrays *arrays, enum xti_direction direction,
                               int peer, int64_t *count);

/* Keeps, of each message in `direction`, the entries that its other end lists, in that order. */
void xti_select_entries(const struct xti_peer_arrays *arrays, struct xti_xmap_messages *map,
                        enum xti_direction direction);

void xti_peer_arrays_clear(struct xti_peer_arrays *arrays);

/* Collective: refuses a message whose other end is missing or of another length, unless all ranks
 * know their messages to be matched. Gives the same status on all ranks. */
int xti_check_ends(struct xti_xmap_messages *messages);

/* Collective: xti_xmap_read and then xti_check_ends, where the communicator is known. */
int xti_xmap_read_matched(Xt_xmap xmap, struct xti_xmap_messages *messages);

#endif
