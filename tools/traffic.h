/* Who sends how much to whom in one exchange, summed up over ranks and nodes. For rank 0. */
#ifndef TOOLS_TRAFFIC_H
#define TOOLS_TRAFFIC_H

#include "job.h"
#include "options.h"

enum { MAX_BINS = 128 };

/* Of some quantity, over the ranks, the nodes or the messages. */
struct spread {
  double min, mean, max, sum, count;
};

/* Peers, messages and bytes sent or received leave out what a rank keeps. */
struct traffic {
  struct spread points[2], peers, sent_bytes, received_bytes, kept_bytes, message_bytes;

  /* With --ranks-per-node, what passes between nodes. */
  struct spread node_messages, node_sent_bytes, node_received_bytes;

  /* For the picture. A bin is a rank, a node, or as many of them as it takes. */
  int bins, ranks_a_bin;
  int64_t matrix[MAX_BINS][MAX_BINS]; /* bytes from bin to bin */
  int64_t kept[MAX_BINS];             /* bytes that stay on their rank */
};

/* A list of messages is an array with these three numbers for each. */
enum { SENDER, RECEIVER, BYTES, MESSAGE_NUMBERS };
void messages_add(struct array *messages, int64_t sender, int64_t receiver, int64_t bytes);

/* The messages that the library would send, worked out from the job alone. */
struct array messages_predict(const struct job *job, const struct options *options);

/* `traffic` starts zeroed. */
void traffic_sum_up(const struct job *job, const struct options *options, struct array messages,
                    struct traffic *traffic);

#endif
