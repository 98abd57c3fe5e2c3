/* A rank's message to itself: one direct copy, or a parcel where the two halves cannot meet. */
#include "transport/local.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "transport/datatype.h"

struct xti_parcel {
  struct xti_parcel *next;
  int64_t size; /* 0 reports a failure */
  _Alignas(16) char data[];
};

void xti_parcels_clear(struct xti_parcels *parcels) {
  for (struct xti_parcel *next; parcels->first; parcels->first = next) {
    next = parcels->first->next;
    free(parcels->first);
  }
  free(parcels->spare);
}

static bool through_mpi(const struct xti_transfer *transfer) {
  return transfer->link->kind == XT_TRANSPORT_DATATYPE;
}

static struct xti_parcel *wrap(struct xti_transfer *send) {
  struct xti_parcels *parcels = send->link->parcels;
  struct xti_parcel *parcel = parcels->spare;
  parcels->spare = NULL;
  if (!parcel || parcel->size < send->size) {
    free(parcel);
    parcel = send->failed ? NULL : xti_alloc((int64_t)sizeof *parcel + send->size, 1);
  }
  if (!parcel) {
    xti_transfer_fail(send);
    parcel = xti_resize_vital(NULL, 1, sizeof *parcel);
  }
  struct xti_view inside = xti_view_flat(parcel->data, 0);
  if (!send->failed && !through_mpi(send))
    xti_view_copy(&inside, &send->view, 0, send->size, send->link->threads);
  else if (!send->failed && xti_datatype_copy(send->link, &inside, &send->view, send->size))
    xti_transfer_fail(send);
  parcel->next = NULL;
  parcel->size = send->failed ? 0 : send->size;
  return parcel;
}

/* The redist sets `twin` only where the receive has been started, and is the send's own. */
static void start_send(struct xti_transfer *send) {
  struct xti_parcels *parcels = send->link->parcels;
  struct xti_transfer *twin = send->twin;
  send->number = parcels->sends++;
  if (twin && twin->number == send->number && twin->size == send->size && !send->failed) {
    twin->twin = send;
    return;
  }
  send->twin = NULL;
  struct xti_parcel *parcel = wrap(send);
  *(parcels->first ? &parcels->last->next : &parcels->first) = parcel;
  parcels->last = parcel;
  send->done = send->size, send->complete = true;
}

static void start_receive(struct xti_transfer *receive) {
  receive->number = receive->link->parcels->receives++;
}

/* The receive does the copy, and completes both. */
static bool advance_send(struct xti_transfer *send, int64_t limit) {
  (void)send, (void)limit;
  return false;
}

static void take(struct xti_transfer *receive, const struct xti_view *from, int64_t end) {
  if (through_mpi(receive) && !receive->op && !receive->failed) {
    if (xti_datatype_copy(receive->link, &receive->view, from, receive->size))
      xti_transfer_fail(receive);
    receive->done = receive->size;
  } else {
    xti_transfer_deliver(receive, from, end);
  }
  receive->complete = receive->done == receive->size;
}

static bool take_directly(struct xti_transfer *receive, int64_t limit) {
  struct xti_transfer *send = receive->twin;
  int64_t grain = xti_max(send->view.message->grain, receive->view.message->grain);
  if (limit < receive->size) limit -= limit % grain;
  if (limit <= receive->done) return false;
  take(receive, &send->view, limit);
  send->done = receive->done, send->complete = receive->complete;
  return true;
}

static bool advance_receive(struct xti_transfer *receive, int64_t limit) {
  if (receive->twin) return take_directly(receive, limit);
  struct xti_parcels *parcels = receive->link->parcels;
  struct xti_parcel *parcel = parcels->first;
  if (!parcel && !receive->may_wait) return false;
  if (!parcel || parcel->size != receive->size) {
    int status = !parcel ? XT_ERR_STATE : parcel->size ? XT_ERR_MISMATCH : XT_ERR_PEER;
    xti_transfer_give_up(receive, status);
    receive->complete = true;
  } else {
    struct xti_view inside = xti_view_flat(parcel->data, 0);
    take(receive, &inside, receive->size);
  }
  if (!parcel) {
    parcels->receives--;
    return true;
  }
  parcels->first = parcel->next;
  free(parcels->spare);
  parcels->spare = parcel;
  return true;
}

const struct xti_transport xti_local_transport = {start_send, start_receive, advance_send,
                                                  advance_receive};
