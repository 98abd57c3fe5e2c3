/* Reads a user's own map through its vtable, and checks every rank and position in it. */
#include "base/alloc.h"
#include "base/error.h"
#include "xmap/progression.h"
#include "xmap/stored.h"

static const char IN_MAP[] = "in its map";

int xti_check_xmap(Xt_xmap xmap) {
  if (!xmap) return xti_fail(XT_ERR_ARGUMENT, "passed NULL for xmap");
  const struct Xt_xmap_vtable *slots = xmap->vtable;
  if (slots && slots->get_communicator && slots->get_out_iterator && slots->get_in_iterator)
    return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed a map that lacks get_communicator, get_out_iterator or get_in_iterator");
}

static struct xti_pattern *read_positions(Xt_xmap_iter iter) {
  const struct Xt_xmap_iter_vtable *slots = iter->vtable;
  if (slots->get_transfer_pos_ext && slots->get_num_transfer_pos_ext) {
    int count = slots->get_num_transfer_pos_ext(iter);
    const struct Xt_pos_ext *extents = slots->get_transfer_pos_ext(iter);
    if (xti_check_array(extents, count, "the extents of a message")) return NULL;
    return xti_pattern_from_extents(count, extents);
  }
  if (slots->get_transfer_pos && slots->get_num_transfer_pos) {
    int count = slots->get_num_transfer_pos(iter);
    const int *positions = slots->get_transfer_pos(iter);
    if (xti_check_array(positions, count, "the positions of a message")) return NULL;
    return xti_pattern_from_ints(count, positions);
  }
  xti_record(XT_ERR_ARGUMENT, "passed a map whose iterator gives neither positions nor extents");
  return NULL;
}

int xti_read_user_messages(Xt_xmap xmap, enum xti_direction direction, int num_peers,
                           struct xti_xmap_messages *map) {
  Xt_xmap_iter iter = direction == XTI_OUT ? xmap->vtable->get_out_iterator(xmap)
                                           : xmap->vtable->get_in_iterator(xmap);
  if (!iter) return xti_status();
  if (!iter->vtable || !iter->vtable->next || !iter->vtable->get_rank)
    xti_record(XT_ERR_ARGUMENT, "passed a map whose iterator lacks next or get_rank");
  else
    do {
      int rank = iter->vtable->get_rank(iter);
      if (!xti_check_below(rank, num_peers, "the rank of a message"))
        xti_xmap_add_message(map, direction, rank,
                             xti_checked_positions(read_positions(iter), IN_MAP));
    } while (iter->vtable->next(iter));
  xt_xmap_iterator_delete(iter);
  xti_xmap_join_messages(map, direction);
  return xti_status();
}
