/* The public functions that look indices up in the directory. */
#include <crosstide/idxlist.h>
#include <crosstide/xmap.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "xmap/directory.h"
#include "xmap/peers.h"

enum comm_kind { ANY_COMM, INTRA_COMM, INTER_COMM };

int xti_fail_unowned(Xt_idxlist dst_idxlist, int position, const char *reason) {
  Xt_int index = 0;
  xt_idxlist_get_index_at_position(dst_idxlist, position, &index);
  return xti_fail(XT_ERR_NOT_FOUND, "wants index %" XT_INT_FMT " (position %d), which %s", index,
                  position, reason);
}

static void check_kind(const struct xti_comm *comm, enum comm_kind kind) {
  if (kind == INTRA_COMM && comm->is_inter)
    xti_record(XT_ERR_ARGUMENT, "passed an intercommunicator where it needs an intracommunicator");
  if (kind == INTER_COMM && !comm->is_inter)
    xti_record(XT_ERR_ARGUMENT, "passed an intracommunicator where it needs an intercommunicator");
}

static Xt_xmap build(Xt_idxlist src, Xt_idxlist dst, MPI_Comm comm, enum comm_kind kind) {
  struct xti_xmap_messages map = {.comm = xti_comm_acquire(comm)};
  if (!map.comm) return NULL;
  check_kind(map.comm, kind);
  struct xti_pattern *unowned;
  xti_directory_resolve(&map, (Xt_idxlist[]){src, dst}, &unowned);
  if (unowned) xti_fail_unowned(dst, (int)unowned->low, "no rank holds");
  xti_pattern_release(unowned);
  return xti_xmap_finish(&map);
}

Xt_xmap xt_xmap_dist_dir_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm) {
  XTI_API;
  return build(src_idxlist, dst_idxlist, comm, ANY_COMM);
}

Xt_xmap xt_xmap_dist_dir_custom_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm,
                                    Xt_config config) {
  XTI_API;
  (void)config;
  return build(src_idxlist, dst_idxlist, comm, ANY_COMM);
}

Xt_xmap xt_xmap_all2all_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm) {
  XTI_API;
  return build(src_idxlist, dst_idxlist, comm, ANY_COMM);
}

Xt_xmap xt_xmap_all2all_custom_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm,
                                   Xt_config config) {
  XTI_API;
  return xt_xmap_dist_dir_custom_new(src_idxlist, dst_idxlist, comm, config);
}

Xt_xmap xt_xmap_dist_dir_intracomm_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                       MPI_Comm comm) {
  XTI_API;
  return build(src_idxlist, dst_idxlist, comm, INTRA_COMM);
}

Xt_xmap xt_xmap_dist_dir_intracomm_custom_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                              MPI_Comm comm, Xt_config config) {
  XTI_API;
  (void)config;
  return build(src_idxlist, dst_idxlist, comm, INTRA_COMM);
}

Xt_xmap xt_xmap_dist_dir_intercomm_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                       MPI_Comm inter_comm, MPI_Comm intra_comm) {
  XTI_API;
  if (intra_comm == MPI_COMM_NULL)
    xti_record(XT_ERR_ARGUMENT, "passed MPI_COMM_NULL for intra_comm");
  return build(src_idxlist, dst_idxlist, inter_comm, INTER_COMM);
}

Xt_xmap xt_xmap_dist_dir_intercomm_custom_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                              MPI_Comm inter_comm, MPI_Comm intra_comm,
                                              Xt_config config) {
  XTI_API;
  (void)config;
  return xt_xmap_dist_dir_intercomm_new(src_idxlist, dst_idxlist, inter_comm, intra_comm);
}

Xt_xmap xt_xmap_partial_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, int *num_unowned,
                            int *unowned, MPI_Comm comm) {
  XTI_API;
  struct xti_xmap_messages map = {.comm = xti_comm_acquire(comm)};
  if (!map.comm) return NULL;
  if (xti_check_on_host(unowned, "unowned")) unowned = NULL;
  struct xti_pattern *left_out;
  xti_directory_resolve(&map, (Xt_idxlist[]){src_idxlist, dst_idxlist}, &left_out);
  if (num_unowned) *num_unowned = left_out ? (int)left_out->size : 0;
  if (unowned && left_out) {
    xti_pattern_to_ints(left_out, unowned);
    xti_sort_int(unowned, NULL, left_out->size);
  }
  xti_pattern_release(left_out);
  return xti_xmap_finish(&map);
}

static void write_owners(const struct xti_xmap_messages *found,
                         const struct xti_peer_arrays *arrays, int count, int *ranks,
                         int *positions) {
  for (int i = 0; ranks && i < count; i++) ranks[i] = -1;
  for (int i = 0; positions && i < count; i++) positions[i] = -1;
  for (int m = 0; m < found->count[XTI_IN]; m++) {
    const struct xti_xmap_message *message = &found->list[XTI_IN][m];
    const int *there = xti_peer_array_from(arrays, XTI_IN, message->rank, NULL);
    int *here = xti_positions_array(message->positions);
    for (int i = 0; here && i < message->positions->size; i++) {
      if (ranks) ranks[here[i]] = message->rank;
      if (positions) positions[here[i]] = there[i];
    }
    free(here);
  }
}

int xt_xmap_find_owners(Xt_idxlist src_idxlist, int count, const Xt_int *indices, int *ranks,
                        int *positions, MPI_Comm comm) {
  XTI_API;
  struct xti_xmap_messages found = {.comm = xti_comm_acquire(comm)};
  if (!found.comm) return xti_status();
  if (xti_check_on_host(ranks, "ranks")) ranks = NULL;
  if (xti_check_on_host(positions, "positions")) positions = NULL;
  Xt_idxlist wanted = xt_idxvec_new(indices, count);
  struct xti_pattern *unowned;
  xti_directory_resolve(&found, (Xt_idxlist[]){src_idxlist, wanted}, &unowned);
  xti_pattern_release(unowned);
  xt_idxlist_delete(wanted);
  struct xti_peer_arrays arrays = {.comm = found.comm};
  xti_peer_arrays_add_positions(&arrays, &found, XTI_OUT);
  if (!xti_peer_arrays_exchange(&arrays)) {
    write_owners(&found, &arrays, count, ranks, positions);
    xti_agree(found.comm->wire);
  }
  xti_peer_arrays_clear(&arrays);
  xti_xmap_messages_clear(&found);
  return xti_status();
}
