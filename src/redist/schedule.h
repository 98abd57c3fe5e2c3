/* A schedule says where each of a rank's messages lies. It is local: deriving one from others needs
 * no communication. */
#ifndef XTI_REDIST_SCHEDULE_H
#define XTI_REDIST_SCHEDULE_H

#include "plan/message.h"
#include "redist/builder.h"

struct xti_route {
  int rank;  /* as the user counts it */
  bool lost; /* that rank failed to make its side of the redist */
  struct xti_message message;
  uint64_t order;       /* a hash of how its bytes were reordered; both ends must have the same */
  uint64_t block_sizes; /* as in xti_message_part */
  struct xti_pattern *declared; /* its bytes in the user's order, where that is kept and differs */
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
  uint64_t last_sum; /* the highest number of a sum in its weights */

  /* Set by xti_schedule_seal. */
  bool collides;                 /* two values go to one place of one array */
  struct xti_weighing *weighing; /* NULL if no incoming message is ever staged */
  int64_t bytes[2], largest;

  struct xti_alias_cache *aliases;
  Xt_op checked_op; /* the last that was found fit for the elements */
};

/* A function that makes a schedule always gives one, with all its ranks, so that a failure can be
 * passed on to them. The rest of it is sound only if no failure has been recorded. */
struct xti_schedule *xti_schedule_from_builder(struct xti_builder *builder);

struct xti_recipe {
  int num_members;
  const struct xti_schedule *const *members; /* a NULL one is skipped */
  bool one_array;                            /* else the members' arrays follow one another */
  /* Gives a new reference for each pattern of a member; NULL keeps them as they are. `array` counts
   * through the members. */
  struct xti_pattern *(*rewrite)(const struct xti_pattern *pattern, enum xti_direction direction,
                                 int array, const void *data);
  const void *data;
};

struct xti_schedule *xti_schedule_derive(const struct xti_recipe *recipe);

/* Finds the footprints of a schedule from a builder, once its order is settled. */
int xti_schedule_trace(struct xti_schedule *schedule, bool distinct);

/* Measures the messages, plans their staging and looks for collisions. */
int xti_schedule_seal(struct xti_schedule *schedule);

void xti_schedule_release(struct xti_schedule *schedule);

const struct xti_route *xti_schedule_find(const struct xti_schedule *schedule,
                                          enum xti_direction direction, int rank);

/* A new reference to the whole of a message of one array, in the order that the user sees. */
struct xti_pattern *xti_route_pattern(const struct xti_route *route);

#endif
