/** \file
 * Writing your own kind of map. Make a struct whose first member is a `struct Xt_xmap_`, and pass
 * its address wherever an Xt_xmap is wanted. A slot reports failure with xt_raise_error().
 */
#ifndef CROSSTIDE_XMAP_VTABLE_H
#define CROSSTIDE_XMAP_VTABLE_H

#include "xmap.h"
#include "xmap_algebra.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Each slot does what the `xt_xmap_iterator_` function of its name does. Of the two ways to give
 * positions, one by one and as extents, either may be left NULL. */
struct Xt_xmap_iter_vtable {
  int (*next)(Xt_xmap_iter iter);
  int (*get_rank)(Xt_xmap_iter iter);
  const int *(*get_transfer_pos)(Xt_xmap_iter iter);
  int (*get_num_transfer_pos)(Xt_xmap_iter iter);
  const struct Xt_pos_ext *(*get_transfer_pos_ext)(Xt_xmap_iter iter);
  int (*get_num_transfer_pos_ext)(Xt_xmap_iter iter);
  void (*destroy)(Xt_xmap_iter iter); /**< For xt_xmap_iterator_delete(); NULL frees nothing. */
};

/** The first member of every iterator. */
struct Xt_xmap_iter_ {
  const struct Xt_xmap_iter_vtable *vtable;
};

/** Each slot does what the `xt_xmap_` function of its name does. The communicator and the two
 * iterators are required. Any other slot may be NULL, and is then derived from those. */
struct Xt_xmap_vtable {
  MPI_Comm (*get_communicator)(Xt_xmap xmap);
  int (*get_num_destinations)(Xt_xmap xmap);
  int (*get_num_sources)(Xt_xmap xmap);
  void (*get_destination_ranks)(Xt_xmap xmap, int *ranks);
  void (*get_source_ranks)(Xt_xmap xmap, int *ranks);
  Xt_xmap_iter (*get_out_iterator)(Xt_xmap xmap);
  Xt_xmap_iter (*get_in_iterator)(Xt_xmap xmap);
  Xt_xmap (*copy)(Xt_xmap xmap);
  void (*destroy)(Xt_xmap xmap); /**< For xt_xmap_delete(); NULL frees nothing. */
  int (*get_max_src_pos)(Xt_xmap xmap);
  int (*get_max_dst_pos)(Xt_xmap xmap);
  Xt_xmap (*reorder)(Xt_xmap xmap, enum xt_reorder_type type, Xt_config config);
  /** For xt_xmap_update_positions(). */
  Xt_xmap (*update_pos)(Xt_xmap xmap, const int *src_positions, const int *dst_positions);
  Xt_xmap (*spread)(Xt_xmap xmap, int num_repetitions, const int *src_displacements,
                    const int *dst_displacements);
};

/** The first member of every map. A local function that derives a new map from a user's is
 * collective if it is the first in the library to meet the communicator. */
struct Xt_xmap_ {
  const struct Xt_xmap_vtable *vtable;
};

#ifdef __cplusplus
}
#endif

#endif
