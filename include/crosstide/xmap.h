/** \file
 * Exchange maps: making them from index lists, and reading them. xmap_algebra.h makes maps from
 * maps, and xmap_vtable.h lets users write their own.
 *
 * On an intercommunicator each group's destinations are filled from the other group's sources, and
 * ranks are those of the remote group.
 */
#ifndef CROSSTIDE_XMAP_H
#define CROSSTIDE_XMAP_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Makes the map that fills every position of `dst_idxlist` from the ranks' `src_idxlist`. Where
 * several ranks hold an index, the lowest sends it, from its first position. An index that no rank
 * holds is an error. Peers ascend by rank, and each message by index. *Collective.* */
Xt_xmap xt_xmap_dist_dir_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm);
/** xt_xmap_dist_dir_new() with a config. */
Xt_xmap xt_xmap_dist_dir_custom_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm,
                                    Xt_config config);

/** The same as xt_xmap_dist_dir_new(), and as scalable. */
Xt_xmap xt_xmap_all2all_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm);
/** xt_xmap_all2all_new() with a config. */
Xt_xmap xt_xmap_all2all_custom_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm,
                                   Xt_config config);

/** xt_xmap_dist_dir_new() for intracommunicators only. */
Xt_xmap xt_xmap_dist_dir_intracomm_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                       MPI_Comm comm);
/** xt_xmap_dist_dir_intracomm_new() with a config. */
Xt_xmap xt_xmap_dist_dir_intracomm_custom_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                              MPI_Comm comm, Xt_config config);

/** xt_xmap_dist_dir_new() for intercommunicators only. `intra_comm` holds this rank's group. */
Xt_xmap xt_xmap_dist_dir_intercomm_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                       MPI_Comm inter_comm, MPI_Comm intra_comm);
/** xt_xmap_dist_dir_intercomm_new() with a config. */
Xt_xmap xt_xmap_dist_dir_intercomm_custom_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                                              MPI_Comm inter_comm, MPI_Comm intra_comm,
                                              Xt_config config);

/** As xt_xmap_dist_dir_new(), but positions whose index no rank holds are left out of the map, so
 * that exchanges leave them untouched. *Collective.*
 * \param num_unowned receives their number, unless it is NULL
 * \param unowned receives them in ascending order, unless it is NULL; it has room for as many as
 *                `dst_idxlist` has indices */
Xt_xmap xt_xmap_partial_new(Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, int *num_unowned,
                            int *unowned, MPI_Comm comm);

/** Finds, for any indices, the lowest rank whose `src_idxlist` holds each and its first position
 * there. Both are -1 where no rank holds it. Either result may be NULL. *Collective.* */
int xt_xmap_find_owners(Xt_idxlist src_idxlist, int count, const Xt_int *indices, int *ranks,
                        int *positions, MPI_Comm comm);

/** Makes a map from what the receivers know: destination position `dst_positions[i]` is filled from
 * position `src_positions[i]` of rank `ranks[i]`. Peers ascend by rank, and each message keeps the
 * order of the requests. *Collective.*
 * \param src_size how many source positions this rank has; a request beyond them is an error
 * \param dst_positions NULL stands for 0, 1, 2, ... */
Xt_xmap xt_xmap_requests_new(int src_size, int count, const int *ranks, const int *src_positions,
                             const int *dst_positions, MPI_Comm comm);

/** One message, given by its indices. */
struct Xt_com_list {
  Xt_idxlist list;
  int rank;
};

/** One message, given by its positions. */
struct Xt_com_pos {
  int *transfer_pos;
  int num_transfer_pos;
  int rank;
};

/** Makes a map from the indices that go to (`src_com`) and come from (`dst_com`) each peer, and
 * keeps the order of both peers and indices. The two ends of a message list the same indices; ends
 * of different lengths are refused. `dst_com` covers `dst_idxlist`, and an index that several peers
 * offer is taken from the lowest alone. Entries for one rank form one message. *Collective.* */
Xt_xmap xt_xmap_intersection_new(int num_src_intersections, const struct Xt_com_list *src_com,
                                 int num_dst_intersections, const struct Xt_com_list *dst_com,
                                 Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm);
/** The same as xt_xmap_intersection_new(): both store consecutive positions compactly. */
Xt_xmap xt_xmap_intersection_ext_new(int num_src_intersections, const struct Xt_com_list *src_com,
                                     int num_dst_intersections, const struct Xt_com_list *dst_com,
                                     Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist, MPI_Comm comm);

/** Makes a map from the positions of each message, and keeps their order. Ends of different lengths
 * are refused. Entries for one rank form one message. *Collective.* */
Xt_xmap xt_xmap_intersection_pos_new(int num_src_msg, const struct Xt_com_pos *src_com,
                                     int num_dst_msg, const struct Xt_com_pos *dst_com,
                                     MPI_Comm comm);

/** Makes an equal map. *Local.* */
Xt_xmap xt_xmap_copy(Xt_xmap xmap);

/** Frees a map. NULL is ignored. *Local.* */
int xt_xmap_delete(Xt_xmap xmap);

/** A communicator congruent with the one that the map was made on, valid while the map lives. Do
 * not free it. *Local.* */
MPI_Comm xt_xmap_get_communicator(Xt_xmap xmap);

/** The number of ranks that this one sends to, itself included. *Local.* */
int xt_xmap_get_num_destinations(Xt_xmap xmap);
/** The number of ranks that this one receives from, itself included. *Local.* */
int xt_xmap_get_num_sources(Xt_xmap xmap);
/** Writes the ranks that this one sends to. *Local.* */
int xt_xmap_get_destination_ranks(Xt_xmap xmap, int *ranks);
/** Writes the ranks that this one receives from. *Local.* */
int xt_xmap_get_source_ranks(Xt_xmap xmap, int *ranks);

/** The largest source position that is sent, or 0 if none is. *Local.* */
int xt_xmap_get_max_src_pos(Xt_xmap xmap);
/** The largest destination position that is filled, or 0 if none is. *Local.* */
int xt_xmap_get_max_dst_pos(Xt_xmap xmap);

/** Prints this rank's messages, with their sizes and shapes. *Local.* */
int xt_xmap_print(Xt_xmap xmap, FILE *stream);

/** Walks over the messages of one direction. All of its functions are *local*. The arrays that it
 * gives stay valid until it moves on or is freed. */
typedef struct Xt_xmap_iter_ *Xt_xmap_iter;

/** An iterator at the first outgoing message, or NULL if there is none. */
Xt_xmap_iter xt_xmap_get_out_iterator(Xt_xmap xmap);
/** An iterator at the first incoming message, or NULL if there is none. */
Xt_xmap_iter xt_xmap_get_in_iterator(Xt_xmap xmap);

/** Moves to the next message and gives 1. At the last one, and after a failure, it gives 0. */
int xt_xmap_iterator_next(Xt_xmap_iter iter);
/** The message's peer. */
int xt_xmap_iterator_get_rank(Xt_xmap_iter iter);
/** The number of the message's positions. */
int xt_xmap_iterator_get_num_transfer_pos(Xt_xmap_iter iter);
/** The message's positions, one by one. */
const int *xt_xmap_iterator_get_transfer_pos(Xt_xmap_iter iter);
/** The number of extents that xt_xmap_iterator_get_transfer_pos_ext() gives. */
int xt_xmap_iterator_get_num_transfer_pos_ext(Xt_xmap_iter iter);
/** The message's positions, as extents. */
const struct Xt_pos_ext *xt_xmap_iterator_get_transfer_pos_ext(Xt_xmap_iter iter);
/** Frees an iterator. NULL is ignored. */
int xt_xmap_iterator_delete(Xt_xmap_iter iter);

#ifdef __cplusplus
}
#endif

#endif
