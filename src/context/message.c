/* Tagged messages between two ranks. */
#include <limits.h>

#include "base/alloc.h"
#include "context/context.h"

/* A rank cannot receive while it waits in a send, so what it sends to itself is copied. */
struct xti_own_message {
  struct xti_own_message *next;
  struct xti_space copy;
  MPI_Request request;
};

/* MPI matches in order, so one that was received is nearly always among the oldest. */
static void free_received(Xt_context context) {
  for (struct xti_own_message **link = &context->own_messages, *message; (message = *link);) {
    int received;
    if (MPI_Test(&message->request, &received, MPI_STATUS_IGNORE) == MPI_SUCCESS && !received)
      return;
    *link = message->next;
    free(message->copy.memory);
    free(message);
  }
}

void xti_drop_message(MPI_Comm comm, int source, int tag, MPI_Status *status) {
  int bytes = 0;
  if (MPI_Probe(source, tag, comm, status) == MPI_SUCCESS) MPI_Get_count(status, MPI_BYTE, &bytes);
  void *room = bytes > 0 ? xti_alloc(bytes, 1) : NULL;
  MPI_Recv(room, room ? bytes : 0, MPI_BYTE, source, tag, comm, status);
  free(room);
}

int xti_receive(void *data, int count, const struct xti_type *type, int source, int tag,
                MPI_Comm comm, MPI_Status *status) {
  if (!XTI_TRUNCATES_SAFELY) {
    MPI_Count bytes;
    int result = MPI_Probe(source, tag, comm, status);
    if (result != MPI_SUCCESS) return result;
    MPI_Get_elements_x(status, MPI_BYTE, &bytes);
    source = status->MPI_SOURCE, tag = status->MPI_TAG;
    if (bytes > count * type->size) {
      xti_drop_message(comm, source, tag, status);
      return MPI_ERR_TRUNCATE;
    }
  }
  return MPI_Recv(data, count, type->datatype, source, tag, comm, status);
}

void xti_context_drop_own_messages(Xt_context context) {
  for (free_received(context); context->own_messages; free_received(context)) {
    int waiting;
    MPI_Status status;
    MPI_Iprobe(context->rank, MPI_ANY_TAG, context->messages, &waiting, &status);
    if (waiting) xti_drop_message(context->messages, context->rank, MPI_ANY_TAG, &status);
  }
}

static int send_to_self(Xt_context context, const struct xti_type *type, const void *data,
                        int count, int tag) {
  struct xti_own_message *message = xti_alloc_zeroed(1, sizeof *message);
  if (!message) return XT_ERR_MEMORY;
  char *copy = xti_items_make_room(&message->copy, type, count);
  if (copy) xti_items_copy(context, type, copy, data, count);
  if (xti_status() || xti_mpi(MPI_Issend(copy, count, type->datatype, context->rank, tag,
                                         context->messages, &message->request))) {
    free(message->copy.memory);
    free(message);
    return xti_status();
  }
  *(context->own_messages ? &context->last_own_message->next : &context->own_messages) = message;
  context->last_own_message = message;
  return 0;
}

int xt_context_send(Xt_context context, const void *data, int count, MPI_Datatype datatype,
                    int destination, int tag) {
  XTI_API;
  struct xti_type type;
  if (xti_context_check(context) || xti_type_describe(context, datatype, &type) ||
      xti_check_array(data, count, "data") ||
      xti_check_below(destination, context->size, "destination") ||
      xti_check_below(tag, XT_MAX_TAG + 1, "tag"))
    return xti_status();
  if (type.size == 0) count = 0;
  if (destination == context->rank) return send_to_self(context, &type, data, count, tag);
  return xti_mpi(MPI_Send(data, count, type.datatype, destination, tag, context->messages));
}

/* Checks a source and a tag, and turns the wildcards into MPI's. */
static int address_of(Xt_context context, int *source, int *tag) {
  if (xti_context_check(context) ||
      (*source != XT_ANY_SOURCE && xti_check_below(*source, context->size, "source")) ||
      (*tag != XT_ANY_TAG && xti_check_below(*tag, XT_MAX_TAG + 1, "tag")))
    return xti_status();
  if (*source == XT_ANY_SOURCE) *source = MPI_ANY_SOURCE;
  if (*tag == XT_ANY_TAG) *tag = MPI_ANY_TAG;
  if (*source == context->rank && !context->own_messages)
    return xti_fail(XT_ERR_STATE, "waits for a message from itself, but has sent none");
  return 0;
}

static int receive(Xt_context context, const struct xti_type *type, void *data, int capacity,
                   int source, int tag, struct Xt_envelope *envelope) {
  MPI_Status status;
  int count = 0, class = MPI_SUCCESS;
  int result =
      xti_receive(data, type->size ? capacity : 0, type, source, tag, context->messages, &status);
  if (context->own_messages) free_received(context);
  if (result != MPI_SUCCESS) MPI_Error_class(result, &class);
  if (class == MPI_ERR_TRUNCATE)
    return xti_fail(XT_ERR_MISMATCH, "has room for %d elements, and rank %d sent more", capacity,
                    status.MPI_SOURCE);
  if (result != MPI_SUCCESS) return xti_mpi(result);
  MPI_Get_count(&status, type->datatype, &count);
  if (count == MPI_UNDEFINED)
    return xti_fail(XT_ERR_MISMATCH, "got part of an element from rank %d", status.MPI_SOURCE);
  if (envelope)
    *envelope = (struct Xt_envelope){status.MPI_SOURCE, status.MPI_TAG, count};
  else if (count < capacity && type->size > 0)
    return xti_fail(XT_ERR_MISMATCH, "expects %d elements, and rank %d sent %d", capacity,
                    status.MPI_SOURCE, count);
  return 0;
}

int xt_context_recv(Xt_context context, void *data, int capacity, MPI_Datatype datatype, int source,
                    int tag, struct Xt_envelope *envelope) {
  XTI_API;
  struct xti_type type;
  if (address_of(context, &source, &tag) || xti_type_describe(context, datatype, &type) ||
      xti_check_array(data, capacity, "data"))
    return xti_status();
  return receive(context, &type, data, capacity, source, tag, envelope);
}

int xt_context_recv_object(Xt_context context, void **object, int source, int tag,
                           struct Xt_envelope *envelope) {
  XTI_API;
  struct xti_type bytes;
  MPI_Status status;
  int size;
  if (xti_check_pointer(object, "object")) return xti_status();
  *object = NULL;
  if (xti_check_pointer(envelope, "envelope") || address_of(context, &source, &tag) ||
      xti_type_describe(context, MPI_BYTE, &bytes) ||
      xti_mpi(MPI_Probe(source, tag, context->messages, &status)))
    return xti_status();
  MPI_Get_count(&status, MPI_BYTE, &size);
  if (size == MPI_UNDEFINED)
    return xti_fail(XT_ERR_RANGE, "was sent an object of more than %d bytes", INT_MAX);
  void *memory = xti_alloc(size, 1);
  if (memory &&
      !receive(context, &bytes, memory, size, status.MPI_SOURCE, status.MPI_TAG, envelope))
    *object = memory;
  else
    free(memory);
  return xti_status();
}
