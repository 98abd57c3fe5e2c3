/* What a context is made of, for the files of this folder. */
#ifndef XTI_CONTEXT_CONTEXT_H
#define XTI_CONTEXT_CONTEXT_H

#include <crosstide/context.h>

#include "base/error.h"
#include "comm/comm.h"
#include "comm/rank_tree.h"
#include "context/type.h"

enum {
  XTI_INLINE_BYTES = 2048, /* up to here, copying data costs less than a second MPI message */
  XTI_MAX_SENDS = 32       /* that a collective has in flight */
};

/* Starts each message of a collective: see call.h. */
struct xti_packet_header {
  int64_t bytes;
  int choice;
  uint8_t collective;
  bool failed, size_only;
};

struct xti_packet {
  struct xti_packet_header header;
  union {
    char data[XTI_INLINE_BYTES];
    struct xti_failure failure;
  };
};

/* What a rank has sent to itself and not yet received. */
struct xti_self_message {
  struct xti_self_message *next;
  int tag;
  int64_t bytes;
  char packed[];
};

struct Xt_context_ {
  struct xti_comm *comm; /* a private twin, for the collectives */
  MPI_Comm messages;     /* for xt_context_send, whose tags and wildcards take all that MPI has */
  int rank, size;
  bool owns_mpi, strict;
  struct xti_type type; /* of the last call */
  struct xti_workspace workspace;
  struct xti_self_message *self_messages, **self_messages_end; /* oldest first */
  struct xti_rank_tree tree;                                   /* for `tree_root` */
  int tree_root;
  struct xti_packet received, sent[XTI_MAX_SENDS];
  int counts[]; /* workspace: two for each rank */
};

static inline int xti_context_check(Xt_context context) {
  if (xti_check_running()) return XT_ERR_STATE;
  return xti_check_pointer(context, "context");
}

static inline const struct xti_rank_tree *xti_context_tree(Xt_context context, int root) {
  if (root != context->tree_root)
    xti_rank_tree_init(&context->tree, context->rank, context->size, root);
  context->tree_root = root;
  return &context->tree;
}

#endif
