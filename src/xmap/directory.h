/* The distributed directory, which finds the rank that holds each index that a rank wants. */
#ifndef XTI_XMAP_DIRECTORY_H
#define XTI_XMAP_DIRECTORY_H

#include "comm/sparse.h"
#include "xmap/build.h"

/* Collective. Fills a map that has only its `comm`. `lists` are by xti_direction, and may be NULL,
 * which is a failure. Sets `*unowned` to the destination positions that no rank holds, by ascending
 * index, or to NULL. A failure may be known to only some ranks, while the others get an empty map.
 * So call xti_agree before anything is concluded from what the map lacks. */
void xti_directory_resolve(struct xti_xmap_messages *map, const Xt_idxlist lists[2],
                           struct xti_pattern **unowned);

/* The same, at a cost that does not depend on the lists' size, if every rank's lists are sections
 * or empty. Gives false on all ranks, with the map unchanged, where sections.c does not apply. */
bool xti_directory_resolve_sections(struct xti_xmap_messages *map, const Xt_idxlist lists[2]);

/* Fails with "wants index ... (position ...), which" and the reason. */
int xti_fail_unowned(Xt_idxlist dst_idxlist, int position, const char *reason);

/* On an intercommunicator, each group looks its indices up in the other's. This gives 0 or 1, for
 * the one of these two lookups that a rank's source or destination list belongs to. */
static inline int xti_lookup_group(const struct xti_comm *comm, int wire_rank,
                                   enum xti_direction direction) {
  if (!comm->is_inter) return 0;
  bool is_local = wire_rank >= comm->local_base && wire_rank - comm->local_base < comm->local_size;
  return is_local == (direction == XTI_OUT);
}

/* The label of a reply message, whose format match.h describes. */
static inline int xti_reply_label(enum xti_direction direction, int width) {
  return 2 * width + (int)direction;
}

/* Consumes the positions that have been found for a rank of the wire, or for XTI_NOBODY. */
void xti_directory_add_found(struct xti_xmap_messages *map, enum xti_direction direction, int peer,
                             struct xti_pattern *positions, struct xti_pattern **unowned);

/* Turns the replies for one direction into messages. `positions` is that of the sorted list. */
void xti_directory_read_replies(const struct xti_sparse_list *replies, enum xti_direction direction,
                                const int *positions, struct xti_xmap_messages *map,
                                struct xti_pattern **unowned);

#endif
