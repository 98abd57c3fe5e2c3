/* One collective call of a context, as messages that also carry its mistakes.
 *
 * MPI's collectives hang when one rank leaves them or passes another count, and an agreement before
 * each would make a small one several times slower. So each message here starts with a header that
 * names the call and the size, which the receiver checks. Short data follows in the same MPI
 * message, and long data in a second.
 *
 * The rule for callers: who sends to whom never depends on a count, an array or a datatype, and a
 * rank that has failed still takes every step. It then sends its failure in place of data, and
 * drops what it receives. */
#ifndef XTI_CONTEXT_CALL_H
#define XTI_CONTEXT_CALL_H

#include "context/context.h"

enum xti_collective {
  XTI_BROADCAST,
  XTI_BROADCAST_OBJECT,
  XTI_BROADCAST_TREE,
  XTI_COLLECT,
  XTI_COLLECT_VARYING,
  XTI_SHIFT,
  XTI_SHIFT_OBJECT,
  XTI_BARRIER, /* from here on, no rank can return before all have arrived */
  XTI_COLLECT_ALL,
  XTI_REDUCE,
  XTI_TRANSPOSE,
  XTI_TRANSPOSE_LAYOUT,
  XTI_TRANSPOSE_VARYING
};

struct xti_context_call {
  Xt_context context;
  struct xti_type type; /* of the elements that it moves */
  enum xti_collective collective;
  int choice; /* a root, distance or operator */
  /* Messages leave out the data. This lets all ranks check their sizes, before they turn to an
   * algorithm for long arrays. */
  bool size_only;
  int num_sends, num_requests;
  MPI_Request requests[2 * XTI_MAX_SENDS];
};

/* Gives false, having failed, if there is no context to take part through. */
bool xti_context_enter(struct xti_context_call *call, Xt_context context,
                       enum xti_collective collective, MPI_Datatype datatype);

/* Call after checking the arguments. `choice` and the bytes of `count` elements must be the same on
 * all ranks. Gives false if all ranks are to skip the messages, as a strict context may decide. */
bool xti_context_proceed(struct xti_context_call *call, int choice, int count);

/* Completes the sends, and gives the call's status. */
int xti_context_leave(struct xti_context_call *call);

/* Starts a send, unless `rank` is MPI_PROC_NULL. Up to XTI_INLINE_BYTES are copied at once; longer
 * data must stay as it is until xti_context_wait, which is due every XTI_MAX_SENDS sends. */
void xti_context_post(struct xti_context_call *call, int rank, const void *data, int count);
void xti_context_wait(struct xti_context_call *call);

/* Receives exactly `count` elements. Afterwards the header is in `context->received`. */
void xti_context_receive(struct xti_context_call *call, int rank, void *data, int count);

/* Receives any number of bytes into new memory. */
void *xti_context_receive_object(struct xti_context_call *call, int rank, int *size);

/* Starts this rank's sends of one level of recursive doubling. */
static inline void xti_context_post_level(struct xti_context_call *call,
                                          const struct xti_rank_level *level, const void *data,
                                          int count) {
  xti_context_post(call, level->destinations[0], data, count);
  if (level->destinations[1] != MPI_PROC_NULL)
    xti_context_post(call, level->destinations[1], data, count);
}

static inline int xti_context_depth(Xt_context context) {
  return context->size > 1 ? 32 - __builtin_clz((unsigned)context->size - 1) : 0;
}

/* Whether an algorithm that moves the array `times_fewer` times fewer is worth a round of messages
 * that only checks the sizes. */
static inline bool xti_context_is_long(const struct xti_context_call *call, int count,
                                       int times_fewer) {
  const int64_t worth_a_round = 256 << 10, bytes = count * call->type.size;
  return !xti_status() && times_fewer > 0 &&
         (bytes > worth_a_round || bytes * times_fewer > worth_a_round);
}

/* A rank whose root is out of range fails, and guesses the master. That is nearly always what the
 * others named, and is also the guess of any rank that made the same mistake. */
static inline int xti_context_checked_root(Xt_context context, int root) {
  return xti_check_below(root, context->size, "root") ? XT_MASTER : root;
}

/* Gives the caller new memory and its size, or frees it and gives NULL and 0 if the call has
 * failed. Either address may be NULL. */
void xti_return_object(void *memory, int length, void **object, int *size);

#endif
