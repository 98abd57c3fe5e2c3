/** \file
 * Halos of unstructured meshes.
 *
 * Ring 0 is the cells that a rank owns, and ring k the neighbours of ring k - 1 that are in no
 * earlier ring. A field holds the owned cells in the caller's order, then ring 1, ring 2 and so on,
 * each by ascending global id. A mesh from xt_mesh_layers_new() has the model's own rings and order
 * instead. Its "cells" may as well be edges or vertices.
 */
#ifndef CROSSTIDE_MESH_H
#define CROSSTIDE_MESH_H

#include "exchange.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_mesh_ *Xt_mesh; /**< A rank's cells and the halo rings around them. */

/** Finds `depth` rings. A neighbour that no rank owns is an error. *Collective.*
 * \param cells the global ids of the `num_cells` cells that this rank owns, each once
 * \param num_neighbours how many neighbours each of them has
 * \param neighbours their global ids: those of the first cell, then of the second, and so on
 * \param datatype what a field holds for each cell, for xt_mesh_exchange()
 * \param comm an intracommunicator */
Xt_mesh xt_mesh_new(int num_cells, const Xt_int *cells, const int *num_neighbours,
                    const Xt_int *neighbours, int depth, MPI_Datatype datatype, MPI_Comm comm);

/** As xt_mesh_new(), for a table of neighbours that has gaps. *Collective.*
 * \param no_neighbour an id, such as 0, that is skipped wherever it stands among the neighbours */
Xt_mesh xt_mesh_padded_new(int num_cells, const Xt_int *cells, const int *num_neighbours,
                           const Xt_int *neighbours, Xt_int no_neighbour, int depth,
                           MPI_Datatype datatype, MPI_Comm comm);

/** Takes the halo that a model already has. The depth is the deepest layer on any rank. An id in a
 * halo that no rank owns is an error. If several ranks own one, the lowest sends it. *Collective.*
 * \param ids the global id at each of a field's `count` positions, in any order. A halo may repeat
 *            an id, or hold one that this rank owns.
 * \param layers for each position, 0 if this rank owns it, its ring from 1 to 1000, or a negative
 *               number if it is unused
 * \param datatype what a field holds at each position, for xt_mesh_exchange()
 * \param comm an intracommunicator */
Xt_mesh xt_mesh_layers_new(int count, const Xt_int *ids, const int *layers, MPI_Datatype datatype,
                           MPI_Comm comm);

/** Frees a mesh. NULL is ignored. *Local.* */
int xt_mesh_delete(Xt_mesh mesh);

/** The number of halo rings. *Local.* */
int xt_mesh_get_depth(Xt_mesh mesh);

/** The number of cells in one ring, from 0 to the depth. *Local.* */
int xt_mesh_get_ring_size(Xt_mesh mesh, int ring);

/** The number of cells in the first `num_rings` halo rings together. *Local.* */
int xt_mesh_get_halo_size(Xt_mesh mesh, int num_rings);

/** Writes the global ids of the first `num_rings` halo rings, ring after ring, and each in a
 * field's order. *Local.* */
int xt_mesh_get_halo_cells(Xt_mesh mesh, int num_rings, Xt_int *cells);

/** Writes the position in a field of each of `count` global ids, or -1 for a cell in no ring. This
 * turns a table of neighbours into local numbers. *Local.* */
int xt_mesh_get_positions(Xt_mesh mesh, int count, const Xt_int *cells, int *positions);

/** Fills the first `num_rings` halo rings of a field from their owners. The first call for each
 * number of rings is *collective*, and later ones are *with peers*. */
int xt_mesh_exchange(Xt_mesh mesh, int num_rings, void *field);

/** The redist that xt_mesh_exchange() runs, which the mesh owns. The first call of either for each
 * number of rings is *collective*, and later ones of this are *local*. */
Xt_redist xt_mesh_get_redist(Xt_mesh mesh, int num_rings);

/** Makes the map from the owned cells of a field to its first `num_rings` halo rings. *Local.* */
Xt_xmap xt_mesh_xmap_new(Xt_mesh mesh, int num_rings);

/** Makes the redist of that map for any element, to overlap, repeat, collect or reverse.
 * *Collective.* */
Xt_redist xt_mesh_redist_new(Xt_mesh mesh, int num_rings, MPI_Datatype datatype);

/** One array of xt_mesh_halo_new(). All but `block_length` is the same on all ranks. */
struct Xt_mesh_field {
  Xt_mesh mesh;          /**< Of the cells, the edges or the vertices that it lives on. */
  MPI_Datatype datatype; /**< What it holds for one position on one level. */
  int num_rings;         /**< How many are filled; 0 for all. */
  int num_levels;        /**< With tracers beside them, the product of both; 0 means 1. */
  int level_order;       /**< XT_LEVELS_FASTEST for MPAS's `(nlev, ncells)`. */
  /** With XT_LEVELS_SLOWEST, the array is `(block_length, num_levels, nblocks)` in Fortran, as
   * ICON's `(nproma, nlev, nblks)`. 0 makes one block of all the mesh's positions. */
  int block_length;
};

/** Makes the halo of fields on any meshes of one communicator. Its exchanges take one array for
 * each field, and send one message to each peer. *Collective.*
 * \param config NULL for the defaults */
Xt_redist xt_mesh_halo_new(int num_fields, const struct Xt_mesh_field *fields, Xt_config config);

#ifdef __cplusplus
}
#endif

#endif
