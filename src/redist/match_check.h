/* A user's message list may name a peer that does not name this rank. That peer sends no hello, and
 * may have left the library long ago. To detect this, all ranks start an MPI_Iallreduce over hashes
 * of their pairs of ranks; the hashes cancel if each pair is named by both. Only a rank that misses
 * a hello looks at the result. */
#ifndef XTI_REDIST_MATCH_CHECK_H
#define XTI_REDIST_MATCH_CHECK_H

#include "comm/endpoint.h"

struct xti_match_check;

/* All ranks start them in the same order, each after it has sent its hellos. */
struct xti_match_check *xti_match_check_start(const struct xti_endpoint *endpoint);

/* True once the hashes are known not to cancel, and every hello has had time to arrive. A peer
 * whose hello was merely slow is told, when this rank gives it up, and fails too. */
bool xti_match_check_has_failed(struct xti_match_check *check);

/* Leaves it to be completed later. */
void xti_match_check_end(struct xti_match_check *check);

#endif
