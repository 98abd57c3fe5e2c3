/* A sum over all ranks that nobody has to wait for. It lets a rank learn that a peer will never
 * answer, although that peer has long left the library. */
#ifndef XTI_COMM_CENSUS_H
#define XTI_COMM_CENSUS_H

#include "comm/comm.h"

struct xti_census;

/* All ranks start their censuses in the same order. */
struct xti_census *xti_census_start(const struct xti_comm *comm, uint64_t balance);

/* True once the balances are known not to cancel. */
bool xti_census_is_uneven(struct xti_census *census);

/* Hands it over to be completed later, by xt_finalize at the latest. */
void xti_census_leave(struct xti_census *census);

#endif
