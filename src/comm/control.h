/* Control messages: what ranks tell each other apart from data, such as that a redist has been
 * deleted. Sending one never waits. They are read by service.c, never during a normal exchange. */
#ifndef XTI_COMM_CONTROL_H
#define XTI_COMM_CONTROL_H

#include <stddef.h>

#include "comm/twin.h"

enum xti_control_kind {
  XTI_CONTROL_CLOSED,    /* a connection will start no more messages; see endpoint.h */
  XTI_CONTROL_PAUSED,    /* nor will it before xt_initialize is called again */
  XTI_CONTROL_WITHDRAWN, /* a hello that was never answered is void */
  XTI_CONTROL_ARRANGED,  /* messages from a given one on have their levels in another order */
  XTI_CONTROL_DEPARTED,  /* the rank has finalised, or has left the twin; see departure.h */
  XTI_CONTROL_PROBE,     /* the sender waits for this rank; see deadlock.h */
  XTI_CONTROL_CIRCLE     /* a probe has come back to the rank that sent it first */
};

/* Why a connection was closed, or a rank has departed. */
enum xti_close_reason { XTI_DELETED, XTI_FINALIZED, XTI_FAILED };

enum { XTI_PATH_SIZE = 880 };

struct xti_control_message {
  int kind;
  int tag;         /* of the addressee's endpoint */
  uint64_t serial; /* of that endpoint, or of the sender's where that sent only a hello */
  union {
    struct xti_closing {
      int reason;
      bool was_deferred;
      int64_t finalizations;
      uint64_t started[2]; /* by the sender's xti_direction */
      int64_t mpi_sends;   /* -1 if some must never be received */
    } closing;
    struct xti_arranging {
      uint64_t number;
      int arrangement;
    } arranging;
    struct xti_departing {
      int reason;
      int barrier_round; /* -1 unless it is a step of the closing barrier */
      bool has_left;
      int64_t finalizations, collectives;
    } departing;
    struct xti_probe {
      uint64_t origin; /* names the wait that sent it first */
      int round, need;
      uint64_t number;
      int num_ranks, num_blocking; /* on its path, and how many of them hold up the one before */
      bool is_certain, has_exit;
      char path[XTI_PATH_SIZE];
    } probe;
  };
};

void xti_control_send(const struct xti_comm *comm, int rank,
                      const struct xti_control_message *message);

/* Receives the next message if one has arrived, and gives its sender; otherwise gives -1. */
int xti_control_receive(const struct xti_comm *comm, struct xti_control_message *message);

/* Receives and drops one message that has arrived, without waiting for its data. Returns whether
 * there was one. Wildcards are allowed. */
bool xti_discard_message(const struct xti_comm *comm, int rank, int tag);

#endif
