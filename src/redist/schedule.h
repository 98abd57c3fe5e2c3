/* A schedule says where each of a rank's messages lies. It is local, and knows nothing of how they
 * travel.
 *
 * A function that makes a schedule always gives one, with all its ranks, so that a failure can be
 * passed on to them. The rest of it is valid only if no failure has been recorded. */
#ifndef XTI_REDIST_SCHEDULE_H
#define XTI_REDIST_SCHEDULE_H

#include "comm/twin.h"
#include "plan/fill.h"
#include "plan/message.h"
#include "plan/product.h"
#include "redist/array_check.h"
#include "redist/sequence_hash.h"

/* The message to or from one rank. */
struct xti_route {
  int rank;  /* as the user counts it */
  bool lost; /* that rank failed to make its side of the redist */
  struct xti_message message;
  struct xti_pattern *declared; /* its bytes in the user's order, where that is kept and differs */
  struct xti_message *distinct; /* as in xti_transfer; see repeats.h */

  /* Hashes that the two ends compare. */
  uint64_t order;                   /* of how its bytes were reordered */
  uint64_t repeats;                 /* of `distinct`, or 0 without that */
  uint64_t block_sizes;             /* as in xti_message_part */
  struct xti_sequence_hash members; /* of the redists that it joins, or of its own */
};

struct xti_array_use {
  struct xti_pattern *footprint[2]; /* all that is read, and all that is stored to */
  struct xti_array_form forms[2];
  bool from_bytes;
};

struct xti_schedule {
  int references;
  int num_arrays, count[2];
  struct xti_route *routes[2]; /* by xti_direction, then by ascending rank */
  struct xti_array_use *arrays;
  struct xti_fills fills;
  uint64_t last_sum;            /* the highest number of a sum in its weights */
  struct xti_product *products; /* of the remaps among its members; the same on all their ranks */
  int num_products;

  /* Set by xti_schedule_seal. */
  bool collides;                 /* two values go to one place of one array */
  struct xti_weighing *weighing; /* NULL if no message is ever staged */
  int64_t bytes[2], largest;

  struct xti_alias_cache *aliases;
  struct xti_program *programs; /* for arrays on a GPU; see device/program.h */
  Xt_op checked_op;             /* the last that was found fit for the elements */
};

/* The steps of making one, in their order. */
struct xti_schedule *xti_schedule_new(int num_arrays);
/* Makes an empty route for each distinct rank, and frees the ranks. */
void xti_schedule_set_ranks(struct xti_schedule *schedule, enum xti_direction direction, int *ranks,
                            int64_t count);
/* Gives each message room for as many segments as the caller has counted in `num_segments`. */
int xti_schedule_allocate_segments(struct xti_schedule *schedule, enum xti_direction direction);
/* Neighbouring segments of one array and no weight become one, so that a repeat is one loop. */
void xti_schedule_merge_segments(struct xti_schedule *schedule, enum xti_direction direction);
/* For one that is not derived, once the order of its bytes is settled. */
int xti_schedule_find_footprints(struct xti_schedule *schedule, bool distinct);
/* Makes the messages' plans, plans their staging and looks for collisions. */
int xti_schedule_seal(struct xti_schedule *schedule);

void xti_schedule_release(struct xti_schedule *schedule);

/* The route to or from a rank, or NULL. */
struct xti_route *xti_schedule_find(const struct xti_schedule *schedule,
                                    enum xti_direction direction, int rank);

/* Gives a route an empty `distinct` with room for its segments, and takes it away. */
int xti_route_allocate_distinct(struct xti_route *route, int num_segments);
void xti_route_forget_distinct(struct xti_route *route);

/* A new reference to the whole of a message of one array, in the order that the user sees. */
struct xti_pattern *xti_route_pattern(const struct xti_route *route);

#endif
