/* Maps that keep each message's peer: reorder, update_positions, spread, reverse and restrict. */
#include "base/alloc.h"
#include "base/config.h"
#include "base/error.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "xmap/peers.h"
#include "xmap/stored.h"

/* Collective. A user's function may communicate, so it must run on all ranks or on none. */
static bool all_may_call(Xt_xmap xmap) {
  struct xti_comm *comm = xti_comm_acquire(xmap->vtable->get_communicator(xmap));
  bool agreed = comm && !xti_agree(comm->wire);
  xti_comm_release(comm);
  return agreed;
}

/* The sorting end tells the other where each entry came from. */
static struct xti_pattern *sort_and_send_order(struct xti_xmap_message message,
                                               enum xti_direction direction,
                                               struct xti_peer_arrays *arrays) {
  int64_t count = message.positions->size;
  int *positions = xti_positions_array(message.positions);
  int *order = xti_peer_array_new(arrays, direction, message.rank, count);
  xti_pattern_release(message.positions);
  for (int i = 0; order && i < count; i++) order[i] = i;
  bool sorted = positions && order && !xti_sort_int(positions, order, count);
  struct xti_pattern *result = sorted ? xti_pattern_from_ints(count, positions) : NULL;
  free(positions);
  return result;
}

static void reorder(struct xti_xmap_messages *map, enum xti_direction sorted) {
  struct xti_peer_arrays arrays = {.comm = map->comm};
  for (int i = 0; i < map->count[sorted]; i++)
    map->list[sorted][i].positions = sort_and_send_order(map->list[sorted][i], sorted, &arrays);
  if (!xti_peer_arrays_exchange(&arrays)) xti_select_entries(&arrays, map, xti_opposite(sorted));
  xti_peer_arrays_clear(&arrays);
}

Xt_xmap xt_xmap_reorder_custom(Xt_xmap xmap, enum xt_reorder_type type, Xt_config config) {
  XTI_API;
  if (xti_check_xmap(xmap)) return NULL;
  xti_check_below((int)type, XT_REORDER_RECV_UP + 1, "type");
  config = xti_config_or_default(config);
  if (xmap->vtable->reorder)
    return all_may_call(xmap) ? xmap->vtable->reorder(xmap, type, config) : NULL;
  struct xti_xmap_messages map;
  const struct xti_named_value argument = {"value for type", type};
  if (!xti_xmap_read_matched(xmap, &map) && !xti_agree_on_values(map.comm->wire, 1, &argument) &&
      type != XT_REORDER_NONE)
    reorder(&map, type == XT_REORDER_SEND_UP ? XTI_OUT : XTI_IN);
  return xti_xmap_finish(&map);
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
  if (xti_check_xmap(xmap) || xti_check_on_host(src_positions, "src_positions") ||
      xti_check_on_host(dst_positions, "dst_positions"))
    return NULL;
  if (xmap->vtable->update_pos) return xmap->vtable->update_pos(xmap, src_positions, dst_positions);
  struct xti_xmap_messages map;
  xti_xmap_read(xmap, &map);
  if (src_positions) xti_xmap_transform(&map, XTI_OUT, translate, src_positions);
  if (dst_positions) xti_xmap_transform(&map, XTI_IN, translate, dst_positions);
  map.distinct &= !dst_positions;
  return xti_xmap_from_messages(&map);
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
  struct xti_xmap_messages map;
  xti_xmap_read(xmap, &map);
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++) {
    struct xti_pattern *displacements = xti_pattern_from_ints(
        num_repetitions, direction == XTI_OUT ? src_displacements : dst_displacements);
    xti_xmap_transform(&map, direction, repeat, displacements);
    xti_pattern_release(displacements);
  }
  map.matched = map.distinct = false;
  if (map.comm) xti_check_ends(&map);
  return xti_xmap_finish(&map);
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
  const struct xti_peer_arrays *arrays;
  enum xti_direction direction;
  const int *mask;
};

/* Tells the other end of each message the mask's value at each entry. */
static void send_mask(struct xti_peer_arrays *arrays, const struct xti_xmap_messages *map,
                      enum xti_direction direction, const int *mask) {
  for (int m = 0; mask && m < map->count[direction]; m++) {
    const struct xti_xmap_message *message = &map->list[direction][m];
    int *flags = xti_peer_array_new(arrays, direction, message->rank, message->positions->size);
    if (!flags) return;
    xti_pattern_to_ints(message->positions, flags);
    for (int64_t i = 0; i < message->positions->size; i++) flags[i] = mask[flags[i]];
  }
}

static struct xti_pattern *apply_masks(struct xti_xmap_message message, const void *data) {
  const struct masking *masking = data;
  const int *theirs = xti_peer_array_from(masking->arrays, masking->direction, message.rank, NULL);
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
  struct xti_xmap_messages map;
  if (!xti_xmap_read_matched(xmap, &map)) {
    struct xti_peer_arrays arrays = {.comm = map.comm};
    if (xti_check_on_host(src_mask, "src_mask")) src_mask = NULL;
    if (xti_check_on_host(dst_mask, "dst_mask")) dst_mask = NULL;
    send_mask(&arrays, &map, XTI_OUT, src_mask);
    send_mask(&arrays, &map, XTI_IN, dst_mask);
    xti_peer_arrays_exchange(&arrays);
    xti_xmap_transform(&map, XTI_OUT, apply_masks, &(struct masking){&arrays, XTI_OUT, src_mask});
    xti_xmap_transform(&map, XTI_IN, apply_masks, &(struct masking){&arrays, XTI_IN, dst_mask});
    xti_peer_arrays_clear(&arrays);
  }
  return xti_xmap_finish(&map);
}
