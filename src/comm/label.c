/* Numbers redists, with one count for all communicators that have the same span of ranks. */
#include "comm/label.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/lock.h"

/* Any further spans share the last count. The report has no numbered rows for them. */
enum { MAX_SPANS = 128 };

static struct {
  struct xti_rank_span span;
  int64_t count;
} counters[MAX_SPANS];
static int num_counters;

int xti_rank_span_compare(const struct xti_rank_span *a, const struct xti_rank_span *b) {
  if (a->first != b->first) return a->first < b->first ? -1 : 1;
  if (a->last != b->last) return a->last < b->last ? -1 : 1;
  return (a->size > b->size) - (a->size < b->size);
}

static int world_size(void) {
  int size;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/* All communicators of a single rank have one span, or a large job's report would never end. */
static struct xti_rank_span span_of(const struct xti_comm *comm) {
  if (comm->size == 1 || comm->size == world_size())
    return (struct xti_rank_span){0, comm->size - 1, comm->size};
  return (struct xti_rank_span){xti_world_rank(comm, 0), xti_world_rank(comm, comm->size - 1),
                                comm->size};
}

static int64_t *count_for(const struct xti_rank_span *span) {
  for (int i = 0; i < num_counters; i++)
    if (xti_rank_span_compare(&counters[i].span, span) == 0) return &counters[i].count;
  if (num_counters < MAX_SPANS) counters[num_counters++].span = *span;
  return &counters[num_counters - 1].count;
}

void xti_endpoint_number(struct xti_endpoint *endpoint, uint64_t stage_of) {
  struct xti_comm *comm = endpoint->comm;
  xti_lock(&xti_twins_lock);
  if (!comm->num_redists) {
    comm->span = span_of(comm);
    comm->num_redists = count_for(&comm->span);
  }
  if (stage_of == 0 || stage_of != comm->last_stage_of) comm->last_number = ++*comm->num_redists;
  comm->last_stage_of = stage_of;
  endpoint->number = comm->last_number;
  xti_unlock(&xti_twins_lock);
}

void xti_endpoint_label(const struct xti_endpoint *endpoint, char label[XTI_LABEL_SIZE]) {
  const struct xti_rank_span *span = &endpoint->comm->span;
  if (endpoint->name[0])
    snprintf(label, XTI_LABEL_SIZE, "redist \"%s\"", endpoint->name);
  else if (span->size <= 1 || span->size == world_size())
    snprintf(label, XTI_LABEL_SIZE, "%s %" PRId64, endpoint->kind, endpoint->number);
  else
    snprintf(label, XTI_LABEL_SIZE, "%s %" PRId64 " (ranks %d..%d)", endpoint->kind,
             endpoint->number, span->first, span->last);
}
