/** \file
 * Making and inspecting redists. exchange.h runs them.
 *
 * Constructors are called *with peers*, and wait for no other rank, except that the first call that
 * is given a communicator is collective over it. Each has a `_custom_new` form that takes a config.
 */
#ifndef CROSSTIDE_REDIST_H
#define CROSSTIDE_REDIST_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/** `size` offsets, counted in elements: `start`, `start + stride`, and so on. */
struct Xt_offset_ext {
  int start, size, stride;
};

/** `size` offsets, counted in bytes: `start`, `start + stride`, and so on. */
struct Xt_aoffset_ext {
  MPI_Aint start;
  int size;
  MPI_Aint stride;
};

/** One message: its peer, and where its data lies relative to the start of the array. */
struct Xt_redist_msg {
  int rank;
  MPI_Datatype datatype;
};

/** Position i of a list is element i of its array. The element is any MPI datatype. */
Xt_redist xt_redist_p2p_new(Xt_xmap xmap, MPI_Datatype datatype);
/** xt_redist_p2p_new() with a config. */
Xt_redist xt_redist_p2p_custom_new(Xt_xmap xmap, MPI_Datatype datatype, Xt_config config);

/** Position i of a list is element `offsets[i]` of its array; NULL stands for 0, 1, 2, ... */
Xt_redist xt_redist_p2p_off_new(Xt_xmap xmap, const int *src_offsets, const int *dst_offsets,
                                MPI_Datatype datatype);
/** xt_redist_p2p_off_new() with a config. */
Xt_redist xt_redist_p2p_off_custom_new(Xt_xmap xmap, const int *src_offsets, const int *dst_offsets,
                                       MPI_Datatype datatype, Xt_config config);

/** As xt_redist_p2p_off_new(), with the offsets given as extents, one after another. */
Xt_redist xt_redist_p2p_ext_new(Xt_xmap xmap, int num_src_ext,
                                const struct Xt_offset_ext *src_extents, int num_dst_ext,
                                const struct Xt_offset_ext *dst_extents, MPI_Datatype datatype);
/** xt_redist_p2p_ext_new() with a config. */
Xt_redist xt_redist_p2p_ext_custom_new(Xt_xmap xmap, int num_src_ext,
                                       const struct Xt_offset_ext *src_extents, int num_dst_ext,
                                       const struct Xt_offset_ext *dst_extents,
                                       MPI_Datatype datatype, Xt_config config);

/** As xt_redist_p2p_ext_new(), with offsets and strides in bytes. */
Xt_redist xt_redist_p2p_aext_new(Xt_xmap xmap, int num_src_ext,
                                 const struct Xt_aoffset_ext *src_extents, int num_dst_ext,
                                 const struct Xt_aoffset_ext *dst_extents, MPI_Datatype datatype);
/** xt_redist_p2p_aext_new() with a config. */
Xt_redist xt_redist_p2p_aext_custom_new(Xt_xmap xmap, int num_src_ext,
                                        const struct Xt_aoffset_ext *src_extents, int num_dst_ext,
                                        const struct Xt_aoffset_ext *dst_extents,
                                        MPI_Datatype datatype, Xt_config config);

/** Position i of a list is a block of `sizes[i]` elements; the blocks follow one another. The two
 * ends must give each point the same size. */
Xt_redist xt_redist_p2p_blocks_new(Xt_xmap xmap, const int *src_block_sizes, int src_block_num,
                                   const int *dst_block_sizes, int dst_block_num,
                                   MPI_Datatype datatype);
/** xt_redist_p2p_blocks_new() with a config. */
Xt_redist xt_redist_p2p_blocks_custom_new(Xt_xmap xmap, const int *src_block_sizes,
                                          int src_block_num, const int *dst_block_sizes,
                                          int dst_block_num, MPI_Datatype datatype,
                                          Xt_config config);

/** As xt_redist_p2p_blocks_new(), with block i at element `offsets[i]`, unless those are NULL. */
Xt_redist xt_redist_p2p_blocks_off_new(Xt_xmap xmap, const int *src_block_offsets,
                                       const int *src_block_sizes, int src_block_num,
                                       const int *dst_block_offsets, const int *dst_block_sizes,
                                       int dst_block_num, MPI_Datatype datatype);
/** xt_redist_p2p_blocks_off_new() with a config. */
Xt_redist xt_redist_p2p_blocks_off_custom_new(Xt_xmap xmap, const int *src_block_offsets,
                                              const int *src_block_sizes, int src_block_num,
                                              const int *dst_block_offsets,
                                              const int *dst_block_sizes, int dst_block_num,
                                              MPI_Datatype datatype, Xt_config config);

/** Repeats a redist of one array, as for levels: copy k lies `displacements[k]` extents into each
 * array. The extents are in bytes. */
Xt_redist xt_redist_repeat_new(Xt_redist redist, MPI_Aint src_extent, MPI_Aint dst_extent,
                               int num_repetitions, const int *displacements);
/** xt_redist_repeat_new() with a config. */
Xt_redist xt_redist_repeat_custom_new(Xt_redist redist, MPI_Aint src_extent, MPI_Aint dst_extent,
                                      int num_repetitions, const int *displacements,
                                      Xt_config config);

/** As xt_redist_repeat_new(), with displacements for each side. */
Xt_redist xt_redist_repeat_asym_new(Xt_redist redist, MPI_Aint src_extent, MPI_Aint dst_extent,
                                    int num_repetitions, const int *src_displacements,
                                    const int *dst_displacements);
/** xt_redist_repeat_asym_new() with a config. */
Xt_redist xt_redist_repeat_asym_custom_new(Xt_redist redist, MPI_Aint src_extent,
                                           MPI_Aint dst_extent, int num_repetitions,
                                           const int *src_displacements,
                                           const int *dst_displacements, Xt_config config);

/** Joins redists into one that sends one message to each peer. An exchange takes the members'
 * arrays in order, wherever they lie. The members' communicators are congruent with `comm`. All
 * ranks of `comm` call it, as for xt_redist_single_array_base_new().
 * \param cache_size for how many sets of addresses the datatype transport keeps its types;
 *                   -1 for the default */
Xt_redist xt_redist_collection_new(Xt_redist *redists, int num_redists, int cache_size,
                                   MPI_Comm comm);
/** xt_redist_collection_new() with a config. */
Xt_redist xt_redist_collection_custom_new(Xt_redist *redists, int num_redists, int cache_size,
                                          MPI_Comm comm, Xt_config config);

/** Joins redists of one array each, whose arrays lie at fixed byte displacements from the one
 * source and the one destination address that an exchange takes. All ranks of `comm` call it. */
Xt_redist xt_redist_collection_static_new(Xt_redist *redists, int num_redists,
                                          const MPI_Aint *src_displacements,
                                          const MPI_Aint *dst_displacements, MPI_Comm comm);
/** xt_redist_collection_static_new() with a config. */
Xt_redist xt_redist_collection_static_custom_new(Xt_redist *redists, int num_redists,
                                                 const MPI_Aint *src_displacements,
                                                 const MPI_Aint *dst_displacements, MPI_Comm comm,
                                                 Xt_config config);

/** Makes a redist from an MPI datatype for each message. All ranks of `comm` call it, in the same
 * order, so that a message with no other end can be refused; each waits only for its peers. */
Xt_redist xt_redist_single_array_base_new(int nsend, int nrecv,
                                          const struct Xt_redist_msg *send_msgs,
                                          const struct Xt_redist_msg *recv_msgs, MPI_Comm comm);
/** xt_redist_single_array_base_new() with a config. */
Xt_redist xt_redist_single_array_base_custom_new(int nsend, int nrecv,
                                                 const struct Xt_redist_msg *send_msgs,
                                                 const struct Xt_redist_msg *recv_msgs,
                                                 MPI_Comm comm, Xt_config config);

/** Makes an equal redist whose exchanges are independent of the original's. */
Xt_redist xt_redist_copy(Xt_redist redist);

/** Makes the redist that moves data the other way. Run with XT_SUM, it is the adjoint. */
Xt_redist xt_redist_reverse(Xt_redist redist);

/** Frees a redist. Its live requests stay valid. NULL is ignored. *Local.* */
int xt_redist_delete(Xt_redist redist);

/** The number of ranks that this one sends to, itself included. *Local.* */
int xt_redist_get_num_send_msg(Xt_redist redist);
/** The number of ranks that this one receives from, itself included. *Local.* */
int xt_redist_get_num_recv_msg(Xt_redist redist);
/** The number of source arrays, and of destination arrays, that an exchange takes. *Local.* */
int xt_redist_get_num_arrays(Xt_redist redist);

/** What xt_redist_get_send_msg() and xt_redist_get_recv_msg() tell. */
struct Xt_msg_info {
  int rank;      /**< The peer. */
  int transport; /**< The value of Xt_transport that was chosen; never XT_TRANSPORT_AUTO. */
  int64_t bytes; /**< The size of the data. */
};
/** Describes outgoing message `index`, counted from 0 by ascending rank. *Local.* */
int xt_redist_get_send_msg(Xt_redist redist, int index, struct Xt_msg_info *info);
/** Describes incoming message `index`, counted from 0 by ascending rank. *Local.* */
int xt_redist_get_recv_msg(Xt_redist redist, int index, struct Xt_msg_info *info);

/** A committed datatype, which the caller frees, for the part of the source array that goes to
 * `rank`; MPI_DATATYPE_NULL if that is no peer. Its order matches the peer's type from
 * xt_redist_get_recv_MPI_Datatype(), and need not be the map's. For redists of one array.
 * *Local.* */
MPI_Datatype xt_redist_get_send_MPI_Datatype(Xt_redist redist, int rank);
/** The same for the part of the destination array that comes from `rank`. *Local.* */
MPI_Datatype xt_redist_get_recv_MPI_Datatype(Xt_redist redist, int rank);

/** A communicator congruent with the one that the redist was made on, valid while the redist
 * lives. It serves for collectives and as input to any constructor. Do not free it. *Local.* */
MPI_Comm xt_redist_get_MPI_Comm(Xt_redist redist);

/** Names a redist, for errors, the run report and xt_redist_print(). *Local.* */
int xt_redist_set_name(Xt_redist redist, const char *name);

/** Prints this rank's messages, with their sizes, shapes and transports. *Local.* */
int xt_redist_print(Xt_redist redist, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
