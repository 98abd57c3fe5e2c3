/* How the layers above read any map, and make one from positions that they have computed. */
#ifndef XTI_XMAP_MESSAGES_H
#define XTI_XMAP_MESSAGES_H

#include <crosstide/core.h>

#include "comm/comm.h"
#include "pattern/pattern.h"

struct xti_xmap_message {
  int rank; /* as the user counts it: in the remote group of an intercommunicator */
  struct xti_pattern *positions;
};

struct xti_xmap_messages {
  struct xti_comm *comm;
  int count[2];                     /* by xti_direction */
  struct xti_xmap_message *list[2]; /* each rank at most once, and no message empty */
  /* Names the map alike on all ranks, so that its redists find each other whatever order they are
   * made in. A map that is built collectively gets a new id. One that is made locally gets a
   * function of its inputs' ids, since other ranks may make it later or never: copies and
   * xt_xmap_update_positions keep the id. It is 0 for a user's own map and its local derivatives.
   */
  uint64_t id;
  bool matched;  /* every message is known to have an equally long other end */
  bool distinct; /* it is known that no incoming position occurs twice */
};

/* The id of a map's reverse. Reversing twice gives the first id back, and 0 stays 0. */
static inline uint64_t xti_xmap_reverse_id(uint64_t id) { return id << 32 | id >> 32; }

/* Reads a map without expanding the library's own. On failure `comm` and the ranks are still filled
 * in as far as they are known, so that peers can be told. Always follow with ..._clear. */
int xti_xmap_read(Xt_xmap xmap, struct xti_xmap_messages *messages);
void xti_xmap_messages_clear(struct xti_xmap_messages *messages);

/* Takes over the contents of `messages`, whose lists come from xti_alloc, also on failure. Local.
 */
Xt_xmap xti_xmap_from_messages(struct xti_xmap_messages *messages);

#endif
