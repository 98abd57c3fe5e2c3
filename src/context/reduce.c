/* Global reductions. Every rank combines the same halves in the same way, so all get one result. */
#include "context/round.h"
#include "op/op.h"

enum { SPANS = 64, USER_OPERATOR = XTI_NUM_OPERATIONS };

struct reduction {
  Xt_op op;
  const struct xti_type *type;
  int count;
  enum xti_number number;
  xti_kernel *kernel;         /* of a built-in operator */
  struct xti_pattern *places; /* of a whole array, for a kernel on elements with holes */
};

static void find_kernel(struct reduction *reduction) {
  const struct xti_type *type = reduction->type;
  reduction->number = type->number;
  reduction->kernel = xti_kernel_for(reduction->op->operation, type->number);
  if (reduction->kernel || type->size == 0) return;
  int64_t extent;
  struct xti_pattern *element = xti_pattern_of_element(type->datatype, &extent);
  if (element) {
    reduction->number = xti_number_of(element->element->scalar);
    reduction->kernel = xti_op_kernel(reduction->op, element->element->scalar);
  }
  reduction->places = xti_pattern_loop(reduction->count, extent, element);
}

static void combine(const struct reduction *reduction, const void *in, void *inout) {
  const struct xti_type *type = reduction->type;
  if (xti_status() || reduction->count == 0 || type->size == 0) return;
  if (reduction->op->function) {
    xti_op_call(reduction->op, in, inout, reduction->count, type->datatype,
                (reduction->count - 1) * type->extent + type->high);
  } else if (!reduction->places) {
    xti_kernel_run(reduction->kernel, inout, in, reduction->count * type->size);
  } else {
    struct xti_span spans[SPANS];
    for (int64_t position = 0, end = reduction->places->size; position < end;)
      for (int i = 0, n = xti_pattern_read_spans(reduction->places, &position, end, spans, SPANS);
           i < n; i++)
        xti_kernel_run(reduction->kernel, xti_place(inout, spans[i].start),
                       xti_place(in, spans[i].start), spans[i].length);
  }
}

static void reduce_by_halves(struct xti_round *round, const struct reduction *reduction,
                             const void *data, void *result) {
  Xt_context context = round->context;
  const int count = reduction->count;
  const bool any_order = reduction->op && reduction->op->flags & XT_OP_COMMUTES;
  void *spare = xti_status() ? NULL : xti_items_make_room(&context->workspace, &round->type, count);
  void *own = data == result ? result : NULL; /* the value so far, once it may be overwritten */
  for (int i = 0; i < context->num_levels; i++) {
    const bool into_own = any_order ? own != NULL : context->rank < context->levels[i].middle;
    if (into_own && !own) xti_items_copy(context, &round->type, own = result, data, count);
    void *other = own == result ? spare : result;
    const void *sent = i == 0 ? data : own;
    xti_round_swap_halves(round, &context->levels[i], sent, count, other, count);
    if (into_own)
      combine(reduction, other, own);
    else
      combine(reduction, sent, own = other);
  }
  xti_items_copy(context, &round->type, result, own ? own : data, count);
}

/* MPI's operator where it means the same as ours, which leaves out NaN and short integers. */
static MPI_Op operator_of_mpi(const struct reduction *reduction) {
  const enum xti_number number = reduction->number;
  if (!reduction->kernel || reduction->places) return MPI_OP_NULL;
  const bool integer = number == XTI_INT32 || number == XTI_INT64;
  const bool real = number == XTI_FLOAT || number == XTI_DOUBLE || number == XTI_COMPLEX_FLOAT ||
                    number == XTI_COMPLEX_DOUBLE;
  switch (reduction->op->operation) {
  case XTI_SUM: return integer || real ? MPI_SUM : MPI_OP_NULL;
  case XTI_MIN: return integer ? MPI_MIN : MPI_OP_NULL;
  case XTI_MAX: return integer ? MPI_MAX : MPI_OP_NULL;
  default: return MPI_OP_NULL;
  }
}

/* Any failure or difference reaches every rank on the way up the tree. */
static void reduce_through_mpi(struct xti_round *round, const struct reduction *reduction,
                               const void *data, void *result) {
  Xt_context context = round->context;
  struct xti_round check = xti_round_of(round, MPI_INT);
  check.handed_over = true;
  for (int i = 0, other = reduction->count; i < context->num_levels; i++) {
    xti_round_swap_halves(&check, &context->levels[i], &reduction->count, 1, &other, 1);
    if (other != reduction->count)
      xti_record(XT_ERR_MISMATCH, "passed a count of %d, and another rank %d", reduction->count,
                 other);
  }
  if (!xti_status())
    xti_mpi(MPI_Allreduce(data == result ? MPI_IN_PLACE : data, result, reduction->count,
                          round->type.datatype, operator_of_mpi(reduction), context->collectives));
}

int xt_context_reduce(Xt_context context, const void *data, void *result, int count,
                      MPI_Datatype datatype, Xt_op op) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  struct reduction reduction = {.op = op, .type = &round.type, .count = count};
  xti_check_array(data, count, "data");
  xti_check_array(result, count, "result");
  if (data != result) xti_items_check_apart(&round.type, data, count, result, count);
  int choice = USER_OPERATOR;
  if (!xti_check_pointer(op, "op") && !op->function) {
    find_kernel(&reduction);
    choice = (int)op->operation + (USER_OPERATOR + 1) * (int)reduction.number;
  }
  if (xti_round_announce(&round, XTI_REDUCE, choice, count)) {
    if (xti_round_is_long(&round, count) && operator_of_mpi(&reduction) != MPI_OP_NULL)
      reduce_through_mpi(&round, &reduction, data, result);
    else
      reduce_by_halves(&round, &reduction, data, result);
  }
  xti_pattern_release(reduction.places);
  return xti_round_finish(&round);
}
