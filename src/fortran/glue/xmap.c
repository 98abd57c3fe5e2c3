/* The C side of api/xmap.api. */
#include "fortran/glue/call.h"

int64_t xtf_num_src_positions(Xt_xmap xmap) {
  return xt_xmap_get_num_destinations(xmap) > 0 ? xt_xmap_get_max_src_pos(xmap) + INT64_C(1) : 0;
}

int64_t xtf_num_dst_positions(Xt_xmap xmap) {
  return xt_xmap_get_num_sources(xmap) > 0 ? xt_xmap_get_max_dst_pos(xmap) + INT64_C(1) : 0;
}

Xt_xmap f_xt_xmap_dist_dir_new(Xt_idxlist src, Xt_idxlist dst, Handle comm,
                               const Xt_config *config) {
  BINDING;
  return xt_xmap_dist_dir_custom_new(src, dst, COMM(comm), CONFIG(config));
}

Xt_xmap f_xt_xmap_all2all_new(Xt_idxlist src, Xt_idxlist dst, Handle comm,
                              const Xt_config *config) {
  BINDING;
  return xt_xmap_all2all_custom_new(src, dst, COMM(comm), CONFIG(config));
}

Xt_xmap f_xt_xmap_dist_dir_intracomm_new(Xt_idxlist src, Xt_idxlist dst, Handle comm,
                                         const Xt_config *config) {
  BINDING;
  return xt_xmap_dist_dir_intracomm_custom_new(src, dst, COMM(comm), CONFIG(config));
}

Xt_xmap f_xt_xmap_dist_dir_intercomm_new(Xt_idxlist src, Xt_idxlist dst, Handle inter_comm,
                                         Handle intra_comm, const Xt_config *config) {
  BINDING;
  return xt_xmap_dist_dir_intercomm_custom_new(src, dst, COMM(inter_comm), COMM(intra_comm),
                                               CONFIG(config));
}

Xt_xmap f_xt_xmap_partial_new(Xt_idxlist src, Xt_idxlist dst, Handle comm,
                              struct xtf_result *unowned) {
  BINDING;
  int count = 0, *positions = NULL;
  if (unowned && dst)
    positions = xtf_alloc(call, ((size_t)xt_idxlist_get_num_indices(dst) + 1) * sizeof *positions);
  Xt_xmap xmap = xt_xmap_partial_new(src, dst, &count, positions, COMM(comm));
  if (unowned) xtf_give(unowned, positions, xmap ? count : 0);
  return xmap;
}

void f_xt_xmap_find_owners(Xt_idxlist src, Array indices, Array ranks, Array positions,
                           Handle comm) {
  BINDING;
  const int count = COUNT(indices, NULL);
  xt_xmap_find_owners(src, count, INDICES(indices, count), INTS_OUT(ranks, count),
                      INTS_OUT(positions, count), COMM(comm));
}

Xt_xmap f_xt_xmap_requests_new(int src_size, Array ranks, Array src_positions, Handle comm,
                               Array dst_positions) {
  BINDING;
  const int count = COUNT(ranks, NULL);
  return xt_xmap_requests_new(src_size, count, INTS(ranks, count), INTS(src_positions, count),
                              INTS(dst_positions, count), COMM(comm));
}

Xt_xmap f_xt_xmap_intersection_new(Array src_count, Array src_com, Array dst_count, Array dst_com,
                                   Xt_idxlist src, Xt_idxlist dst, Handle comm) {
  BINDING;
  const int num_src = COUNT(src_com, src_count);
  const int num_dst = COUNT(dst_com, dst_count);
  return xt_xmap_intersection_new(num_src, DATA(src_com, num_src), num_dst, DATA(dst_com, num_dst),
                                  src, dst, COMM(comm));
}

Xt_xmap f_xt_xmap_intersection_pos_new(int num_src, int src_size, struct Xt_com_pos *src_com,
                                       int num_dst, int dst_size, struct Xt_com_pos *dst_com,
                                       Handle comm) {
  BINDING;
  if (num_src > src_size || num_dst > dst_size)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed counts of %d and %d for %d and %d messages", num_src,
             num_dst, src_size, dst_size);
  return xt_xmap_intersection_pos_new(num_src, call->failed ? NULL : src_com, num_dst,
                                      call->failed ? NULL : dst_com, COMM(comm));
}

void f_xt_xmap_delete(Array xmap) {
  BINDING;
  DELETE_EACH(Xt_xmap, xmap, xt_xmap_delete);
}

MPI_Fint f_xt_xmap_get_communicator(Xt_xmap xmap) {
  return MPI_Comm_c2f(xt_xmap_get_communicator(xmap));
}

void f_xt_xmap_print(Xt_xmap xmap, const int *unit) {
  BINDING;
  xt_xmap_print(xmap, STREAM(unit));
}

Xt_xmap f_xt_xmap_reorder(Xt_xmap xmap, int type, const Xt_config *config) {
  BINDING;
  return xt_xmap_reorder_custom(xmap, (enum xt_reorder_type)type, CONFIG(config));
}

Xt_xmap f_xt_xmap_update_positions(Xt_xmap xmap, Array src_positions, Array dst_positions) {
  BINDING;
  const int *src = SEQUENCE(src_positions, xtf_num_src_positions(xmap));
  const int *dst = SEQUENCE(dst_positions, xtf_num_dst_positions(xmap));
  return call->failed ? NULL : xt_xmap_update_positions(xmap, src, dst);
}

Xt_xmap f_xt_xmap_spread(Xt_xmap xmap, Array num_repetitions, Array src_displacements,
                         Array dst_displacements) {
  BINDING;
  const int count = COUNT(src_displacements, num_repetitions);
  return xt_xmap_spread(xmap, count, INTS(src_displacements, count),
                        INTS(dst_displacements, count));
}

Xt_xmap f_xt_xmap_restrict(Xt_xmap xmap, Array src_mask, Array dst_mask) {
  BINDING;
  return xt_xmap_restrict(xmap, INTS(src_mask, xtf_num_src_positions(xmap)),
                          INTS(dst_mask, xtf_num_dst_positions(xmap)));
}
