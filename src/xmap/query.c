/* The public queries on any map. Each calls the map's own function if its vtable has one, and
 * otherwise derives the answer from the map's messages. */
#include <limits.h>

#include "base/arith.h"
#include "base/error.h"
#include "xmap/stored.h"

/* The messages of a map in one direction. Reading them must not call xti_comm_acquire, which can be
 * collective. */
struct view {
  int count; /* -1 after a failure */
  const struct xti_xmap_message *list;
  struct xti_xmap_messages copy;
};

static struct view view_open(Xt_xmap xmap, enum xti_direction direction) {
  struct view view = {.count = -1};
  const struct xti_xmap_messages *messages = xti_stored_messages(xmap);
  if (!messages && xti_read_user_messages(xmap, direction, INT_MAX, &view.copy)) return view;
  view.count = (messages ? messages : &view.copy)->count[direction];
  view.list = (messages ? messages : &view.copy)->list[direction];
  return view;
}

static int view_close(struct view *view, int result) {
  xti_xmap_messages_clear(&view->copy);
  return view->count < 0 ? -1 : result;
}

static int count_peers(Xt_xmap xmap, enum xti_direction direction) {
  if (xti_check_xmap(xmap)) return -1;
  int (*slot)(Xt_xmap) =
      direction == XTI_OUT ? xmap->vtable->get_num_destinations : xmap->vtable->get_num_sources;
  if (slot) return slot(xmap);
  struct view view = view_open(xmap, direction);
  return view_close(&view, view.count);
}

static int list_peers(Xt_xmap xmap, enum xti_direction direction, int *ranks) {
  if (xti_check_xmap(xmap) || xti_check_on_host(ranks, "ranks")) return xti_status();
  if (!ranks) return count_peers(xmap, direction) ? xti_check_pointer(ranks, "ranks") : 0;
  void (*slot)(Xt_xmap, int *) =
      direction == XTI_OUT ? xmap->vtable->get_destination_ranks : xmap->vtable->get_source_ranks;
  if (slot) {
    slot(xmap, ranks);
    return xti_status();
  }
  struct view view = view_open(xmap, direction);
  for (int i = 0; i < view.count; i++) ranks[i] = view.list[i].rank;
  view_close(&view, 0);
  return xti_status();
}

static int largest_position(Xt_xmap xmap, enum xti_direction direction) {
  if (xti_check_xmap(xmap)) return -1;
  int (*slot)(Xt_xmap) =
      direction == XTI_OUT ? xmap->vtable->get_max_src_pos : xmap->vtable->get_max_dst_pos;
  if (slot) return slot(xmap);
  struct view view = view_open(xmap, direction);
  int64_t largest = 0;
  for (int i = 0; i < view.count; i++) largest = xti_max(largest, view.list[i].positions->high - 1);
  return view_close(&view, (int)largest);
}

static bool has_every_query(const struct Xt_xmap_iter_vtable *slots) {
  return slots && slots->next && slots->get_rank && slots->get_transfer_pos &&
         slots->get_num_transfer_pos && slots->get_transfer_pos_ext &&
         slots->get_num_transfer_pos_ext;
}

/* A user's iterator that lacks some functions is replaced by one of the library's. */
static Xt_xmap_iter iterate(Xt_xmap xmap, enum xti_direction direction) {
  if (xti_check_xmap(xmap)) return NULL;
  Xt_xmap_iter iter = direction == XTI_OUT ? xmap->vtable->get_out_iterator(xmap)
                                           : xmap->vtable->get_in_iterator(xmap);
  if (!iter || has_every_query(iter->vtable)) return iter;
  xt_xmap_iterator_delete(iter);
  struct view view = view_open(xmap, direction);
  iter = view.count > 0 ? xti_stored_iterator(view.count, view.list) : NULL;
  view_close(&view, 0);
  return iter;
}

MPI_Comm xt_xmap_get_communicator(Xt_xmap xmap) {
  XTI_API;
  return xti_check_xmap(xmap) ? MPI_COMM_NULL : xmap->vtable->get_communicator(xmap);
}

int xt_xmap_get_num_destinations(Xt_xmap xmap) {
  XTI_API;
  return count_peers(xmap, XTI_OUT);
}

int xt_xmap_get_num_sources(Xt_xmap xmap) {
  XTI_API;
  return count_peers(xmap, XTI_IN);
}

int xt_xmap_get_destination_ranks(Xt_xmap xmap, int *ranks) {
  XTI_API;
  return list_peers(xmap, XTI_OUT, ranks);
}

int xt_xmap_get_source_ranks(Xt_xmap xmap, int *ranks) {
  XTI_API;
  return list_peers(xmap, XTI_IN, ranks);
}

int xt_xmap_get_max_src_pos(Xt_xmap xmap) {
  XTI_API;
  return largest_position(xmap, XTI_OUT);
}

int xt_xmap_get_max_dst_pos(Xt_xmap xmap) {
  XTI_API;
  return largest_position(xmap, XTI_IN);
}

Xt_xmap_iter xt_xmap_get_out_iterator(Xt_xmap xmap) {
  XTI_API;
  return iterate(xmap, XTI_OUT);
}

Xt_xmap_iter xt_xmap_get_in_iterator(Xt_xmap xmap) {
  XTI_API;
  return iterate(xmap, XTI_IN);
}

Xt_xmap xt_xmap_copy(Xt_xmap xmap) {
  XTI_API;
  if (xti_check_xmap(xmap)) return NULL;
  if (xmap->vtable->copy) return xmap->vtable->copy(xmap);
  struct xti_xmap_messages messages;
  xti_xmap_read(xmap, &messages);
  return xti_xmap_from_messages(&messages);
}

int xt_xmap_delete(Xt_xmap xmap) {
  if (xmap && xmap->vtable && xmap->vtable->destroy) xmap->vtable->destroy(xmap);
  return 0;
}

int xt_xmap_print(Xt_xmap xmap, FILE *stream) {
  XTI_API;
  if (xti_check_xmap(xmap) || xti_check_pointer(stream, "stream")) return xti_status();
  struct view views[] = {view_open(xmap, XTI_OUT), view_open(xmap, XTI_IN)};
  if (!xti_status())
    fprintf(stream, "map: %d outgoing, %d incoming\n", views[XTI_OUT].count, views[XTI_IN].count);
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (int i = 0; i < views[direction].count && !xti_status(); i++) {
      const struct xti_xmap_message *message = &views[direction].list[i];
      char shape[120];
      xti_pattern_describe(message->positions, shape, sizeof shape);
      fprintf(stream, "  %s rank %d: %" PRId64 " positions in %" PRId64 " to %" PRId64 " (%s)\n",
              direction == XTI_OUT ? "to" : "from", message->rank, message->positions->size,
              message->positions->low, message->positions->high - 1, shape);
    }
    view_close(&views[direction], 0);
  }
  return xti_status();
}
