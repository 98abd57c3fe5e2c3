#include "base/alloc.h"
#include "comm/agree.h"
#include "comm/comm.h"
#include "context/round.h"

/* A rank whose root is out of range guesses the master, which is nearly always what the others
 * named, and is also the guess of any rank that made the same mistake. */
static int checked_root(Xt_context context, int root) {
  return xti_check_below(root, context->size, "root") ? XT_MASTER : root;
}

/* Trees number the ranks from the root onwards. */
static int64_t node_of(Xt_context context, int root) {
  return context->rank - root + (context->rank < root ? context->size : 0);
}

static struct xti_parcel parcel_for(Xt_context context, int root, int64_t node, const void *data,
                                    int count) {
  int64_t rank = node + root;
  return (struct xti_parcel){data, count,
                             (int)(rank < context->size ? rank : rank - context->size)};
}

static void down_binomial_tree(struct xti_round *round, void *data, int count, int root) {
  Xt_context context = round->context;
  const int64_t node = node_of(context, root);
  int64_t span = node ? node & -node : INT64_C(1) << context->depth;
  if (node)
    xti_round_step(round, XTI_NO_PARCEL, parcel_for(context, root, node - span, data, count));
  while ((span /= 2) > 0)
    if (node + span < context->size)
      xti_round_step(round, parcel_for(context, root, node + span, data, count), XTI_NO_PARCEL);
}

/* The root's choice of method reaches every rank, even one that has failed or counts otherwise. */
static void broadcast(struct xti_round *round, void *data, int count, int root) {
  MPI_Comm comm = round->context->collectives;
  if (!xti_round_is_long(round, count)) {
    down_binomial_tree(round, data, count, root);
    if (round->handed_over) xti_agree(comm);
    return;
  }
  struct xti_round check = xti_round_of(round, MPI_INT64_T);
  int64_t bytes = count * round->type.size, roots_bytes = bytes;
  check.handed_over = true;
  down_binomial_tree(&check, &roots_bytes, 1, root);
  if (bytes != roots_bytes)
    xti_record(XT_ERR_MISMATCH, "expects %" PRId64 " bytes, and the root has %" PRId64, bytes,
               roots_bytes);
  if (check.handed_over && !xti_agree(comm))
    xti_mpi(MPI_Bcast(data, count, round->type.datatype, root, comm));
}

int xt_context_broadcast(Xt_context context, void *data, int count, MPI_Datatype datatype,
                         int root) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  root = checked_root(context, root);
  xti_check_array(data, count, "data");
  if (xti_round_announce(&round, XTI_BROADCAST, root, count)) broadcast(&round, data, count, root);
  return xti_round_finish(&round);
}

int xt_context_broadcast_object(Xt_context context, void **object, int *size, int root) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, MPI_BYTE)) return xti_status();
  const bool is_root = context->rank == root;
  root = checked_root(context, root);
  void *bytes = NULL;
  int length = 0;
  if (!xti_check_pointer(object, "object") && !xti_check_pointer(size, "size") && is_root)
    xti_check_array(bytes = *object, length = *size, "object");
  if (xti_round_announce(&round, XTI_BROADCAST_OBJECT, root, 0)) {
    struct xti_round header = xti_round_of(&round, MPI_INT);
    down_binomial_tree(&header, &length, 1, root);
    if (!is_root && !xti_status()) bytes = xti_alloc(length, 1);
    broadcast(&round, bytes, length, root);
  }
  int status = xti_round_finish(&round);
  if (!is_root) xti_hand_out(bytes, length, object, size);
  return status;
}

int xt_context_broadcast_tree(Xt_context context, void *data, int count, MPI_Datatype datatype,
                              int root, Xt_stage_function function, void *user_data) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  root = checked_root(context, root);
  xti_check_array(data, count, "data");
  if (!xti_round_announce(&round, XTI_BROADCAST_TREE, root, count)) return xti_round_finish(&round);
  const int64_t node = node_of(context, root);
  if (node)
    xti_round_step(&round, XTI_NO_PARCEL, parcel_for(context, root, (node - 1) / 2, data, count));
  if (function && !xti_status()) {
    int stage = 63 - __builtin_clzll((uint64_t)node + 1);
    int result = function(data, count, datatype, stage, user_data);
    if (result)
      xti_record(XT_ERR_OPERATOR, "ran a function that failed with %d at stage %d", result, stage);
  }
  for (int64_t child = 2 * node + 1; child <= 2 * node + 2 && child < context->size; child++)
    xti_round_step(&round, parcel_for(context, root, child, data, count), XTI_NO_PARCEL);
  return xti_round_finish(&round);
}
