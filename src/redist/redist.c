/* Making and freeing redists. */
#include "redist/redist.h"

#include <crosstide/redist.h>

#include "base/alloc.h"
#include "comm/comm.h"
#include "comm/service.h"
#include "redist/exchange.h"
#include "redist/handshake.h"
#include "redist/links.h"
#include "redist/usage.h"
#include "redist/variant.h"
#include "transport/pool.h"

enum { DEFAULT_CACHE_SIZE = 16 };

Xt_redist xti_redist_new(struct xti_comm *comm, struct xti_schedule *schedule,
                         const struct Xt_config_ *config, struct xti_redist_origin origin) {
  if (!origin.start.is_set) origin.start = xti_usage_setup_start();
  Xt_redist redist = xti_resize_vital(NULL, 1, sizeof *redist);
  *redist = (struct Xt_redist_){.references = 1,
                                .schedule = schedule,
                                .self = {-1, -1},
                                .comm = xti_comm_retain(comm),
                                .map_id = origin.parent ? origin.parent->map_id : origin.map_id,
                                .config = config ? *config : xti_default_config,
                                .cache_size =
                                    origin.cache_size < 0 ? DEFAULT_CACHE_SIZE : origin.cache_size,
                                .unlike_peer = -1};
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    redist->links[direction] =
        xti_alloc_zeroed(schedule->count[direction], sizeof(struct xti_link));
  /* This frees the tags of the redists that both ends have deleted. */
  xti_service(comm);
  xti_handshake(redist, origin);
  if (redist->usage) xti_usage_end_setup(redist->usage, origin.start);
  if (!xti_status()) return redist;
  xti_redist_release(redist);
  return NULL;
}

void xti_redist_release(Xt_redist redist) {
  if (--redist->references > 0) return;
  xti_exchanges_free(redist);
  xti_handshake_forget_late(redist);
  xti_usage_close(redist->usage);
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (int i = 0; redist->links[direction] && i < redist->schedule->count[direction]; i++)
      xti_link_close(&redist->links[direction][i], true);
    free(redist->links[direction]);
  }
  if (redist->largest_exchange > 0) xti_pool_forget(redist->largest_exchange);
  xti_variants_free(redist->variants);
  xti_schedule_release(redist->schedule);
  xti_endpoint_release(redist->endpoint);
  /* Peers' unread closings would slow down MPI's matching of every later message. */
  xti_service(redist->comm);
  xti_comm_release(redist->comm);
  free(redist->name);
  free(redist);
}

int xt_redist_delete(Xt_redist redist) {
  XTI_API;
  if (!redist) return 0;
  /* Its live requests may be finished much later, and peers should not wait till then to learn. */
  if (redist->references > 1) xti_endpoint_close(redist->endpoint);
  xti_redist_release(redist);
  return 0;
}
