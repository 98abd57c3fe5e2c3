/* Tagged messages between two ranks. A receive probes first, so MPI never has to truncate. A rank
 * cannot receive while it waits in a send, so what it sends to itself is packed and queued. */
#include <limits.h>

#include "base/alloc.h"
#include "comm/wait.h"
#include "context/call.h"

static int send_to_self(Xt_context context, const void *data, int count, int tag) {
  const int64_t bytes = count * context->type.size;
  struct xti_self_message *message = xti_alloc((int64_t)sizeof *message + bytes, 1);
  if (message) xti_type_pack(&context->type, XTI_PACK, data, count, message->packed);
  if (!message || xti_status()) {
    free(message);
    return xti_status();
  }
  *message = (struct xti_self_message){NULL, tag, bytes};
  *context->self_messages_end = message;
  context->self_messages_end = &message->next;
  return 0;
}

int xt_context_send(Xt_context context, const void *data, int count, MPI_Datatype datatype,
                    int destination, int tag) {
  XTI_API;
  if (xti_context_check(context) || xti_type_describe(&context->type, datatype) ||
      xti_check_array(data, count, "data") ||
      xti_check_below(destination, context->size, "destination") ||
      xti_check_below(tag, XT_MAX_TAG + 1, "tag"))
    return xti_status();
  if (destination == context->rank) return send_to_self(context, data, count, tag);
  MPI_Request request;
  const int status = xti_mpi(MPI_Isend(data, context->type.size ? count : 0, context->type.handle,
                                       destination, tag, context->messages, &request));
  return status ? status : xti_wait_all(1, &request);
}

struct match {
  int source, tag;
  int64_t bytes;
  struct xti_self_message **queued; /* what points to it, if it is from this rank */
};

/* Waits for a message, and without `claimed` leaves it for a later receive. */
static int find(Xt_context context, int source, int tag, MPI_Message *claimed,
                struct match *match) {
  if ((source != XT_ANY_SOURCE && xti_check_below(source, context->size, "source")) ||
      (tag != XT_ANY_TAG && xti_check_below(tag, XT_MAX_TAG + 1, "tag")))
    return XT_ERR_ARGUMENT;
  if (source == context->rank || source == XT_ANY_SOURCE)
    for (struct xti_self_message **link = &context->self_messages; *link; link = &(*link)->next)
      if (tag == XT_ANY_TAG || tag == (*link)->tag) {
        *match = (struct match){context->rank, (*link)->tag, (*link)->bytes, link};
        return 0;
      }
  if (source == context->rank || context->size == 1)
    return xti_fail(XT_ERR_STATE, "waits for a message from itself, but has sent none that fits");
  if (source == XT_ANY_SOURCE) source = MPI_ANY_SOURCE;
  if (tag == XT_ANY_TAG) tag = MPI_ANY_TAG;
  MPI_Status status;
  const int failure = xti_probe(context->comm, context->messages, source, tag, claimed, &status);
  if (failure) return failure;
  int count;
  MPI_Get_count(&status, MPI_BYTE, &count);
  MPI_Count bytes = count;
  if (count == MPI_UNDEFINED) MPI_Get_elements_x(&status, MPI_BYTE, &bytes); /* which is slower */
  *match = (struct match){status.MPI_SOURCE, status.MPI_TAG, bytes, NULL};
  return 0;
}

/* Takes the message, which is dropped if the call has failed. */
static int take(Xt_context context, const struct match *match, MPI_Message *claimed, void *data,
                int count) {
  if (match->queued) {
    struct xti_self_message *message = *match->queued;
    xti_type_pack(&context->type, XTI_UNPACK, data, count, message->packed);
    *match->queued = message->next;
    if (!message->next) context->self_messages_end = match->queued;
    free(message);
  } else if (xti_status()) {
    void *room = match->bytes <= INT_MAX ? xti_alloc(match->bytes, 1) : NULL;
    MPI_Mrecv(room, room ? (int)match->bytes : 0, MPI_BYTE, claimed, MPI_STATUS_IGNORE);
    free(room);
  } else {
    xti_mpi(MPI_Mrecv(data, count, context->type.handle, claimed, MPI_STATUS_IGNORE));
  }
  return xti_status();
}

int xt_context_recv(Xt_context context, void *data, int capacity, MPI_Datatype datatype, int source,
                    int tag, struct Xt_envelope *envelope) {
  XTI_API;
  struct match match;
  MPI_Message claimed;
  if (xti_context_check(context) || xti_type_describe(&context->type, datatype) ||
      xti_check_array(data, capacity, "data") || find(context, source, tag, &claimed, &match))
    return xti_status();
  const int64_t size = context->type.size;
  const int count = size ? (int)(match.bytes / size) : 0;
  if (match.bytes > capacity * size)
    xti_record(XT_ERR_MISMATCH, "has room for %d elements, and rank %d sent more", capacity,
               match.source);
  else if (match.bytes != count * size)
    xti_record(XT_ERR_MISMATCH, "got part of an element from rank %d", match.source);
  else if (envelope)
    *envelope = (struct Xt_envelope){match.source, match.tag, count};
  else if (match.bytes < capacity * size)
    xti_record(XT_ERR_MISMATCH, "expects %d elements, and rank %d sent %d", capacity, match.source,
               count);
  return take(context, &match, &claimed, data, count);
}

int xt_context_recv_object(Xt_context context, void **object, int source, int tag,
                           struct Xt_envelope *envelope) {
  XTI_API;
  struct match match;
  if (xti_check_pointer(object, "object")) return xti_status();
  *object = NULL;
  if (xti_check_pointer(envelope, "envelope") || xti_context_check(context) ||
      find(context, source, tag, NULL, &match))
    return xti_status();
  if (match.bytes > INT_MAX)
    return xti_fail(XT_ERR_RANGE, "was sent an object of more than %d bytes", INT_MAX);
  void *memory = xti_alloc(match.bytes, 1);
  if (memory)
    xt_context_recv(context, memory, (int)match.bytes, MPI_BYTE, match.source, match.tag, envelope);
  xti_return_object(memory, 0, object, NULL);
  return xti_status();
}
