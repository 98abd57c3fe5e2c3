/* Broadcasts. Short data goes down the tree of ranks. For long data only its size does, and once
 * all ranks agree that they are ready, MPI_Ibcast moves it. */
#include "comm/agree.h"
#include "comm/collective.h"
#include "context/call.h"

/* All but the root have received from their parent. The root's choice of method reaches every rank,
 * even one that has failed or that passed another count. */
static void pass_on(struct xti_context_call *call, void *data, int count, int root) {
  Xt_context context = call->context;
  const struct xti_rank_tree *tree = xti_context_tree(context, root);
  call->size_only = context->rank == root
                        ? xti_context_is_long(call, count, xti_context_depth(context) - 1)
                        : context->received.header.size_only;
  for (int i = tree->num_children - 1; i >= 0; i--) {
    xti_context_post(call, tree->levels[i].other.first, data, count);
    xti_context_wait(call); /* so that the largest subtree gets the whole bandwidth first */
  }
  if (call->size_only && !xti_agree(context->comm->wire))
    xti_broadcast(context->comm->wire, data, count, call->type.handle, root);
}

int xt_context_broadcast(Xt_context context, void *data, int count, MPI_Datatype datatype,
                         int root) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_BROADCAST, datatype)) return xti_status();
  root = xti_context_checked_root(context, root);
  xti_check_array(data, count, "data");
  if (!xti_context_proceed(&call, root, count)) return xti_status();
  if (context->rank != root)
    xti_context_receive(&call, xti_context_tree(context, root)->parent, data, count);
  pass_on(&call, data, count, root);
  return xti_context_leave(&call);
}

int xt_context_broadcast_object(Xt_context context, void **object, int *size, int root) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_BROADCAST_OBJECT, MPI_BYTE)) return xti_status();
  const bool is_root = context->rank == root;
  root = xti_context_checked_root(context, root);
  void *bytes = NULL;
  int length = 0;
  if (!xti_check_pointer(object, "object") && !xti_check_pointer(size, "size") && is_root) {
    bytes = *object;
    length = *size;
    xti_check_array(bytes, length, "object");
  }
  if (xti_context_proceed(&call, root, 0)) {
    if (context->rank != root)
      bytes = xti_context_receive_object(&call, xti_context_tree(context, root)->parent, &length);
    pass_on(&call, bytes, length, root);
    xti_context_leave(&call);
  }
  if (!is_root) xti_return_object(bytes, length, object, size);
  return xti_status();
}

/* The interface fixes the shape of this tree, since the user's function sees it. */
int xt_context_broadcast_tree(Xt_context context, void *data, int count, MPI_Datatype datatype,
                              int root, Xt_stage_function function, void *user_data) {
  XTI_API;
  struct xti_context_call call;
  if (!xti_context_enter(&call, context, XTI_BROADCAST_TREE, datatype)) return xti_status();
  root = xti_context_checked_root(context, root);
  xti_check_array(data, count, "data");
  if (!xti_context_proceed(&call, root, count)) return xti_status();
  const int64_t size = context->size, node = (context->rank - root + size) % size;
  if (node > 0) xti_context_receive(&call, (int)(((node - 1) / 2 + root) % size), data, count);
  if (function && !xti_status()) {
    const int stage = 63 - __builtin_clzll((uint64_t)node + 1);
    const int result = function(data, count, datatype, stage, user_data);
    if (result)
      xti_record(XT_ERR_OPERATOR, "ran a function that failed with %d at stage %d", result, stage);
  }
  for (int64_t child = 2 * node + 1; child <= 2 * node + 2 && child < size; child++)
    xti_context_post(&call, (int)((child + root) % size), data, count);
  return xti_context_leave(&call);
}
