#include "xmap/peers.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/search.h"
#include "comm/agree.h"

int *xti_peer_array_new(struct xti_peer_arrays *arrays, enum xti_direction direction, int peer,
                        int64_t count) {
  int *values = xti_sparse_adopt(&arrays->out, xti_alloc(count, sizeof *values));
  if (values)
    xti_sparse_add(&arrays->out, arrays->comm->peer_base + peer, (int)xti_opposite(direction),
                   values, count * (int64_t)sizeof *values);
  return values;
}

void xti_peer_arrays_add_positions(struct xti_peer_arrays *arrays,
                                   const struct xti_xmap_messages *messages,
                                   enum xti_direction direction) {
  for (int i = 0; i < messages->count[direction] && !xti_status(); i++) {
    const struct xti_xmap_message *message = &messages->list[direction][i];
    int *positions = xti_peer_array_new(arrays, direction, message->rank, message->positions->size);
    if (positions) xti_pattern_to_ints(message->positions, positions);
  }
}

int xti_peer_arrays_exchange(struct xti_peer_arrays *arrays) {
  return xti_sparse_exchange(arrays->comm, &arrays->out, &arrays->in);
}

const int *xti_peer_array_from(const struct xti_peer_arrays *arrays, enum xti_direction direction,
                               int peer, int64_t *count) {
  const struct xti_sparse_message *messages = arrays->in.messages;
  int rank = arrays->comm->peer_base + peer;
  int64_t at = XTI_LOWER_BOUND_BY(messages, arrays->in.count, rank, rank);
  for (; at < arrays->in.count && messages[at].rank == rank; at++)
    if (messages[at].label == (int)direction) {
      if (count) *count = messages[at].bytes / (int64_t)sizeof(int);
      return messages[at].data;
    }
  return NULL;
}

struct selection {
  const struct xti_peer_arrays *arrays;
  enum xti_direction direction;
};

static struct xti_pattern *select_entries(struct xti_xmap_message message, const void *data) {
  const struct selection *selection = data;
  int64_t count;
  const int *places =
      xti_peer_array_from(selection->arrays, selection->direction, message.rank, &count);
  return places ? xti_positions_pick(message.positions, count, places) : message.positions;
}

void xti_select_entries(const struct xti_peer_arrays *arrays, struct xti_xmap_messages *map,
                        enum xti_direction direction) {
  xti_xmap_transform(map, direction, select_entries, &(struct selection){arrays, direction});
}

void xti_peer_arrays_clear(struct xti_peer_arrays *arrays) {
  xti_sparse_clear(&arrays->out);
  xti_sparse_clear(&arrays->in);
}

static void compare_lengths(const struct xti_peer_arrays *arrays,
                            const struct xti_xmap_messages *messages,
                            enum xti_direction direction) {
  for (int i = 0; i < messages->count[direction]; i++) {
    const struct xti_xmap_message *message = &messages->list[direction][i];
    const int *received = xti_peer_array_from(arrays, direction, message->rank, NULL);
    int theirs = received ? *received : 0, ours = (int)message->positions->size;
    if (theirs == ours) continue;
    xti_record(XT_ERR_MISMATCH,
               direction == XTI_IN ? "expects %d positions from rank %d, which sends it %d"
                                   : "sends %d positions to rank %d, which expects %d",
               ours, message->rank, theirs);
  }
}

int xti_check_ends(struct xti_xmap_messages *messages) {
  const struct xti_comm *comm = messages->comm;
  int unknown = xti_status() || !messages->matched;
  xti_allreduce(comm->wire, &unknown, 1, MPI_INT, MPI_MAX);
  if (!unknown) return 0;
  struct xti_peer_arrays arrays = {.comm = comm};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < messages->count[direction] && !xti_status(); i++) {
      int *length = xti_peer_array_new(&arrays, direction, messages->list[direction][i].rank, 1);
      if (length) *length = (int)messages->list[direction][i].positions->size;
    }
  if (!xti_peer_arrays_exchange(&arrays)) {
    compare_lengths(&arrays, messages, XTI_IN);
    compare_lengths(&arrays, messages, XTI_OUT);
    messages->matched = !xti_agree(comm->wire);
  }
  xti_peer_arrays_clear(&arrays);
  return xti_status();
}

int xti_xmap_read_matched(Xt_xmap xmap, struct xti_xmap_messages *messages) {
  xti_xmap_read(xmap, messages);
  return messages->comm ? xti_check_ends(messages) : xti_status();
}
