/* Redists from MPI datatypes, and datatypes from redists. */
#include "base/error.h"
#include "pattern/element.h"
#include "redist/builder.h"
#include "redist/redist.h"

static void add_messages(struct xti_builder *builder, enum xti_direction direction, int count,
                         const struct Xt_redist_msg *messages) {
  if (xti_check_array(messages, count, direction == XTI_OUT ? "send_msgs" : "recv_msgs")) return;
  for (const struct Xt_redist_msg *message = messages; count-- > 0; message++)
    if (!xti_check_below(message->rank, builder->comm->num_peers, "a message's rank"))
      xti_builder_add(builder, direction, message->rank,
                      xti_pattern_of_datatype(message->datatype));
}

Xt_redist xt_redist_single_array_base_custom_new(int nsend, int nrecv,
                                                 const struct Xt_redist_msg *send_msgs,
                                                 const struct Xt_redist_msg *recv_msgs,
                                                 MPI_Comm comm, Xt_config config) {
  XTI_API;
  struct xti_builder builder = {
      .comm = xti_comm_acquire(comm), .unmatched = true, .from_bytes = true, .keeps_order = true};
  if (!builder.comm) return NULL;
  builder.start = xti_usage_setup_start();
  add_messages(&builder, XTI_OUT, nsend, send_msgs);
  add_messages(&builder, XTI_IN, nrecv, recv_msgs);
  Xt_redist redist = xti_redist_build(&builder, config);
  xti_comm_release(builder.comm);
  return redist;
}

static MPI_Datatype datatype_for(Xt_redist redist, enum xti_direction direction, int rank) {
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
  if (xti_redist_check(redist)) return datatype;
  if (redist->schedule->num_arrays != 1) {
    xti_record(XT_ERR_ARGUMENT, "passed a collection of %d arrays, which no one datatype describes",
               redist->schedule->num_arrays);
    return datatype;
  }
  if (redist->schedule->num_products > 0) {
    xti_record(XT_ERR_ARGUMENT, "passed a remap, which no datatype describes");
    return datatype;
  }
  const struct xti_route *route = xti_schedule_find(redist->schedule, direction, rank);
  struct xti_pattern *bytes = route ? xti_route_pattern(route) : NULL;
  if (bytes) xti_pattern_to_datatype(bytes, &datatype);
  xti_pattern_release(bytes);
  return datatype;
}

MPI_Datatype xt_redist_get_send_MPI_Datatype(Xt_redist redist, int rank) {
  XTI_API;
  return datatype_for(redist, XTI_OUT, rank);
}

MPI_Datatype xt_redist_get_recv_MPI_Datatype(Xt_redist redist, int rank) {
  XTI_API;
  return datatype_for(redist, XTI_IN, rank);
}
