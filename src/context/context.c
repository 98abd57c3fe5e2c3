/* Making, asking and ending a context. */
#include "context/context.h"

#include "base/alloc.h"
#include "comm/agree.h"

Xt_context xt_context_new(MPI_Comm comm) {
  XTI_API;
  struct xti_comm *twin = xti_comm_new_private(comm);
  if (!twin) return NULL;
  Xt_context context =
      xti_alloc((int64_t)(sizeof *context + sizeof(int[2]) * (size_t)twin->size), 1);
  MPI_Comm messages;
  if (xti_agree(twin->wire) || !context || xti_mpi(MPI_Comm_dup(twin->wire, &messages))) {
    free(context);
    xti_comm_release(twin);
    return NULL;
  }
  *context = (struct Xt_context_){.comm = twin,
                                  .messages = messages,
                                  .rank = twin->rank,
                                  .size = twin->size,
                                  .type.comm = twin->wire,
                                  .self_messages_end = &context->self_messages};
  xti_rank_tree_init(&context->tree, twin->rank, twin->size, context->tree_root);
  return context;
}

Xt_context xt_context_start(int *argc, char ***argv) {
  XTI_API;
  int started, provided;
  MPI_Initialized(&started);
  if (started) {
    xti_record(XT_ERR_STATE, "called it after MPI_Init, where xt_context_new is needed");
    return NULL;
  }
  const bool has_arguments = argc && argv;
  if (MPI_Init_thread(has_arguments ? argc : NULL, has_arguments ? argv : NULL,
                      MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS) {
    xti_record(XT_ERR_SYSTEM, "could not start MPI");
    return NULL;
  }
  xt_initialize(MPI_COMM_WORLD);
  Xt_context context = xti_agree(MPI_COMM_WORLD) ? NULL : xt_context_new(MPI_COMM_WORLD);
  if (context) {
    context->owns_mpi = true;
    return context;
  }
  xt_finalize();
  MPI_Finalize();
  return NULL;
}

int xt_context_finish(Xt_context context) {
  XTI_API;
  if (!context) return 0;
  int ended;
  MPI_Finalized(&ended);
  if (ended) return xti_fail(XT_ERR_STATE, "called it after MPI_Finalize");
  const bool owns_mpi = context->owns_mpi;
  for (struct xti_self_message *message; (message = context->self_messages); free(message))
    context->self_messages = message->next;
  MPI_Comm_free(&context->messages);
  xti_comm_release(context->comm);
  free(context->workspace.memory);
  free(context);
  if (owns_mpi) {
    xt_finalize();
    MPI_Finalize();
  }
  return xti_status();
}

int xt_context_rank(Xt_context context) {
  XTI_API;
  return xti_check_pointer(context, "context") ? -1 : context->rank;
}

int xt_context_size(Xt_context context) {
  XTI_API;
  return xti_check_pointer(context, "context") ? -1 : context->size;
}

int xt_context_is_master(Xt_context context) {
  XTI_API;
  return !xti_check_pointer(context, "context") && context->rank == XT_MASTER;
}

MPI_Comm xt_context_get_MPI_Comm(Xt_context context) {
  XTI_API;
  return xti_check_pointer(context, "context") ? MPI_COMM_NULL : context->comm->wire;
}

int xt_context_set_strict(Xt_context context, int strict) {
  XTI_API;
  if (xti_context_check(context)) return xti_status();
  const struct xti_named_value value = {"value for strict", strict != 0};
  if (!xti_agree_on_values(context->comm->wire, 1, &value)) context->strict = strict != 0;
  return xti_status();
}
