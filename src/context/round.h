/* One collective call, as messages that also carry its failures.
 *
 * Who sends to whom never depends on a count, a buffer or a datatype, so a rank that has failed
 * still takes every step: it sends its failure in place of data, and drops what it receives. The
 * tag says which of the two a message is and what call it belongs to. Checking so adds no message,
 * where an agreement before one of MPI's collectives would double the time of a small one. */
#ifndef XTI_CONTEXT_ROUND_H
#define XTI_CONTEXT_ROUND_H

#include "context/context.h"

enum xti_collective {
  XTI_BARRIER,
  XTI_BROADCAST,
  XTI_BROADCAST_OBJECT,
  XTI_BROADCAST_TREE,
  XTI_COLLECT,
  XTI_COLLECT_VARYING,
  XTI_COLLECT_ALL,
  XTI_REDUCE,
  XTI_SHIFT,
  XTI_SHIFT_OBJECT,
  XTI_TRANSPOSE,
  XTI_TRANSPOSE_LAYOUT,
  XTI_TRANSPOSE_VARYING
};

struct xti_round {
  Xt_context context;
  struct xti_type type; /* of the elements that it moves */
  int tag;
  /* The messages hold only the size of the data, which one of MPI's collectives then moves. Sent
   * with each message, and copied from each that arrives. */
  bool handed_over;
};

/* One side of a step. A rank of MPI_PROC_NULL leaves that side out. */
struct xti_parcel {
  const void *data;
  int count, rank;
};

#define XTI_NO_PARCEL ((struct xti_parcel){.rank = MPI_PROC_NULL})

/* Gives false, having failed, if there is no context to take part through. */
bool xti_round_start(struct xti_round *round, Xt_context context, MPI_Datatype datatype);

/* Call after checking the arguments. `choice` (a root, distance or operator) and the bytes of
 * `count` elements are the same on all ranks. Gives false if all ranks are to skip the steps. */
bool xti_round_announce(struct xti_round *round, enum xti_collective collective, int choice,
                        int count);

/* Sends one parcel and receives the other, which must arrive with exactly its count. */
void xti_round_step(struct xti_round *round, struct xti_parcel out, struct xti_parcel in);

/* Each half of a level gives `out` to all ranks of the other half, which receive it as `in`. */
void xti_round_swap_halves(struct xti_round *round, const struct xti_level *level, const void *out,
                           int out_count, void *in, int in_count);

/* The call's status. */
int xti_round_finish(struct xti_round *round);

/* The same round, for steps that move a predefined type. */
struct xti_round xti_round_of(const struct xti_round *round, MPI_Datatype predefined);

/* A tree sends all the data at each level, and MPI's algorithms for long arrays about twice in
 * all. This tells when the difference outweighs a round that only checks. */
static inline bool xti_round_is_long(const struct xti_round *round, int count) {
  const int64_t bytes = count * round->type.size, excess = 256 * 1024;
  return !xti_status() && round->context->depth > 1 &&
         (bytes > excess || bytes * (round->context->depth - 1) > excess);
}

/* Gives the caller new memory and its size, or frees it and gives NULL and 0 if the call has
 * failed. Either address may be NULL. */
void xti_hand_out(void *memory, int length, void **object, int *size);

/* Refuses a count that is too large for one message once each rank has given that many. */
int xti_round_check_total(const struct xti_round *round, int count);

#endif
