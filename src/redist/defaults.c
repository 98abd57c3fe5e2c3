/* The constructors that are a more general one with some arguments left out. */
#include <crosstide/redist.h>

#include "base/config.h"
#include "base/error.h"

Xt_redist xt_redist_p2p_new(Xt_xmap xmap, MPI_Datatype datatype) {
  XTI_API;
  return xt_redist_p2p_custom_new(xmap, datatype, &xti_default_config);
}

Xt_redist xt_redist_p2p_custom_new(Xt_xmap xmap, MPI_Datatype datatype, Xt_config config) {
  XTI_API;
  return xt_redist_p2p_off_custom_new(xmap, NULL, NULL, datatype, config);
}

Xt_redist xt_redist_p2p_off_new(Xt_xmap xmap, const int *src_offsets, const int *dst_offsets,
                                MPI_Datatype datatype) {
  XTI_API;
  return xt_redist_p2p_off_custom_new(xmap, src_offsets, dst_offsets, datatype,
                                      &xti_default_config);
}

Xt_redist xt_redist_p2p_ext_new(Xt_xmap xmap, int num_src_ext,
                                const struct Xt_offset_ext *src_extents, int num_dst_ext,
                                const struct Xt_offset_ext *dst_extents, MPI_Datatype datatype) {
  XTI_API;
  return xt_redist_p2p_ext_custom_new(xmap, num_src_ext, src_extents, num_dst_ext, dst_extents,
                                      datatype, &xti_default_config);
}

Xt_redist xt_redist_p2p_aext_new(Xt_xmap xmap, int num_src_ext,
                                 const struct Xt_aoffset_ext *src_extents, int num_dst_ext,
                                 const struct Xt_aoffset_ext *dst_extents, MPI_Datatype datatype) {
  XTI_API;
  return xt_redist_p2p_aext_custom_new(xmap, num_src_ext, src_extents, num_dst_ext, dst_extents,
                                       datatype, &xti_default_config);
}

Xt_redist xt_redist_p2p_blocks_new(Xt_xmap xmap, const int *src_block_sizes, int src_block_num,
                                   const int *dst_block_sizes, int dst_block_num,
                                   MPI_Datatype datatype) {
  XTI_API;
  return xt_redist_p2p_blocks_custom_new(xmap, src_block_sizes, src_block_num, dst_block_sizes,
                                         dst_block_num, datatype, &xti_default_config);
}

Xt_redist xt_redist_p2p_blocks_custom_new(Xt_xmap xmap, const int *src_block_sizes,
                                          int src_block_num, const int *dst_block_sizes,
                                          int dst_block_num, MPI_Datatype datatype,
                                          Xt_config config) {
  XTI_API;
  return xt_redist_p2p_blocks_off_custom_new(xmap, NULL, src_block_sizes, src_block_num, NULL,
                                             dst_block_sizes, dst_block_num, datatype, config);
}

Xt_redist xt_redist_p2p_blocks_off_new(Xt_xmap xmap, const int *src_block_offsets,
                                       const int *src_block_sizes, int src_block_num,
                                       const int *dst_block_offsets, const int *dst_block_sizes,
                                       int dst_block_num, MPI_Datatype datatype) {
  XTI_API;
  return xt_redist_p2p_blocks_off_custom_new(xmap, src_block_offsets, src_block_sizes,
                                             src_block_num, dst_block_offsets, dst_block_sizes,
                                             dst_block_num, datatype, &xti_default_config);
}

Xt_redist xt_redist_repeat_new(Xt_redist redist, MPI_Aint src_extent, MPI_Aint dst_extent,
                               int num_repetitions, const int *displacements) {
  XTI_API;
  return xt_redist_repeat_custom_new(redist, src_extent, dst_extent, num_repetitions, displacements,
                                     &xti_default_config);
}

Xt_redist xt_redist_repeat_custom_new(Xt_redist redist, MPI_Aint src_extent, MPI_Aint dst_extent,
                                      int num_repetitions, const int *displacements,
                                      Xt_config config) {
  XTI_API;
  return xt_redist_repeat_asym_custom_new(redist, src_extent, dst_extent, num_repetitions,
                                          displacements, displacements, config);
}

Xt_redist xt_redist_repeat_asym_new(Xt_redist redist, MPI_Aint src_extent, MPI_Aint dst_extent,
                                    int num_repetitions, const int *src_displacements,
                                    const int *dst_displacements) {
  XTI_API;
  return xt_redist_repeat_asym_custom_new(redist, src_extent, dst_extent, num_repetitions,
                                          src_displacements, dst_displacements,
                                          &xti_default_config);
}

Xt_redist xt_redist_collection_new(Xt_redist *redists, int num_redists, int cache_size,
                                   MPI_Comm comm) {
  XTI_API;
  return xt_redist_collection_custom_new(redists, num_redists, cache_size, comm,
                                         &xti_default_config);
}

Xt_redist xt_redist_collection_static_new(Xt_redist *redists, int num_redists,
                                          const MPI_Aint *src_displacements,
                                          const MPI_Aint *dst_displacements, MPI_Comm comm) {
  XTI_API;
  return xt_redist_collection_static_custom_new(redists, num_redists, src_displacements,
                                                dst_displacements, comm, &xti_default_config);
}

Xt_redist xt_redist_single_array_base_new(int nsend, int nrecv,
                                          const struct Xt_redist_msg *send_msgs,
                                          const struct Xt_redist_msg *recv_msgs, MPI_Comm comm) {
  XTI_API;
  return xt_redist_single_array_base_custom_new(nsend, nrecv, send_msgs, recv_msgs, comm,
                                                &xti_default_config);
}
