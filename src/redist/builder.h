/* The one constructor that all others lower to. Add the parts of each message, then build. */
#ifndef XTI_REDIST_BUILDER_H
#define XTI_REDIST_BUILDER_H

#include <crosstide/redist.h>

#include "base/config.h"
#include "plan/fill.h"
#include "plan/message.h"
#include "plan/product.h"
#include "redist/array_check.h"
#include "redist/usage.h"
#include "xmap/messages.h"

/* The parts for one peer and direction form one message, in the order in which they were added,
 * except that those with a weight come last. */
struct xti_message_part {
  int rank;  /* as the user counts it */
  int array; /* on this side, which need not be the same as on the other */
  struct xti_weight weight;
  struct xti_pattern *bytes;
  uint64_t block_sizes; /* a hash on which the two ends must agree, unless either is 0 */
};

/* Start from {.comm = ..., flags}. The reference to `comm` stays the caller's. */
struct xti_builder {
  struct xti_comm *comm;
  int num_arrays;  /* that an exchange takes on each side; 0 means 1 */
  uint64_t map_id; /* as in xti_xmap_messages */
  /* The messages are the user's, who may name a peer that does not name this rank. All ranks then
   * call the constructor, so that this can be found out. */
  bool unmatched;
  bool distinct;    /* no destination byte is stored to twice, so that need not be checked */
  bool from_bytes;  /* made from byte displacements, which may reach outside an array */
  bool keeps_order; /* the datatypes handed to the user keep the order of the parts */
  struct xti_array_form forms[2]; /* by xti_direction, as are the parts */
  struct xti_fills fills;         /* of places that no part reaches; the reverse has none */
  struct xti_message_part *parts[2];
  int64_t count[2], capacity[2];
  struct xti_product *products; /* the schedule takes them over */
  int64_t product_capacity;
  int num_products;

  /* For the run report. All may be left out. */
  const char *kind;             /* what the redist is, such as "halo"; a static string */
  uint64_t stage_of;            /* from xti_comm_next_id: redists with the same share a row */
  struct xti_setup_start start; /* from xti_usage_setup_start, if making the parts takes long */
};

/* Consumes `bytes`. After a failure, add the remaining peers all the same, with NULL if need be:
 * xti_redist_build then tells them. Until the next call, the result's members can be set. */
struct xti_message_part *xti_builder_add(struct xti_builder *builder, enum xti_direction direction,
                                         int rank, struct xti_pattern *bytes);

/* Frees the parts, for a redist that will not be built. */
void xti_builder_clear(struct xti_builder *builder);

/* Frees the parts, meets the peers and chooses the order of the bytes, including the tiles of a
 * transpose. Gives NULL, here and on the peers, if this call has recorded any failure. */
Xt_redist xti_redist_build(struct xti_builder *builder, const struct Xt_config_ *config);

#endif
