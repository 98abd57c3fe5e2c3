/* Runs the job under each transport, checks it, and sums up what moved. */
#ifndef TOOLS_MEASURE_H
#define TOOLS_MEASURE_H

#include "share.h"

enum { NUM_TRANSPORTS = XT_TRANSPORT_SHARED + 1, MAX_BINS = 128 };

extern const char *const transport_names[NUM_TRANSPORTS];

/* Of some quantity, over the ranks or the messages. */
struct spread {
  double min, mean, max, sum, count;
};

struct trial {
  double setup_seconds, seconds; /* the slowest rank's; for an exchange, the median of those */
  int exchanges;
  int64_t messages[NUM_TRANSPORTS]; /* how they really travelled */
};

/* Peers, messages and bytes sent leave out what a rank keeps. */
struct results {
  int ranks, nodes;
  bool crowded; /* some node has more ranks than cores */
  struct spread points[2], peers, sent_bytes, message_bytes, kept_bytes;
  double map_seconds;
  struct trial trials[NUM_TRANSPORTS];
  int64_t checked, wrong; /* values in one exchange, and wrong ones in all that were checked */
  int bins, ranks_a_bin;
  int64_t traffic[MAX_BINS][MAX_BINS]; /* bytes from bin to bin */
  int64_t kept[MAX_BINS];              /* bytes that stay on their rank */
};

/* Collective; `results` starts zeroed. Complains and gives false if the fields cannot fit. */
bool measure(struct share *share, const struct options *options, struct results *results);

#endif
