/* Global reductions. Each element is combined up the tree of ranks, the lower half of each level
 * with the upper, so the result is in rank order and has the same bits at any length.
 *
 * Short arrays take recursive doubling: log2(ranks) steps, each with the whole array. Long ones
 * take Rabenseifner's algorithm, a reduce-scatter and an allgather: twice the steps, but a rank
 * sends the array only about twice in all. MPI_Allreduce would promise no order. */
#include "context/call.h"
#include "op/op.h"

enum { SPANS = 64, USER_OPERATOR = XTI_NUM_OPERATIONS };

struct reduction {
  struct xti_context_call *call;
  Xt_op op;
  enum xti_number number;
  xti_kernel *kernel;         /* of a built-in operator */
  struct xti_pattern *places; /* of a whole array, for a kernel on a derived datatype */
  /* The value so far starts in the user's data, and moves between the result and the spare array.
   */
  const void *value;
  void *result, *spare;
};

struct slice {
  int first, count;
};

static void *start_of(const struct reduction *reduction, const void *array, struct slice slice) {
  return xti_type_at(&reduction->call->type, array, slice.first);
}

static void find_kernel(struct reduction *reduction, int count) {
  const struct xti_type *type = &reduction->call->type;
  reduction->number = type->number;
  reduction->kernel = xti_kernel_for(reduction->op->operation, type->number);
  if (reduction->kernel || type->size == 0) return;
  int64_t extent;
  struct xti_pattern *element = xti_pattern_of_element(type->handle, &extent);
  if (element) {
    reduction->number = xti_number_of(element->element->scalar);
    reduction->kernel = xti_op_kernel(reduction->op, element->element->scalar);
  }
  reduction->places = xti_pattern_loop(count, extent, element);
}

static void combine(const struct reduction *reduction, const void *in, void *inout, int count) {
  const struct xti_type *type = &reduction->call->type;
  if (xti_status() || count == 0 || type->size == 0) return;
  if (reduction->op->function) {
    xti_op_call(reduction->op, in, inout, count, type->handle,
                (count - 1) * type->extent + type->high);
  } else if (!reduction->places) {
    xti_kernel_run(reduction->kernel, inout, in, count * type->size);
  } else {
    struct xti_span spans[SPANS];
    for (int64_t position = 0, end = count * type->size; position < end;)
      for (int i = 0, n = xti_pattern_read_spans(reduction->places, &position, end, spans, SPANS);
           i < n; i++)
        xti_kernel_run(reduction->kernel, xti_place(inout, spans[i].start),
                       xti_place(in, spans[i].start), spans[i].length);
  }
}

static void move_to_result(struct reduction *reduction, struct slice slice) {
  xti_type_copy(&reduction->call->type, start_of(reduction, reduction->result, slice),
                start_of(reduction, reduction->value, slice), slice.count);
  reduction->value = reduction->result;
}

/* Receives a slice from `source`, completes the sends, and combines it with this rank's value. That
 * is the first operand if `own_first`. */
static void merge(struct reduction *reduction, int source, struct slice slice, bool own_first) {
  if (own_first && reduction->value != reduction->spare) move_to_result(reduction, slice);
  void *other = reduction->value == reduction->result ? reduction->spare : reduction->result;
  void *mine = start_of(reduction, reduction->value, slice);
  void *theirs = start_of(reduction, other, slice);
  xti_context_receive(reduction->call, source, theirs, slice.count);
  xti_context_wait(reduction->call);
  combine(reduction, own_first ? theirs : mine, own_first ? mine : theirs, slice.count);
  if (!own_first) reduction->value = other;
}

/* Both halves compute each result, so neither may swap the operands: even a sum of two NaNs would
 * then differ between them. */
static void reduce_short(struct reduction *reduction, struct slice all) {
  const struct xti_rank_tree *tree = &reduction->call->context->tree;
  for (int i = 0; i < tree->num_levels; i++) {
    const struct xti_rank_level *level = &tree->levels[i];
    xti_context_post_level(reduction->call, level, reduction->value, all.count);
    merge(reduction, level->source, all, xti_is_lower_half(level));
  }
  move_to_result(reduction, all);
}

/* Takes the steps of reduce_short, as a rank with a shorter array would. Any failure or difference
 * reaches every rank on the way. */
static int check_sizes(struct xti_context_call *call, int count) {
  const struct xti_rank_tree *tree = &call->context->tree;
  call->size_only = true;
  for (int i = 0; i < tree->num_levels; i++) {
    xti_context_post_level(call, &tree->levels[i], NULL, count);
    xti_context_receive(call, tree->levels[i].source, NULL, count);
    xti_context_wait(call);
  }
  call->size_only = false;
  return xti_status();
}

/* Where only one rank computes each result, an operator that commutes can spare it a copy. */
static bool takes_own_first(const struct reduction *reduction, bool is_lower) {
  return reduction->op->flags & XT_OP_COMMUTES ? reduction->value == reduction->result : is_lower;
}

/* The rank whose way down the other half of a level, as far as `lowest`, is the same as ours. */
static int mirror_rank(const struct xti_rank_level *level, const struct xti_rank_level *lowest) {
  struct xti_rank_range range = level->other;
  while (level-- > lowest) range = xti_rank_half(range, xti_is_lower_half(level));
  return range.first;
}

/* At each level two ranks split their slice, and each reduces a half. On the way back they trade
 * the finished halves. */
static void scatter_and_gather(struct reduction *reduction, const struct xti_rank_level *lowest,
                               const struct xti_rank_level *level, struct slice slice) {
  struct xti_context_call *call = reduction->call;
  if (level == call->context->tree.levels + call->context->tree.num_levels) {
    move_to_result(reduction, slice);
    return;
  }
  const bool is_lower = xti_is_lower_half(level);
  const struct slice halves[] = {{slice.first, slice.count / 2},
                                 {slice.first + slice.count / 2, slice.count - slice.count / 2}};
  const struct slice kept = halves[!is_lower], given = halves[is_lower];
  const int partner = mirror_rank(level, lowest);
  xti_context_post(call, partner, start_of(reduction, reduction->value, given), given.count);
  merge(reduction, partner, kept, takes_own_first(reduction, is_lower));
  scatter_and_gather(reduction, lowest, level + 1, kept);
  xti_context_post(call, partner, start_of(reduction, reduction->result, kept), kept.count);
  xti_context_receive(call, partner, start_of(reduction, reduction->result, given), given.count);
  xti_context_wait(call);
}

/* That needs a power of two of ranks. The others lie in pairs at an extra level of the tree, and
 * there the first of each pair works for both. */
static void reduce_long(struct reduction *reduction, struct slice all) {
  struct xti_context_call *call = reduction->call;
  const struct xti_rank_tree *tree = &call->context->tree;
  const bool is_paired = call->context->size >> tree->num_levels == 0;
  const int mate = is_paired ? tree->levels[0].source : MPI_PROC_NULL;
  if (is_paired && !xti_is_lower_half(&tree->levels[0])) {
    xti_context_post(call, mate, reduction->value, all.count);
    xti_context_wait(call);
    xti_context_receive(call, mate, reduction->result, all.count);
    return;
  }
  if (is_paired) merge(reduction, mate, all, takes_own_first(reduction, true));
  scatter_and_gather(reduction, tree->levels + is_paired, tree->levels + is_paired, all);
  xti_context_post(call, mate, reduction->result, all.count);
}

int xt_context_reduce(Xt_context context, const void *data, void *result, int count,
                      MPI_Datatype datatype, Xt_op op) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_REDUCE, datatype)) return xti_status();
  struct reduction reduction = {.call = &call, .op = op, .value = data, .result = result};
  xti_check_array(data, count, "data");
  xti_check_array(result, count, "result");
  if (data != result) xti_type_check_apart(&call.type, data, count, result, count);
  int choice = USER_OPERATOR;
  if (!xti_check_pointer(op, "op") && !op->function) {
    find_kernel(&reduction, count);
    choice = (int)op->operation + (USER_OPERATOR + 1) * (int)reduction.number;
  }
  reduction.spare = xti_workspace_array(&context->workspace, &call.type, count);
  if (xti_context_proceed(&call, choice, count)) {
    if (!xti_context_is_long(&call, count, xti_context_depth(context)))
      reduce_short(&reduction, (struct slice){0, count});
    else if (!check_sizes(&call, count))
      reduce_long(&reduction, (struct slice){0, count});
    xti_context_leave(&call);
  }
  if (reduction.places) xti_pattern_release(reduction.places);
  return xti_status();
}
