/* Runs the job under each transport, checks it, and lists what moved. */
#ifndef TOOLS_MEASURE_H
#define TOOLS_MEASURE_H

#include "share.h"

enum { NUM_TRANSPORTS = XT_TRANSPORT_SHARED + 1 };

extern const char *const transport_names[NUM_TRANSPORTS];

struct trial {
  double setup_seconds, seconds; /* the slowest rank's; for an exchange, the median of those */
  int exchanges;
  int64_t messages[NUM_TRANSPORTS]; /* how they really travelled */
};

struct results {
  int nodes;
  bool crowded;       /* some node has more ranks than cores */
  double map_seconds; /* for a remap, of reading the weights */
  struct trial trials[NUM_TRANSPORTS];
  int64_t checked, wrong; /* values in one exchange, and wrong ones in all that were checked */
  struct array messages;  /* on rank 0, as in traffic.h; the caller frees them */
};

/* Collective; `results` starts zeroed. Complains and gives false if the fields cannot fit, or the
 * library refuses the weights. */
bool measure(struct share *share, const struct options *options, struct results *results);

#endif
