#include "base/alloc.h"
#include "context/round.h"

/* From 0 to the number of ranks less one. */
static int reduced(Xt_context context, int distance) {
  distance %= context->size;
  return distance < 0 ? distance + context->size : distance;
}

static void shift(struct xti_round *round, int distance, const void *data, int count, void *result,
                  int result_count) {
  Xt_context context = round->context;
  const int rank = context->rank, back = context->size - distance;
  if (distance == 0) {
    xti_items_copy(context, &round->type, result, data, count);
    return;
  }
  if (data == result && !xti_status()) {
    void *copy = xti_items_make_room(&context->workspace, &round->type, count);
    xti_items_copy(context, &round->type, copy, data, count);
    data = copy;
  }
  xti_round_step(
      round, (struct xti_parcel){data, count, rank < back ? rank + distance : rank - back},
      (struct xti_parcel){result, result_count, rank < distance ? rank + back : rank - distance});
}

int xt_context_shift(Xt_context context, const void *data, void *result, int count,
                     MPI_Datatype datatype, int distance) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  xti_check_array(data, count, "data");
  xti_check_array(result, count, "result");
  if (data != result) xti_items_check_apart(&round.type, data, count, result, count);
  distance = reduced(context, distance);
  if (xti_round_announce(&round, XTI_SHIFT, distance, count))
    shift(&round, distance, data, count, result, count);
  return xti_round_finish(&round);
}

int xt_context_shift_object(Xt_context context, const void *object, int size, void **result,
                            int *result_size, int distance) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, MPI_BYTE)) return xti_status();
  xti_check_array(object, size, "object");
  xti_check_pointer(result, "result");
  xti_check_pointer(result_size, "result_size");
  distance = reduced(context, distance);
  void *bytes = NULL;
  int length = 0;
  if (xti_round_announce(&round, XTI_SHIFT_OBJECT, distance, 0)) {
    struct xti_round header = xti_round_of(&round, MPI_INT);
    shift(&header, distance, &size, 1, &length, 1);
    if (!xti_status()) bytes = xti_alloc(length, 1);
    shift(&round, distance, object, size, bytes, length);
  }
  int status = xti_round_finish(&round);
  xti_hand_out(bytes, length, result, result_size);
  return status;
}
