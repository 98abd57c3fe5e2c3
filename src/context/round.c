#include "context/round.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "comm/agree.h"
#include "comm/comm.h"

/* A tag has 15 bits: these two, and 13 of the call's signature. An empty message that is marked as
 * failed comes just before one that holds the failure. */
enum { FAILED = 1, HANDED_OVER = 2, FLAG_BITS = 2, COLLECTIVE_BITS = 4, CHOICES = 509 };

enum { WORKSPACE_KEPT = 16 << 20 };

bool xti_round_start(struct xti_round *round, Xt_context context, MPI_Datatype datatype) {
  if (xti_context_check(context)) return false;
  round->context = context;
  round->handed_over = false;
  xti_type_describe(context, datatype, &round->type);
  return true;
}

struct xti_round xti_round_of(const struct xti_round *round, MPI_Datatype predefined) {
  int size;
  MPI_Type_size(predefined, &size);
  return (struct xti_round){
      .context = round->context,
      .tag = round->tag,
      .type = {.datatype = predefined, .size = size, .extent = size, .high = size, .dense = true}};
}

static int compare_calls(MPI_Comm comm, int collective, int choice, int64_t bytes) {
  static const char *const names[] = {"call", "root, distance or operator", "number of bytes"};
  int64_t largest[] = {collective, -collective, choice,           -(int64_t)choice,
                       bytes,      -bytes,      xti_status() != 0};
  if (xti_mpi(MPI_Allreduce(MPI_IN_PLACE, largest, 7, MPI_INT64_T, MPI_MAX, comm)) || largest[6])
    return 1;
  for (int i = 0; i < 3; i++)
    if (largest[2 * i] != -largest[2 * i + 1])
      return xti_fail(XT_ERR_MISMATCH,
                      "finds that the ranks differ in their %s, from %" PRId64 " to %" PRId64,
                      names[i], -largest[2 * i + 1], largest[2 * i]);
  return 0;
}

bool xti_round_announce(struct xti_round *round, enum xti_collective collective, int choice,
                        int count) {
  round->tag = (int)((unsigned)choice % CHOICES << COLLECTIVE_BITS | collective) << FLAG_BITS;
  return !round->context->strict || !compare_calls(round->context->collectives, (int)collective,
                                                   choice, xti_max(count, 0) * round->type.size);
}

int xti_round_finish(struct xti_round *round) {
  Xt_context context = round->context;
  if (context->workspace.bytes > WORKSPACE_KEPT) {
    free(context->workspace.memory);
    context->workspace = (struct xti_space){0};
  }
  return context->strict ? xti_agree(context->collectives) : xti_status();
}

void xti_hand_out(void *memory, int length, void **object, int *size) {
  const bool wanted = object && !xti_status();
  if (!wanted) free(memory);
  if (object) *object = wanted ? memory : NULL;
  if (size) *size = wanted ? length : 0;
}

int xti_round_check_total(const struct xti_round *round, int count) {
  if ((int64_t)count * round->context->size <= INT_MAX) return 0;
  return xti_fail(XT_ERR_RANGE, "passed a count (%d) that overflows an int on %d ranks", count,
                  round->context->size);
}

static void receive_failure(struct xti_round *round, const MPI_Status *status) {
  round->handed_over = status->MPI_TAG & HANDED_OVER;
  struct xti_failure failure;
  if ((status->MPI_TAG & FAILED) &&
      !xti_mpi(MPI_Recv(&failure, sizeof failure, MPI_BYTE, status->MPI_SOURCE, MPI_ANY_TAG,
                        round->context->collectives, MPI_STATUS_IGNORE)))
    xti_fail_like(&failure);
}

static void check_arrival(struct xti_round *round, int tag, struct xti_parcel in, int result,
                          const MPI_Status *status) {
  int count = -1, class;
  if (result == MPI_SUCCESS) MPI_Get_count(status, round->type.datatype, &count);
  if (count == in.count && status->MPI_TAG == tag) return;
  MPI_Error_class(result, &class);
  if (class != MPI_SUCCESS && class != MPI_ERR_TRUNCATE) {
    xti_mpi(result);
    return;
  }
  receive_failure(round, status);
  if (status->MPI_TAG >> FLAG_BITS != tag >> FLAG_BITS)
    xti_record(XT_ERR_MISMATCH, "differs from rank %d in its call, root, distance or operator",
               in.rank);
  else if (status->MPI_TAG != tag)
    xti_record(XT_ERR_MISMATCH, "differs from rank %d in its count", in.rank);
  else
    xti_record(XT_ERR_MISMATCH, "expects %" PRId64 " bytes from rank %d, which sent %s",
               in.count * round->type.size, in.rank, class == MPI_SUCCESS ? "fewer" : "more");
}

static __attribute__((cold)) void step_after_failure(struct xti_round *round, int tag,
                                                     int destination, int source) {
  MPI_Comm comm = round->context->collectives;
  MPI_Request sends[2];
  MPI_Isend(NULL, 0, MPI_BYTE, destination, tag | FAILED, comm, &sends[0]);
  MPI_Isend(xti_failure(), sizeof(struct xti_failure), MPI_BYTE, destination, tag, comm, &sends[1]);
  if (source != MPI_PROC_NULL) {
    MPI_Status status = {.MPI_TAG = 0};
    xti_drop_message(comm, source, MPI_ANY_TAG, &status);
    receive_failure(round, &status);
  }
  MPI_Wait(&sends[0], MPI_STATUS_IGNORE);
  MPI_Wait(&sends[1], MPI_STATUS_IGNORE);
}

void xti_round_step(struct xti_round *round, struct xti_parcel out, struct xti_parcel in) {
  const int tag = round->tag | (round->handed_over ? HANDED_OVER : 0);
  if (xti_status()) {
    step_after_failure(round, tag, out.rank, in.rank);
    return;
  }
  MPI_Comm comm = round->context->collectives;
  MPI_Datatype datatype = round->type.datatype;
  if (round->type.size == 0) out.count = in.count = 0;
  if (in.rank == MPI_PROC_NULL) {
    int result = MPI_Send(out.data, out.count, datatype, out.rank, tag, comm);
    if (result != MPI_SUCCESS) xti_mpi(result);
    return;
  }
  MPI_Status status = {.MPI_TAG = 0};
  MPI_Request send = MPI_REQUEST_NULL;
  int result = MPI_SUCCESS;
  if (XTI_TRUNCATES_SAFELY && out.rank != MPI_PROC_NULL) {
    result = MPI_Sendrecv(out.data, out.count, datatype, out.rank, tag, (void *)in.data, in.count,
                          datatype, in.rank, MPI_ANY_TAG, comm, &status);
  } else {
    if (out.rank != MPI_PROC_NULL)
      result = MPI_Isend(out.data, out.count, datatype, out.rank, tag, comm, &send);
    if (result == MPI_SUCCESS)
      result =
          xti_receive((void *)in.data, in.count, &round->type, in.rank, MPI_ANY_TAG, comm, &status);
  }
  check_arrival(round, tag, in, result, &status);
  if (send != MPI_REQUEST_NULL) xti_mpi(MPI_Wait(&send, MPI_STATUS_IGNORE));
}

void xti_round_swap_halves(struct xti_round *round, const struct xti_level *level, const void *out,
                           int out_count, void *in, int in_count) {
  const int rank = round->context->rank, lower_size = level->middle - level->low;
  const int partner = rank < level->middle ? rank + lower_size : rank - lower_size;
  /* Where the lower half has one rank more, the last rank of the upper half serves two. */
  if (partner == level->high) {
    xti_round_step(round, XTI_NO_PARCEL, (struct xti_parcel){in, in_count, partner - 1});
    return;
  }
  xti_round_step(round, (struct xti_parcel){out, out_count, partner},
                 (struct xti_parcel){in, in_count, partner});
  if (rank == level->high - 1 && partner + 1 < level->middle)
    xti_round_step(round, (struct xti_parcel){out, out_count, partner + 1}, XTI_NO_PARCEL);
}
