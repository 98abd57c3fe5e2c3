/* The order in which a message's elements travel. The two ends exchange the traits of their sides,
 * and from those both come to the same choice. */
#ifndef XTI_REDIST_ORDER_H
#define XTI_REDIST_ORDER_H

#include "redist/schedule.h"

enum { XTI_ORDER_MAX_LOOPS = 8 };

struct xti_order_traits {
  int64_t unit;         /* the size of its elements; 0 if it must keep its order */
  int64_t count;        /* of elements; with `levels`, of points */
  int64_t entries;      /* as in xti_pattern; -1 if ints cannot list its places */
  int64_t mean_run;     /* in bytes */
  int64_t levels;       /* of a repeat, or 0 */
  int64_t level_stride; /* in bytes */
  int ascending;        /* whether its places already are */
  int ndims;            /* if it is plain nested loops, innermost first; else 0 */
  struct xti_order_loop {
    int64_t count, stride;
  } loops[XTI_ORDER_MAX_LOOPS];
};

void xti_order_describe(const struct xti_route *route, struct xti_order_traits *traits);

/* For a redist made from others, whose order is settled except that levels may move inside. */
void xti_order_describe_levels(const struct xti_route *route, struct xti_order_traits *traits);

enum xti_order { XTI_ORDER_KEEP, XTI_ORDER_COLUMNS, XTI_ORDER_LOOPS, XTI_ORDER_SORT };

/* `ends` has the sender's traits, then the receiver's. */
enum xti_order xti_order_choose(const struct xti_order_traits *const ends[2]);

/* Sends each point with all its levels. Like the functions after it, this is for a route that is
 * not yet measured. */
void xti_order_columns(struct xti_route *route, const struct xti_order_traits *traits);

/* Nests the loops anew, for the end `direction`. */
void xti_order_loops(struct xti_route *route, enum xti_direction direction,
                     const struct xti_order_traits *const ends[2]);

/* The receiver sorts its side and gives the permutation, which the caller frees; NULL after a
 * failure. The sender then applies it, which overwrites it. */
int *xti_order_sort(struct xti_route *route, const struct xti_order_traits *traits);
void xti_order_apply(struct xti_route *route, const struct xti_order_traits *traits,
                     int *permutation);

#endif
