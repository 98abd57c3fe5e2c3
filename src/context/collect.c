/* Collecting at one rank, up the tree of ranks, and at all ranks, by recursive doubling. */
#include <limits.h>

#include "base/alloc.h"
#include "context/call.h"

/* Each rank gathers its subtree, which starts with itself, and passes it on in one message. */
static void collect(struct xti_context_call *call, const void *data, int count, void *all,
                    int root) {
  Xt_context context = call->context;
  const struct xti_rank_tree *tree = xti_context_tree(context, root);
  if (xti_status()) count = 0;
  if (context->rank != root && tree->num_children == 0) {
    xti_context_post(call, tree->parent, data, count);
    return;
  }
  struct xti_rank_range subtree = {0, context->size};
  if (context->rank != root) {
    subtree = tree->levels[tree->num_children].own;
    all = xti_workspace_array(&context->workspace, &call->type, subtree.count * count);
  }
  xti_type_copy(&call->type, xti_type_at(&call->type, all, (context->rank - subtree.first) * count),
                data, count);
  for (int i = 0; i < tree->num_children; i++) {
    const struct xti_rank_range child = tree->levels[i].other;
    xti_context_receive(call, child.first,
                        xti_type_at(&call->type, all, (child.first - subtree.first) * count),
                        child.count * count);
  }
  xti_context_post(call, tree->parent, all, subtree.count * count);
}

int xt_context_collect_to(Xt_context context, const void *data, int count, MPI_Datatype datatype,
                          void *all, int root) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_COLLECT, datatype)) return xti_status();
  root = xti_context_checked_root(context, root);
  xti_check_array(data, count, "data");
  if (context->rank == root) xti_check_array(all, count, "all");
  if ((int64_t)count * context->size > INT_MAX)
    xti_record(XT_ERR_RANGE, "passed a count (%d) that overflows an int on %d ranks", count,
               context->size);
  if (!xti_context_proceed(&call, root, count)) return xti_status();
  collect(&call, data, count, all, root);
  return xti_context_leave(&call);
}

int xt_context_collect(Xt_context context, const void *data, int count, MPI_Datatype datatype,
                       void *all) {
  XTI_API;
  return xt_context_collect_to(context, data, count, datatype, all, XT_MASTER);
}

static void *receive_varying(struct xti_context_call *call, const void *data, const int *counts) {
  const int size = call->context->size;
  int64_t total = 0, offset = 0;
  for (int rank = 0; rank < size && !xti_status(); rank++) total += counts[rank];
  void *all = xti_status() ? NULL : xti_alloc(total, (size_t)call->type.extent);
  if (all) xti_type_copy(&call->type, all, data, counts[0]);
  for (int rank = 1; rank < size; rank++) {
    if (all) offset += counts[rank - 1];
    xti_context_receive(call, rank, xti_type_at(&call->type, all, offset), all ? counts[rank] : 0);
  }
  return all;
}

/* The counts go up the tree, and then each rank's data goes straight to the master. */
int xt_context_collect_varying(Xt_context context, const void *data, int count,
                               MPI_Datatype datatype, void **all, int *counts) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_COLLECT_VARYING, datatype)) return xti_status();
  const struct xti_type type = call.type;
  const bool is_master = context->rank == XT_MASTER;
  xti_check_array(data, count, "data");
  if (is_master && !xti_check_pointer(all, "all") &&
      !xti_check_array(counts, context->size, "counts") &&
      (type.low < 0 || type.high > type.extent))
    xti_record(XT_ERR_ARGUMENT, "passed a datatype with bytes outside its extent (%" PRId64 ")",
               type.extent);
  void *memory = NULL;
  if (xti_context_proceed(&call, 0, 0)) {
    xti_type_describe(&call.type, MPI_INT);
    collect(&call, &count, 1, counts, XT_MASTER);
    call.type = type;
    if (is_master)
      memory = receive_varying(&call, data, counts);
    else
      xti_context_post(&call, XT_MASTER, data, count);
    xti_context_leave(&call);
  }
  xti_return_object(memory, 0, all, NULL);
  return xti_status();
}

static int collect_at_all(struct xti_context_call *call, void *all, int count) {
  const struct xti_rank_tree *tree = &call->context->tree;
  for (const struct xti_rank_level *level = tree->levels; level < tree->levels + tree->num_levels;
       level++) {
    xti_context_post_level(call, level, xti_type_at(&call->type, all, level->own.first * count),
                           level->own.count * count);
    xti_context_receive(call, level->source,
                        xti_type_at(&call->type, all, level->other.first * count),
                        level->other.count * count);
    xti_context_wait(call);
  }
  return xti_context_leave(call);
}

int xt_context_collect_all(Xt_context context, const void *value, MPI_Datatype datatype,
                           void *all) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_COLLECT_ALL, datatype)) return xti_status();
  xti_check_array(value, 1, "value");
  xti_check_array(all, context->size, "all");
  if (!xti_context_proceed(&call, 0, 1)) return xti_status();
  xti_type_copy(&call.type, xti_type_at(&call.type, all, context->rank), value, 1);
  return collect_at_all(&call, all, 1);
}

/* Collecting nothing is faster than MPI_Ibarrier. */
int xt_context_barrier(Xt_context context) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_BARRIER, MPI_BYTE) ||
      !xti_context_proceed(&call, 0, 0) || context->strict)
    return xti_status();
  return collect_at_all(&call, NULL, 0);
}
