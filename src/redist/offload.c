/* The kernels of src/device do the packing and the unpacking. Where there are none, MPI copies
 * between the arrays and buffers on the host, through the messages' datatypes.
 *
 * The source has been read before anything is sent or stored. So the arrays may overlap, and no
 * peer needs this rank to call the library again. */
#include "redist/offload.h"

#include "device/memory.h"
#include "device/run.h"
#include "device/self_check.h"
#include "op/op.h"
#include "redist/links.h"
#include "redist/placement.h"
#include "transport/datatype.h"
#include "transport/mpi_message.h"

struct staged_transfer {
  char *data;                /* NULL if the transport is to use the arrays */
  struct xti_buffer *buffer; /* that holds the data, where MPI packs */
};

struct xti_offload {
  struct xti_side_placement sides[2]; /* by xti_direction */
  struct xti_gpu_run *runs[2];
  bool keeps_own; /* the message to this rank is packed straight into its receive's buffer */
  struct staged_transfer transfers[]; /* as the exchange's */
};

static struct staged_transfer *staged_of(const struct xti_exchange *exchange, int direction) {
  return exchange->offload->transfers +
         (direction == XTI_OUT ? 0 : exchange->schedule->count[XTI_OUT]);
}

/* With kernels. */

static enum xti_work_kind kind_of(const struct xti_exchange *exchange, int direction) {
  if (direction == XTI_OUT) return XTI_PACKS;
  if (!exchange->op) return XTI_STORES;
  return exchange->ordered ? XTI_COMBINES_IN_ORDER : XTI_COMBINES;
}

static struct xti_program *program_for(const struct xti_exchange *exchange, int direction,
                                       struct xti_gpu *gpu, bool arrays_may_meet) {
  struct xti_schedule *schedule = exchange->schedule;
  const struct xti_gpu_work work = {
      .kind = kind_of(exchange, direction),
      .num_arrays = schedule->num_arrays,
      .bases = xti_bases_of(exchange, direction),
      .arrays_may_meet = arrays_may_meet && direction == XTI_IN,
      .num_messages = schedule->count[direction],
      .messages = xti_alloc(schedule->count[direction], sizeof *work.messages),
      .own_message = exchange->redist->self[direction],
      .fills = &schedule->fills,
      .products = schedule->products,
      .num_products = schedule->num_products};
  if (!work.messages) return NULL;
  for (int i = 0; i < work.num_messages; i++) {
    const struct xti_route *route = &schedule->routes[direction][i];
    const bool leaves_out_repeats =
        direction == XTI_OUT && xti_link_sends_distinct(&exchange->redist->links[direction][i]);
    work.messages[i] = leaves_out_repeats ? route->distinct : &route->message;
  }
  struct xti_program *program = xti_program_for(&schedule->programs, gpu, &work);
  free(work.messages);
  return program;
}

/* The two transfers must be each other's partners, which a put without its get would upset. */
static bool can_keep_own(const struct xti_exchange *exchange) {
  const struct xti_side_placement *sides = exchange->offload->sides;
  const int *self = exchange->redist->self;
  if (!sides[XTI_OUT].uses_kernels || !sides[XTI_IN].uses_kernels ||
      !xti_is_same_context(&sides[XTI_OUT].location, &sides[XTI_IN].location) ||
      self[XTI_OUT] < 0 || self[XTI_IN] < 0)
    return false;
  const struct xti_link *link = &exchange->redist->links[XTI_OUT][self[XTI_OUT]];
  return !link->problem &&
         link->connection->started[XTI_OUT] == link->connection->started[XTI_IN] &&
         exchange->schedule->routes[XTI_OUT][self[XTI_OUT]].message.size ==
             exchange->schedule->routes[XTI_IN][self[XTI_IN]].message.size;
}

/* A put may outlive its call, for which the host copies its messages. */
static int prepare_run(const struct xti_exchange *exchange, int direction, bool arrays_may_meet) {
  struct xti_offload *offload = exchange->offload;
  const struct xti_location *location = &offload->sides[direction].location;
  struct xti_gpu *gpu = xti_gpu_at(location);
  if (gpu && !xti_check_kernels(gpu))
    offload->runs[direction] =
        xti_gpu_run_new(program_for(exchange, direction, gpu, arrays_may_meet));
  xti_gpu_release(gpu);
  struct xti_gpu_run *run = offload->runs[direction];
  if (!run) return xti_status();

  const int count = exchange->schedule->count[direction];
  const bool may_go_direct = exchange->runs[XTI_IN] && xti_mpi_takes_gpu_memory(location->driver);
  for (int i = 0; i < count; i++)
    run->by_host[i] = i == exchange->redist->self[direction]
                          ? !offload->keeps_own
                          : !may_go_direct || !xti_link_hands_buffers_to_mpi(
                                                  &exchange->redist->links[direction][i]);
  if (xti_gpu_run_prepare(run)) return xti_status();
  for (int i = 0; i < count; i++)
    staged_of(exchange, direction)[i].data = xti_gpu_run_message(run, i);
  return 0;
}

/* Without kernels. */

/* A link of the datatype transport needs no buffer, as it leaves the arrays to MPI anyway. But a
 * receive that is guarded against an overrun must lie on the host, like its guard. */
static bool needs_buffer(const struct xti_link *link) {
  return link->wanted != XT_TRANSPORT_DATATYPE ||
         (link->direction == XTI_IN && xti_mpi_may_overrun(link->connection));
}

static int prepare_mpi_copies(const struct xti_exchange *exchange, int direction) {
  for (int i = 0; i < exchange->schedule->count[direction]; i++) {
    struct staged_transfer *staged = &staged_of(exchange, direction)[i];
    const int64_t size = exchange->schedule->routes[direction][i].message.size;
    if (size == 0 || !needs_buffer(&exchange->redist->links[direction][i])) continue;
    if (!(staged->buffer = xti_buffer_take(size))) return xti_status();
    staged->data = staged->buffer->data;
  }
  return 0;
}

static void copy_by_mpi(const struct xti_exchange *exchange, int direction) {
  for (int i = 0; i < exchange->schedule->count[direction] && !xti_status(); i++) {
    const struct xti_link *link = &exchange->redist->links[direction][i];
    struct xti_route *route = &exchange->schedule->routes[direction][i];
    const struct xti_view flat = xti_view_flat(staged_of(exchange, direction)[i].data, 0);
    struct xti_view arrays = {.message = &route->message,
                              .bases = xti_bases_of(exchange, direction)};
    if (!flat.flat) continue;
    if (direction == XTI_OUT && xti_link_sends_distinct(link)) arrays.message = route->distinct;
    xti_datatype_copy(link, direction == XTI_OUT ? &flat : &arrays,
                      direction == XTI_OUT ? &arrays : &flat, arrays.message->size);
  }
}

/* The exchange. */

static void pack(const struct xti_exchange *exchange) {
  const struct xti_offload *offload = exchange->offload;
  char *own_message =
      offload->keeps_own ? staged_of(exchange, XTI_IN)[exchange->redist->self[XTI_IN]].data : NULL;
  if (offload->runs[XTI_OUT])
    xti_gpu_pack(offload->runs[XTI_OUT], xti_bases_of(exchange, XTI_OUT), own_message);
  else
    copy_by_mpi(exchange, XTI_OUT);
}

void xti_offload_end(struct xti_exchange *exchange) {
  struct xti_offload *offload = exchange->offload;
  const int *count = exchange->schedule->count;
  for (int i = 0; i < count[XTI_OUT] + count[XTI_IN]; i++)
    xti_buffer_return(offload->transfers[i].buffer);
  xti_gpu_run_free(offload->runs[XTI_OUT]);
  xti_gpu_run_free(offload->runs[XTI_IN]);
  free(offload);
  exchange->offload = NULL;
  exchange->gpu_stores = false;
}

int xti_offload_begin(struct xti_exchange *exchange, bool arrays_may_meet) {
  struct xti_side_placement sides[2];
  if (xti_place_sides(exchange, sides) ||
      (!sides[XTI_OUT].location.driver && !sides[XTI_IN].location.driver))
    return xti_status();
  const int *count = exchange->schedule->count;
  struct xti_offload *offload =
      xti_alloc_zeroed(1, sizeof *offload + ((size_t)count[XTI_OUT] + (size_t)count[XTI_IN]) *
                                                sizeof *offload->transfers);
  if (!offload) return XT_ERR_MEMORY;
  memcpy(offload->sides, sides, sizeof sides);
  exchange->offload = offload;
  offload->keeps_own = can_keep_own(exchange);
  for (int direction = XTI_OUT; direction <= XTI_IN && !xti_status(); direction++) {
    if (sides[direction].uses_kernels)
      prepare_run(exchange, direction, arrays_may_meet);
    else if (sides[direction].location.driver)
      prepare_mpi_copies(exchange, direction);
  }
  if (!xti_status()) pack(exchange);
  if (xti_status()) {
    xti_offload_end(exchange);
    return xti_status();
  }
  exchange->gpu_stores = sides[XTI_IN].location.driver;
  if (offload->runs[XTI_OUT]) exchange->overlaps = false;
  if (exchange->gpu_stores) exchange->ordered = false;
  return 0;
}

void xti_offload_redirect(const struct xti_exchange *exchange, struct xti_transfer *transfer) {
  const struct xti_offload *offload = exchange->offload;
  const enum xti_direction direction = transfer->link->direction;
  transfer->view.flat = offload->transfers[transfer - exchange->transfers].data;
  if (transfer->view.flat) transfer->must_copy = false;
  if (offload->keeps_own &&
      transfer->link == &exchange->redist->links[direction][exchange->redist->self[direction]])
    transfer->complete = true;
}

void xti_offload_unpack(struct xti_exchange *exchange) {
  const struct xti_gpu_run *run = exchange->offload->runs[XTI_IN];
  for (int i = 0; i < xti_num_transfers(exchange, XTI_IN); i++)
    if (xti_transfers_of(exchange, XTI_IN)[i].failed) return;
  if (run)
    xti_gpu_unpack(run, xti_bases_of(exchange, XTI_IN),
                   exchange->op ? exchange->op->operation : XTI_SUM);
  else
    copy_by_mpi(exchange, XTI_IN);
  xti_keep_failure(exchange);
}
