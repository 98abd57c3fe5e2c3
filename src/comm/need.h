/* What a wait needs of other ranks before it can end. Hangs are diagnosed from these. */
#ifndef XTI_COMM_NEED_H
#define XTI_COMM_NEED_H

#include "comm/endpoint.h"

enum xti_need_kind {
  XTI_NEED_RECEIVE = XTI_OUT, /* the peer must start to receive this rank's message `number` */
  XTI_NEED_SEND = XTI_IN,     /* the peer must start to send its message `number` */
  XTI_NEED_HELLO,             /* the peer must make its side of the connection */
  XTI_NEED_MESSAGE,           /* `rank` must send a message that belongs to no redist */
  XTI_NEED_COLLECTIVE,        /* all ranks must begin collective call `number`; `rank` is one */
  XTI_NEED_FIRST_USE          /* `rank` must use a new communicator for the first time too */
};

struct xti_need {
  enum xti_need_kind kind;
  const struct xti_comm *comm;
  int rank;                                /* on its wire */
  const struct xti_connection *connection; /* for the first three kinds */
  uint64_t number;
};

static inline struct xti_need xti_need_of(const struct xti_connection *connection,
                                          enum xti_need_kind kind, uint64_t number) {
  return (struct xti_need){kind, connection->endpoint->comm, connection->rank, connection, number};
}

/* The needs of one wait. The first member of a struct that holds what `get` reads. */
struct xti_needs {
  int count;
  /* Describes need `index`, or returns false if that has been met. */
  bool (*get)(const struct xti_needs *needs, int index, struct xti_need *need);
  const struct xti_endpoint *endpoint; /* the redist that waits, or NULL */
  MPI_Comm new_comm;                   /* whose first use waits, or MPI_COMM_NULL */
  bool can_give_up;                    /* MPI cannot call off a collective operation */
};

/* Whether the need can never be met, as the rank has deleted the redist or finalised. If so, and if
 * `record` is set, that is recorded as a failure. It needs xti_twins_lock. */
bool xti_need_is_lost(const struct xti_need *need, bool record);

#endif
