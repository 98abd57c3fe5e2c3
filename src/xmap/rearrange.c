/* Maps that keep each message's peer: reorder, update_positions, spread, reverse and restrict. */
#include "base/alloc.h"
#include "base/config.h"
#include "base/error.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "xmap/peers.h"
#include "xmap/stored.h"

/* Collective: a user's slot runs on all ranks or on none. */
static bool all_may_call(Xt_xmap xmap) {
  struct xti_comm *comm = xti_comm_acquire(xmap->vtable->get_communicator(xmap));
  bool agreed = comm && !xti_agree(comm->wire);
  xti_comm_release(comm);
  return agreed;
}

/* The sorting end tells the other where each entry came from. */
static struct xti_pattern *sort_and_note(struct xti_xmap_message message,
                                         enum xti_direction direction, struct xti_notes *notes) {
  int64_t count = message.positions->size;
  int *positions = xti_positions_array(message.positions);
  int *order = xti_note_new(notes, direction, message.rank, count);
  xti_pattern_release(message.positions);
  for (int i = 0; order && i < count; i++) order[i] = i;
  bool sorted = positions && order && !xti_sort_int(positions, order, count);
  struct xti_pattern *result = sorted ? xti_pattern_from_ints(count, positions) : NULL;
  free(positions);
  return result;
}

static void reorder(struct xti_xmap_messages *draft, enum xti_direction sorted) {
  struct xti_notes notes = {.comm = draft->comm};
  for (int i = 0; i < draft->count[sorted]; i++)
    draft->list[sorted][i].positions = sort_and_note(draft->list[sorted][i], sorted, &notes);
  if (!xti_notes_exchange(&notes)) xti_follow_notes(&notes, draft, xti_opposite(sorted));
  xti_notes_clear(&notes);
}

Xt_xmap xt_xmap_reorder_custom(Xt_xmap xmap, enum xt_reorder_type type, Xt_config config) {
  XTI_API;
  if (xti_check_xmap(xmap)) return NULL;
  xti_check_below((int)type, XT_REORDER_RECV_UP + 1, "type");
  config = xti_config_or_default(config);
  if (xmap->vtable->reorder)
    return all_may_call(xmap) ? xmap->vtable->reorder(xmap, type, config) : NULL;
  struct xti_xmap_messages draft;
  if (!xti_xmap_read_matched(xmap, &draft) && !xti_check_same(draft.comm, (int)type, "type") &&
      type != XT_REORDER_NONE)
    reorder(&draft, type == XT_REORDER_SEND_UP ? XTI_OUT : XTI_IN);
  return xti_draft_finish(&draft);
}

Xt_xmap xt_xmap_reorder(Xt_xmap xmap, enum xt_reorder_type type) {
  XTI_API;
  return xt_xmap_reorder_custom(xmap, type, NULL);
}

static struct xti_pattern *translate(struct xti_xmap_message message, const void *table) {
  int64_t count = message.positions->size;
  int *positions = xti_positions_array(message.positions);
  xti_pattern_release(message.positions);
  if (!positions) return NULL;
  for (int64_t i = 0; i < count; i++) positions[i] = ((const int *)table)[positions[i]];
  struct xti_pattern *result = xti_pattern_from_ints(count, positions);
  free(positions);
  return xti_checked_positions(result, "in the new positions");
}

Xt_xmap xt_xmap_update_positions(Xt_xmap xmap, const int *src_positions, const int *dst_positions) {
  XTI_API;
  if (xti_check_xmap(xmap)) return NULL;
  if (xmap->vtable->update_pos) return xmap->vtable->update_pos(xmap, src_positions, dst_positions);
  struct xti_xmap_messages draft;
  xti_xmap_read(xmap, &draft);
  if (src_positions) xti_draft_change(&draft, XTI_OUT, translate, src_positions);
  if (dst_positions) xti_draft_change(&draft, XTI_IN, translate, dst_positions);
  draft.distinct &= !dst_positions;
  return xti_xmap_from_messages(&draft);
}

static struct xti_pattern *repeat(struct xti_xmap_message message, const void *displacements) {
  return xti_checked_positions(
      xti_pattern_expand(xti_pattern_retain(displacements), 1, message.positions),
      "in a repetition");
}

Xt_xmap xt_xmap_spread(Xt_xmap xmap, int num_repetitions, const int *src_displacements,
                       const int *dst_displacements) {
  XTI_API;
  if (xti_check_xmap(xmap)) return NULL;
  xti_check_array(src_displacements, num_repetitions, "src_displacements");
  xti_check_array(dst_displacements, num_repetitions, "dst_displacements");
  if (xmap->vtable->spread && !all_may_call(xmap)) return NULL;
  if (xmap->vtable->spread)
    return xmap->vtable->spread(xmap, num_repetitions, src_displacements, dst_displacements);
  struct xti_xmap_messages draft;
  xti_xmap_read(xmap, &draft);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++) {
    struct xti_pattern *displacements = xti_pattern_from_ints(
        num_repetitions, direction == XTI_OUT ? src_displacements : dst_displacements);
    xti_draft_change(&draft, direction, repeat, displacements);
    xti_pattern_release(displacements);
  }
  draft.matched = draft.distinct = false;
  if (draft.comm) xti_check_ends(&draft);
  return xti_draft_finish(&draft);
}

Xt_xmap xt_xmap_reverse(Xt_xmap xmap) {
  XTI_API;
  struct xti_xmap_messages forward;
  xti_xmap_read(xmap, &forward);
  struct xti_xmap_messages backward = {forward.comm,
                                       {forward.count[XTI_IN], forward.count[XTI_OUT]},
                                       {forward.list[XTI_IN], forward.list[XTI_OUT]},
                                       .id = xti_xmap_reverse_id(forward.id),
                                       .matched = forward.matched};
  return xti_xmap_from_messages(&backward);
}

struct masking {
  const struct xti_notes *notes;
  enum xti_direction direction;
  const int *mask;
};

/* Notes the mask at each entry of each message. */
static void note_mask(struct xti_notes *notes, const struct xti_xmap_messages *draft,
                      enum xti_direction direction, const int *mask) {
  for (int m = 0; mask && m < draft->count[direction]; m++) {
    const struct xti_xmap_message *message = &draft->list[direction][m];
    int *flags = xti_note_new(notes, direction, message->rank, message->positions->size);
    if (!flags) return;
    xti_pattern_to_ints(message->positions, flags);
    for (int64_t i = 0; i < message->positions->size; i++) flags[i] = mask[flags[i]];
  }
}

static struct xti_pattern *apply_masks(struct xti_xmap_message message, const void *data) {
  const struct masking *masking = data;
  const int *theirs = xti_note_from(masking->notes, masking->direction, message.rank, NULL);
  if (!theirs && !masking->mask) return message.positions;
  int64_t count = message.positions->size, kept = 0;
  int *positions = xti_positions_array(message.positions);
  xti_pattern_release(message.positions);
  if (!positions) return NULL;
  for (int64_t i = 0; i < count; i++)
    if ((!theirs || theirs[i]) && (!masking->mask || masking->mask[positions[i]]))
      positions[kept++] = positions[i];
  struct xti_pattern *result = xti_pattern_from_ints(kept, positions);
  free(positions);
  return result;
}

Xt_xmap xt_xmap_restrict(Xt_xmap xmap, const int *src_mask, const int *dst_mask) {
  XTI_API;
  struct xti_xmap_messages draft;
  if (!xti_xmap_read_matched(xmap, &draft)) {
    struct xti_notes notes = {.comm = draft.comm};
    note_mask(&notes, &draft, XTI_OUT, src_mask);
    note_mask(&notes, &draft, XTI_IN, dst_mask);
    xti_notes_exchange(&notes);
    xti_draft_change(&draft, XTI_OUT, apply_masks, &(struct masking){&notes, XTI_OUT, src_mask});
    xti_draft_change(&draft, XTI_IN, apply_masks, &(struct masking){&notes, XTI_IN, dst_mask});
    xti_notes_clear(&notes);
  }
  return xti_draft_finish(&draft);
}
