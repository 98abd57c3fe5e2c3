/* Messages in which the receiver wants some values several times. Between nodes, their two ends
 * work out how each value can cross once, and keep that in the route's `distinct` message. The
 * route's own message stays whole, for datatypes, reverses and the other transports. */
#ifndef XTI_REDIST_REPEATS_H
#define XTI_REDIST_REPEATS_H

#include "redist/order.h"

/* Whether a sender's message reads a place twice, and can be listed at a fair cost. */
bool xti_repeats_suspected(const struct xti_route *route, const struct xti_order_traits *traits);

/* For the sender, once the order of the bytes is settled. Gives a table of which distinct value
 * each element is, or NULL if too little would be saved or after a failure. */
struct xti_place_table *xti_repeats_find(struct xti_route *route,
                                         const struct xti_order_traits *traits);

/* For the receiver. Consumes that table. */
void xti_repeats_accept(struct xti_route *route, const struct xti_order_traits *traits,
                        struct xti_place_table *values);

#endif
