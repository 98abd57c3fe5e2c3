/* Predicts and sums up traffic, in time and memory proportional to the slots and the ranks. */
#include "traffic.h"

#include <math.h>
#include <stdlib.h>

#include "progress.h"

void messages_add(struct array *messages, int64_t sender, int64_t receiver, int64_t bytes) {
  array_push(messages, sender);
  array_push(messages, receiver);
  array_push(messages, bytes);
}

/* The lowest rank that holds a point sends it. A move sends it for each slot that wants it, and a
 * remap once to each rank that has links from it. */
struct array messages_predict(const struct job *job, const struct options *options) {
  const int64_t point_bytes = (int64_t)options->levels * options->fields * options->element.size;
  int *owners = find_owners(&job->slots[SRC], job->points[SRC]);
  int *last_wanted_by =
      job->kind == REMAP ? allocate_zeroed(job->points[SRC] + 1, sizeof(int)) : NULL;
  int64_t *counts = allocate_zeroed(job->num_ranks, sizeof *counts);
  struct array senders = {0};
  struct array messages = {0};
  for (int rank = 0; rank < job->num_ranks; rank++) {
    progress_show("finding the traffic", rank, job->num_ranks);
    const struct array wanted =
        rows_get(last_wanted_by ? &job->neighbours : &job->slots[DST], rank);
    const int64_t first = job->kind == HALO ? rows_get(&job->slots[SRC], rank).count : 0;
    for (int64_t i = first; i < wanted.count; i++) {
      const Xt_int point = wanted.items[i];
      if (point <= 0 || (last_wanted_by && last_wanted_by[point] == rank + 1)) continue;
      if (last_wanted_by) last_wanted_by[point] = rank + 1;
      if (counts[owners[point] - 1]++ == 0) array_push(&senders, owners[point] - 1);
    }
    for (; senders.count > 0; senders.count--) {
      const Xt_int sender = senders.items[senders.count - 1];
      messages_add(&messages, sender, rank, counts[sender] * point_bytes);
      counts[sender] = 0;
    }
  }
  free(senders.items);
  free(counts);
  free(last_wanted_by);
  free(owners);
  return messages;
}

static void spread_add(struct spread *spread, int64_t integer) {
  const double value = (double)integer;
  spread->min = spread->count > 0 ? fmin(spread->min, value) : value;
  spread->max = fmax(spread->max, value);
  spread->sum += value;
  spread->count++;
  spread->mean = spread->sum / spread->count;
}

/* What passes between groups of consecutive ranks. `kept` may be NULL. */
static void sum_up_groups(struct array messages, int num_ranks, int group_size,
                          struct spread *count, struct spread *sent, struct spread *received,
                          struct spread *kept) {
  const int num_groups = (num_ranks + group_size - 1) / group_size;
  struct {
    int64_t count, sent, received, kept;
  } *groups = allocate_zeroed(num_groups, sizeof *groups);
  for (int64_t i = 0; i < messages.count; i += MESSAGE_NUMBERS) {
    const Xt_int *message = &messages.items[i];
    const int64_t from = message[SENDER] / group_size;
    const int64_t to = message[RECEIVER] / group_size;
    if (from == to) {
      groups[from].kept += message[BYTES];
      continue;
    }
    groups[from].count++;
    groups[from].sent += message[BYTES];
    groups[to].received += message[BYTES];
  }
  for (int i = 0; i < num_groups; i++) {
    spread_add(count, groups[i].count);
    spread_add(sent, groups[i].sent);
    spread_add(received, groups[i].received);
    if (kept) spread_add(kept, groups[i].kept);
  }
  free(groups);
}

static void count_points(const struct job *job, struct traffic *traffic) {
  for (int rank = 0; rank < job->num_ranks; rank++) {
    int64_t points[2] = {0, job->kind == HALO ? -rows_get(&job->slots[SRC], rank).count : 0};
    for (int side = SRC; side <= DST; side++) {
      const struct array slots = rows_get(&job->slots[side], rank);
      for (int64_t i = 0; i < slots.count; i++) points[side] += slots.items[i] > 0;
      spread_add(&traffic->points[side], points[side]);
    }
  }
}

void traffic_sum_up(const struct job *job, const struct options *options, struct array messages,
                    struct traffic *traffic) {
  count_points(job, traffic);
  sum_up_groups(messages, job->num_ranks, 1, &traffic->peers, &traffic->sent_bytes,
                &traffic->received_bytes, &traffic->kept_bytes);
  if (options->ranks_a_node)
    sum_up_groups(messages, job->num_ranks, options->ranks_a_node, &traffic->node_messages,
                  &traffic->node_sent_bytes, &traffic->node_received_bytes, NULL);

  const int unit = options->ranks_a_node ? options->ranks_a_node : 1;
  const int units = (job->num_ranks + unit - 1) / unit;
  traffic->ranks_a_bin = (units + MAX_BINS - 1) / MAX_BINS * unit;
  traffic->bins = (job->num_ranks + traffic->ranks_a_bin - 1) / traffic->ranks_a_bin;
  for (int64_t i = 0; i < messages.count; i += MESSAGE_NUMBERS) {
    const Xt_int *message = &messages.items[i];
    const int64_t from = message[SENDER] / traffic->ranks_a_bin;
    if (message[SENDER] == message[RECEIVER]) {
      traffic->kept[from] += message[BYTES];
      continue;
    }
    traffic->matrix[from][message[RECEIVER] / traffic->ranks_a_bin] += message[BYTES];
    spread_add(&traffic->message_bytes, message[BYTES]);
  }
}
