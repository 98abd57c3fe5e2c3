/** \file
 * Bordered arrays: halos, the tripolar fold, gather, scatter and transposes.
 *
 * A layout says how a rank's part of a decomposition lies in its array: the interior, and a border
 * of ghost points around it. A halo is a redist that fills those ghosts from their owners.
 *
 * Constructors are collective over the decomposition's communicator, and refuse arguments that
 * differ between ranks. Halos, gathers and scatters are not for decompositions from index lists.
 */
#ifndef CROSSTIDE_ARRAY_H
#define CROSSTIDE_ARRAY_H

#include "decomp.h"
#include "exchange.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_layout_ *Xt_layout; /**< How a decomposition's blocks lie in memory. */
typedef struct Xt_tree_ *Xt_tree;     /**< A blocking gather or scatter that runs in stages. */

/** Lays out each block with a border on both sides, x fastest. Several blocks follow one another,
 * each with room for a full-sized block, or for the largest of this rank's boxes. *Collective.*
 * \param datatype the element
 * \param borders the width in each dimension, which is 0 in a cyclic one and for an index list;
 *                NULL for none */
Xt_layout xt_layout_new(Xt_decomp decomp, MPI_Datatype datatype, const int *borders);

/** As xt_layout_new(), with more choices, each of which may be NULL. *Collective.*
 * \param order the dimensions from fastest to slowest in memory
 * \param allocated this rank's allocated length of each dimension, borders included, with the
 *                  padding at the upper end; 0 for no padding
 * \param config for the redists that have this layout as their source or their local array */
Xt_layout xt_layout_custom_new(Xt_decomp decomp, MPI_Datatype datatype, const int *borders,
                               const int *order, const int *allocated, Xt_config config);

/** What a dimension of an array is, if it is none of the decomposition's. */
enum {
  XT_DIM_EXTRA = -1, /**< Levels, tracers or categories: every point has all of them. */
  /** The rank's blocks. An index list is cut into blocks as long as the array's dimension 0. */
  XT_DIM_BLOCKS = -2
};

/** An array as a model declares it. Members left zero give the decomposition's dimensions in their
 * order, and then the blocks, with no border or padding. */
struct Xt_layout_spec {
  int ndims; /**< The number of entries in `dims` and `extents`. */
  /** From fastest to slowest in memory: each of the decomposition's dimensions once, and any
   * XT_DIM_EXTRA and XT_DIM_BLOCKS. Elsewhere, extra dimensions are numbered on from the
   * decomposition's last, in this order. */
  int dims[XT_MAX_DIMS];
  /** The declared lengths, with borders and padding. Those of extra dimensions are the same on all
   * ranks. For the others, 0 means just long enough. */
  int extents[XT_MAX_DIMS];
  int lower[XT_MAX_DIMS]; /**< For each of the decomposition's dimensions, the border before. */
  int upper[XT_MAX_DIMS]; /**< Likewise, the border after the block. */
  /** Likewise, whether each block has one more point, at local coordinate -1, inside its lower
   * border: the edge that it shares with its neighbour, as in MOM6's symmetric memory. A halo sets
   * that point to the neighbour's value. Where there is no neighbour, the block owns it. */
  int symmetric[XT_MAX_DIMS];
};

/** As xt_layout_new(), for any array that a model has. *Collective.*
 * \param spec NULL means all zero
 * \param config as for xt_layout_custom_new() */
Xt_layout xt_layout_array_new(Xt_decomp decomp, MPI_Datatype datatype,
                              const struct Xt_layout_spec *spec, Xt_config config);

/** Frees a layout. NULL is ignored. *Local.* */
int xt_layout_delete(Xt_layout layout);

/** The number of dimensions: the decomposition's, and the extra ones. *Local.* */
int xt_layout_get_ndims(Xt_layout layout);
/** The number of the decomposition's dimensions alone. *Local.* */
int xt_layout_get_grid_ndims(Xt_layout layout);
/** The number of elements to allocate on this rank. *Local.* */
int64_t xt_layout_get_size(Xt_layout layout);
/** The bytes from one element to the next. *Local.* */
int64_t xt_layout_get_element_size(Xt_layout layout);
/** A block's allocated length in each dimension, with borders and padding. *Local.* */
int xt_layout_get_allocated(Xt_layout layout, int *allocated);
/** The number of elements from a point to its neighbour in each dimension. *Local.* */
int xt_layout_get_strides(Xt_layout layout, int64_t *strides);
/** The number of elements before a point. Its local coordinates are negative in the lower border.
 * *Local.* */
int64_t xt_layout_get_offset(Xt_layout layout, int block, const int *local);

/** Fails if an array's type or extents contradict the layout, as an exchange does. It is for
 * language bindings, before calls that take no shape. NULL passes. *Local.* */
int xt_layout_check_shape(Xt_layout layout, const struct Xt_shape *shape);

/** The north fold of a tripolar grid, with x as dimension 0 and y as dimension 1. Counting from 1
 * on N by M points, (i, j) mirrors (A - sx - i, B - sy - j), with i wrapped into 1 to N. All points
 * north of the fold take their mirror's value. With a T pivot and sy = 1, those include row M. */
enum Xt_fold {
  XT_FOLD_NONE,    /**< No fold. */
  XT_FOLD_T_PIVOT, /**< A is N + 2, and B is 2M. */
  XT_FOLD_F_PIVOT, /**< A is N + 1, and B is 2M + 1. */
  /** Instead, both poles of a latitude-longitude grid: points beyond a pole take the value half way
   * round, and N is even. T rows 1 and M lie on the poles; with sy = 1, row M is overwritten. */
  XT_FOLD_T_POLES,
  XT_FOLD_V_POLES /**< Likewise, but the poles are the outer edges of rows 1 and M. */
};

/** What happens to the row that the fold maps onto itself, and to its copies in halos. */
enum Xt_seam {
  XT_SEAM_KEEP, /**< It is left alone. */
  XT_SEAM_COPY, /**< The western point of each pair is copied to the eastern, as in NEMO and MOM. */
  /** Each point is set to the signed mean of the pair. As in CICE, integers round to nearest, and a
   * vector changes sign at a pole. */
  XT_SEAM_MEAN
};

/** Which halo to fill. Members left zero give the whole border, with corners, and closed ends. */
struct Xt_halo_spec {
  int depth[XT_MAX_DIMS];    /**< Up to the border's width, which applies if all are 0. */
  int periodic[XT_MAX_DIMS]; /**< Whether each dimension wraps round. */
  int skip_corners;          /**< Whether to fill only the faces. */
  int fold;                  /**< A value of Xt_fold. */
  int stagger[2];            /**< sx and sy: 0,0 for T points, 1,0 for U, 0,1 for V, 1,1 for F. */
  int is_vector;             /**< Whether values change sign across the fold. */
  int seam;                  /**< A value of Xt_seam. */
};

/** Fills halos in one round of messages; pass the array as both source and destination. Points
 * beyond a closed end, those that face a block which no rank owns, and the borders of an empty
 * block stay untouched. *Collective.*
 * \param layout not that of a mosaic, which takes xt_mosaic_halo_new()
 * \param spec NULL means all zero */
Xt_redist xt_halo_new(Xt_layout layout, const struct Xt_halo_spec *spec);

/** One array of xt_halo_fields_new(). Members left zero give a scalar at T points. */
struct Xt_halo_field {
  Xt_layout layout; /**< Its element, border and extra dimensions. */
  int stagger[2];   /**< As in Xt_halo_spec. */
  int is_vector;    /**< As in Xt_halo_spec. */
  /** Points where it is 0 are neither sent for nor written; NULL for none. It is laid out as for
   * xt_layout_sum_exact(), and read where the halo would write. Each rank may choose its own. */
  const int *mask;
  int mask_ndims; /**< The number of dimensions that the mask has. */
  /** One element, which every exchange writes to the ghosts that face no owner, on land or beyond a
   * closed end; NULL leaves them untouched. The reverse writes no such value. */
  const void *fill;
};

/** One halo for several arrays, with one message to each peer. An exchange takes the arrays in this
 * order. The layouts have one decomposition, and the first gives the config. *Collective.*
 * \param spec as for xt_halo_new(), except that `stagger` and `is_vector` are the fields' own */
Xt_redist xt_halo_fields_new(int num_fields, const struct Xt_halo_field *fields,
                             const struct Xt_halo_spec *spec);

enum { XT_ALL_RANKS = -3 /**< As the root of a gather: every rank gets the global array. */ };

/** Gathers into a global array on `root`, x fastest and without padding, with one message from each
 * rank. Extra dimensions come last in it, and points without an owner stay untouched. *Collective.*
 * \param with_borders if not 0, the global array has the layout's borders too, which are filled
 *                     from those of the outermost blocks */
Xt_redist xt_gather_new(Xt_layout layout, int root, int with_borders);

/** Scatters a global array, laid out as for xt_gather_new(), from `root`. *Collective.*
 * \param with_borders if not 0, the global array has borders, and the local ones are filled too */
Xt_redist xt_scatter_new(Xt_layout layout, int root, int with_borders);

/** Moves the interior from one layout of a global array to another, on congruent communicators.
 * They have the same extra dimensions, in any places. Source and destination may be one array,
 * large enough for both. *Collective.* */
Xt_redist xt_transpose_new(Xt_layout src, Xt_layout dst);

/** The route that the data of an Xt_tree takes. */
enum Xt_tree_shape {
  XT_TREE_AUTO,    /**< Binomial for many small blocks, otherwise flat. */
  XT_TREE_FLAT,    /**< Direct messages, at most 32 or 32 MiB at a time, but at least one. */
  XT_TREE_BINOMIAL /**< Ranks forward for others; the root has one message at a time. */
};

/** As xt_gather_new(), with a bound on what is in flight at the root. *Collective.*
 * \param shape a value of Xt_tree_shape */
Xt_tree xt_tree_gather_new(Xt_layout layout, int root, int with_borders, int shape);
/** The same for xt_scatter_new(). *Collective.* */
Xt_tree xt_tree_scatter_new(Xt_layout layout, int root, int with_borders, int shape);

/** Gathers or scatters. The global array, which may be NULL except on the root, must not overlap
 * the local one. *Collective.* */
int xt_tree_run(Xt_tree tree, const void *src_data, void *dst_data);

/** xt_layout_check_shape() for the two arrays of xt_tree_run(). *Local.* */
int xt_tree_check_shapes(Xt_tree tree, const struct Xt_shape *src, const struct Xt_shape *dst);

/** The value of Xt_tree_shape that was chosen; never XT_TREE_AUTO. *Local.* */
int xt_tree_get_shape(Xt_tree tree);

/** The bytes of the arrays that xt_tree_run() takes on this rank; 0 for an unused one. *Local.* */
int xt_tree_get_bytes(Xt_tree tree, int64_t *src_bytes, int64_t *dst_bytes);

/** Frees a tree. NULL is ignored. *Local.* */
int xt_tree_delete(Xt_tree tree);

/** Gives every rank the correctly rounded sum of the interior, whatever the decomposition. The
 * element is one or more floats or doubles without holes, and each has its own sum. *Collective.*
 * \param mask points where it is 0 are left out; NULL for none. It is laid out like the field,
 *             borders and padding included, but has only the first `mask_ndims` dimensions.
 *             Points that are left out may hold signalling NaNs. */
int xt_layout_sum_exact(Xt_layout layout, const void *field, const int *mask, int mask_ndims,
                        double *sums);
/** The number of sums that xt_layout_sum_exact() gives. *Local.* */
int xt_layout_get_num_sums(Xt_layout layout);

#ifdef __cplusplus
}
#endif

#endif
