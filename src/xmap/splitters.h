/* Cuts the range of indices into one part a rank, so that all parts take about the same work. */
#ifndef XTI_XMAP_SPLITTERS_H
#define XTI_XMAP_SPLITTERS_H

#include "comm/comm.h"
#include "xmap/side.h"

enum { XTI_MAX_KNOTS = 512 };

/* A summary of bounded size, whatever the number of ranks: equal shares of the work lie around each
 * knot, and between knots it is taken to be spread evenly. */
struct xti_splitters {
  double work;
  int64_t low, high;
  int num_parts, num_knots;
  int64_t knots[XTI_MAX_KNOTS];
};

/* Collective, needs no memory and gives all ranks the same. `sides` are by xti_direction. */
void xti_splitters_survey(struct xti_splitters *splitters, const struct xti_side sides[2],
                          const struct xti_comm *comm);

/* The part that an index belongs to. */
int xti_splitters_find(const struct xti_splitters *splitters, int64_t index);

/* The highest index of a part. Part -1 ends below all indices. */
int64_t xti_splitters_end(const struct xti_splitters *splitters, int part);

#endif
