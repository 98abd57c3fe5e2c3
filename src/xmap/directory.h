/* The distributed directory, in which ranks that want indices meet the ranks that hold them. */
#ifndef XTI_XMAP_DIRECTORY_H
#define XTI_XMAP_DIRECTORY_H

#include "comm/sparse.h"
#include "xmap/draft.h"

/* Collective. Fills a draft that has only its `comm`, and sets `*unowned` to the destination
 * positions that nobody holds, by ascending index, or to NULL. Whether it has failed anywhere is
 * for the caller's next agreement to tell. `lists` are by xti_direction, and are not checked yet.
 */
void xti_directory_resolve(struct xti_xmap_messages *draft, const Xt_idxlist lists[2],
                           struct xti_pattern **unowned);

/* The same for lists that are all sections of one grid, at a cost that does not depend on their
 * size. Gives false on all ranks, with the draft unchanged, where that does not apply. */
bool xti_boxes_resolve(struct xti_xmap_messages *draft, const Xt_idxlist lists[2]);

/* Fails with "wants index ... (position ...), which" and the reason. */
int xti_fail_unowned(Xt_idxlist dst_idxlist, int position, const char *reason);

/* Indices that a rank holds serve the other group of an intercommunicator. This numbers the two
 * searches that then run side by side. */
static inline int xti_search_of(const struct xti_comm *comm, int wire_rank,
                                enum xti_direction direction) {
  if (!comm->is_inter) return 0;
  bool is_local = wire_rank >= comm->local_base && wire_rank - comm->local_base < comm->local_size;
  return is_local == (direction == XTI_OUT);
}

/* The label of a reply in the form of match.h. */
static inline int xti_reply_label(enum xti_direction direction, int width) {
  return 2 * width + (int)direction;
}

/* Turns the replies for one direction into messages. `positions` are as in struct xti_side. */
void xti_collate(const struct xti_sparse_list *replies, enum xti_direction direction,
                 const int *positions, struct xti_xmap_messages *draft,
                 struct xti_pattern **unowned);

#endif
