/* What a context is made of. */
#ifndef XTI_CONTEXT_CONTEXT_H
#define XTI_CONTEXT_CONTEXT_H

#include <crosstide/context.h>

#include "base/error.h"
#include "context/items.h"

/* Halving the ranks again and again gives a tree that keeps their order. At each of its levels a
 * rank lies in [low, high), whose halves meet at `middle`. The lower half is never the smaller. */
struct xti_level {
  int low, middle, high;
};

struct Xt_context_ {
  MPI_Comm collectives, messages; /* both return MPI's errors */
  int rank, size;
  bool owns_mpi, strict;
  int depth;      /* of the whole tree */
  int num_levels; /* of this rank's branch, from the leaf upwards */
  struct xti_level levels[31];
  struct xti_type last_predefined;
  struct xti_space workspace;
  int *counts;                                             /* two for each rank */
  struct xti_own_message *own_messages, *last_own_message; /* oldest first */
};

static inline int xti_context_check(Xt_context context) {
  if (xti_check_running()) return XT_ERR_STATE;
  return xti_check_pointer(context, "context");
}

/* Open MPI writes past the buffer when it truncates a long message, so there a probe comes first.
 */
#ifdef OPEN_MPI
enum { XTI_TRUNCATES_SAFELY = 0 };
#else
enum { XTI_TRUNCATES_SAFELY = 1 };
#endif

/* MPI_Recv that stays within its buffer. */
int xti_receive(void *data, int count, const struct xti_type *type, int source, int tag,
                MPI_Comm comm, MPI_Status *status);

/* Receives a message only for its status. */
void xti_drop_message(MPI_Comm comm, int source, int tag, MPI_Status *status);

/* Drops what this rank sent to itself and never received. */
void xti_context_drop_own_messages(Xt_context context);

#endif
