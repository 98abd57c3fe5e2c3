#include "context/context.h"

#include "base/alloc.h"
#include "comm/agree.h"
#include "comm/comm.h"
#include "context/round.h"

static void find_levels(Xt_context context) {
  struct xti_level from_top[31];
  int count = 0;
  for (int low = 0, high = context->size; high - low > 1;) {
    int middle = high - (high - low) / 2;
    from_top[count++] = (struct xti_level){low, middle, high};
    *(context->rank < middle ? &high : &low) = middle;
  }
  while (count > 0) context->levels[context->num_levels++] = from_top[--count];
  while ((context->size - 1) >> context->depth) context->depth++;
}

static int make_private(MPI_Comm comm, MPI_Comm *private) {
  int is_inter;
  MPI_Comm_test_inter(comm, &is_inter);
  if (xti_mpi(is_inter ? MPI_Intercomm_merge(comm, 0, private) : MPI_Comm_dup(comm, private))) {
    *private = MPI_COMM_NULL;
    return xti_status();
  }
  return xti_mpi(MPI_Comm_set_errhandler(*private, MPI_ERRORS_RETURN));
}

static void free_members(Xt_context context) {
  if (context->collectives != MPI_COMM_NULL) MPI_Comm_free(&context->collectives);
  if (context->messages != MPI_COMM_NULL) MPI_Comm_free(&context->messages);
  free(context->workspace.memory);
  free(context->counts);
}

Xt_context xt_context_new(MPI_Comm comm) {
  XTI_API;
  if (xti_check_running()) return NULL;
  if (comm == MPI_COMM_NULL || comm == (MPI_Comm)0) {
    xti_record(XT_ERR_ARGUMENT, "passed MPI_COMM_NULL");
    return NULL;
  }
  struct Xt_context_ draft = {.messages = MPI_COMM_NULL};
  if (!make_private(comm, &draft.collectives) &&
      !make_private(draft.collectives, &draft.messages)) {
    MPI_Comm_rank(draft.collectives, &draft.rank);
    MPI_Comm_size(draft.collectives, &draft.size);
    find_levels(&draft);
    xti_type_describe(&draft, MPI_DOUBLE, &draft.last_predefined);
    draft.counts = xti_alloc(draft.size, 2 * sizeof *draft.counts);
    Xt_context context = xti_duplicate(&draft, 1, sizeof draft);
    if (!xti_agree(draft.collectives)) return context;
    free(context);
  }
  free_members(&draft);
  return NULL;
}

Xt_context xt_context_start(int *argc, char ***argv) {
  XTI_API;
  int started, provided;
  MPI_Initialized(&started);
  if (started) {
    xti_record(XT_ERR_STATE, "called it after MPI_Init, where xt_context_new is needed");
    return NULL;
  }
  if (!argc || !argv) argc = NULL, argv = NULL;
  if (MPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS) {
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
  xti_context_drop_own_messages(context);
  free_members(context);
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

int xt_context_set_strict(Xt_context context, int strict) {
  XTI_API;
  if (xti_context_check(context)) return xti_status();
  int askers = strict != 0;
  if (xti_mpi(MPI_Allreduce(MPI_IN_PLACE, &askers, 1, MPI_INT, MPI_SUM, context->collectives)))
    return xti_status();
  if (askers % context->size)
    return xti_fail(XT_ERR_MISMATCH, "passed %d for strict, and another rank differs", strict);
  context->strict = strict != 0;
  return 0;
}

int xt_context_barrier(Xt_context context) {
  XTI_API;
  if (xti_context_check(context)) return xti_status();
  if (!context->strict) return xti_mpi(MPI_Barrier(context->collectives));
  struct xti_round round = {.context = context};
  xti_round_announce(&round, XTI_BARRIER, 0, 0); /* which is a barrier itself */
  return xti_round_finish(&round);
}
