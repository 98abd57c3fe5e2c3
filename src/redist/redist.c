/* Making and freeing redists. */
#include "redist/redist.h"

#include "base/alloc.h"
#include "base/error.h"
#include "redist/flight.h"
#include "redist/report.h"
#include "redist/variant.h"
#include "shm/channel.h"

struct xti_message_part *xti_builder_add(struct xti_builder *builder, enum xti_direction direction,
                                         int rank, struct xti_pattern *bytes) {
  int64_t *capacity = &builder->capacity[direction];
  if (builder->count[direction] == *capacity) {
    *capacity = 2 * *capacity + 8;
    builder->pieces[direction] =
        xti_resize_vital(builder->pieces[direction], *capacity, sizeof(struct xti_message_part));
  }
  struct xti_message_part *part = &builder->pieces[direction][builder->count[direction]++];
  *part = (struct xti_message_part){.rank = rank, .bytes = bytes};
  return part;
}

Xt_redist xti_redist_build(struct xti_builder *builder, const struct Xt_config_ *config) {
  struct xti_schedule *schedule = xti_schedule_from_builder(builder);
  if (builder->comm)
    return xti_redist_new(builder->comm, schedule, config,
                          (struct xti_meeting_terms){.unmatched = builder->unmatched,
                                                     .keeps_order = builder->keeps_order,
                                                     .distinct = builder->distinct,
                                                     .is_fresh = true,
                                                     .cache_size = -1});
  xti_schedule_release(schedule);
  return NULL;
}

Xt_redist xti_redist_new(struct xti_comm *comm, struct xti_schedule *schedule,
                         const struct Xt_config_ *config, struct xti_meeting_terms terms) {
  Xt_redist redist = xti_resize_vital(NULL, 1, sizeof *redist);
  *redist = (struct Xt_redist_){.references = 1,
                                .schedule = schedule,
                                .self = {-1, -1},
                                .comm = xti_comm_retain(comm),
                                .config = config ? *config : xti_default_config,
                                .tag = xti_comm_take_tag(comm),
                                .cache_size = terms.cache_size,
                                .unlike_peer = -1};
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    redist->links[direction] =
        xti_alloc_zeroed(schedule->count[direction], sizeof(struct xti_link));
  redist->usage = xti_usage_new();
  xti_handshake(redist, terms);
  if (!xti_status()) return redist;
  xti_redist_release(redist);
  return NULL;
}

void xti_redist_release(Xt_redist redist) {
  if (--redist->references > 0) return;
  xti_flights_free(redist);
  xti_usage_close(redist->usage);
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (int i = 0; redist->links[direction] && i < redist->schedule->count[direction]; i++)
      xti_channel_close(redist->links[direction][i].channel, true);
    free(redist->links[direction]);
  }
  xti_parcels_clear(&redist->parcels);
  xti_variants_free(redist->variants);
  xti_schedule_release(redist->schedule);
  if (redist->tag >= 0) xti_comm_return_tag(redist->comm, redist->tag);
  xti_comm_release(redist->comm);
  free(redist->name);
  free(redist);
}

int xti_redist_check(Xt_redist redist) {
  return xti_check_running() ? xti_status() : xti_check_pointer(redist, "redist");
}

int xt_redist_delete(Xt_redist redist) {
  XTI_API;
  if (!redist) return 0;
  if (!xti_flights_keep_abandoned(redist)) xti_redist_release(redist);
  return 0;
}
