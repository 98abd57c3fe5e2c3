/** \file
 * Remapping: a sparse matrix of interpolation weights, applied by a redist.
 *
 * Each destination is a sum in double precision. It starts from zero and takes its rounded products
 * by ascending source index, and those of a repeated link by ascending weight. So its bits depend
 * on neither the decomposition nor the transport. A destination without links is not written.
 */
#ifndef CROSSTIDE_REMAP_H
#define CROSSTIDE_REMAP_H

#include "registry.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_weights_ *Xt_weights; /**< One rank's share of the links of a matrix. */

/** As the source of a link: its destination is set to the link's first weight. */
#define XT_FIXED_VALUE INT64_MIN

enum { XT_MAX_GRADIENTS = 15 /**< The most weights that a link has after its first. */ };

/** Copies links, each of which adds `values[i]` times a source point to a destination point. Any
 * rank may give any links, in any order, or none. *Local.* */
Xt_weights xt_weights_new(int64_t num_links, const Xt_int *src_indices, const Xt_int *dst_indices,
                          const double *values);

/** A rank's links, and what is known of their grids. Members left zero give those of
 * xt_weights_new(). */
struct Xt_links {
  int64_t num_links;         /**< On this rank. */
  const Xt_int *src_indices; /**< The source of each link, or XT_FIXED_VALUE. */
  const Xt_int *dst_indices; /**< The destination of each link. */
  const double *values;      /**< 1 + `num_gradients` weights for each link, link after link. */
  int num_gradients;         /**< How many more arrays the later weights multiply. */
  int needs_gradients;       /**< Whether the first weights alone are no map, as if bicubic. */
  Xt_int src_grid_size;      /**< The number of source points, or 0 if it is not known. */
  Xt_int dst_grid_size;      /**< The same for the destination. */
  const char *name;          /**< For error messages, such as a file's; may be NULL. */
  /** The index that a file's point 1 was given. A layout of a structured grid refuses any but 0. */
  Xt_int first_index;
  Xt_int src_row_length; /**< The source grid's number of points along x, or 0 if not known. */
  Xt_int dst_row_length; /**< The same for the destination. */
};

/** xt_weights_new() with more choices. *Local.* */
Xt_weights xt_weights_custom_new(const struct Xt_links *links);

/** Shows this rank's links, by ascending destination. The arrays still belong to the weights.
 * *Local.* */
int xt_weights_get_links(Xt_weights weights, struct Xt_links *links);

/** Frees weights. NULL is ignored. *Local.* */
int xt_weights_delete(Xt_weights weights);

/** Makes the redist that applies all ranks' weights. Position i of a list is element i of its
 * array. Links whose destination no rank lists are dropped. On an intercommunicator, a destination
 * takes its sources from the other group. xt_redist_reverse() gives the transposed matrix, whose
 * sums go by ascending destination index. *Collective.*
 * \param datatype a predefined type for a float or a double */
Xt_redist xt_remap_new(Xt_weights weights, Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                       MPI_Datatype datatype, MPI_Comm comm);

/** What a source that holds the missing value does to a destination. */
enum Xt_missing {
  XT_MISSING_NONE,        /**< No value is special. */
  XT_MISSING_SKIP,        /**< It is left out. If all are, the destination is missing. */
  XT_MISSING_RENORMALIZE, /**< The same, and the sum is divided by the weights that are left. */
  XT_MISSING_PASS_ON      /**< The destination is missing, unless the link's weight is 0. */
};

/** Where the points of a vector field lie, with an entry for each position of the index list. */
struct Xt_vector_frame {
  int count;                /**< The length of that list. */
  const double *longitudes; /**< In radians. */
  const double *latitudes;  /**< In radians. */
  const double *angles;     /**< From east to the first component, anticlockwise; NULL for 0. */
};

/** How to remap. Members left zero give xt_remap_new(). All ranks agree on all but the arrays.
 *
 * An exchange takes these source arrays: the field, or a vector's two components; the gradients;
 * the fraction. It takes as many destination arrays, of which those after the field's or the
 * components' are not used, and may be NULL. */
struct Xt_remap_spec {
  /** Whether a source that no rank holds is left out. Otherwise it is an error. */
  int has_masked_sources;
  /** 0, or as many as the weights have. Without them, only each link's first weight is used. */
  int num_gradients;
  /** Whether each source has a fraction f. The result is the sum of (w f) x over the sum of w f.
   * Where f is 0, x may hold anything. */
  int has_fraction;
  double fallback;      /**< The result where that sum of w f is 0. */
  int missing;          /**< A value of Xt_missing. */
  double missing_value; /**< A NaN stands for all NaNs. For floats it is rounded. */
  /** Whether two arrays are the components of a vector, which is remapped as if by its three
   * Cartesian ones. It needs the frames, and takes no gradients. */
  int is_vector;
  struct Xt_vector_frame src_frame; /**< For a vector. */
  struct Xt_vector_frame dst_frame; /**< For a vector. */
  const int *src_offsets;           /**< Position i is element `src_offsets[i]`; NULL for i. */
  const int *dst_offsets;           /**< The same for the destination. */
};

/** xt_remap_new() with more choices. `spec` and `config` may be NULL. *Collective.* */
Xt_redist xt_remap_custom_new(Xt_weights weights, Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                              MPI_Datatype src_datatype, MPI_Datatype dst_datatype,
                              const struct Xt_remap_spec *spec, MPI_Comm comm, Xt_config config);

/** A remap between two layouts' own arrays, whose borders and padding are not touched. The elements
 * are floats or doubles. Extra dimensions are alike on both sides, and may lie in other places. The
 * indices, and the positions in a vector's frames, are those of xt_decomp_get_idxlist(). On a
 * structured grid they count from 0, so read a file with a `first_index` of 0. A structured grid
 * of another size or row length than the weights state is refused. *Collective.*
 * \param src NULL on a rank that is no part of that component; likewise `dst`
 * \param spec has no offsets; may be NULL
 * \param comm has the ranks of both layouts, and may be an intercommunicator */
Xt_redist xt_remap_layouts_new(Xt_weights weights, Xt_layout src, Xt_layout dst,
                               const struct Xt_remap_spec *spec, MPI_Comm comm);

/** xt_remap_layouts_new() for two names from xt_registry_add_layout(). The caller owns the redist.
 * *Collective* over the registry's ranks. */
Xt_redist xt_registry_remap_new(Xt_registry registry, Xt_weights weights, const char *src,
                                const char *dst, const struct Xt_remap_spec *spec);

/** The two datatypes of a remap, or of the first remap in a collection. *Local.* */
int xt_remap_get_datatypes(Xt_redist remap, MPI_Datatype *src_datatype, MPI_Datatype *dst_datatype);

/** How xt_remap_conserve() spreads what the destination's integral lacks. */
enum Xt_conserve {
  XT_CONSERVE_NONE, /**< It only gives the integrals. */
  XT_CONSERVE_ADD,  /**< The same amount is added to each value. */
  XT_CONSERVE_SCALE /**< Each value changes in proportion to its magnitude, so zeros stay. */
};

/** Corrects a remapped field, so that its global integral is the source's, up to rounding. An
 * integral is the exact sum of the rounded products of area and value, so the result is the same on
 * any ranks. An element whose area is 0 is neither read nor written: give that to borders, land and
 * further copies of a point. Where only a fraction of a cell takes part, pass that part of its
 * area. *Collective* over the remap's communicator.
 * \param remap gives the two datatypes
 * \param method a value of Xt_conserve
 * \param num_src the number of elements in `src_data` and in `src_areas`
 * \param integrals receives the source's, and the destination's before the correction; or NULL */
int xt_remap_conserve(Xt_redist remap, int method, int64_t num_src, const void *src_data,
                      const double *src_areas, int64_t num_dst, void *dst_data,
                      const double *dst_areas, double *integrals);

#ifdef __cplusplus
}
#endif

#endif
