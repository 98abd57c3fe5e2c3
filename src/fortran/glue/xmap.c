/* The C side of xmap.f90. */
#include "fortran/glue/call.h"

int64_t xtf_num_src_positions(Xt_xmap xmap) {
  return xt_xmap_get_num_destinations(xmap) > 0 ? xt_xmap_get_max_src_pos(xmap) + INT64_C(1) : 0;
}

int64_t xtf_num_dst_positions(Xt_xmap xmap) {
  return xt_xmap_get_num_sources(xmap) > 0 ? xt_xmap_get_max_dst_pos(xmap) + INT64_C(1) : 0;
}

Xt_xmap f_xt_xmap_dist_dir_new(Xt_idxlist src, Xt_idxlist dst, Handle comm,
                               const Xt_config *config) {
  return CONSTRUCT(xt_xmap_dist_dir_new, xt_xmap_dist_dir_custom_new, config, src, dst, COMM(comm));
}

Xt_xmap f_xt_xmap_all2all_new(Xt_idxlist src, Xt_idxlist dst, Handle comm,
                              const Xt_config *config) {
  return CONSTRUCT(xt_xmap_all2all_new, xt_xmap_all2all_custom_new, config, src, dst, COMM(comm));
}

Xt_xmap f_xt_xmap_dist_dir_intracomm_new(Xt_idxlist src, Xt_idxlist dst, Handle comm,
                                         const Xt_config *config) {
  return CONSTRUCT(xt_xmap_dist_dir_intracomm_new, xt_xmap_dist_dir_intracomm_custom_new, config,
                   src, dst, COMM(comm));
}

Xt_xmap f_xt_xmap_dist_dir_intercomm_new(Xt_idxlist src, Xt_idxlist dst, Handle inter_comm,
                                         Handle intra_comm, const Xt_config *config) {
  return CONSTRUCT(xt_xmap_dist_dir_intercomm_new, xt_xmap_dist_dir_intercomm_custom_new, config,
                   src, dst, COMM(inter_comm), COMM(intra_comm));
}

Xt_xmap f_xt_xmap_partial_new(Xt_idxlist src, Xt_idxlist dst, Handle comm, CFI_cdesc_t *unowned) {
  BINDING;
  int count = 0, *positions = NULL;
  if (unowned && dst)
    positions = xtf_alloc(call, ((size_t)xt_idxlist_get_num_indices(dst) + 1) * sizeof *positions);
  Xt_xmap xmap = xt_xmap_partial_new(src, dst, &count, positions, COMM(comm));
  xtf_give(call, unowned, positions, xmap ? count : 0);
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

Xt_xmap f_xt_xmap_intersection_new_n(int num_src, Array src_com, int num_dst, Array dst_com,
                                     Xt_idxlist src, Xt_idxlist dst, Handle comm) {
  BINDING_FOR("xt_xmap_intersection_new");
  return xt_xmap_intersection_new(num_src, DATA(src_com, num_src), num_dst, DATA(dst_com, num_dst),
                                  src, dst, COMM(comm));
}

Xt_xmap f_xt_xmap_intersection_new(Array src_com, Array dst_com, Xt_idxlist src, Xt_idxlist dst,
                                   Handle comm) {
  BINDING;
  return f_xt_xmap_intersection_new_n(COUNT(src_com, NULL), src_com, COUNT(dst_com, NULL), dst_com,
                                      src, dst, comm);
}

Xt_xmap f_xt_xmap_intersection_pos_new(int num_src, Array src_com, int num_dst, Array dst_com,
                                       Handle comm) {
  BINDING;
  return xt_xmap_intersection_pos_new(num_src, DATA(src_com, num_src), num_dst,
                                      DATA(dst_com, num_dst), COMM(comm));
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
  return CONSTRUCT(xt_xmap_reorder, xt_xmap_reorder_custom, config, xmap,
                   (enum xt_reorder_type)type);
}

Xt_xmap f_xt_xmap_update_positions(Xt_xmap xmap, Array src_positions, Array dst_positions) {
  BINDING;
  const int *src = SEQUENCE(src_positions, xtf_num_src_positions(xmap));
  const int *dst = SEQUENCE(dst_positions, xtf_num_dst_positions(xmap));
  return call->failed ? NULL : xt_xmap_update_positions(xmap, src, dst);
}

Xt_xmap f_xt_xmap_spread_n(Xt_xmap xmap, Array num_repetitions, Array src_displacements,
                           Array dst_displacements) {
  BINDING_FOR("xt_xmap_spread");
  const int count = COUNT(src_displacements, num_repetitions);
  return xt_xmap_spread(xmap, count, INTS(src_displacements, count),
                        INTS(dst_displacements, count));
}

Xt_xmap f_xt_xmap_spread(Xt_xmap xmap, Array src_displacements, Array dst_displacements) {
  return f_xt_xmap_spread_n(xmap, NULL, src_displacements, dst_displacements);
}

Xt_xmap f_xt_xmap_restrict(Xt_xmap xmap, Array src_mask, Array dst_mask) {
  BINDING;
  return xt_xmap_restrict(xmap, INTS(src_mask, xtf_num_src_positions(xmap)),
                          INTS(dst_mask, xtf_num_dst_positions(xmap)));
}
