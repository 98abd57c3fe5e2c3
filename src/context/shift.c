/* Shifts round the ring of ranks: one message out, and one in. */
#include "context/call.h"

struct ring_step {
  int distance; /* from 0 to the number of ranks less one */
  int destination, source;
};

static struct ring_step ring_step(Xt_context context, int distance) {
  const int rank = context->rank;
  distance %= context->size;
  if (distance < 0) distance += context->size;
  const int back = context->size - distance;
  return (struct ring_step){distance, rank < back ? rank + distance : rank - back,
                            rank < distance ? rank + back : rank - distance};
}

int xt_context_shift(Xt_context context, const void *data, void *result, int count,
                     MPI_Datatype datatype, int distance) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_SHIFT, datatype)) return xti_status();
  xti_check_array(data, count, "data");
  xti_check_array(result, count, "result");
  if (data != result) xti_type_check_apart(&call.type, data, count, result, count);
  const struct ring_step step = ring_step(context, distance);
  if (!xti_context_proceed(&call, step.distance, count)) return xti_status();
  if (step.distance == 0) {
    xti_type_copy(&call.type, result, data, count);
    return xti_context_leave(&call);
  }
  if (data == result && count * call.type.size > XTI_INLINE_BYTES) {
    void *copy = xti_workspace_array(&context->workspace, &call.type, count);
    xti_type_copy(&call.type, copy, data, count);
    data = copy;
  }
  xti_context_post(&call, step.destination, data, count);
  xti_context_receive(&call, step.source, result, count);
  return xti_context_leave(&call);
}

int xt_context_shift_object(Xt_context context, const void *object, int size, void **result,
                            int *result_size, int distance) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_SHIFT_OBJECT, MPI_BYTE)) return xti_status();
  xti_check_array(object, size, "object");
  xti_check_pointer(result, "result");
  xti_check_pointer(result_size, "result_size");
  const struct ring_step step = ring_step(context, distance);
  void *bytes = NULL;
  int length = 0;
  if (xti_context_proceed(&call, step.distance, 0)) {
    xti_context_post(&call, step.destination, object, size);
    bytes = xti_context_receive_object(&call, step.source, &length);
    xti_context_leave(&call);
  }
  xti_return_object(bytes, length, result, result_size);
  return xti_status();
}
