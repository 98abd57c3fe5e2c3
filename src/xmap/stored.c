#include "xmap/stored.h"

#include "base/alloc.h"
#include "base/error.h"
#include "comm/agree.h"

struct stored_map {
  struct Xt_xmap_ base;
  struct xti_xmap_messages messages;
};

static struct xti_xmap_messages *messages_of(Xt_xmap xmap) {
  return &((struct stored_map *)xmap)->messages;
}

static MPI_Comm get_communicator(Xt_xmap xmap) { return messages_of(xmap)->comm->handle; }

static Xt_xmap_iter get_out_iterator(Xt_xmap xmap) {
  return xti_stored_iterator(messages_of(xmap)->count[XTI_OUT], messages_of(xmap)->list[XTI_OUT]);
}

static Xt_xmap_iter get_in_iterator(Xt_xmap xmap) {
  return xti_stored_iterator(messages_of(xmap)->count[XTI_IN], messages_of(xmap)->list[XTI_IN]);
}

static void destroy(Xt_xmap xmap) {
  xti_xmap_messages_clear(messages_of(xmap));
  free(xmap);
}

/* The other functions are left to their defaults, which read the messages directly. */
static const struct Xt_xmap_vtable vtable = {.get_communicator = get_communicator,
                                             .get_out_iterator = get_out_iterator,
                                             .get_in_iterator = get_in_iterator,
                                             .destroy = destroy};

const struct xti_xmap_messages *xti_stored_messages(Xt_xmap xmap) {
  return xmap->vtable == &vtable ? messages_of(xmap) : NULL;
}

Xt_xmap xti_xmap_from_messages(struct xti_xmap_messages *messages) {
  struct stored_map *map = xti_status() ? NULL : xti_alloc(1, sizeof *map);
  if (!map) {
    xti_xmap_messages_clear(messages);
    return NULL;
  }
  *map = (struct stored_map){{&vtable}, *messages};
  *messages = (struct xti_xmap_messages){0};
  return &map->base;
}

Xt_xmap xti_xmap_finish(struct xti_xmap_messages *map) {
  struct xti_comm *comm = map->comm ? xti_comm_retain(map->comm) : NULL;
  Xt_xmap xmap = xti_xmap_from_messages(map);
  if (comm && xti_agree(comm->wire)) {
    if (xmap) destroy(xmap);
    xmap = NULL;
  }
  /* Either all ranks have the map or none has, so they count the same ids. */
  if (comm && xmap) messages_of(xmap)->id = xti_comm_next_id(comm);
  xti_comm_release(comm);
  return xmap;
}

void xti_xmap_messages_clear(struct xti_xmap_messages *messages) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (int i = 0; messages->list[direction] && i < messages->count[direction]; i++)
      xti_pattern_release(messages->list[direction][i].positions);
    free(messages->list[direction]);
  }
  xti_comm_release(messages->comm);
  *messages = (struct xti_xmap_messages){0};
}

static void share(const struct xti_xmap_messages *from, struct xti_xmap_messages *to) {
  to->comm = xti_comm_retain(from->comm);
  to->id = from->id;
  to->matched = from->matched;
  to->distinct = from->distinct;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    int count = to->count[direction] = from->count[direction];
    to->list[direction] = xti_resize_vital(NULL, count, sizeof **from->list);
    for (int i = 0; i < count; i++) {
      to->list[direction][i] = from->list[direction][i];
      xti_pattern_retain(to->list[direction][i].positions);
    }
  }
}

int xti_xmap_read(Xt_xmap xmap, struct xti_xmap_messages *messages) {
  *messages = (struct xti_xmap_messages){0};
  if (xti_check_running() || xti_check_xmap(xmap)) return xti_status();
  if (xti_stored_messages(xmap))
    share(messages_of(xmap), messages);
  else if ((messages->comm = xti_comm_acquire(xmap->vtable->get_communicator(xmap))))
    for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++)
      xti_read_user_messages(xmap, direction, messages->comm->num_peers, messages);
  return xti_status();
}
