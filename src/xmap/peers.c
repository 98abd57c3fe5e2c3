#include "xmap/peers.h"

#include "base/alloc.h"
#include "base/error.h"
#include "comm/agree.h"

int *xti_note_new(struct xti_notes *notes, enum xti_direction direction, int peer, int64_t count) {
  int *values = xti_sparse_adopt(&notes->out, xti_alloc(count, sizeof *values));
  if (values)
    xti_sparse_add(&notes->out, notes->comm->peer_base + peer, (int)xti_opposite(direction), values,
                   count * (int64_t)sizeof *values);
  return values;
}

void xti_note_positions(struct xti_notes *notes, const struct xti_xmap_messages *messages,
                        enum xti_direction direction) {
  for (int i = 0; i < messages->count[direction] && !xti_status(); i++) {
    const struct xti_xmap_message *message = &messages->list[direction][i];
    int *positions = xti_note_new(notes, direction, message->rank, message->positions->size);
    if (positions) xti_pattern_to_ints(message->positions, positions);
  }
}

int xti_notes_exchange(struct xti_notes *notes) {
  return xti_sparse_exchange(notes->comm, &notes->out, &notes->in);
}

const int *xti_note_from(const struct xti_notes *notes, enum xti_direction direction, int peer,
                         int64_t *count) {
  const struct xti_sparse_message *parcels = notes->in.messages;
  int rank = notes->comm->peer_base + peer;
  int64_t at = 0;
  for (int64_t end = notes->in.count; at < end;) {
    int64_t middle = at + (end - at) / 2;
    if (parcels[middle].rank < rank)
      at = middle + 1;
    else
      end = middle;
  }
  for (; at < notes->in.count && parcels[at].rank == rank; at++)
    if (parcels[at].label == (int)direction) {
      if (count) *count = parcels[at].bytes / (int64_t)sizeof(int);
      return parcels[at].data;
    }
  return NULL;
}

struct following {
  const struct xti_notes *notes;
  enum xti_direction direction;
};

static struct xti_pattern *follow(struct xti_xmap_message message, const void *data) {
  const struct following *following = data;
  int64_t count;
  const int *places = xti_note_from(following->notes, following->direction, message.rank, &count);
  return places ? xti_positions_pick(message.positions, count, places) : message.positions;
}

void xti_follow_notes(const struct xti_notes *notes, struct xti_xmap_messages *draft,
                      enum xti_direction direction) {
  xti_draft_change(draft, direction, follow, &(struct following){notes, direction});
}

void xti_notes_clear(struct xti_notes *notes) {
  xti_sparse_clear(&notes->out);
  xti_sparse_clear(&notes->in);
}

int xti_check_same(const struct xti_comm *comm, int value, const char *name) {
  int first = value;
  xti_mpi(MPI_Bcast(&first, 1, MPI_INT, 0, comm->wire));
  if (value != first)
    xti_record(XT_ERR_MISMATCH, "passed %d for %s, where another rank passed %d", value, name,
               first);
  return xti_agree(comm->wire);
}

static void compare_lengths(const struct xti_notes *notes, const struct xti_xmap_messages *messages,
                            enum xti_direction direction) {
  for (int i = 0; i < messages->count[direction]; i++) {
    const struct xti_xmap_message *message = &messages->list[direction][i];
    const int *noted = xti_note_from(notes, direction, message->rank, NULL);
    int theirs = noted ? *noted : 0, ours = (int)message->positions->size;
    if (theirs == ours) continue;
    xti_record(XT_ERR_MISMATCH,
               direction == XTI_IN ? "expects %d positions from rank %d, which sends it %d"
                                   : "sends %d positions to rank %d, which expects %d",
               ours, message->rank, theirs);
  }
}

int xti_check_ends(struct xti_xmap_messages *messages) {
  const struct xti_comm *comm = messages->comm;
  int doubted = xti_status() || !messages->matched;
  xti_mpi(MPI_Allreduce(MPI_IN_PLACE, &doubted, 1, MPI_INT, MPI_MAX, comm->wire));
  if (!doubted) return 0;
  struct xti_notes notes = {.comm = comm};
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < messages->count[direction] && !xti_status(); i++) {
      int *length = xti_note_new(&notes, direction, messages->list[direction][i].rank, 1);
      if (length) *length = (int)messages->list[direction][i].positions->size;
    }
  if (!xti_notes_exchange(&notes)) {
    compare_lengths(&notes, messages, XTI_IN);
    compare_lengths(&notes, messages, XTI_OUT);
    messages->matched = !xti_agree(comm->wire);
  }
  xti_notes_clear(&notes);
  return xti_status();
}

int xti_xmap_read_matched(Xt_xmap xmap, struct xti_xmap_messages *messages) {
  xti_xmap_read(xmap, messages);
  return messages->comm ? xti_check_ends(messages) : xti_status();
}
