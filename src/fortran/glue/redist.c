/* The C side of api/redist.api. */
#include "fortran/glue/call.h"

Xt_redist f_xt_redist_p2p_new(Xt_xmap xmap, Handle datatype, const Xt_config *config) {
  BINDING;
  return xt_redist_p2p_custom_new(xmap, DATATYPE(datatype), CONFIG(config));
}

Xt_redist f_xt_redist_p2p_off_new(Xt_xmap xmap, Array src_offsets, Array dst_offsets,
                                  Handle datatype, const Xt_config *config) {
  BINDING;
  return xt_redist_p2p_off_custom_new(xmap, SEQUENCE(src_offsets, xtf_num_src_positions(xmap)),
                                      SEQUENCE(dst_offsets, xtf_num_dst_positions(xmap)),
                                      DATATYPE(datatype), CONFIG(config));
}

Xt_redist f_xt_redist_p2p_ext_new(Xt_xmap xmap, Array num_src_ext, Array src_extents,
                                  Array num_dst_ext, Array dst_extents, Handle datatype,
                                  const Xt_config *config) {
  BINDING;
  const int num_src = COUNT(src_extents, num_src_ext), num_dst = COUNT(dst_extents, num_dst_ext);
  return xt_redist_p2p_ext_custom_new(xmap, num_src, DATA(src_extents, num_src), num_dst,
                                      DATA(dst_extents, num_dst), DATATYPE(datatype),
                                      CONFIG(config));
}

Xt_redist f_xt_redist_p2p_aext_new(Xt_xmap xmap, Array num_src_ext, Array src_extents,
                                   Array num_dst_ext, Array dst_extents, Handle datatype,
                                   const Xt_config *config) {
  BINDING;
  const int num_src = COUNT(src_extents, num_src_ext), num_dst = COUNT(dst_extents, num_dst_ext);
  return xt_redist_p2p_aext_custom_new(xmap, num_src, DATA(src_extents, num_src), num_dst,
                                       DATA(dst_extents, num_dst), DATATYPE(datatype),
                                       CONFIG(config));
}

Xt_redist f_xt_redist_p2p_blocks_new(Xt_xmap xmap, Array src_block_sizes, int num_src,
                                     Array dst_block_sizes, int num_dst, Handle datatype,
                                     const Xt_config *config) {
  BINDING;
  return xt_redist_p2p_blocks_custom_new(xmap, SEQUENCE(src_block_sizes, num_src), num_src,
                                         SEQUENCE(dst_block_sizes, num_dst), num_dst,
                                         DATATYPE(datatype), CONFIG(config));
}

Xt_redist f_xt_redist_p2p_blocks_off_new(Xt_xmap xmap, Array src_block_offsets,
                                         Array src_block_sizes, int num_src,
                                         Array dst_block_offsets, Array dst_block_sizes,
                                         int num_dst, Handle datatype, const Xt_config *config) {
  BINDING;
  return xt_redist_p2p_blocks_off_custom_new(
      xmap, SEQUENCE(src_block_offsets, num_src), SEQUENCE(src_block_sizes, num_src), num_src,
      SEQUENCE(dst_block_offsets, num_dst), SEQUENCE(dst_block_sizes, num_dst), num_dst,
      DATATYPE(datatype), CONFIG(config));
}

/* All forms of the repeat. Without `dst_displacements`, both sides have the source's. */
Xt_redist f_xt_redist_repeat_new(Xt_redist redist, MPI_Aint src_extent, MPI_Aint dst_extent,
                                 Array num_repetitions, Array displacements,
                                 Array dst_displacements, const Xt_config *config) {
  BINDING;
  const int count = COUNT(displacements, num_repetitions);
  const int *src = DATA(displacements, count);
  if (!dst_displacements)
    return xt_redist_repeat_custom_new(redist, src_extent, dst_extent, count, src, CONFIG(config));
  return xt_redist_repeat_asym_custom_new(redist, src_extent, dst_extent, count, src,
                                          DATA(dst_displacements, count), CONFIG(config));
}

Xt_redist f_xt_redist_collection_new(Array redists, int count, int cache_size, Handle comm,
                                     const Xt_config *config) {
  BINDING;
  return xt_redist_collection_custom_new(DATA(redists, count), count, cache_size, COMM(comm),
                                         CONFIG(config));
}

Xt_redist f_xt_redist_collection_static_new(Array redists, int count, Array src_displacements,
                                            Array dst_displacements, Handle comm,
                                            const Xt_config *config) {
  BINDING;
  return xt_redist_collection_static_custom_new(
      DATA(redists, count), count, DATA(src_displacements, count), DATA(dst_displacements, count),
      COMM(comm), CONFIG(config));
}

struct fortran_msg {
  MPI_Fint rank, datatype;
};

static struct Xt_redist_msg *convert_msgs(struct call *call, const struct fortran_msg *msgs,
                                          int count) {
  struct Xt_redist_msg *converted = msgs ? xtf_scratch(call, count, sizeof *converted) : NULL;
  for (int i = 0; converted && i < count; i++)
    converted[i] = (struct Xt_redist_msg){msgs[i].rank, DATATYPE(&msgs[i].datatype)};
  return converted;
}

Xt_redist f_xt_redist_single_array_base_new(Array nsend, Array nrecv, Array send_msgs,
                                            Array recv_msgs, Handle comm, const Xt_config *config) {
  BINDING;
  const int num_sends = COUNT(send_msgs, nsend), num_recvs = COUNT(recv_msgs, nrecv);
  return xt_redist_single_array_base_custom_new(
      num_sends, num_recvs, convert_msgs(call, DATA(send_msgs, num_sends), num_sends),
      convert_msgs(call, DATA(recv_msgs, num_recvs), num_recvs), COMM(comm), CONFIG(config));
}

void f_xt_redist_delete(Array redist) {
  BINDING;
  DELETE_EACH(Xt_redist, redist, xt_redist_delete);
}

MPI_Fint f_xt_redist_get_send_mpi_datatype(Xt_redist redist, int rank) {
  return MPI_Type_c2f(xt_redist_get_send_MPI_Datatype(redist, rank));
}

MPI_Fint f_xt_redist_get_recv_mpi_datatype(Xt_redist redist, int rank) {
  return MPI_Type_c2f(xt_redist_get_recv_MPI_Datatype(redist, rank));
}

MPI_Fint f_xt_redist_get_mpi_comm(Xt_redist redist) {
  return MPI_Comm_c2f(xt_redist_get_MPI_Comm(redist));
}

void f_xt_redist_set_name(Xt_redist redist, Array name) {
  BINDING;
  xt_redist_set_name(redist, STRING(name));
}

void f_xt_redist_print(Xt_redist redist, const int *unit) {
  BINDING;
  xt_redist_print(redist, STREAM(unit));
}
