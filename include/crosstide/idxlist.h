/** \file
 * Index lists: the global index of each of a rank's points. The list's *position* i belongs to the
 * rank's point i. An index may occur many times.
 *
 * All of these functions are *local*. A list never changes, so any number of threads may query it
 * at once. It holds at most INT_MAX indices. A function whose result has a meaning returns -1 on
 * failure.
 */
#ifndef CROSSTIDE_IDXLIST_H
#define CROSSTIDE_IDXLIST_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/** `nstrides` indices: `start`, `start + stride`, and so on. The stride may be negative or zero. */
struct Xt_stripe {
  Xt_int start, stride;
  int nstrides;
};

/** `size` coordinates of one dimension, from `start`, counted from 0. */
struct Xt_bounds {
  Xt_int start, size;
};

/** One step of xt_idxmod_new(). */
struct Xt_modifier {
  Xt_idxlist extract; /**< The indices to replace. */
  Xt_idxlist subst;   /**< Their replacements, position by position; at least as long. */
  int mask;           /**< The bits that mark a replaced point. */
};

/** Makes a list with no indices. */
Xt_idxlist xt_idxempty_new(void);

/** Makes a list from an array. */
Xt_idxlist xt_idxvec_new(const Xt_int *indices, int num_indices);

/** Makes a list from stripes, one after another. It is never expanded to an array. */
Xt_idxlist xt_idxstripes_new(const struct Xt_stripe *stripes, int num_stripes);

/** The same as xt_idxstripes_new(). */
Xt_idxlist xt_idxvec_from_stripes_new(const struct Xt_stripe *stripes, int num_stripes);

/** Makes a list with the same indices, in which those of an array are joined to stripes. */
Xt_idxlist xt_idxstripes_from_idxlist_new(Xt_idxlist idxlist);

/** Makes the list of a box within a grid that is numbered in C's order, last dimension fastest. It
 * takes a few words, however many points it has.
 * \param start the grid's lowest index, usually 0 or 1
 * \param num_dimensions the length of the three arrays; 0 gives an empty list
 * \param global_size the grid's sizes; a negative one numbers that dimension from its far end
 * \param local_size the box's sizes; a negative one lists that dimension backwards
 * \param local_start the box's lowest coordinates, counted from 0 */
Xt_idxlist xt_idxsection_new(Xt_int start, int num_dimensions, const Xt_int *global_size,
                             const int *local_size, const Xt_int *local_start);

/** Makes a list of the indices of several lists, one after another. */
Xt_idxlist xt_idxlist_collection_new(Xt_idxlist *idxlists, int num_idxlists);

/** Makes a list from `patch_idxlist` by applying each modifier in turn, as for periodic borders.
 * \param mstate NULL, or one value a point, into which the masks of the modifiers that replaced
 *               the point are OR-ed */
Xt_idxlist xt_idxmod_new(Xt_idxlist patch_idxlist, struct Xt_modifier *modifier, int modifier_num,
                         int *mstate);

/** Makes an equal list, with a uid of its own. The two share their memory. */
Xt_idxlist xt_idxlist_copy(Xt_idxlist idxlist);

/** Makes the ascending list of the destination's indices that the source has too. Each occurs as
 * often as in the destination. */
Xt_idxlist xt_idxlist_get_intersection(Xt_idxlist idxlist_src, Xt_idxlist idxlist_dst);
/** xt_idxlist_get_intersection() with a config. */
Xt_idxlist xt_idxlist_get_intersection_custom(Xt_idxlist idxlist_src, Xt_idxlist idxlist_dst,
                                              Xt_config config);

/** Frees a list. NULL is ignored. */
int xt_idxlist_delete(Xt_idxlist idxlist);

/** A number that no other list of this process has or will have, except that all empty lists share
 * one. It is 0 only on failure. */
Xt_uid xt_idxlist_get_uid(Xt_idxlist idxlist);

/** The length of a list. */
int xt_idxlist_get_num_indices(Xt_idxlist idxlist);

/** The lowest index; XT_INT_MAX for an empty list. */
Xt_int xt_idxlist_get_min_index(Xt_idxlist idxlist);

/** The highest index; -XT_INT_MAX for an empty list. */
Xt_int xt_idxlist_get_max_index(Xt_idxlist idxlist);

/** Writes all indices to an array. */
int xt_idxlist_get_indices(Xt_idxlist idxlist, Xt_int *indices);

/** All indices, in an array that lives as long as the list; NULL if it is empty. */
const Xt_int *xt_idxlist_get_indices_const(Xt_idxlist idxlist);

/** Gives all indices as stripes, in an array that the caller frees; NULL if there are none. Stripes
 * come back joined where one continues another, a section with strides of 1 or -1, and an array as
 * from xt_convert_indices_to_stripes(). */
int xt_idxlist_get_index_stripes(Xt_idxlist idxlist, struct Xt_stripe **stripes, int *num_stripes);

/** Joins indices to stripes of any stride, in an array that the caller frees; NULL if there are
 * none. */
int xt_convert_indices_to_stripes(const Xt_int *indices, int num_indices,
                                  struct Xt_stripe **stripes, int *num_stripes);

/** Gives the index at a position.
 * \return 0, or 1 if the position is outside the list */
int xt_idxlist_get_index_at_position(Xt_idxlist idxlist, int position, Xt_int *index);

/** Gives the index at each position, and `undef_idx` for those outside the list.
 * \return the number of positions outside the list */
int xt_idxlist_get_indices_at_positions(Xt_idxlist idxlist, const int *positions, int num_pos,
                                        Xt_int *indices, Xt_int undef_idx);

/** Gives the first position of an index, or -1.
 * \return 0, or 1 if there is none */
int xt_idxlist_get_position_of_index(Xt_idxlist idxlist, Xt_int index, int *position);

/** As xt_idxlist_get_position_of_index(), among the positions from `offset` on. */
int xt_idxlist_get_position_of_index_off(Xt_idxlist idxlist, Xt_int index, int *position,
                                         int offset);

/** Gives the first position of each index, or -1.
 * \param single_match_only if non-zero, no position is given twice: an index that is asked for
 *                          again gets its next position
 * \return the number of indices that got no position */
int xt_idxlist_get_positions_of_indices(Xt_idxlist idxlist, const Xt_int *indices, int num_indices,
                                        int *positions, int single_match_only);

/** Gives the first position of each index from its offset on, or -1. NULL stands for offsets of 0.
 * \return 0, or 1 if any index got no position */
int xt_idxlist_get_positions_of_indices_off(Xt_idxlist idxlist, const Xt_int *indices,
                                            int num_indices, int *positions, int *offsets);

/** As xt_idxlist_get_positions_of_indices() for the indices of stripes. The positions that were
 * found come as extents, in an array that the caller frees; NULL if there are none.
 * \return the number of indices that got no position */
int xt_idxlist_get_pos_exts_of_index_stripes(Xt_idxlist idxlist, int num_stripes,
                                             const struct Xt_stripe *stripes, int *num_ext,
                                             struct Xt_pos_ext **pos_ext, int single_match_only);

/** Gives the smallest box that holds a list, in a grid numbered in C's order from
 * `global_start_index`. An empty list has sizes of 0. An index outside the grid is an error. */
int xt_idxlist_get_bounding_box(Xt_idxlist idxlist, unsigned ndim, const Xt_int *global_size,
                                Xt_int global_start_index, struct Xt_bounds *bounds);

/** The bytes that xt_idxlist_pack() writes, or 0 on failure. A list that is not empty takes at most
 * `3 * sizeof(Xt_int)` bytes an index. */
size_t xt_idxlist_get_pack_size(Xt_idxlist idxlist, MPI_Comm comm);

/** Writes a list at byte `*position` of a buffer, and advances the position, as MPI_Pack does. */
int xt_idxlist_pack(Xt_idxlist idxlist, void *buffer, int buffer_size, int *position,
                    MPI_Comm comm);

/** Makes a list from what xt_idxlist_pack() wrote at byte `*position`, and advances the position.
 * Bytes that are no packed list are an error. */
Xt_idxlist xt_idxlist_unpack(void *buffer, int buffer_size, int *position, MPI_Comm comm);
/** The same as xt_idxlist_unpack(). */
Xt_idxlist xt_idxempty_unpack(void *buffer, int buffer_size, int *position, MPI_Comm comm);
/** The same as xt_idxlist_unpack(). */
Xt_idxlist xt_idxvec_unpack(void *buffer, int buffer_size, int *position, MPI_Comm comm);
/** The same as xt_idxlist_unpack(). */
Xt_idxlist xt_idxstripes_unpack(void *buffer, int buffer_size, int *position, MPI_Comm comm);
/** The same as xt_idxlist_unpack(). */
Xt_idxlist xt_idxsection_unpack(void *buffer, int buffer_size, int *position, MPI_Comm comm);
/** The same as xt_idxlist_unpack(). */
Xt_idxlist xt_idxlist_collection_unpack(void *buffer, int buffer_size, int *position,
                                        MPI_Comm comm);

/** Prints a few lines on a list: its length, its range and how it is stored. */
int xt_idxlist_print(Xt_idxlist idxlist, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
