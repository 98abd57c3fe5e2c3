#include "context/call.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "comm/agree.h"
#include "comm/collective.h"
#include "comm/wait.h"

enum { WORKSPACE_KEPT = 16 << 20 };

bool xti_context_enter(struct xti_context_call *call, Xt_context context,
                       enum xti_collective collective, MPI_Datatype datatype) {
  if (xti_context_check(context)) return false;
  xti_type_describe(&context->type, datatype);
  call->context = context;
  call->type = context->type;
  call->collective = collective;
  call->size_only = false;
  call->num_sends = 0;
  call->num_requests = 0;
  return true;
}

bool xti_context_proceed(struct xti_context_call *call, int choice, int count) {
  MPI_Comm wire = call->context->comm->wire;
  call->choice = choice;
  if (call->context->strict) {
    const struct xti_named_value values[] = {
        {"call", call->collective},
        {"root, distance or operator", choice},
        {"number of bytes", xti_max(count, 0) * call->type.size}};
    if (xti_agree_on_values(wire, 3, values)) return false;
  }
  if (call->collective >= XTI_BARRIER) xti_begin_collective(wire);
  return true;
}

int xti_context_leave(struct xti_context_call *call) {
  Xt_context context = call->context;
  xti_context_wait(call);
  if (context->workspace.bytes > WORKSPACE_KEPT) {
    free(context->workspace.memory);
    context->workspace = (struct xti_workspace){0};
  }
  return context->strict ? xti_agree(context->comm->wire) : xti_status();
}

static void start_send(struct xti_context_call *call, int rank, const void *data, int count,
                       MPI_Datatype datatype) {
  const int result = MPI_Isend(data, count, datatype, rank, XTI_TAG_CONTEXT,
                               call->context->comm->wire, &call->requests[call->num_requests]);
  if (result == MPI_SUCCESS)
    call->num_requests++;
  else
    xti_mpi(result);
}

static bool data_follows(const struct xti_packet_header *header) {
  return !header->failed && !header->size_only && header->bytes > XTI_INLINE_BYTES;
}

void xti_context_post(struct xti_context_call *call, int rank, const void *data, int count) {
  if (rank == MPI_PROC_NULL) return;
  struct xti_packet *packet = &call->context->sent[call->num_sends++];
  const int64_t bytes = count * call->type.size;
  const bool is_inline = !call->size_only && bytes <= XTI_INLINE_BYTES;
  if (is_inline) xti_type_pack(&call->type, XTI_PACK, data, count, packet->data);
  packet->header = (struct xti_packet_header){bytes, call->choice, (uint8_t)call->collective,
                                              xti_status() != 0, call->size_only};
  int length = is_inline ? (int)bytes : 0;
  if (packet->header.failed) {
    packet->failure = *xti_failure();
    length = sizeof packet->failure;
  }
  start_send(call, rank, packet, (int)sizeof packet->header + length, MPI_BYTE);
  if (data_follows(&packet->header)) start_send(call, rank, data, count, call->type.handle);
}

void xti_context_wait(struct xti_context_call *call) {
  if (call->num_requests > 0) xti_wait_all(call->num_requests, call->requests);
  call->num_sends = 0;
  call->num_requests = 0;
}

static const struct xti_packet_header *receive_header(const struct xti_context_call *call,
                                                      int rank) {
  struct xti_packet *packet = &call->context->received;
  if (xti_receive(call->context->comm->wire, packet, sizeof *packet, MPI_BYTE, rank,
                  XTI_TAG_CONTEXT))
    packet->header = (struct xti_packet_header){0};
  else if (packet->header.failed)
    xti_fail_like(&packet->failure);
  else if (packet->header.collective != call->collective || packet->header.choice != call->choice)
    xti_record(XT_ERR_MISMATCH, "differs from rank %d in its call, root, distance or operator",
               rank);
  return &packet->header;
}

static void receive_data(const struct xti_context_call *call, int rank, void *data, int count) {
  struct xti_packet *packet = &call->context->received;
  MPI_Comm wire = call->context->comm->wire;
  if (!xti_status() && packet->header.bytes != count * call->type.size)
    xti_record(XT_ERR_MISMATCH, "expects %" PRId64 " bytes from rank %d, which has %" PRId64,
               count * call->type.size, rank, packet->header.bytes);
  if (!data_follows(&packet->header)) {
    if (!packet->header.size_only)
      xti_type_pack(&call->type, XTI_UNPACK, data, count, packet->data);
  } else if (xti_status()) {
    /* The data is on its way, so this cannot hang. Only without memory is MPI left to truncate. */
    void *room = packet->header.bytes <= INT_MAX ? xti_alloc(packet->header.bytes, 1) : NULL;
    MPI_Recv(room, room ? (int)packet->header.bytes : 0, MPI_BYTE, rank, XTI_TAG_CONTEXT, wire,
             MPI_STATUS_IGNORE);
    free(room);
  } else {
    xti_receive(wire, data, count, call->type.handle, rank, XTI_TAG_CONTEXT);
  }
}

void xti_context_receive(struct xti_context_call *call, int rank, void *data, int count) {
  receive_header(call, rank);
  receive_data(call, rank, data, count);
}

void *xti_context_receive_object(struct xti_context_call *call, int rank, int *size) {
  *size = (int)receive_header(call, rank)->bytes;
  void *object = xti_status() ? NULL : xti_alloc(*size, 1);
  receive_data(call, rank, object, *size);
  return object;
}

void xti_return_object(void *memory, int length, void **object, int *size) {
  const bool wanted = object && !xti_status();
  if (!wanted) free(memory);
  if (object) *object = wanted ? memory : NULL;
  if (size) *size = wanted ? length : 0;
}
