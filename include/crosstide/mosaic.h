/** \file
 * Grids of several tiles, such as the cubed sphere, and their halos.
 *
 * A mosaic is decomposed as one global array of (x, y, tile), as large as the largest tile in x and
 * in y. So its layouts, gathers and sums are those of array.h. Everything counts from 0.
 */
#ifndef CROSSTIDE_MOSAIC_H
#define CROSSTIDE_MOSAIC_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_mosaic_ *Xt_mosaic; /**< Rectangular tiles, and where their edges meet. */

/** The edges of a tile. x runs from west to east, and y from south to north. */
enum Xt_edge { XT_EDGE_WEST, XT_EDGE_EAST, XT_EDGE_SOUTH, XT_EDGE_NORTH };

/** Two stretches of edge that meet. They may belong to one tile, which makes it periodic or folds
 * it. Members left zero join two whole edges, along which the coordinates rise together. */
struct Xt_contact {
  int tiles[2];  /**< The tile on each side. */
  int edges[2];  /**< Its edge, a value of Xt_edge. */
  int starts[2]; /**< The lowest cell of the stretch, along each edge. */
  int length;    /**< In cells; 0 means up to the end of both edges. */
  int reversed;  /**< Whether the first cell of one stretch faces the last of the other. */
};

/** Describes a mosaic. Edges without a contact are closed. Contacts that overlap are refused.
 * *Local.*
 * \param sizes for one tile after another, its numbers of cells in x and in y */
Xt_mosaic xt_mosaic_new(int num_tiles, const int *sizes, int num_contacts,
                        const struct Xt_contact *contacts);

/** The six tiles of `size` by `size` cells of a cubed sphere, in the arrangement of FV3. An even
 * tile t has t + 1 to its east and t + 2 to its north, and an odd one the other way round. *Local.*
 */
Xt_mosaic xt_mosaic_cubed_sphere_new(int size);

/** Frees a mosaic. NULL is ignored. *Local.* */
int xt_mosaic_delete(Xt_mosaic mosaic);

/** Shares the cells evenly among any number of ranks. A rank gets one block for each tile that it
 * has a part of. For a model's own boxes, call xt_decomp_boxes_new() instead. *Collective.* */
Xt_decomp xt_mosaic_decomp_new(Xt_mosaic mosaic, MPI_Comm comm);

/** What the ghosts diagonally beyond the corner of a tile get. One can reach them by going along x
 * and then along y, or the other way round. At a cube's corners the two ways end in different
 * cells. Where only one way is open, it is taken. */
enum Xt_corners {
  XT_CORNERS_UNIQUE,  /**< They stay untouched where the two ways differ. */
  XT_CORNERS_ALONG_X, /**< There, the rows of the northern and southern halos go on along x. */
  XT_CORNERS_ALONG_Y, /**< There, the columns of the eastern and western halos go on along y. */
  XT_CORNERS_NONE     /**< No block's corners are filled, not even inside a tile. */
};

/** Which halo of a mosaic to fill. Members left zero give the whole border. */
struct Xt_mosaic_halo_spec {
  int depth;      /**< In x and y: up to the border's width, which applies if it is 0. */
  int corners;    /**< A value of Xt_corners. */
  int keep_signs; /**< Whether pairs swap without changing sign, as the lengths dx and dy do. */
};

/** Fills halos in one round of messages, within tiles and across their contacts, to any depth. An
 * exchange takes the arrays in the order of the fields, as both sources and destinations.
 *
 * Fields with `is_vector` come in pairs: the component along x, and then that along y. They swap
 * and change sign as the axes do. Their staggers are 0,0 on an A grid, and 1,1 on a B grid; 1,0 and
 * 0,1 on a C grid, and 0,1 and 1,0 on a D grid.
 *
 * A staggered point that several tiles hold takes the value of one of them, in all tiles and halos:
 * the tile that has it on the fewest western and southern edges, and of those the lowest. Only a
 * vector at a cube's corner, which has no common direction, keeps each tile's value. *Collective.*
 * \param fields their layouts have one decomposition, whose first dimensions are x, y and the tile,
 *               and no border in the tile dimension
 * \param spec NULL means all zero */
Xt_redist xt_mosaic_halo_new(Xt_mosaic mosaic, int num_fields, const struct Xt_halo_field *fields,
                             const struct Xt_mosaic_halo_spec *spec);

/** As xt_redist_p2p_new(), for the components of a vector, which swap or change sign at points of
 * the caller's choice. An exchange takes one array a component. *Collective.*
 * \param num_components from 1 to 16
 * \param components `num_components` entries for each destination position, up to the last that the
 *        map uses. Each names the source array, counting from 1, and is negative to change the
 *        sign. So 1, 2 copies u and v, and 2, -1 gives u the source's v and v its -u. 0 leaves the
 *        value untouched.
 * \param config NULL for the default */
Xt_redist xt_redist_signed_new(Xt_xmap xmap, int num_components, const int *components,
                               MPI_Datatype datatype, Xt_config config);

#ifdef __cplusplus
}
#endif

#endif
