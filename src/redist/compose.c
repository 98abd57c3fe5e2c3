/* Redists from other redists: copies, reverses, repeats and collections. */
#include <crosstide/redist.h>

#include "base/alloc.h"
#include "comm/comm.h"
#include "redist/derive.h"
#include "redist/redist.h"
#include "redist/usage.h"

static Xt_redist new_child(Xt_redist parent, struct xti_schedule *schedule,
                           const struct Xt_config_ *config, int cache_size) {
  return xti_redist_new(parent->comm, schedule, config,
                        (struct xti_redist_origin){.parent = parent, .cache_size = cache_size});
}

static struct xti_schedule *derive_from(Xt_redist redist, struct xti_derivation derivation) {
  const struct xti_schedule *member = redist->schedule;
  derivation.num_members = 1;
  derivation.members = &member;
  derivation.one_array = member->num_arrays == 1;
  return xti_schedule_derive(&derivation);
}

static int check_one_array(Xt_redist redist) {
  if (redist->schedule->num_arrays == 1) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed a collection of %d arrays where one array is needed",
                  redist->schedule->num_arrays);
}

Xt_redist xt_redist_copy(Xt_redist redist) {
  XTI_API;
  if (xti_redist_check(redist)) return NULL;
  return new_child(redist, derive_from(redist, (struct xti_derivation){0}), &redist->config,
                   redist->cache_size);
}

Xt_redist xt_redist_reverse(Xt_redist redist) {
  XTI_API;
  if (xti_redist_check(redist)) return NULL;
  if (redist->schedule->num_products > 0)
    return redist->schedule->products->matrix->reverse(redist);
  struct xti_schedule *schedule = derive_from(redist, (struct xti_derivation){0});
  xti_fills_clear(&schedule->fills);
  struct xti_schedule forward = *schedule;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    schedule->count[direction] = forward.count[!direction];
    schedule->routes[direction] = forward.routes[!direction];
    for (int i = 0; i < schedule->count[direction]; i++)
      xti_route_forget_distinct(&schedule->routes[direction][i]);
  }
  for (int a = 0; a < schedule->num_arrays; a++) {
    struct xti_array_use *use = &schedule->arrays[a];
    *use = (struct xti_array_use){{use->footprint[XTI_IN], use->footprint[XTI_OUT]},
                                  {use->forms[XTI_IN], use->forms[XTI_OUT]},
                                  use->from_bytes};
  }
  Xt_redist reverse = new_child(redist, schedule, &redist->config, redist->cache_size);
  xti_usage_set_kind(reverse, "reverse");
  return reverse;
}

struct repetition {
  struct xti_pattern *displacements[2];
  int64_t extents[2];
};

static struct xti_pattern *repeat(const struct xti_pattern *pattern, enum xti_direction direction,
                                  int array, const void *data) {
  (void)array;
  const struct repetition *repetition = data;
  return xti_pattern_expand(xti_pattern_retain(repetition->displacements[direction]),
                            repetition->extents[direction], xti_pattern_retain(pattern));
}

Xt_redist xt_redist_repeat_asym_custom_new(Xt_redist redist, MPI_Aint src_extent,
                                           MPI_Aint dst_extent, int num_repetitions,
                                           const int *src_displacements,
                                           const int *dst_displacements, Xt_config config) {
  XTI_API;
  if (xti_redist_check(redist)) return NULL;
  struct repetition repetition = {.extents = {src_extent, dst_extent}};
  if (!check_one_array(redist) &&
      !xti_check_array(src_displacements, num_repetitions, "the displacements") &&
      !xti_check_array(dst_displacements, num_repetitions, "the displacements")) {
    repetition.displacements[XTI_OUT] = xti_pattern_from_ints(num_repetitions, src_displacements);
    repetition.displacements[XTI_IN] = xti_pattern_from_ints(num_repetitions, dst_displacements);
  }
  struct xti_schedule *schedule = derive_from(
      redist,
      (struct xti_derivation){.rewrite = repeat, .data = &repetition, .kind = XTI_COPIES_WHOLE});
  xti_pattern_release(repetition.displacements[XTI_OUT]);
  xti_pattern_release(repetition.displacements[XTI_IN]);
  return new_child(redist, schedule, config, -1);
}

static int check_member(Xt_redist member, int index, const struct xti_comm *comm) {
  if (!member) return xti_fail(XT_ERR_ARGUMENT, "passed NULL for member %d", index);
  int likeness = MPI_IDENT;
  if (member->comm != comm) MPI_Comm_compare(member->comm->handle, comm->handle, &likeness);
  if (likeness == MPI_IDENT || likeness == MPI_CONGRUENT) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed member %d, whose communicator does not match", index);
}

/* The peers of the valid members hear of a failure; any others find out through match_check.h. */
static Xt_redist collect(Xt_redist *redists, struct xti_derivation derivation, int cache_size,
                         MPI_Comm user, Xt_config config) {
  struct xti_comm *comm = xti_comm_acquire(user);
  if (!comm) return NULL;
  if (xti_check_array(redists, derivation.num_members, "redists")) derivation.num_members = 0;
  const struct xti_schedule **members =
      xti_resize_vital(NULL, derivation.num_members, sizeof *members);
  for (int i = 0; i < derivation.num_members; i++) {
    members[i] = check_member(redists[i], i, comm) ? NULL : redists[i]->schedule;
    if (members[i] && derivation.rewrite) check_one_array(redists[i]);
  }
  derivation.members = members;
  derivation.one_array |= derivation.num_members == 1 && members[0] && members[0]->num_arrays == 1;
  struct xti_schedule *schedule = xti_schedule_derive(&derivation);
  free(members);
  if (derivation.rewrite && schedule->arrays) schedule->arrays->from_bytes = true;
  Xt_redist redist =
      xti_redist_new(comm, schedule, config,
                     (struct xti_redist_origin){
                         .unmatched = true, .cache_size = cache_size, .kind = "collection"});
  xti_comm_release(comm);
  return redist;
}

Xt_redist xt_redist_collection_custom_new(Xt_redist *redists, int num_redists, int cache_size,
                                          MPI_Comm comm, Xt_config config) {
  XTI_API;
  if (cache_size < -1) xti_record(XT_ERR_ARGUMENT, "passed %d for cache_size", cache_size);
  return collect(redists, (struct xti_derivation){.num_members = num_redists}, cache_size, comm,
                 config);
}

static struct xti_pattern *displace(const struct xti_pattern *pattern, enum xti_direction direction,
                                    int array, const void *data) {
  const MPI_Aint *const *displacements = data;
  return xti_pattern_shift(xti_pattern_retain(pattern), displacements[direction][array]);
}

Xt_redist xt_redist_collection_static_custom_new(Xt_redist *redists, int num_redists,
                                                 const MPI_Aint *src_displacements,
                                                 const MPI_Aint *dst_displacements, MPI_Comm comm,
                                                 Xt_config config) {
  XTI_API;
  const MPI_Aint *displacements[] = {src_displacements, dst_displacements};
  xti_check_array(src_displacements, num_redists, "src_displacements");
  xti_check_array(dst_displacements, num_redists, "dst_displacements");
  struct xti_derivation derivation = {.num_members = num_redists,
                                      .one_array = true,
                                      .rewrite = displace,
                                      .data = displacements,
                                      .kind = XTI_COPIES_WHOLE};
  return collect(redists, derivation, -1, comm, config);
}
